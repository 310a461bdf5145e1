//! The code objects and cubins in a library, a bundle or a fat binary.

use gpuisa_ffi::pointers::{put_all, slice};
use gpuisa_ffi::{GPUISA_ERROR_NOT_FOUND, gpuisa_error, gpuisa_status, gpuisa_target};
use gpuisa_program::object::{self, Content};

use crate::buffer::{give, gpuisa_buffer};
use crate::status::{Fault, guard};

/// A code object or a cubin in a file.
#[repr(C)]
pub struct gpuisa_member {
    /// Its place among all that the file holds, PTX and bitcode too.
    pub index: usize,
    /// The chip that it is for.
    pub target: gpuisa_target,
    /// Zero.
    pub reserved: [u32; 5],
}

/// Those that gpuisa can read. A file that is one itself has just that.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_members(
    file: *const u8,
    size: usize,
    members: *mut gpuisa_member,
    capacity: usize,
    count: *mut usize,
    error: *mut gpuisa_error,
) -> gpuisa_status {
    unsafe {
        guard(error, || {
            let mut all = Vec::new();
            object::visit(slice(file, size)?, |member| {
                if let Content::Code(target) = member.content {
                    all.push(gpuisa_member {
                        index: member.index,
                        target: target.number(),
                        reserved: [0; 5],
                    });
                }
                Ok::<_, Fault>(())
            })?;
            Ok(put_all(all.into_iter(), members, capacity, count)?)
        })
    }
}

/// The bytes of the member at `index`, unpacked.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_extract_member(
    file: *const u8,
    size: usize,
    index: usize,
    member: *mut gpuisa_buffer,
    error: *mut gpuisa_error,
) -> gpuisa_status {
    unsafe {
        give(member, error, || {
            let mut found = None;
            object::visit(slice(file, size)?, |member| {
                if member.index == index {
                    found = Some(member.bytes()?.to_vec());
                }
                Ok::<_, Fault>(())
            })?;
            found.ok_or_else(|| {
                Fault::new(GPUISA_ERROR_NOT_FOUND, &format!("it has no member {index}"))
            })
        })
    }
}

/// The file with `member` in place of the one at `index`, which must be for the same chip. Inside a
/// host's library nothing can move, so there it must fit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_replace_member(
    file: *const u8,
    size: usize,
    index: usize,
    member: *const u8,
    member_size: usize,
    new_file: *mut gpuisa_buffer,
    error: *mut gpuisa_error,
) -> gpuisa_status {
    unsafe {
        give(new_file, error, || {
            Ok(object::replace(slice(file, size)?, index, slice(member, member_size)?)?)
        })
    }
}
