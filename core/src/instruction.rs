//! The instruction: one type for both vendors.

use crate::form::FormId;
use crate::operand::tag;
use crate::target::dispatch;
use crate::{Error, ErrorKind, Flow, Form, Modifier, Opcode, Operand, Target, amd, sass};

/// The most that a form of a built-in family has.
pub(crate) const MAX_OPERANDS: usize = gpuisa_tables::MOST_OPERANDS;
/// The bytes that a branch with the offset 0x3f skips.
pub(crate) const ERRATUM_DISTANCE: usize = 4 * 0x3f;
pub(crate) const NO_SUCH_OPERAND: Error =
    Error::new(ErrorKind::OperandCount, "the instruction has no such operand");

/// One machine instruction, by its meaning: two are equal when they encode to the same bytes for
/// the same target.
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
    Addresses(amd::AddressList),
    Sass {
        guard: sass::Guard,
        control: sass::Control,
    },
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
    #[inline(never)]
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

    /// The value of a modifier: 1 or 0 for a flag, and `None` if this form does not have it.
    pub fn modifier(&self, modifier: Modifier) -> Option<i32> {
        self.modifiers().find(|&(other, _)| other == modifier).map(|(_, value)| value)
    }

    /// Each modifier that this form has, with its value.
    pub fn modifiers(&self) -> impl Iterator<Item = (Modifier, i32)> {
        (0..).map_while(|index| dispatch!(self.target().isa()?, form::modifier(self, index)))
    }

    /// Where execution goes after it.
    pub fn flow(&self) -> Flow {
        let flow = self.target().isa().and_then(|isa| dispatch!(isa, form::flow(self)));
        flow.unwrap_or(Flow::Next)
    }

    /// Where it branches to, if it has a branch operand and stands at `address`.
    pub fn branch_target(&self, address: u64) -> Option<u64> {
        let end = address.wrapping_add(u64::from(self.length));
        let may_aim = |operand: &&Operand| matches!(operand.tag(), tag::BRANCH | tag::WIDE);
        let distance = match self.operands().iter().find(may_aim)? {
            branch if branch.tag() == tag::BRANCH => (branch.payload() as i32).into(),
            _ => self.wide_value(self.sass_branch()?)?,
        };
        Some(end.wrapping_add_signed(distance))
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

    /// Writes its bytes to the start of `code`, and returns how many there are.
    ///
    /// It refuses what does not fit the form's fields, and then writes nothing. It does not
    /// [`validate`](Self::validate).
    pub fn encode(&self, code: &mut [u8]) -> Result<usize, Error> {
        let code = code.get_mut(..self.length()).ok_or_else(|| {
            Error::new(ErrorKind::BufferTooSmall, "the instruction needs {} bytes")
                .with(u32::from(self.length))
                .with_length(self.length())
        })?;
        dispatch!(self.target().require_isa()?, encode::encode(self, code)).map(|()| self.length())
    }

    /// Checks the rules that hold across fields, such as the constant bus limit, register alignment,
    /// VOPD banks and SASS control bits.
    pub fn validate(&self) -> Result<(), Error> {
        dispatch!(self.target().require_isa()?, validate::validate(self))
    }
}
