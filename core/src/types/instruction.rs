//! The instruction: one type for both vendors.

use super::amd::{AddressList, WaitCounts};
use super::sass::{Control, Guard, NOT_SASS};
use crate::types::form::FormId;
use crate::types::operand::tag;
use crate::{Error, ErrorKind, Form, Opcode, Operand, Target};

/// The most that a form of a built-in family has.
pub(crate) const MAX_OPERANDS: usize = gpuisa_tables::MOST_OPERANDS;
/// The bytes that a branch with the offset 0x3f skips.
pub(crate) const ERRATUM_DISTANCE: usize = 4 * 0x3f;
const SHORTEST: usize = 4;
pub(crate) const NO_SUCH_OPERAND: Error =
    Error::new(ErrorKind::OperandCount, "the instruction has no such operand");

/// One machine instruction, by its meaning: two are equal when they encode to the same bytes for
/// the same target.
///
/// ```
/// use gpuisa::{Target, amd::v};
///
/// let mut add = gpuisa::decode(Target::GFX1100, &[0x02, 0x00, 0x00, 0x06])?;
/// assert_eq!(add.to_string(), "v_add_f32_e32 v0, s2, v0");
/// add.set_operand(0, v(7))?;
/// let mut code = [0; 4];
/// add.encode(&mut code)?;
/// assert_eq!(code, [0x02, 0x00, 0x0e, 0x06]);
/// # Ok::<(), gpuisa::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Instruction {
    /// `Operand::OFF` past `operand_count`.
    pub(crate) operands: [Operand; MAX_OPERANDS],
    /// The values of the form's modifiers, in slots that each vendor's tables assign.
    pub(crate) modifiers: [u64; 2],
    /// The ignored bits that differ from their default value, low word first.
    pub(crate) ignored: [u64; 2],
    pub(crate) extra: Extra,
    pub(crate) form: Form,
    pub(crate) operand_count: u8,
    pub(crate) length: u8,
}

/// What only some instructions have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Extra {
    Amd {
        /// The literal has its low word first.
        literal: [u32; 2],
        /// The second operation, or [`FormId::NONE`]. An `Option` would leave bytes undefined that the
        /// optimiser reads ahead of time, and valgrind reports that to C users.
        paired: FormId,
    },
    Addresses(AddressList),
    Sass {
        guard: Guard,
        control: Control,
    },
}

pub(crate) type Decoded = Result<Instruction, Error>;

/// A call of the decoder. It gives the length apart, since a look at its result would make that a copy.
pub(crate) struct Decoding {
    pub target: Target,
    /// How many bytes to go on by.
    pub length: usize,
}

impl Decoding {
    pub const fn new(target: Target) -> Self {
        Self { target, length: SHORTEST }
    }

    pub fn measure(&mut self, decoded: Decoded) -> Decoded {
        let step = |error: &Error| error.length().unwrap_or(SHORTEST);
        self.length = decoded.as_ref().map_or_else(step, Instruction::length);
        decoded
    }
}

impl Extra {
    pub const fn amd(literal: [u32; 2], paired: Option<FormId>) -> Self {
        let paired = if let Some(id) = paired { id } else { FormId::NONE };
        Self::Amd { literal, paired }
    }
}

impl Instruction {
    /// No instruction of any target is longer than this many bytes.
    pub const MAX_LENGTH: usize = 32;

    pub(crate) const fn blank(form: Form, length: u8, extra: Extra) -> Self {
        let operands = [Operand::OFF; MAX_OPERANDS];
        Self { operands, modifiers: [0; 2], ignored: [0; 2], extra, form, operand_count: 0, length }
    }

    /// A place to decode or build one in.
    pub(crate) const fn unread(target: Target) -> Self {
        let form = Form { target, opcode: Opcode(0), id: FormId::NONE };
        Self::blank(form, 0, Extra::amd([0; 2], None))
    }

    pub(crate) fn push_operand(&mut self, operand: Operand) {
        if let Some(free) = self.operands.get_mut(usize::from(self.operand_count)) {
            *free = operand;
            self.operand_count += 1;
        }
    }

    pub(crate) fn add_ignored_bits(&mut self, bits: u128) {
        let all = self.ignored_bits() | bits;
        self.ignored = [all as u64, (all >> 64) as u64];
    }

    /// The target that it is for.
    pub fn target(&self) -> Target {
        self.form.target
    }

    /// Its operation; the first of the two in VOPD.
    pub fn opcode(&self) -> Opcode {
        self.form.opcode
    }

    /// How it is encoded.
    pub fn form(&self) -> Form {
        self.form
    }

    /// Its size in bytes.
    pub fn length(&self) -> usize {
        usize::from(self.length)
    }

    /// Its operands, in the order of its text.
    pub fn operands(&self) -> &[Operand] {
        self.operands.get(..usize::from(self.operand_count)).unwrap_or(&[])
    }

