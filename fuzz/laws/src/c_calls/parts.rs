//! An instruction in C's terms, as the C functions themselves give it.

use std::ptr::null_mut;

use gpuisa::Instruction;
use gpuisa_ffi::*;

/// What `gpuisa_decode` makes of the instruction's bytes.
pub fn decoded(instruction: &Instruction) -> gpuisa_instruction {
    let (code, mut out) = (crate::encode(instruction), gpuisa_instruction::default());
    let target = instruction.target().number();
    let status = unsafe { gpuisa_decode(target, code.as_ptr(), code.len(), &mut out, null_mut()) };
    assert_eq!(status, GPUISA_OK, "{instruction:#}");
    out
}

/// Asks for the size of a list, and then for the list.
fn list<T>(call: impl Fn(*mut T, usize, *mut usize) -> gpuisa_status) -> Vec<T> {
    let mut count = 0;
    let status = call(null_mut(), 0, &mut count);
    assert_eq!(status, if count == 0 { GPUISA_OK } else { GPUISA_ERROR_BUFFER_TOO_SMALL });
    let mut items = Vec::with_capacity(count);
    assert_eq!(call(items.as_mut_ptr(), count, null_mut()), GPUISA_OK);
    // SAFETY: the call stored so many.
    unsafe { items.set_len(count) };
    items
}

/// All that `gpuisa_build` needs to make an instruction again.
#[allow(missing_docs)]
pub struct Parts {
    pub opcode: gpuisa_opcode,
    pub operands: Vec<gpuisa_operand>,
    pub options: gpuisa_options,
    /// What `options` points to.
    pub settings: Vec<gpuisa_setting>,
    _addresses: Vec<gpuisa_register>,
}

impl Parts {
    /// Reads them through the C functions.
    pub fn of(instruction: &Instruction) -> Self {
        let c = decoded(instruction);
        let mut operands =
            list(|out, room, count| unsafe { gpuisa_operands(Some(&c), out, room, count) });
        let mut settings =
            list(|out, room, count| unsafe { gpuisa_modifiers(Some(&c), out, room, count) });
        // SASS lists each flag that is not set too.
        let fits = settings.len() <= GPUISA_MAX_MODIFIERS;
        settings.retain(|setting| setting.value != 0 || fits);

        let mut addresses = Vec::new();
        if let Some(index) = operands.iter().position(|it| it.kind == GPUISA_OPERAND_ADDRESSES) {
            let uses =
                list(|out, room, count| unsafe { gpuisa_registers(Some(&c), out, room, count) });
            addresses.extend(uses.iter().filter(|it| it.operand == index as u32).map(|it| it.reg));
            operands[index].value.registers = addresses.as_ptr();
        }
        let mut options = gpuisa_options {
            modifiers: settings.as_ptr(),
            modifier_count: settings.len(),
            given: GPUISA_WITH_ENCODING,
            encoding: c.encoding,
            paired_opcode: c.paired_opcode,
            paired_operand_count: c.paired_operand_count.into(),
            ..Default::default()
        };
        let has = |status, option| if status == GPUISA_OK { option } else { 0 };
        options.given |= if c.paired_opcode == GPUISA_NONE { 0 } else { GPUISA_WITH_PAIRED };
        options.given |=
            has(unsafe { gpuisa_get_guard(Some(&c), &mut options.guard) }, GPUISA_WITH_GUARD);
        options.given |=
            has(unsafe { gpuisa_get_control(Some(&c), &mut options.control) }, GPUISA_WITH_CONTROL);
        Self { opcode: c.opcode, operands, options, settings, _addresses: addresses }
    }
}
