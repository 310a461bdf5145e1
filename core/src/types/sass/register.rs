//! SASS's registers.

use crate::{Register, RegisterFile};

/// The register that reads as zero and discards what is written to it.
pub const RZ: Register = r(255);
/// The uniform register that reads as zero. It is the same value on every architecture, however
/// wide its field.
pub const URZ: Register = ur(255);
/// The predicate that always holds.
pub const PT: Register = p(7);
/// The uniform predicate that always holds.
pub const UPT: Register = up(7);

/// The register `R<number>`.
pub const fn r(number: u16) -> Register {
    Register::new(RegisterFile::R, number, 1)
}

/// The uniform register `UR<number>`.
pub const fn ur(number: u16) -> Register {
    Register::new(RegisterFile::UR, number, 1)
}

/// The predicate `P<number>`.
pub const fn p(number: u16) -> Register {
    Register::new(RegisterFile::P, number, 1)
}

/// The uniform predicate `UP<number>`.
pub const fn up(number: u16) -> Register {
    Register::new(RegisterFile::UP, number, 1)
}
