//! The caller's pointers and counts, checked and turned into slices. `libgpuisa-program` shares them.

use core::ffi::c_char;
use core::ops::Range;

pub use crate::status::Failure;
use crate::status::{NULL_POINTER, Result};
use crate::text::GPUISA_NUL_TERMINATED;

/// The addresses of `count` items, if any object could lie there.
#[inline]
pub fn extent<T>(pointer: *const T, count: usize) -> Result<Range<usize>> {
    if pointer.is_null() && count != 0 {
        return Err(NULL_POINTER);
    }
    let size = count.checked_mul(size_of::<T>()).filter(|&size| size <= isize::MAX as usize);
    let end =
        size.and_then(|size| pointer.addr().checked_add(size)).filter(|_| pointer.is_aligned());
    let impossible = Failure::BadArgument("a count is too large, or a pointer is not aligned");
    Ok(pointer.addr()..end.ok_or(impossible)?)
}

/// Refuses two extents that share a byte.
#[inline]
pub fn apart(one: &Range<usize>, other: &Range<usize>) -> Result {
    match one.start.max(other.start) < one.end.min(other.end) {
        true => Err(Failure::BadArgument("two buffers overlap")),
        false => Ok(()),
    }
}

#[inline]
pub unsafe fn slice<'a, T>(pointer: *const T, count: usize) -> Result<&'a [T]> {
    extent(pointer, count)?;
    // SAFETY: the crate's contract, and `extent`.
    Ok(if count == 0 { &[] } else { unsafe { core::slice::from_raw_parts(pointer, count) } })
}

#[inline]
pub unsafe fn slice_mut<'a, T>(pointer: *mut T, count: usize) -> Result<&'a mut [T]> {
    extent(pointer, count)?;
    // SAFETY: the crate's contract, and `extent`.
    Ok(if count == 0 {
        &mut []
    } else {
        unsafe { core::slice::from_raw_parts_mut(pointer, count) }
    })
}

pub unsafe fn string<'a>(text: *const c_char, mut length: usize) -> Result<&'a str> {
    if length == GPUISA_NUL_TERMINATED {
        extent(text, 1)?;
        length = 0;
        // SAFETY: the text has a NUL. A plain read would become a call to `strlen`.
        while unsafe { text.add(length).read_volatile() } != 0 {
            length += 1;
        }
    }
    let bytes = unsafe { slice(text.cast(), length) }?;
    str::from_utf8(bytes).or(Err(Failure::BadArgument("the text is not UTF-8")))
}

#[inline]
pub fn required<T>(pointer: Option<T>) -> Result<T> {
    pointer.ok_or(NULL_POINTER)
}

/// Reserved room must be zero, so that a later release can give it a meaning.
#[inline]
pub fn unused<T: Default + PartialEq>(reserved: T) -> Result {
    (reserved == T::default())
        .then_some(())
        .ok_or(Failure::BadArgument("a reserved field is not zero"))
}

/// Stores a result that the caller must take.
#[inline]
pub unsafe fn put<T>(out: *mut T, value: T) -> Result {
    extent(out, 1)?;
    // SAFETY: the crate's contract, and `extent`.
    unsafe { out.write(value) };
    Ok(())
}

/// Stores a result, unless the caller does not want it.
#[inline]
pub unsafe fn offer<T>(out: *mut T, value: T) {
    unsafe { put(out, value) }.ok();
}

/// Stores as many items as fit, and how many there are.
pub unsafe fn put_all<T>(
    items: impl Iterator<Item = T>,
    out: *mut T,
    capacity: usize,
    count: *mut usize,
) -> Result {
    extent(out, capacity)?;
    let mut total = 0;
    for item in items {
        if total < capacity {
            // SAFETY: the crate's contract, and `extent`.
            unsafe { out.add(total).write(item) };
        }
        total += 1;
    }
    unsafe { offer(count, total) };
    if total <= capacity { Ok(()) } else { Err(Failure::ShortBuffer) }
}

/// Stores a text as `snprintf` does.
pub unsafe fn put_text(
    text: &[u8],
    out: *mut c_char,
    capacity: usize,
    length: *mut usize,
) -> Result {
    let kept = text.iter().take(capacity.saturating_sub(1)).map(|&byte| byte as c_char);
    let stored = unsafe { put_all(kept.chain([0]), out, capacity, core::ptr::null_mut()) };
    unsafe { offer(length, text.len()) };
    stored.and(if text.len() < capacity { Ok(()) } else { Err(Failure::ShortBuffer) })
}

/// A quicker test that few enough items are there, which leaves a null pointer to [`extent`].
#[cfg(feature = "fast")]
#[inline(always)]
pub fn some<T>(pointer: *const T, count: usize) -> Option<*mut [T]> {
    let is_low = pointer.addr().cast_signed() > 0 && count <= isize::MAX as usize / size_of::<T>();
    (is_low && pointer.is_aligned())
        .then(|| core::ptr::slice_from_raw_parts_mut(pointer.cast_mut(), count))
}
