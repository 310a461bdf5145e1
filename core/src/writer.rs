//! Text output into the caller's buffer, without `core::fmt`.

/// Writes what fits, and counts all.
pub(crate) struct Writer<'a> {
    buffer: &'a mut [u8],
    length: usize,
}

impl<'a> Writer<'a> {
    #[inline]
    pub fn new(buffer: &'a mut [u8]) -> Self {
        Self { buffer, length: 0 }
    }

    /// The length of the whole text, which may be more than the buffer took.
    #[inline]
    pub fn length(&self) -> usize {
        self.length
    }

    #[inline]
    pub fn byte(&mut self, byte: u8) -> &mut Self {
        if let Some(slot) = self.buffer.get_mut(self.length) {
            *slot = byte;
        }
        self.length = self.length.wrapping_add(1);
        self
    }

    #[inline]
    pub fn text(&mut self, text: &str) -> &mut Self {
        self.bytes(text.as_bytes())
    }

    #[inline]
    pub fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        match self.buffer.get_mut(self.length..).and_then(|rest| rest.get_mut(..bytes.len())) {
            Some(place) => {
                place.copy_from_slice(bytes);
                self.length += bytes.len();
                self
            }
            None => self.bytes_near_the_end(bytes),
        }
    }

    #[cold]
    fn bytes_near_the_end(&mut self, bytes: &[u8]) -> &mut Self {
        bytes.iter().fold(self, |out, &byte| out.byte(byte))
    }

    #[inline]
    pub fn decimal(&mut self, value: i64) -> &mut Self {
        if value < 0 {
            self.byte(b'-');
        }
        self.digits::<10>(value.unsigned_abs())
    }

    /// Lower-case digits after `0x`.
    #[inline]
    pub fn hex(&mut self, value: u64) -> &mut Self {
        self.text("0x").digits::<16>(value)
    }

    /// `-0x10` for -16.
    pub fn signed_hex(&mut self, value: i64) -> &mut Self {
        if value < 0 {
            self.byte(b'-');
        }
        self.hex(value.unsigned_abs())
    }

    pub fn digits<const RADIX: u64>(&mut self, mut value: u64) -> &mut Self {
        let mut digits = [0; 20];
        let mut count = 0;
        for slot in digits.iter_mut().rev() {
            let digit = (value % RADIX) as u8;
            *slot = digit + if digit < 10 { b'0' } else { b'a' - 10 };
            value /= RADIX;
            count += 1;
            if value == 0 {
                break;
            }
        }
        digits.iter().skip(digits.len() - count).fold(self, |out, &digit| out.byte(digit))
    }
}

/// The text that a writer left in `buffer`.
pub(crate) fn as_text(buffer: &[u8], length: usize) -> &str {
    core::str::from_utf8(buffer.get(..length).unwrap_or(buffer)).unwrap_or("")
}