    /// How many they are.
    pub fn operand_count(&self) -> usize {
        self.operands().len()
    }

    /// The one at `index`.
    pub fn operand(&self, index: usize) -> Option<Operand> {
        self.operands().get(index).copied()
    }

    /// Replaces one of its [`operands`](Self::operands), in the same form. [`encode`](Self::encode) refuses
    /// one that does not fit.
    pub fn set_operand(&mut self, index: usize, operand: impl Into<Operand>) -> Result<(), Error> {
        let count = usize::from(self.operand_count);
        let slot = self.operands.get_mut(index).filter(|_| index < count);
        *slot.ok_or(NO_SUCH_OPERAND)? = operand.into();
        Ok(())
    }

    /// Whether it is a branch of 0x3f words on a chip that [mishandles](Target::has_offset_3f_bug) those.
    pub fn has_offset_erratum(&self) -> bool {
        let [first, ..] = self.operands;
        first.tag() == tag::BRANCH
            && first.payload() == ERRATUM_DISTANCE as u32
            && self.target().has_offset_3f_bug()
    }

    /// The bits that the vendor's tools accept and do not print, where they differ from what those
    /// tools write. Bit 0 is the lowest bit of the first byte. An AMD image instruction of five words
    /// has none in its fourth, and those of its fifth stand there.
    pub fn ignored_bits(&self) -> u128 {
        let [low, high] = self.ignored;
        u128::from(high) << 64 | u128::from(low)
    }

    /// The same instruction without [`ignored_bits`](Self::ignored_bits).
    pub fn canonical(&self) -> Self {
        Self { ignored: [0; 2], ..*self }
    }
}

/// What only AMD instructions have.
impl Instruction {
    /// The bits that each [`Value::Literal`](crate::Value::Literal) operand stands for: one word or, with
    /// a [long literal](Self::has_long_literal), two. For a 64-bit float, one word is the high one.
    pub fn literal(&self) -> Option<u64> {
        let is_literal = |operand: &Operand| operand.tag() == tag::LITERAL;
        self.operands().iter().any(is_literal).then_some(self.literal_bits())
    }

    /// The registers that a [`Value::Addresses`](crate::Value::Addresses) operand stands for.
    pub fn addresses(&self) -> Option<AddressList> {
        match self.extra {
            Extra::Addresses(list) => Some(list),
            _ => None,
        }
    }

    /// The counters of `s_waitcnt`.
    pub fn wait_counts(&self) -> Option<WaitCounts> {
        self.find_wait_counts().map(|(_, counts)| counts)
    }

    /// The same, with the index of their operand.
    pub(crate) fn find_wait_counts(&self) -> Option<(usize, WaitCounts)> {
        let index = self.operands.iter().position(|operand| operand.tag() == tag::WAIT)?;
        Some((index, WaitCounts::unpack(self.operands.get(index)?.payload())))
    }

    pub(crate) fn literal_bits(&self) -> u64 {
        match self.extra {
            Extra::Amd { literal: [low, high], .. } => u64::from(high) << 32 | u64::from(low),
            _ => 0,
        }
    }

    pub(crate) fn paired_id(&self) -> Option<FormId> {
        match self.extra {
            Extra::Amd { paired, .. } if paired != FormId::NONE => Some(paired),
            _ => None,
        }
    }
}

/// What only SASS instructions have.
impl Instruction {
    /// SASS: its guard.
    pub fn guard(&self) -> Option<Guard> {
        self.scheduling().map(|(guard, _)| guard)
    }

    /// SASS: its control bits.
    pub fn control(&self) -> Option<Control> {
        self.scheduling().map(|(_, control)| control)
    }

    /// SASS: replaces the guard. [`encode`](Self::encode) refuses one that does not fit.
    pub fn set_guard(&mut self, guard: Guard) -> Result<(), Error> {
        self.extra = Extra::Sass { guard, control: self.control().ok_or(NOT_SASS)? };
        Ok(())
    }

    /// SASS: replaces the control bits. [`encode`](Self::encode) refuses those that do not fit.
    pub fn set_control(&mut self, control: Control) -> Result<(), Error> {
        self.extra = Extra::Sass { guard: self.guard().ok_or(NOT_SASS)?, control };
        Ok(())
    }

    pub(crate) fn scheduling(&self) -> Option<(Guard, Control)> {
        match self.extra {
            Extra::Sass { guard, control } => Some((guard, control)),
            _ => None,
        }
    }
}

static_assertions::const_assert!(size_of::<Instruction>() <= 64 + 8 * MAX_OPERANDS);
static_assertions::const_assert!(size_of::<Operand>() <= 8);
static_assertions::assert_impl_all!(Instruction: Copy, Eq, core::hash::Hash, Send, Sync);
static_assertions::assert_impl_all!(Error: Copy, Eq, Send, Sync);
