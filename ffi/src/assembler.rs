//! The assembler. All its state is in the caller's struct, from which each call resumes.

use core::ffi::c_char;
use core::ops::Range;

use gpuisa::{Assembler, Label, LabelSlot, Target};

use crate::build::Request;
use crate::pointers::{apart, extent, offer, put, slice, slice_mut, string};
use crate::status::{Failure, NULL_POINTER, Result};
use crate::*;

/// A place in an assembler's code, which a branch can name before or after it is known.
pub type gpuisa_label = u32;
/// Room for one label.
pub type gpuisa_label_slot = u32;
static_assertions::assert_eq_size!(gpuisa_label_slot, LabelSlot);

/// No more labels than this can be shared with one text.
pub const GPUISA_MAX_NAMED_LABELS: usize = 32;

/// Writes instructions one after the other, and aims branches at labels. Its fields are there to be
/// read.
///
/// A call that fails writes no code. The first failure stays in `error`, and `gpuisa_finish` returns
/// it, so one check at the end is enough. To try something else after a failure, set `error.status`
/// back to `GPUISA_OK`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct gpuisa_assembler {
    /// The buffer, or null if it only measures.
    pub code: *mut u8,
    /// The buffer's size.
    pub capacity: usize,
    /// The number of bytes so far, and so the offset of the next instruction.
    pub length: usize,
    /// Room for the labels.
    pub slots: *mut gpuisa_label_slot,
    /// For how many.
    pub slot_count: usize,
    /// The target that it writes for.
    pub target: gpuisa_target,
    /// One of `GPUISA_WARNING_*`, from the last `gpuisa_emit_text` that had any; or 0.
    pub warning: u32,
    /// The library's own.
    pub reserved: [u32; 6],
    /// The first failure.
    pub error: gpuisa_error,
}

/// A name that a text may use for a label.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct gpuisa_named_label {
    /// The name.
    pub name: *const c_char,
    /// The label.
    pub label: gpuisa_label,
}

/// No history starts with this word. Behind it, an assembler's own words then hold the address of its tracker,
/// which has the history.
const TRACKED: u32 = 0x7472_616b;

impl gpuisa_assembler {
    #[inline]
    fn tracker(&self) -> Option<*mut gpuisa_tracker> {
        let [first, low, high, ..] = self.reserved;
        let address = (u64::from(high) << 32 | u64::from(low)) as usize;
        (first == TRACKED).then(|| core::ptr::with_exposed_provenance_mut(address))
    }

    pub(crate) unsafe fn lend(&mut self, tracker: *mut gpuisa_tracker) -> Result {
        let (assembler, &mut history) = unsafe { self.resume_writing(&extent(tracker, 1)?) }?;
        *unsafe { tracker::verbs::lend(tracker, assembler) }?.1 = history;
        let address = tracker.expose_provenance() as u64;
        self.reserved = [TRACKED, address as u32, (address >> 32) as u32, 0, 0, 0];
        Ok(())
    }

    /// Where its code and its slots are.
    #[inline]
    fn extents(&self) -> Result<[Range<usize>; 2]> {
        let (code, slots) =
            (extent(self.code, self.capacity)?, extent(self.slots, self.slot_count)?);
        apart(&code, &slots).map(|()| [code, slots])
    }

    /// `input` is what the call reads from elsewhere.
    #[inline]
    unsafe fn resume<'a>(&self, input: &Range<usize>) -> Result<Assembler<'a>> {
        self.extents()?.iter().try_for_each(|own| apart(own, input))?;
        if !self.code.is_null() && self.length > self.capacity {
            return Err(Failure::BadArgument("the assembler's length is beyond its capacity"));
        }
        let code =
            Some(unsafe { slice_mut(self.code, self.capacity) }?).filter(|_| !self.code.is_null());
        // SAFETY: a slot is a `u32`, and any value is safe.
        let slots = unsafe { slice_mut(self.slots.cast::<LabelSlot>(), self.slot_count) }?;
        let target = Target::from_number(self.target)?;
        Ok(Assembler::resume(target, code, self.length, slots, self.reserved))
    }

