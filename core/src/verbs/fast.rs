//! The way into the fast build. Where it gives nothing, a verb goes on to the compact build.

use gpuisa_tables::sass::fast::INDEXES;

use crate::types::encoded::Encoded;
use crate::{Argument, Builder, Flow, Instruction, Scan, Target, amd, sass};

/// Calls the function of this name in the fast module of the target's vendor, with its index first.
macro_rules! fast {
    ($target:expr, $name:ident($($argument:expr),*)) => {
        match amd::fast::index($target) {
            Some(index) => amd::fast::$name(index, $($argument),*),
            None => sass::fast::$name((*INDEXES.get($target.fast_number())?)?, $($argument),*),
        }
    };
}

/// The verbs that end in `directly` are small enough to stand in a caller's loop.
#[inline(always)]
pub(crate) fn scan_directly(target: Target, code: &[u8]) -> Option<Scan> {
    amd::fast::scan_directly(amd::fast::index(target)?, code)
}

#[inline(always)]
pub(crate) fn decode_directly(target: Target, code: &[u8]) -> Option<Instruction> {
    amd::fast::decode_directly(amd::fast::index(target)?, target, code)
}

#[inline(always)]
pub(crate) fn encode_directly(instruction: &Instruction) -> Option<Encoded> {
    amd::fast::encode_directly(amd::fast::index(instruction.target())?, instruction)
}

pub(crate) fn scan(target: Target, code: &[u8]) -> Option<Scan> {
    fast!(target, scan(target, code))
}

/// `out` gives the target, and is as yet unread.
#[inline]
pub(crate) fn decode_into(code: &[u8], out: &mut Instruction) -> Option<()> {
    fast!(out.target(), decode_into(code, out))
}

pub(crate) fn encode(instruction: &Instruction) -> Option<Encoded> {
    fast!(instruction.target(), encode(instruction))
}

#[inline(never)]
pub(crate) fn build(builder: &Builder, arguments: &[Argument]) -> Option<Encoded> {
    fast!(builder.target, build(builder, arguments))
}

#[inline]
pub(crate) fn flow(instruction: &Instruction) -> Option<Flow> {
    fast!(instruction.target(), flow(instruction))
}

#[cfg(feature = "text")]
#[inline(always)]
pub(crate) fn print(
    printer: &crate::text::Printer,
    instruction: &Instruction,
    buffer: &mut [u8],
) -> Option<usize> {
    let out = &mut crate::types::writer::Writer::new(buffer);
    fast!(instruction.target(), print(instruction, printer, out)).map(|()| out.length())
}

impl Instruction {
    /// For tests: whether the fast build decodes it, encodes it, and builds it from these arguments.
    #[doc(hidden)]
    pub fn fast_verbs(&self, builder: &Builder, arguments: &[Argument]) -> [bool; 3] {
        let (mut code, out) = ([0; Self::MAX_LENGTH], &mut Self::unread(self.target()));
        let decodes = self.encode(&mut code).is_ok() && decode_into(&code, out).is_some();
        [decodes, encode(self).is_some(), build(builder, arguments).is_some()]
    }
}
