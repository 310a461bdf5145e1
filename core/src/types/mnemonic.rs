//! An opcode's name as a value. The tables hold each name in two pieces, which many names share.

use core::fmt;
use core::ops::Deref;

use crate::types::writer::{Writer, as_text};

const CAPACITY: usize = 56;

/// How a target spells an opcode. It dereferences to a `str`.
///
/// ```
/// use gpuisa::{Target, amd::op::GLOBAL_LOAD_B32};
///
/// assert_eq!(Target::GFX900.mnemonic(GLOBAL_LOAD_B32).as_deref(), Some("global_load_dword"));
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Mnemonic {
    bytes: [u8; CAPACITY],
    length: u8,
}

impl Mnemonic {
    /// `None` if both pieces are empty, as they are without the `text` feature.
    pub(crate) fn join([head, tail]: [&[u8]; 2]) -> Option<Self> {
        let mut bytes = [0; CAPACITY];
        let length = Writer::new(&mut bytes).bytes(head).bytes(tail).length() as u8;
        (length != 0).then_some(Self { bytes, length })
    }

    /// Its text, without the cost of a `str`.
    pub fn as_bytes(&self) -> &[u8] {
        self.bytes.get(..self.length.into()).unwrap_or(&[])
    }
}

/// The empty name.
impl Default for Mnemonic {
    fn default() -> Self {
        Self { bytes: [0; CAPACITY], length: 0 }
    }
}

impl Deref for Mnemonic {
    type Target = str;

    fn deref(&self) -> &str {
        as_text(&self.bytes, self.length.into())
    }
}

impl fmt::Display for Mnemonic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self)
    }
}

impl fmt::Debug for Mnemonic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(&**self, f)
    }
}
