"""The operands of AMD's instructions. A list of VGPRs is an image's address."""

from ._gpuisa import Operand, Register, byte_offset, depctr, hwreg, lit, sendmsg

__all__ = ["EXEC", "M0", "NULL", "OFF", "SCC", "VCC", "a", "s", "ttmp", "v"]
__all__ += ["byte_offset", "depctr", "hwreg", "lit", "sendmsg"]

EXEC = Register("exec").lane_mask()
VCC = Register("vcc").lane_mask()
M0 = Register("m0")
NULL = Register("null")
SCC = Register("src_scc")
OFF = Operand.OFF


def v(number: int) -> Register:
    """A vector register. `v(4).span(2)` is `v[4:5]`."""
    return Register("v", number)


def s(number: int) -> Register:
    """A scalar register."""
    return Register("s", number)


def a(number: int) -> Register:
    """An accumulation register of CDNA."""
    return Register("a", number)


def ttmp(number: int) -> Register:
    """A trap handler's scalar register."""
    return Register("ttmp", number)
