//! Building an instruction from an opcode, operands and options.

use gpuisa::{Argument, Builder, Encoding, Modifier, Opcode, Target};
use heapless::Vec;

use crate::pointers::{slice, unused};
use crate::status::{Failure, Result, listed, report};
use crate::*;

/// No more modifiers than this can be given at once.
pub const GPUISA_MAX_MODIFIERS: usize = 32;

/// Takes a form of `encoding`, even where another is shorter.
pub const GPUISA_WITH_ENCODING: u32 = 0x1;
/// AMD: `paired_opcode` is the second operation of VOPD.
pub const GPUISA_WITH_PAIRED: u32 = 0x2;
/// SASS: runs the instruction only where `guard` holds.
pub const GPUISA_WITH_GUARD: u32 = 0x4;
/// SASS: gives the `control` bits. The default is slow and safe.
pub const GPUISA_WITH_CONTROL: u32 = 0x8;

/// What an instruction has beside its opcode and operands. All zeros is nothing.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct gpuisa_options {
    /// The modifiers to set. One that is left out takes its default.
    pub modifiers: *const gpuisa_setting,
    /// How many they are.
    pub modifier_count: usize,
    /// Which of the next fields count: `GPUISA_WITH_*`.
    pub given: u32,
    /// The kind of form.
    pub encoding: gpuisa_encoding,
    /// The second operation.
    pub paired_opcode: gpuisa_opcode,
    /// How many of the operands, the last, are the second operation's.
    pub paired_operand_count: u32,
    /// The guard.
    pub guard: gpuisa_guard,
    /// The control bits.
    pub control: gpuisa_control,
    /// Zero.
    pub reserved: [u32; 4],
}

/// An instruction as C asks for it.
pub(crate) struct Request<'a> {
    pub opcode: gpuisa_opcode,
    pub operands: *const gpuisa_operand,
    pub count: usize,
    pub options: Option<&'a gpuisa_options>,
}

impl Request<'_> {
    /// Calls `take` with the same in the library's terms.
    #[inline]
    pub unsafe fn with_builder(
        &self,
        target: Target,
        take: impl FnOnce(Builder, &[Argument]) -> Result,
    ) -> Result {
        const TOO_MANY: Failure =
            Failure::BadArgument("there are more operands or modifiers than any instruction has");
        let mut builder = Builder::new(target, listed(self.opcode, Opcode::from_number)?);
        if self.count > GPUISA_MAX_OPERANDS {
            return Err(TOO_MANY);
        }
        let mut arguments = Vec::<_, GPUISA_MAX_OPERANDS>::new();
        for (index, operand) in unsafe { slice(self.operands, self.count) }?.iter().enumerate() {
            match operand.plain_register() {
                Some(register) => arguments.push(register.into()).ok(),
                None => arguments.push(unsafe { operand.argument(target, index) }?).ok(),
            };
        }
        let mut arguments = arguments.as_slice();
        let mut modifiers = Vec::<_, GPUISA_MAX_MODIFIERS>::new();
        if let Some(options) = self.options {
            if options.modifier_count > GPUISA_MAX_MODIFIERS {
                return Err(TOO_MANY);
            }
            for setting in unsafe { slice(options.modifiers, options.modifier_count) }? {
                modifiers
                    .push((listed(setting.modifier, Modifier::from_number)?, setting.value))
                    .or(Err(TOO_MANY))?;
            }
            builder = options.apply(builder.modifiers(&modifiers), &mut arguments)?;
        }
        take(builder, arguments)
    }
}

impl gpuisa_options {
    /// Takes the second operation's arguments off the end of `arguments`.
    #[inline]
    fn apply<'a>(
        &self,
        mut builder: Builder<'a>,
        arguments: &mut &'a [Argument],
    ) -> Result<Builder<'a>> {
        let known =
            GPUISA_WITH_ENCODING | GPUISA_WITH_PAIRED | GPUISA_WITH_GUARD | GPUISA_WITH_CONTROL;
        unused((self.reserved, self.given & !known))?;
        let has = |option| self.given & option != 0;
        if has(GPUISA_WITH_ENCODING) {
            builder = builder.encoding(listed(self.encoding, Encoding::from_number)?);
        }
        if has(GPUISA_WITH_PAIRED) {
            let first_count = arguments.len().checked_sub(self.paired_operand_count as usize);
            let (first, second) =
                first_count.and_then(|count| arguments.split_at_checked(count)).ok_or(
                    Failure::BadArgument("the second operation has more operands than are given"),
                )?;
            (builder, *arguments) =
                (builder.paired(listed(self.paired_opcode, Opcode::from_number)?, second), first);
        }
        if has(GPUISA_WITH_GUARD) {
            builder = builder.guard(self.guard.get()?);
        }
        if has(GPUISA_WITH_CONTROL) {
            builder = builder.control(self.control.get()?);
        }
        Ok(builder)
    }
}

/// Builds the shortest form that holds these operands and is legal. `options` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_build(
    target: gpuisa_target,
    opcode: gpuisa_opcode,
    operands: *const gpuisa_operand,
    count: usize,
    options: Option<&gpuisa_options>,
    instruction: *mut gpuisa_instruction,
    error: *mut gpuisa_error,
) -> gpuisa_status {
    let request = Request { opcode, operands, count, options };
    let build = |builder: Builder, arguments: &[Argument]| match &builder.build(arguments) {
        Ok(built) => unsafe { gpuisa_instruction::put(instruction, built) },
        Err(error) => Err(Failure::from(*error)),
    };
    unsafe { report(error, || request.with_builder(Target::from_number(target)?, build)) }
}
