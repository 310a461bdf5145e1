//! AMD's registers.

use crate::{Register, RegisterFile};

/// A vector register. `v(4).span(2)` is `v[4:5]`.
pub const fn v(number: u16) -> Register {
    Register::new(RegisterFile::V, number, 1)
}

/// A scalar register. `s(4).span(2)` is `s[4:5]`.
pub const fn s(number: u16) -> Register {
    Register::new(RegisterFile::S, number, 1)
}

/// An accumulator register of CDNA. `a(0).span(4)` is `a[0:3]`.
pub const fn a(number: u16) -> Register {
    Register::new(RegisterFile::A, number, 1)
}

/// A trap handler's scalar register.
pub const fn ttmp(number: u16) -> Register {
    Register::new(RegisterFile::TTMP, number, 1)
}

/// `vcc` in wave64, and `vcc_lo` in wave32.
pub const VCC: Register = Register::new(RegisterFile::VCC, 0, 1).lane_mask();
/// `exec` in wave64, and `exec_lo` in wave32.
pub const EXEC: Register = Register::new(RegisterFile::EXEC, 0, 1).lane_mask();
/// `m0`
pub const M0: Register = Register::new(RegisterFile::M0, 0, 1);
/// `null`, at any width.
pub const NULL: Register = Register::new(RegisterFile::NULL, 0, 1);
/// `src_scc`
pub const SCC: Register = Register::new(RegisterFile::SRC_SCC, 0, 1);

impl Register {
    /// A lane mask that starts here: one register in wave32, and two in wave64. Its
    /// [`count`](Self::count) is 0 until an instruction is built from it.
    pub const fn lane_mask(self) -> Self {
        self.span(0)
    }
}
