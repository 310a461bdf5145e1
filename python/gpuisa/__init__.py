"""Decode, encode, list, check and edit AMD and NVIDIA GPU machine code.

>>> import gpuisa
>>> code = gpuisa.assemble("gfx1100", "v_add_f32 v0, s2, v0")
>>> print(gpuisa.decode("gfx1100", code))
v_add_f32_e32 v0, s2, v0

`open` gives the modules of a file, and an `Assembler` writes code from the operands of `amd` and `sass`.
"""

from . import amd, sass
from ._errors import CodeWarning, Error
from ._gpuisa import (
    Assembler,
    Block,
    Declaration,
    Function,
    Instruction,
    Instructions,
    Label,
    Module,
    Modules,
    Operand,
    Register,
    Registers,
    Target,
    assemble,
    bits,
    build,
    decode,
    f32,
    instructions,
    make_file,
    parse,
    targets,
    walk,
    write_back,
)
from ._gpuisa import __version__ as __version__
from ._gpuisa import open as open
from ._records import Argument, Finding, Kernel, MemoryAccess

# `open` is left out, so that `from gpuisa import *` does not hide Python's.
__all__ = [
    "Argument",
    "Assembler",
    "Block",
    "CodeWarning",
    "Declaration",
    "Error",
    "Finding",
    "Function",
    "Instruction",
    "Instructions",
    "Kernel",
    "Label",
    "MemoryAccess",
    "Module",
    "Modules",
    "Operand",
    "Register",
    "Registers",
    "Target",
    "amd",
    "assemble",
    "bits",
    "build",
    "decode",
    "f32",
    "instructions",
    "make_file",
    "parse",
    "sass",
    "targets",
    "walk",
    "write_back",
]
