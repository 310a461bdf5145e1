//! Text output into the caller's buffer, without `core::fmt`.

/// Writes what fits, and counts all.
pub(crate) struct Writer<'a> {
    buffer: &'a mut [u8],
    length: usize,
}

impl<'a> Writer<'a> {
    pub fn new(buffer: &'a mut [u8]) -> Self {
        Self { buffer, length: 0 }
    }

    /// The length of the whole text, which may be more than the buffer took.
    pub fn length(&self) -> usize {
        self.length
    }

    pub fn byte(&mut self, byte: u8) -> &mut Self {
        if let Some(slot) = self.buffer.get_mut(self.length) {
            *slot = byte;
        }
        self.length = self.length.wrapping_add(1);
        self
    }

    pub fn text(&mut self, text: &str) -> &mut Self {
        self.bytes(text.as_bytes())
    }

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

    #[cfg_attr(feature = "fast", inline(always))]
    fn bytes_near_the_end(&mut self, bytes: &[u8]) -> &mut Self {
        #[cold]
        fn one_by_one(out: &mut Writer, bytes: &[u8]) {
            bytes.iter().fold(out, |out, &byte| out.byte(byte));
        }
        self.apart(|out| one_by_one(out, bytes));
        self
    }

    /// Lends `write` a copy, so that a call leaves this one in registers.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn apart(&mut self, write: impl FnOnce(&mut Writer)) {
        let mut copy = Writer { buffer: self.buffer, length: self.length };
        write(&mut copy);
        self.length = copy.length;
    }

    /// The first `length` bytes of `padded`. Copying them all is faster, where they fit.
    pub fn padded<const N: usize>(&mut self, padded: &[u8; N], length: usize) -> &mut Self {
        // From a start of 32 bits the end cannot overflow, which leaves one comparison.
        let start = self.length as u32 as usize;
        match self.buffer.get_mut(start..start.wrapping_add(N)) {
            Some(place) => {
                place.copy_from_slice(padded);
                self.length += length;
                self
            }
            None => self.bytes_near_the_end(padded.get(..length).unwrap_or(padded)),
        }
    }

    /// The same for a text whose length is in its last byte.
    #[cfg(all(feature = "text", feature = "fast"))]
    #[inline(always)]
    pub fn counted<const N: usize>(&mut self, text: &[u8; N]) {
        self.padded(text, text.last().map_or(0, |&length| length.into()));
    }

    /// Takes back the last `count` bytes.
    #[cfg(all(feature = "text", feature = "fast"))]
    pub fn retract(&mut self, count: usize) -> &mut Self {
        self.length = self.length.wrapping_sub(count);
        self
    }

    pub fn decimal(&mut self, value: i64) -> &mut Self {
        match u8::try_from(value) {
            Ok(small) => {
                let (digits, length) = small_decimal(small);
                self.padded(&digits, length)
            }
            Err(_) => self.large_decimal(value),
        }
    }

    fn large_decimal(&mut self, value: i64) -> &mut Self {
        if value < 0 {
            self.byte(b'-');
        }
        self.digits::<10>(value.unsigned_abs())
    }

    /// Lower-case digits after `0x`.
    pub fn hex(&mut self, value: u64) -> &mut Self {
        let Ok(word) = u32::try_from(value) else { return self.text("0x").digits::<16>(value) };
        let length = (word | 1).ilog2() / 4 + 1;
        // Spread the nibbles over eight bytes, and turn them all into digits at once.
        let mut nibbles = u64::from(word << (32 - 4 * length));
        nibbles = (nibbles | nibbles << 16) & 0x0000_ffff_0000_ffff;
        nibbles = (nibbles | nibbles << 8) & 0x00ff_00ff_00ff_00ff;
        nibbles = (nibbles | nibbles << 4) & 0x0f0f_0f0f_0f0f_0f0f;
        const EACH_BYTE: u64 = 0x0101_0101_0101_0101;
        let letters = (nibbles + 6 * EACH_BYTE) >> 4 & EACH_BYTE;
        let digits = nibbles + u64::from(b'0') * EACH_BYTE + letters * u64::from(b'a' - b'0' - 10);
        self.text("0x").padded(&digits.to_be_bytes(), length as usize)
    }

    /// `-0x10` for -16.
    #[cfg(feature = "text")]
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

/// The digits of `value`, padded, and how many they are.
fn small_decimal(value: u8) -> ([u8; 4], usize) {
    /// The digits, and their number in the top byte.
    static DECIMALS: [u32; 256] = {
        let mut table = [0; 256];
        let (mut rest, mut value) = (table.as_mut_slice(), 0);
        while let [entry, others @ ..] = rest {
            let length = 1 + (value >= 10) as u32 + (value >= 100) as u32;
            let digits = (value / 100) | (value / 10 % 10) << 8 | (value % 10) << 16 | 0x30_3030;
            *entry = digits >> (8 * (3 - length)) | length << 24;
            (rest, value) = (others, value + 1);
        }
        table
    };
    let entry = DECIMALS.get(usize::from(value)).copied().unwrap_or(0);
    (entry.to_le_bytes(), entry as usize >> 24 & 3)
}

/// The text that a writer left in `buffer`.
pub(crate) fn as_text(buffer: &[u8], length: usize) -> &str {
    core::str::from_utf8(buffer.get(..length).unwrap_or(buffer)).unwrap_or("")
}
