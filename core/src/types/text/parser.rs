//! The parser's options and results, and the symbols that a caller lends it.

use crate::{Instruction, Register, Target};

/// What a name in an expression stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Symbol {
    /// A number, as if its digits stood there.
    Constant(i64),
    /// A label, or anything else that is only known later. A branch aims at it, and any other AMD
    /// operand takes it as a literal, so that an instruction's length never depends on its value.
    Address(u64),
    /// A register, as a whole operand of an AMD instruction. Its name must start with a dot and a small
    /// letter, as `.kernarg_ptr` does.
    Register(Register),
}

/// The caller's symbol table.
pub trait Symbols {
    /// What `name` stands for. It comes as it is written, be it `1b` or `table@rel32@lo`, so that the
    /// caller can keep such a reference for later. If it gives nothing for a name that a bracket follows,
    /// it is asked for the whole call, such as `extrasgprs(1, 0)`.
    fn resolve(&self, name: &str) -> Option<Symbol>;

    /// What an operand takes for `expression`, which names an address and has come to `value`. A caller
    /// that leaves addresses to a linker keeps the expression as a reference, and gives a stand-in.
    fn refer(&self, _expression: &str, value: u64) -> u64 {
        value
    }
}

impl<F: Fn(&str) -> Option<Symbol>> Symbols for F {
    fn resolve(&self, name: &str) -> Option<Symbol> {
        self(name)
    }
}

/// Something that the author of a line should know, though it parsed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Warning {
    /// A literal holds only the high word of a 64-bit float, and the low word was not zero.
    LowWordLost,
    /// The SASS text gave no control bits, and got the slow, safe default.
    DefaultControl,
}

impl Warning {
    /// A sentence for people.
    pub const fn message(self) -> &'static str {
        match self {
            Self::LowWordLost => "a literal holds only the high 32 bits of this 64-bit float",
            Self::DefaultControl => "no control bits are given, so slow and safe ones are used",
        }
    }
}

/// What [`Parser::parse`] gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Parsed {
    /// The instruction.
    pub instruction: Instruction,
    /// What its author should know.
    pub warning: Option<Warning>,
    /// For a parser [in a stream](Parser::in_stream): how many times SASS's `NOP`, with the default
    /// control bits too, must follow the instruction.
    pub no_ops: u8,
}

/// What exact text means. Its notes are relative to the spec, so a correction to the spec that would
/// change the bytes of stored text, or refuse it, starts a new version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum ListingVersion {
    /// That of gpuisa 0.1.0, whose listings state no version.
    V1 = 1,
    /// Unprinted SASS bits are NVIDIA's compiler's throughout, wide SASS registers are aligned, and the
    /// rules that LLVM 22 lacks hold.
    V2 = 2,
}

impl ListingVersion {
    /// The one that the [`Printer`](super::Printer) writes.
    pub const CURRENT: Self = Self::V2;

    /// The version that a listing states with this number.
    pub const fn from_number(number: u32) -> Option<Self> {
        match number {
            1 => Some(Self::V1),
            2 => Some(Self::V2),
            _ => None,
        }
    }
}

/// Parses instructions in either style.
///
/// ```
/// use gpuisa::{Target, text::Parser};
///
/// let parsed = Parser::new(Target::GFX1100).parse("s_mov_b32 s0, 4 * 1024")?;
/// assert_eq!(parsed.instruction.literal(), Some(0x1000));
/// # Ok::<(), gpuisa::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Parser<'a> {
    pub(crate) target: Target,
    pub(crate) address: u64,
    pub(crate) symbols: Option<&'a dyn Symbols>,
    pub(crate) listing_version: ListingVersion,
    pub(crate) is_in_stream: bool,
}

impl<'a> Parser<'a> {
    /// A parser for an instruction at address 0, with no symbols.
    pub const fn new(target: Target) -> Self {
        Self {
            target,
            address: 0,
            symbols: None,
            listing_version: ListingVersion::CURRENT,
            is_in_stream: false,
        }
    }

    /// Where the instruction will be, for branches to labels and addresses.
    pub const fn address(self, address: u64) -> Self {
        Self { address, ..self }
    }

    /// Resolves names in expressions through `symbols`.
    pub const fn symbols(self, symbols: &'a dyn Symbols) -> Self {
        Self { symbols: Some(symbols), ..self }
    }

    /// Reads text that was stored in an earlier version, to the bytes that it meant then.
    pub const fn listing_version(self, listing_version: ListingVersion) -> Self {
        Self { listing_version, ..self }
    }

    /// For a caller that appends [`Parsed::no_ops`]. Any other gets an error for SASS text without
    /// control bits whose result takes longer than it can stall.
    pub const fn in_stream(self) -> Self {
        Self { is_in_stream: true, ..self }
    }

    /// The target that it parses for.
    pub const fn target(&self) -> Target {
        self.target
    }
}
