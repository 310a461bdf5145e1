//! The little-endian numbers in the headers of the vendors' formats.

use std::ops::Range;

use crate::Result;
use crate::error::{ensure, error};

/// A number of up to 8 bytes, at a fixed distance from the start of a header.
#[derive(Clone, Copy)]
pub struct Field {
    pub at: usize,
    pub width: usize,
}

pub const fn field(at: usize, width: usize) -> Field {
    Field { at, width }
}

impl Field {
    pub fn get(self, header: &[u8]) -> Result<u64> {
        let bytes = header.get(self.at..self.end()).ok_or_else(cut_short)?;
        Ok(bytes.iter().rfold(0, |all, &byte| all << 8 | u64::from(byte)))
    }

    /// The same, for an offset or a size within a file that is in memory.
    pub fn size(self, header: &[u8]) -> Result<usize> {
        self.get(header)?.try_into().map_err(|_| cut_short())
    }

    pub fn set(self, header: &mut [u8], size: usize) -> Result<()> {
        self.put(header, size as u64)
    }

    pub fn put(self, header: &mut [u8], value: u64) -> Result<()> {
        let (bytes, width) = (value.to_le_bytes(), self.width);
        let fits = bytes[width..].iter().all(|&byte| byte == 0);
        ensure!(fits, Refused, "{value} does not fit a header's {width} bytes");
        header.get_mut(self.at..self.end()).ok_or_else(cut_short)?.copy_from_slice(&bytes[..width]);
        Ok(())
    }

    pub const fn end(self) -> usize {
        self.at + self.width
    }
}

/// The `length` bytes from `start` on, which `bytes` must have.
pub fn span(bytes: &[u8], start: usize, length: usize) -> Result<Range<usize>> {
    let end = start.checked_add(length).filter(|&end| end <= bytes.len());
    Ok(start..end.ok_or_else(cut_short)?)
}

/// All of `bytes` from `start` on.
pub fn from(bytes: &[u8], start: usize) -> Result<&[u8]> {
    bytes.get(start..).ok_or_else(cut_short)
}

fn cut_short() -> crate::Error {
    error!(Damaged, "it is cut short, or an offset or a size in it is too large")
}
