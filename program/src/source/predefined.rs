//! The symbols that llvm-mc defines by itself: the parts of the chip's number, and the registers named so far.

use gpuisa::text::{Parsed, Parser, Symbol, Symbols};
use gpuisa::{Error, Instruction, Register, RegisterFile, Target, Value, Vendor};

use crate::object::amd::directives::function;
use crate::object::amd::version;
use crate::object::cubin::sm_number;

#[derive(Clone, Copy)]
pub enum Predefined {
    /// The major, the minor or the stepping.
    Version(usize),
    /// One of the [`RegisterCounts`].
    Count(usize),
    /// VGPRs and AGPRs together.
    VectorCount,
    /// 90 for sm_90.
    Architecture,
}

/// One more than the highest VGPR, SGPR and AGPR.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RegisterCounts(pub [u16; 3]);

impl Predefined {
    /// With whether llvm-mc has that name for HSA, or for the other systems.
    pub fn named(name: &str) -> Option<(Self, Option<bool>)> {
        Some(match name {
            ".amdgcn.gfx_generation_number" => (Self::Version(0), Some(true)),
            ".amdgcn.gfx_generation_minor" => (Self::Version(1), Some(true)),
            ".amdgcn.gfx_generation_stepping" => (Self::Version(2), Some(true)),
            ".amdgcn.next_free_vgpr" => (Self::Count(0), Some(true)),
            ".amdgcn.next_free_sgpr" => (Self::Count(1), Some(true)),
            ".option.machine_version_major" => (Self::Version(0), Some(false)),
            ".option.machine_version_minor" => (Self::Version(1), Some(false)),
            ".option.machine_version_stepping" => (Self::Version(2), Some(false)),
            ".kernel.vgpr_count" => (Self::VectorCount, Some(false)),
            ".kernel.sgpr_count" => (Self::Count(1), Some(false)),
            ".kernel.agpr_count" => (Self::Count(2), Some(false)),
            ".sm_number" => (Self::Architecture, None),
            _ => return None,
        })
    }

    pub fn value(self, target: Target, counts: RegisterCounts) -> Option<i64> {
        let counts = counts.0.map(i64::from);
        match self {
            Self::Architecture => {
                (target.vendor() == Vendor::Nvidia).then(|| sm_number(target).into())
            }
            _ if target.vendor() != Vendor::Amd => None,
            Self::Version(part) => version(target.name())?[part],
            Self::Count(file) => Some(counts[file]),
            Self::VectorCount => function(target, "totalnumvgprs", &[counts[2], counts[0]]),
        }
    }
}

impl RegisterCounts {
    #[inline]
    pub fn named_by(instruction: &Instruction) -> Self {
        let mut counts = Self::default();
        for operand in instruction.operands() {
            match operand.value() {
                Value::Register(register) => counts.add(register),
                Value::Addresses => instruction.reads().for_each(|it| counts.add(it)),
                _ => {}
            }
        }
        counts
    }

    #[inline]
    pub fn add(&mut self, register: Register) {
        let files = [RegisterFile::V, RegisterFile::S, RegisterFile::A];
        if let Some(file) = files.iter().position(|&it| it == register.file()) {
            self.0[file] =
                self.0[file].max(register.first().saturating_add(register.count().into()));
        }
    }

    #[inline]
    pub fn and(self, other: Self) -> Self {
        Self(std::array::from_fn(|file| self.0[file].max(other.0[file])))
    }
}

/// Parses one instruction that stands alone as [`Parser::parse`] does, with the predefined symbols too.
pub fn parse_instruction(
    parser: Parser,
    text: &str,
    symbols: &dyn Symbols,
) -> Result<Parsed, Error> {
    let own =
        |name: &str| Predefined::named(name)?.0.value(parser.target(), RegisterCounts::default());
    parser
        .symbols(&|name: &str| symbols.resolve(name).or_else(|| own(name).map(Symbol::Constant)))
        .parse(text)
}
