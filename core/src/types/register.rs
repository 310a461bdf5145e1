//! Registers of both vendors: a file, and a range within it.

use core::fmt;

use gpuisa_tables::REGISTER_FILE_NAMES;

/// A set of registers that share a name: `v`, `s`, `vcc`, `m0`, `R`, `P`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct RegisterFile(pub(crate) u8);

macro_rules! files {
    ($($constant:ident $name:literal $number:literal,)*) => {
        $(
            #[doc = concat!("`", $name, "`")]
            pub const $constant: Self = Self($number);
        )*
    };
}

impl RegisterFile {
    gpuisa_tables::for_each_register_file!(files);

    /// Its number, which depends on neither the release nor the Cargo features.
    pub const fn number(self) -> u8 {
        self.0
    }

    /// The inverse of [`number`](Self::number), if a file has that number.
    #[inline]
    pub fn from_number(number: u8) -> Option<Self> {
        (usize::from(number) < REGISTER_FILE_NAMES.len()).then_some(Self(number))
    }

    /// The name in assembly text.
    pub fn name(self) -> &'static str {
        REGISTER_FILE_NAMES.get(usize::from(self.0)).copied().unwrap_or("")
    }
}

impl fmt::Debug for RegisterFile {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// Consecutive registers of one file. `v[4:7]` is four from 4, and `vcc_hi` is one from 1.
///
/// ```
/// use gpuisa::amd::v;
///
/// let four = v(4).span(4);
/// assert_eq!(four.to_string(), "v[4:7]");
/// assert!(four.overlaps(v(7)) && !four.overlaps(v(8)));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Register {
    pub(crate) file: RegisterFile,
    pub(crate) count: u8,
    pub(crate) first: u16,
}

impl Register {
    /// `count` registers of `file`, from `first`. Building checks that the target has them.
    pub const fn new(file: RegisterFile, first: u16, count: u8) -> Self {
        Self { file, count, first }
    }

    /// The file that it is in.
    pub const fn file(self) -> RegisterFile {
        self.file
    }

    /// The number of the first register.
    pub const fn first(self) -> u16 {
        self.first
    }

    /// How many registers there are.
    pub const fn count(self) -> u8 {
        self.count
    }

    /// `count` registers that start where this does: `v(4).span(2)` is `v[4:5]`.
    pub const fn span(self, count: u8) -> Self {
        Self { count, ..self }
    }

    /// Whether the two have a register in common. A [lane mask](Self::lane_mask) stands for its whole pair.
    pub const fn overlaps(self, other: Self) -> bool {
        self.file.0 == other.file.0
            && (self.first as u32) < other.end()
            && (other.first as u32) < self.end()
    }

    /// All that it has in any wave size.
    #[doc(hidden)]
    pub const fn widest(self) -> Self {
        if self.count == 0 { self.span(2) } else { self }
    }

    /// The number behind the last of those.
    const fn end(self) -> u32 {
        self.first as u32 + self.widest().count as u32
    }
}
