//! Encoding and validating.

use super::{dispatch, try_fast};
use crate::{Error, ErrorKind, Instruction};

impl Instruction {
    /// Writes its bytes to the start of `code`, and returns how many there are.
    ///
    /// It refuses what does not fit the form's fields, and then writes nothing. It does not
    /// [`validate`](Self::validate).
    #[inline]
    pub fn encode(&self, code: &mut [u8]) -> Result<usize, Error> {
        let code = code.get_mut(..self.length()).ok_or_else(|| {
            Error::new(ErrorKind::BufferTooSmall, "the instruction needs {} bytes")
                .with(u32::from(self.length))
                .with_length(self.length())
        })?;
        try_fast!(self.target(), encode(self), encoded => Ok(encoded.store(code)));
        self.encode_compactly(code)
    }

    #[cfg_attr(feature = "fast", cold)]
    fn encode_compactly(&self, code: &mut [u8]) -> Result<usize, Error> {
        dispatch!(self.target().require_isa()?, encode::encode(self, code)).map(|()| self.length())
    }

    /// Checks the rules that hold across fields, such as the constant bus limit, register alignment,
    /// VOPD banks and SASS control bits.
    pub fn validate(&self) -> Result<(), Error> {
        dispatch!(self.target().require_isa()?, validate::validate(self))
    }
}
