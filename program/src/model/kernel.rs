//! What a launch of a kernel needs.

use gpuisa::Target;

use super::code::Function;

/// A kernel's resources and arguments, as its file states them.
///
/// ```
/// use gpuisa_program::{model::Module, object::Options};
///
/// # let file = include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/kernels/saxpy.hsaco"));
/// let kernel = &Module::read(file, Options::default())?.kernels()?[0];
/// assert_eq!((&*kernel.name, kernel.code_size, kernel.shared_memory), ("saxpy", 136, 0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Kernel {
    /// Its symbol's name, not demangled.
    pub name: String,
    /// The chip, in the kernel's wave size.
    pub target: Target,
    /// In bytes, without a header.
    pub code_size: u64,
    /// Those of each thread: AMD's VGPRs, or SASS's `R` registers.
    pub registers: u32,
    /// AMD's AGPRs.
    pub accumulation_registers: u32,
    /// AMD's SGPRs, `vcc` and its kin among them, where the file states a count.
    pub scalar_registers: Option<u32>,
    /// The bytes of shared memory (LDS) of each workgroup, without what a launch adds.
    pub shared_memory: u64,
    /// The bytes of scratch (local) memory of each thread.
    pub scratch: u64,
    /// The bytes of all its arguments, hidden ones too.
    pub arguments_size: u64,
    /// Those that a launch gives, in order, where the file lists them.
    pub arguments: Vec<Argument>,
}

/// One argument of a [`Kernel`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Argument {
    /// In bytes, from the first argument.
    pub offset: u64,
    /// In bytes.
    pub size: u64,
    /// Its name in the source, where the file has it.
    pub name: Option<String>,
    /// Its type in the source, where the file has it.
    pub type_name: Option<String>,
}

impl Kernel {
    /// The name, target and code size of `function`, and no resources.
    pub(crate) fn new(function: Function) -> Self {
        let (first, room) = (&function.parts[0], function.end() - function.address());
        let size = if first.symbol_size == 0 { room } else { first.symbol_size };
        let header = if first.is_data { first.code.len() as u64 } else { 0 };
        Self {
            name: function.name.unwrap_or_default().into(),
            target: function.target(),
            code_size: size.saturating_sub(header),
            registers: 0,
            accumulation_registers: 0,
            scalar_registers: None,
            shared_memory: 0,
            scratch: 0,
            arguments_size: 0,
            arguments: Vec::new(),
        }
    }
}
