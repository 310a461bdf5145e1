"""Times going through instructions, beside Capstone's binding on x86-64. It needs `pip install capstone`."""

from __future__ import annotations

import importlib
import time
import timeit
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import gpuisa

KERNELS = Path(__file__).parents[2] / "examples/kernels"
COUNT = 200_000


def nanoseconds(instructions: Callable[[], Iterable[Any]], use: Callable[[Any], object]) -> float:
    def go() -> None:
        for instruction in instructions():
            use(instruction)

    return min(timeit.repeat(go, timer=time.process_time, number=1, repeat=7)) * 1e9 / sum(1 for _ in instructions())


def row(name: str, instructions: Callable[[], Iterable[Any]], *uses: Callable[[Any], object]) -> None:
    print(f"| {name} |", *(f"{nanoseconds(instructions, use):.0f} |" for use in uses))


def time_gpuisa(file: str) -> None:
    (module,) = gpuisa.open(KERNELS / file)
    code = [bytes(it) for function in module.functions.values() for it in function.instructions]
    (repeated,) = gpuisa.open(b"".join(code) * (COUNT // len(code)), module.target)
    (function,) = repeated.functions.values()
    row(f"gpuisa, {module.target}", lambda: function.instructions, id, lambda it: it.mnemonic, str)


def time_capstone() -> None:
    capstone = importlib.import_module("capstone")
    engine = capstone.Cs(capstone.CS_ARCH_X86, capstone.CS_MODE_64)
    # A function with a loop of moves, arithmetic and branches.
    code = bytes.fromhex("554889e531c085d27e14f30f100c87f30f59c8f30f580c86f30f110c8648ffc039c27fe65dc3")
    code *= COUNT // len(list(engine.disasm(code, 0)))
    row(
        "Capstone's `disasm`",
        lambda: engine.disasm(code, 0),
        id,
        lambda it: it.mnemonic,
        lambda it: f"{it.mnemonic} {it.op_str}",
    )
    row(
        "Capstone's `disasm_lite`",
        lambda: engine.disasm_lite(code, 0),
        id,
        lambda it: it[2],
        lambda it: f"{it[2]} {it[3]}",
    )


if __name__ == "__main__":
    print("| Nanoseconds for an instruction | Alone | With its mnemonic | With its text |\n|---|--:|--:|--:|")
    time_gpuisa("saxpy.hsaco")
    time_gpuisa("ratio.cubin")
    time_capstone()
