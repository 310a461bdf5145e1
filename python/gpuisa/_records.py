"""Plain data. The native module fills these in, by the order of their fields."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._gpuisa import Instruction, Register, Target


@dataclass(frozen=True)
class Argument:
    """One argument of a kernel. The name and the type are the source's, where the file has them."""

    offset: int
    size: int
    name: str | None
    type_name: str | None


@dataclass(frozen=True)
class Kernel:
    """What a launch needs, as the file states it. Sizes are in bytes."""

    name: str
    target: Target
    code_size: int
    registers: int
    """Of each thread: AMD's VGPRs, or SASS's R registers."""
    accumulation_registers: int
    scalar_registers: int | None
    shared_memory: int
    """Of each workgroup, without what a launch adds."""
    scratch: int
    """Of each thread."""
    arguments_size: int
    """With the hidden arguments."""
    arguments: tuple[Argument, ...]


@dataclass(frozen=True)
class Finding:
    """An instruction that comes too soon behind an earlier one."""

    function: str | None
    address: int
    kind: str
    """As in `gpuisa hazards --json`: "wait", "wait-states", "erratum", "barrier", "no-barrier", "stall" or "reuse"."""
    message: str = field(repr=False)
    register: Register | None
    instruction: Instruction
    earlier: Instruction | None
    advice: str

    def __str__(self) -> str:
        return self.message


@dataclass(frozen=True)
class MemoryAccess:
    """A "load", a "store" or an "atomic", in a space such as "global" or "shared". A copy has a second space."""

    operation: str
    space: str
    other_end: str | None


@dataclass(frozen=True)
class Control:
    """How a SASS instruction is scheduled."""

    stall: int
    yields: bool = False
    write_barrier: int | None = None
    read_barrier: int | None = None
    wait_mask: int = 0
    """A bit for each of the six barriers that it waits for."""