    /// The same with any tracker, and the place where its history is kept.
    #[inline]
    unsafe fn resume_writing<'a>(
        &'a mut self,
        input: &Range<usize>,
    ) -> Result<(Assembler<'a>, &'a mut [u32; 6])> {
        let assembler = unsafe { self.resume(input) }?;
        match self.tracker() {
            Some(tracker) => unsafe { tracker::verbs::lend(tracker, assembler) },
            None => Ok((assembler, &mut self.reserved)),
        }
    }

    /// Keeps the first failure.
    #[inline]
    pub(crate) fn note(&mut self, result: Result) -> gpuisa_status {
        let Err(failure) = result else { return GPUISA_OK };
        if self.error.status == GPUISA_OK {
            self.error = failure.describe();
        }
        failure.status()
    }
}

#[inline]
unsafe fn run(
    state: Option<&mut gpuisa_assembler>,
    input: Result<Range<usize>>,
    step: impl FnOnce(&mut Assembler) -> Result,
) -> gpuisa_status {
    let Some(state) = state else { return NULL_POINTER.status() };
    let result = input.and_then(|input| {
        let (mut assembler, history) = unsafe { state.resume_writing(&input) }?;
        let result = step(&mut assembler);
        *history = assembler.history();
        state.length = assembler.length();
        result
    });
    state.note(result)
}

const NO_INPUT: Result<Range<usize>> = Ok(0..0);

/// Starts an assembler that writes to `code`, with a label for each of `slots`.
///
/// With a null `code` and no capacity it only measures: it finds the length, and every error but a
/// forward branch that is out of reach.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_assembler_init(
    assembler: *mut gpuisa_assembler,
    target: gpuisa_target,
    code: *mut u8,
    capacity: usize,
    slots: *mut gpuisa_label_slot,
    slot_count: usize,
) -> gpuisa_status {
    let (warning, reserved, error) = (0, [0; 6], gpuisa_error::NONE);
    let mut state = gpuisa_assembler {
        code,
        capacity,
        length: 0,
        slots,
        slot_count,
        target,
        warning,
        reserved,
        error,
    };
    let checked = unsafe { state.resume(&(0..0)) }.map(drop);
    let status = state.note(
        checked.and_then(|()| unsafe { slice_mut(slots, slot_count) }.map(|slots| slots.fill(0))),
    );
    unsafe { put(assembler, state) }.map_or_else(|failure| failure.status(), |()| status)
}

/// Makes a label, to bind later. If that fails, `label` gets `GPUISA_NONE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_new_label(
    assembler: Option<&mut gpuisa_assembler>,
    label: *mut gpuisa_label,
) -> gpuisa_status {
    unsafe {
        let input = put(label, GPUISA_NONE).and(NO_INPUT);
        run(assembler, input, |assembler| put(label, assembler.label()?.number()))
    }
}

/// Puts a label at the next instruction, and aims the branches that wait for it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_bind(
    assembler: Option<&mut gpuisa_assembler>,
    label: gpuisa_label,
) -> gpuisa_status {
    unsafe { run(assembler, NO_INPUT, |assembler| Ok(assembler.bind(Label::from_number(label))?)) }
}

/// The offset of a label, once it is bound.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_label_offset(
    assembler: Option<&gpuisa_assembler>,
    label: gpuisa_label,
    offset: *mut usize,
) -> gpuisa_status {
    status::status(|| {
        let found = unsafe { pointers::required(assembler)?.resume(&(0..0)) }?
            .offset_of(Label::from_number(label));
        unsafe { put(offset, found.ok_or(Failure::NotFound)?) }
    })
}

/// Appends what `gpuisa_build` would make. A branch target may be a label.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_emit(
    assembler: Option<&mut gpuisa_assembler>,
    opcode: gpuisa_opcode,
    operands: *const gpuisa_operand,
    count: usize,
    options: Option<&gpuisa_options>,
) -> gpuisa_status {
    let Some(state) = assembler else { return NULL_POINTER.status() };
    #[cfg(feature = "fast")]
    match options {
        _ if state.tracker().is_some() => unsafe {
            emit_any(state, &Request { opcode, operands, count, options })
        },
        None => unsafe { fast::emit_bare(state, opcode, operands, count) },
        Some(options) if options.given & GPUISA_WITH_CONTROL != 0 => unsafe {
            fast::emit_sass(state, opcode, operands, count, options)
        },
        Some(_) => unsafe { fast::emit_amd(state, opcode, operands, count, options) },
    }
    #[cfg(not(feature = "fast"))]
    unsafe {
        emit_any(state, &Request { opcode, operands, count, options })
    }
}

