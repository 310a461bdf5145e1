//! A stream of instructions with labels, in the caller's storage.

#[cfg(feature = "hazard")]
mod control_bits;
#[cfg(feature = "hazard")]
mod cures;
mod labels;
mod no_ops;
mod offset_erratum;
mod slot;
#[cfg(feature = "text")]
mod text;
#[cfg_attr(not(feature = "hazard"), path = "untracked.rs")]
mod tracking;

pub use slot::LabelSlot;

use crate::sass;
use crate::types::argument::Given;
use crate::types::error::Detail;
use crate::types::instruction::MAX_OPERANDS;
use crate::types::target::Isa;
use crate::verbs::output::Output;
use crate::{
    Argument, Arguments, Builder, Error, ErrorKind, Instruction, Label, Opcode, Target, Value,
};

/// What it must know of the code so far to add no-ops. They are plain words, since the C library's struct
/// holds them. `no_ops` names their places for SASS, and `offset_erratum` for AMD.
type History = [u32; 6];

#[cfg(feature = "hazard")]
type Lent<'a> = &'a mut crate::hazard::Tracker;
#[cfg(not(feature = "hazard"))]
type Lent<'a> = core::convert::Infallible;

/// Writes instructions one after the other, and aims branches at labels.
///
/// It holds `LABELS` labels itself, or borrows [slots](Self::with_labels) for them. Any number of
/// branches can aim at each. A call that fails writes nothing, so the caller can try something else.
///
/// A SASS instruction without control bits gets no-ops behind it if its result takes longer than it can
/// stall. That fails in code that [needs fixed addresses](Instruction::needs_fixed_addresses), and
/// within reach of a branch that was given as a distance.
///
/// ```
/// use gpuisa::amd::{op::*, s, v};
/// use gpuisa::{Assembler, Target};
///
/// let mut code = [0; 64];
/// let mut asm = Assembler::<4>::new(Target::GFX1100, &mut code);
/// let again = asm.label_here()?;
/// asm.emit(V_ADD_F32, (v(0), s(2), v(0)))?;
/// asm.emit(S_SUB_U32, (s(3), s(3), 1))?;
/// asm.emit(S_CBRANCH_SCC0, again)?;
/// assert_eq!(asm.finish()?[8..], [0xfd, 0xff, 0xa1, 0xbf]);
/// # Ok::<(), gpuisa::Error>(())
/// ```
pub struct Assembler<'a, const LABELS: usize = 0> {
    output: Output<'a>,
    own_slots: [LabelSlot; LABELS],
    borrowed_slots: Option<&'a mut [LabelSlot]>,
    history: History,
    tracker: Option<Lent<'a>>,
}

impl<'a> Assembler<'a> {
    /// Goes on behind the first `length` bytes of `code`, with the labels that an earlier assembler
    /// left in `slots`. Without `code` it only [measures](Self::measuring).
    // For the C library, which keeps an assembler in the caller's struct.
    #[doc(hidden)]
    pub fn resume(
        target: Target,
        code: Option<&'a mut [u8]>,
        length: usize,
        slots: &'a mut [LabelSlot],
        history: History,
    ) -> Self {
        let output = Output { target, code, length, address: 0 };
        Self { output, own_slots: [], borrowed_slots: Some(slots), history, tracker: None }
    }

    /// What [`resume`](Self::resume) needs beside the code and the labels.
    #[doc(hidden)]
    pub fn history(&self) -> History {
        self.history
    }

    /// The same with another [`history`](Self::history).
    #[doc(hidden)]
    pub fn with_history(self, history: History) -> Self {
        Self { history, ..self }
    }

    /// Writes to `code`, with a label for each of `slots`, which it clears.
    pub fn with_labels(target: Target, code: &'a mut [u8], slots: &'a mut [LabelSlot]) -> Self {
        slots.fill(LabelSlot::FREE);
        Self::resume(target, Some(code), 0, slots, [0; _])
    }
}

impl<'a, const LABELS: usize> Assembler<'a, LABELS> {
    /// Writes to `code`.
    pub fn new(target: Target, code: &'a mut [u8]) -> Self {
        let output = Output { target, code: Some(code), length: 0, address: 0 };
        Self { output, ..Self::measuring(target) }
    }

    /// Writes nothing, and only counts the [`length`](Self::length). It finds every error but a
    /// forward branch that is out of reach. On gfx10.1, where one [no-op](Self::bind) may call for
    /// others, it counts more than enough.
    pub fn measuring(target: Target) -> Self {
        let output = Output { target, code: None, length: 0, address: 0 };
        Self {
            output,
            own_slots: [LabelSlot::FREE; LABELS],
            borrowed_slots: None,
            history: [0; _],
            tracker: None,
        }
    }

