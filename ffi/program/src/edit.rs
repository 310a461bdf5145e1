//! Edits of a module, as `gpuisa patch` makes them.

use std::ffi::c_char;

use gpuisa_ffi::pointers::{Failure, required, slice, string, unused};
use gpuisa_ffi::{GPUISA_NUL_TERMINATED, gpuisa_error, gpuisa_status};
use gpuisa_program::rewrite::{Code, OnHazards, Rewriter};

use crate::buffer::{give, gpuisa_buffer};
use crate::module::gpuisa_module;
use crate::status::{Fault, Result};

/// The code goes before the instruction at the place. What led to that now leads to the code.
pub const GPUISA_EDIT_BEFORE: u32 = 1;
/// The code goes behind the instruction at the place, and runs only if that has.
pub const GPUISA_EDIT_AFTER: u32 = 2;
/// The code takes the place of the instruction. No code at all removes it.
pub const GPUISA_EDIT_REPLACE: u32 = 3;
/// The text is an edited listing, each of whose functions replaces the module's. It needs no place.
pub const GPUISA_EDIT_FUNCTIONS: u32 = 4;

/// What to do about hazards.
pub type gpuisa_on_hazards = u32;
/// Edits that add a hazard are refused. Those that the file had do not count.
pub const GPUISA_ON_HAZARDS_REFUSE: gpuisa_on_hazards = 0;
/// Each edited function gets the waits, no-ops and control bits that it lacks. Without an edit, all do.
pub const GPUISA_ON_HAZARDS_MEND: gpuisa_on_hazards = 1;
/// They are not looked for.
pub const GPUISA_ON_HAZARDS_ALLOW: gpuisa_on_hazards = 2;

/// One edit. Its place is one of the module as it is, whatever other edits there are.
#[repr(C)]
pub struct gpuisa_edit {
    /// One of `GPUISA_EDIT_*`.
    pub kind: u32,
    /// "symbol", "symbol+offset" or an address.
    pub place: *const c_char,
    /// The new instructions, which can name the module's symbols. If it is null, `code` has them.
    pub text: *const c_char,
    /// Their bytes, as an assembler makes them.
    pub code: *const u8,
    /// In bytes.
    pub code_size: usize,
    /// Zero.
    pub reserved: [u32; 4],
}

impl gpuisa_edit {
    unsafe fn make(&self, rewriter: &mut Rewriter) -> Result {
        unused(self.reserved)?;
        let text = |text| unsafe { string(text, GPUISA_NUL_TERMINATED) };
        let place = || Ok::<_, Fault>(rewriter.place(text(self.place)?)?);
        let code: Code = match self.text.is_null() {
            true => unsafe { slice(self.code, self.code_size) }?.into(),
            false => text(self.text)?.into(),
        };
        match self.kind {
            GPUISA_EDIT_BEFORE => rewriter.insert_before(place()?, code),
            GPUISA_EDIT_AFTER => rewriter.insert_after(place()?, code),
            GPUISA_EDIT_REPLACE => rewriter.replace(place()?, code),
            GPUISA_EDIT_FUNCTIONS => rewriter.replace_functions(&text(self.text)?.into()),
            _ => return Err(Failure::BadArgument("there is no such kind of edit").into()),
        }?;
        Ok(())
    }
}

/// The module's file with all these edits, and with its references and resources kept true.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_module_edit(
    module: Option<&gpuisa_module>,
    edits: *const gpuisa_edit,
    count: usize,
    on_hazards: gpuisa_on_hazards,
    file: *mut gpuisa_buffer,
    error: *mut gpuisa_error,
) -> gpuisa_status {
    unsafe {
        give(file, error, || {
            let module = required(module)?.read()?;
            let on_hazards = match on_hazards {
                GPUISA_ON_HAZARDS_REFUSE => OnHazards::Refuse,
                GPUISA_ON_HAZARDS_MEND => OnHazards::Mend,
                GPUISA_ON_HAZARDS_ALLOW => OnHazards::Allow,
                _ => return Err(Failure::BadArgument("`on_hazards` has no such value").into()),
            };
            let mut rewriter = Rewriter::new(&module)?;
            slice(edits, count)?.iter().try_for_each(|edit| edit.make(&mut rewriter))?;
            Ok(rewriter.on_hazards(on_hazards).finish()?.bytes)
        })
    }
}
