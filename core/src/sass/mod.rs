//! SKELETON
crate::numbers::constants! {
    /// Opcodes.
    op: Opcode from for_each_sass_opcode
}
crate::numbers::constants! {
    /// Modifiers.
    modifier: Modifier from for_each_sass_modifier
}
crate::numbers::constants! {
    /// Encodings.
    encoding: Encoding from for_each_sass_encoding
}
macro_rules! skeleton { ($($m:ident { $($i:item)* })*) => { $(pub(crate) mod $m { #![allow(unused)]
 use crate::{*, form::FormId, writer::Writer, text::{*, cursor::Cursor}}; use gpuisa_tables::sass::Isa; $($i)* })* } }
const NO: crate::Error = crate::Error::new(crate::ErrorKind::UnknownOpcode, "SKELETON");
skeleton! {
 form {
  /// An upper bound on the indices of `nth`.
  pub fn count(_: &'static Isa) -> usize { 0 }
  pub fn nth(_: &'static Isa, _: Target, _: usize) -> Option<Form> { None }
  pub fn mnemonic(_: &'static Isa, _: Target, _: Opcode) -> Option<&'static str> { None }
  pub fn encoding(_: &'static Isa, _: FormId) -> Option<Encoding> { None }
  pub fn flow(_: &'static Isa, _: FormId) -> Option<Flow> { None }
  pub fn modifier(_: &'static Isa, _: &Instruction, _: usize) -> Option<(Modifier, i32)> { None }
 }
 scan { pub fn scan(_: &'static Isa, _: Target, _: &[u8]) -> Result<Scan, Error> { Err(super::NO) } }
 decode { pub fn decode(_: &'static Isa, _: Target, _: &[u8]) -> Result<Instruction, Error> { Err(super::NO) } }
 encode { pub fn encode(_: &'static Isa, _: &Instruction, _: &mut [u8]) -> Result<(), Error> { Err(super::NO) } }
 validate { pub fn validate(_: &'static Isa, _: &Instruction) -> Result<(), Error> { Err(super::NO) } }
 build { pub fn build(_: &'static Isa, _: &Builder, _: &[Argument]) -> Result<Instruction, Error> { Err(super::NO) } }
 print { pub fn print(_: &'static Isa, _: &Instruction, _: &Printer, _: &mut Writer) {} }
 parse { pub fn parse(_: &'static Isa, _: &Parser, _: &mut Cursor) -> Result<Parsed, Error> { Err(super::NO) } }
 generate { #[cfg(feature = "arbitrary")] pub fn instruction(_: &'static Isa, _: Form, _: &mut arbitrary::Unstructured) -> arbitrary::Result<Instruction> { Err(arbitrary::Error::EmptyChoose) } }
}
macro_rules! placeholder { ($($n:ident)*) => {$(/// SKELETON
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)] #[cfg_attr(feature = "defmt", derive(defmt::Format))] pub struct $n(u32);)*} }
placeholder!(Guard Control Constant);
impl Constant {
    pub(crate) const fn pack(self) -> (u8, u32) {
        (0, self.0)
    }
    pub(crate) const fn unpack(_: u8, p: u32) -> Self {
        Self(p)
    }
}