    /// The target that it writes for.
    pub fn target(&self) -> Target {
        self.output.target
    }

    /// The number of bytes so far, and so the offset of the next instruction.
    pub fn length(&self) -> usize {
        self.output.length
    }

    /// Appends the shortest legal form of an instruction. Its branch target may be a [`Label`].
    pub fn emit(&mut self, opcode: Opcode, operands: impl Arguments) -> Result<(), Error> {
        self.emit_with(Builder::new(self.target(), opcode), operands)
    }

    /// The same, for an instruction with modifiers or anything else that takes a [`Builder`].
    #[inline]
    pub fn emit_with(&mut self, builder: Builder, operands: impl Arguments) -> Result<(), Error> {
        operands.with_slice(builder.target, |operands| {
            #[cfg(feature = "fast")]
            match self.tracker {
                _ if builder.target != self.target() => {}
                #[cfg(feature = "hazard")]
                Some(_) => return self.emit_tracked(&builder, operands),
                _ if let Some(encoded) = &crate::fast::build(&builder, operands) => {
                    return self.emit_encoded(encoded);
                }
                _ => {}
            }
            self.emit_any(&builder, operands)
        })
    }

    #[inline(never)]
    fn emit_any(&mut self, builder: &Builder, operands: &[Argument]) -> Result<(), Error> {
        let label = |(index, argument): (usize, &Argument)| match argument.given() {
            Given::Label(label) => Some((index, label)),
            _ => None,
        };
        match (operands.iter().enumerate().find_map(label), builder.target.isa()) {
            (Some((index, label)), _) => self.emit_branch(builder, operands, index, label),
            (None, Some(Isa::Sass(isa))) => {
                let built = sass::build::build_in(isa, builder, operands, true);
                let (instruction, no_ops) = built.as_ref().map_err(|error| *error)?;
                self.append(instruction, builder.control.is_none().then_some(*no_ops))
            }
            _ => self.append(builder.build(operands).as_ref().map_err(|error| *error)?, None),
        }
    }

    fn emit_branch(
        &mut self,
        builder: &Builder,
        operands: &[Argument],
        index: usize,
        label: Label,
    ) -> Result<(), Error> {
        let mut operands = heapless::Vec::<_, MAX_OPERANDS>::from_slice(operands)
            .or(Err(Error::new(ErrorKind::OperandCount, "too many operands")))?;
        if let Some(operand) = operands.get_mut(index) {
            *operand = Argument::from(Value::Branch(0)).with(operand.flags());
        }
        let mut branch = builder.build(operands.as_slice())?;
        self.check_target(&branch)?;
        self.branch_to(&mut branch, label, builder.control.is_none())
    }

    /// Appends an instruction as it is, without validating it. A branch keeps its distance.
    pub fn emit_instruction(&mut self, instruction: &Instruction) -> Result<(), Error> {
        self.append(instruction, None)
    }

    /// Appends data, or code that is already encoded.
    pub fn emit_bytes(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.track_bytes()?;
        self.output.bytes(bytes)
    }

    /// Appends no-ops up to the next multiple of `alignment`, a power of two.
    pub fn align(&mut self, alignment: usize) -> Result<(), Error> {
        if !alignment.is_power_of_two() {
            let error =
                Error::new(ErrorKind::BadOperand, "an alignment of {} is not a power of two");
            return Err(error.with(Detail::Size(alignment as u64)));
        }
        let gap = self.length().wrapping_neg() & (alignment - 1);
        if !gap.is_multiple_of(self.target().instruction_alignment()) {
            let error = Error::new(ErrorKind::DoesNotFit, "no-ops cannot fill a gap of {} bytes");
            return Err(error.with(Detail::Size(gap as u64)));
        }
        self.output.pad(gap)?;
        if self.target().has_offset_3f_bug() {
            self.note_alignment(alignment)?;
        }
        Ok(())
    }

    /// Checks that every label that a branch aims at is bound, and gives the code: none, if it only
    /// measured.
    pub fn finish(mut self) -> Result<&'a mut [u8], Error> {
        self.check_labels()?;
        let Output { code, length, .. } = self.output;
        Ok(code.and_then(|code| code.get_mut(..length)).unwrap_or_default())
    }

    fn check_target(&self, instruction: &Instruction) -> Result<(), Error> {
        if instruction.target() == self.target() {
            return Ok(());
        }
        let message = "the instruction is for {}, and the code is for another chip or mode";
        Err(Error::new(ErrorKind::NotOnTarget, message).with(instruction.target()))
    }
}
