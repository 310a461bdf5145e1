"""The operands of SASS. A name such as "SR_TID.X" is a string."""

from ._gpuisa import Register, at, c
from ._records import Control

__all__ = ["PT", "RZ", "UPT", "URZ", "Control", "at", "c", "p", "r", "up", "ur"]

RZ = Register("R", 255)
URZ = Register("UR", 255)
PT = Register("P", 7)
UPT = Register("UP", 7)


def r(number: int) -> Register:
    """A register. An operand of several is named by its first."""
    return Register("R", number)


def ur(number: int) -> Register:
    """A uniform register."""
    return Register("UR", number)


def p(number: int) -> Register:
    """A predicate. `~p(0)` is `!P0`."""
    return Register("P", number)


def up(number: int) -> Register:
    """A uniform predicate."""
    return Register("UP", number)
