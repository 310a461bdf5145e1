//! The printer's options.

/// How much a [`Printer`] shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Style {
    /// What `llvm-mc` or `nvdisasm` prints, spacing aside.
    #[default]
    Vendor,
    /// Vendor text plus all that it loses, so that it parses back to an equal instruction.
    Exact,
}

/// Prints instructions.
///
/// ```
/// use gpuisa::text::{Parser, Printer, Style};
///
/// let exit = Parser::new(gpuisa::Target::SM_90).parse("[B------:R-:W-:-:S05] EXIT")?.instruction;
/// let mut buffer = [0; 64];
/// let length = Printer::new(Style::Exact).print(&exit, &mut buffer)?;
/// assert_eq!(&buffer[..length], b"[B------:R-:W-:-:S05] EXIT ;");
/// # Ok::<(), gpuisa::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Printer<'a> {
    pub(crate) style: Style,
    pub(crate) true16: Option<bool>,
    pub(crate) address: u64,
    pub(crate) label: Option<&'a str>,
}

impl<'a> Printer<'a> {
    /// No instruction's text is longer than this many bytes, plus its label.
    pub const MAX_LENGTH: usize = 384;

    /// A printer for an instruction at address 0.
    pub const fn new(style: Style) -> Self {
        Self { style, true16: None, address: 0, label: None }
    }

    /// Whether low halves print as `v1.l` or as `v1`, on targets that address halves. The default is
    /// llvm-mc's for the target.
    pub const fn true16(self, true16: bool) -> Self {
        Self { true16: Some(true16), ..self }
    }

    /// Where the instruction is. SASS prints branch targets as addresses.
    pub const fn address(self, address: u64) -> Self {
        Self { address, ..self }
    }

    /// Prints `label` in place of the branch target.
    pub const fn label(self, label: &'a str) -> Self {
        Self { label: Some(label), ..self }
    }

    pub(crate) fn is_exact(&self) -> bool {
        self.style == Style::Exact
    }
}