#[cfg(feature = "fast")]
#[inline(never)]
pub(crate) unsafe fn emit_encoded(
    state: &mut gpuisa_assembler,
    encoded: &gpuisa_tables::fast::Encoded,
) -> gpuisa_status {
    unsafe { run(Some(state), NO_INPUT, |assembler| Ok(assembler.emit_encoded(encoded)?)) }
}

#[cfg_attr(feature = "fast", cold, inline(never))]
pub(crate) unsafe fn emit_any(state: &mut gpuisa_assembler, request: &Request) -> gpuisa_status {
    unsafe {
        run(Some(state), NO_INPUT, |assembler| {
            request.with_builder(assembler.target(), |builder, arguments| {
                Ok(assembler.emit_with(builder, arguments)?)
            })
        })
    }
}

/// Appends an instruction as it is, without validating it. A branch keeps its distance.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_emit_instruction(
    assembler: Option<&mut gpuisa_assembler>,
    instruction: Option<&gpuisa_instruction>,
) -> gpuisa_status {
    unsafe {
        run(assembler, NO_INPUT, |assembler| {
            Ok(assembler.emit_instruction(&instruction::get(instruction)?)?)
        })
    }
}

/// AMD: appends the instructions that wait for `counts` on the assembler's target. Up to gfx9 that is one
/// s_waitcnt. Then stores have an instruction of their own, and from gfx12 on so has each kind of operation.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_emit_wait(
    assembler: Option<&mut gpuisa_assembler>,
    counts: gpuisa_operand,
) -> gpuisa_status {
    let room = assembler
        .as_ref()
        .filter(|it| !it.code.is_null())
        .map(|it| it.capacity.saturating_sub(it.length));
    let emit = |assembler: &mut Assembler| {
        let counts = counts.wait_counts().ok_or(Failure::BadOperand("expected wait counts", 0))?;
        // They go in together, or not at all.
        let mut length = 0;
        for wait in counts.instructions(assembler.target()) {
            length += wait?.length();
        }
        if room.is_some_and(|room| room < length) {
            return Err(Failure::ShortBuffer);
        }
        Ok(counts
            .instructions(assembler.target())
            .try_for_each(|wait| assembler.emit_instruction(&wait?))?)
    };
    unsafe { run(assembler, NO_INPUT, emit) }
}

/// Appends data, or code that is already encoded.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_emit_bytes(
    assembler: Option<&mut gpuisa_assembler>,
    bytes: *const u8,
    size: usize,
) -> gpuisa_status {
    unsafe {
        run(assembler, extent(bytes, size), |assembler| {
            Ok(assembler.emit_bytes(slice(bytes, size)?)?)
        })
    }
}

/// Appends instructions from text in either style, one on each line. It stops at the first line that
/// fails, and keeps those before.
///
/// A line that starts with "name:" binds a label, and a branch may name one. `labels` gives names to
/// labels that the text shares with other code. Any other name is the text's own, and takes a slot.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_emit_text(
    assembler: Option<&mut gpuisa_assembler>,
    text: *const c_char,
    length: usize,
    labels: *const gpuisa_named_label,
    label_count: usize,
) -> gpuisa_status {
    let Some(state) = assembler else { return NULL_POINTER.status() };
    let mut warning = 0;
    let status = unsafe {
        let text = string(text, length);
        let input = text.and_then(|text| extent(text.as_ptr(), text.len()));
        run(Some(state), input, |assembler| {
            text::verbs::emit(assembler, text?, labels, label_count).map(|first| warning = first)
        })
    };
    if warning != 0 {
        state.warning = warning.into();
    }
    status
}

/// Appends no-ops up to the next multiple of `alignment`, a power of two.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_align(
    assembler: Option<&mut gpuisa_assembler>,
    alignment: usize,
) -> gpuisa_status {
    unsafe { run(assembler, NO_INPUT, |assembler| Ok(assembler.align(alignment)?)) }
}

/// Checks that every label that a branch aims at is bound, and returns the assembler's first failure.
/// `length` gets the size of the code.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_finish(
    assembler: Option<&mut gpuisa_assembler>,
    length: *mut usize,
) -> gpuisa_status {
    let Some(state) = assembler else { return NULL_POINTER.status() };
    let finished =
        unsafe { state.resume(&(0..0)) }.and_then(|assembler| Ok(assembler.finish().map(drop)?));
    state.note(finished);
    unsafe { offer(length, state.length) };
    state.error.status
}
