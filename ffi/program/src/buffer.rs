//! Bytes that the library hands to its caller.

use std::ptr;

use gpuisa_ffi::pointers::put;
use gpuisa_ffi::{gpuisa_error, gpuisa_status};

use crate::status::{Result, guard};

/// A file or a text. A NUL follows its bytes.
#[repr(C)]
pub struct gpuisa_buffer {
    /// Null in an empty buffer, which a call that fails gives.
    pub bytes: *mut u8,
    /// How many there are, without the NUL.
    pub size: usize,
}

const EMPTY: gpuisa_buffer = gpuisa_buffer { bytes: ptr::null_mut(), size: 0 };

/// Frees the bytes, and leaves the buffer empty. It may be null, or empty already.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_buffer_free(buffer: Option<&mut gpuisa_buffer>) {
    let gpuisa_buffer { bytes, size } = buffer.map_or(EMPTY, |it| std::mem::replace(it, EMPTY));
    if !bytes.is_null() {
        // SAFETY: `give` made it of such a box.
        drop(unsafe { Box::from_raw(ptr::slice_from_raw_parts_mut(bytes, size + 1)) });
    }
}

/// The status of a call that gives what `make` makes.
pub(crate) unsafe fn give(
    out: *mut gpuisa_buffer,
    error: *mut gpuisa_error,
    make: impl FnOnce() -> Result<Vec<u8>>,
) -> gpuisa_status {
    unsafe {
        guard(error, || {
            put(out, EMPTY)?;
            let mut bytes = make()?;
            let size = bytes.len();
            bytes.reserve_exact(1);
            bytes.push(0);
            Ok(put(
                out,
                gpuisa_buffer { bytes: Box::into_raw(bytes.into_boxed_slice()).cast(), size },
            )?)
        })
    }
}
