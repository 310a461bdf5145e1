//! NVIDIA's SASS: its opcodes, modifiers and registers, and what only its instructions have.
//!
//! ```
//! use gpuisa::sass::{Control, Guard, PT, c, modifier, op, p, r};
//! use gpuisa::{Builder, Target};
//!
//! let instruction = Builder::new(Target::SM_90, op::VIMNMX3)
//!     .modifiers(&[(modifier::U32, 1)])
//!     .guard(Guard::unless(p(1)))
//!     .control(Control::stalling(1).with_write_barrier(Some(2)))
//!     .build((r(0), r(1).reuse(), c(0, 0x160), r(3), !PT))?;
//! assert_eq!(
//!     format!("{instruction:#}"),
//!     "[B------:R-:W2:-:S01] @!P1 VIMNMX3.U32 R0, R1.reuse, c[0x0][0x160], R3, !PT ;"
//! );
//! # Ok::<(), gpuisa::Error>(())
//! ```

mod address;
pub(crate) mod build;
mod codec;
mod constant;
mod control;
pub(crate) mod decode;
pub(crate) mod encode;
mod fault;
pub(crate) mod form;
#[cfg(feature = "arbitrary")]
pub(crate) mod generate;
pub(crate) mod inspect;
mod names;
mod operands;
#[cfg(feature = "text")]
pub(crate) mod parse;
pub(crate) mod patch;
#[cfg(feature = "text")]
pub(crate) mod print;
mod register;
pub(crate) mod scan;
pub(crate) mod schedule;
#[cfg(feature = "text")]
mod spelling;
pub(crate) mod validate;

pub use address::{Address, Space, at};
pub use constant::{Constant, c, cx};
pub(crate) use control::NOT_SASS;
pub use control::{Control, Guard};
pub use names::{Keyword, Suffix, invalid, unnamed};
pub use register::{PT, RZ, UPT, URZ, p, r, up, ur};
#[cfg(feature = "text")]
pub use spelling::annotations::split_annotations;
#[cfg(feature = "text")]
pub(crate) use spelling::register::print as print_register;

crate::numbers::constants! {
    /// Opcodes.
    op: Opcode from for_each_sass_opcode
}
crate::numbers::constants! {
    /// Modifiers. They are flags, named for their suffix, and types go in the order of the text:
    /// `[(F32, 1), (F64, 1)]` is `.F32.F64`. [`invalid`] and [`unnamed`] give the reserved values.
    /// `FORMAT` and `PACKING` are the values of whole fields of sm_86's `F2FP`.
    modifier: Modifier from for_each_sass_modifier
}
crate::numbers::constants! {
    /// Encodings, named for the kinds of their three sources: `R` for a register, `U` for a uniform
    /// one, `I` for an immediate, `C` for `c[][]` and `Cx` for `cx[][]`.
    encoding: Encoding from for_each_sass_encoding
}

/// The operands that are names.
pub mod keyword {
    use super::Keyword as Numbered;
    use crate::numbers::constant_items;
    gpuisa_tables::for_each_sass_keyword!(constant_items);
}

/// What can follow an operand.
pub mod suffix {
    use super::Suffix as Numbered;
    use crate::numbers::constant_items;
    gpuisa_tables::for_each_sass_suffix!(constant_items);
}

/// The size in bytes of every instruction.
pub(crate) const LENGTH: usize = 16;
