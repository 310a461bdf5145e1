"""Adds a counter to every basic block of each kernel of a code object or a cubin.

Each thread that runs a block adds 1 to that block's 32-bit word in a buffer at ADDRESS, which the caller clears
before the launch. It prints the index and the place of each word. The new code uses only registers that are free.
A cubin's kernel takes in its subroutines. Functions that several kernels can call are left as they are.
"""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from itertools import count, takewhile
from pathlib import Path

import gpuisa
from gpuisa import Block, Function, Instruction, Register, Target

SCOPE_DEV = 2
Pairs = dict[str, Iterator[Register]]
"""By register file, the free pairs that start at an even number."""


def free_pairs(function: Function, address: int, file: str, unused: int) -> Iterator[Register]:
    """Before a call any register may be live, other than those from `unused` on, which no code has."""
    free = set(takewhile(lambda number: number < unused, (it.first for it in function.free_registers(address, file))))
    for number in count(0, 2):
        if all(it in free or it >= unused for it in (number, number + 1)):
            yield Register(file, number, 2)


def uniform_registers(module: gpuisa.Module) -> int:
    """One more than the highest that any function names. No file states that."""
    code = (it for function in module.functions.values() for it in function.instructions)
    uniform = (it for instruction in code for it in instruction.reads + instruction.writes if it.file == "UR")
    return max((it.first + it.count for it in uniform), default=0)


def rejoining(block: Block) -> Instruction | None:
    """AMD: the instruction at the block's start that turns on the threads which have waited for it."""
    scalar = takewhile(lambda it: it.mnemonic.startswith("s_"), block.instructions)
    joins = [it for it in scalar if it.mnemonic.startswith("s_or_") and any(map(gpuisa.amd.EXEC.overlaps, it.writes))]
    return joins[-1] if joins else None


def leaves_vgprs_redirected(block: Block) -> bool:
    """Compilers end these modes within a block, and new code would name other registers under them."""
    modes = [it for it in block.instructions if it.mnemonic.startswith(("s_set_vgpr_msb", "s_set_gpr_idx_o"))]
    return bool(modes) and (
        modes[-1].mnemonic.endswith("_on") or any(int(it.value or 0) % 256 for it in modes[-1].operands)
    )


def count_on_amd(target: Target, free: Pairs, counter: int) -> list[str]:
    address, one = next(free["v"]), next(free["v"])[0]
    if target.supports("global_atomic_add_u32"):
        # Without a scope, gfx12 would add in the cache of one compute unit.
        scope = SCOPE_DEV if target.supports("s_wait_loadcnt") else None
        add = gpuisa.build(target, "global_atomic_add_u32", address, one, gpuisa.amd.OFF, scope=scope)
    else:
        add = gpuisa.build(target, "flat_atomic_add_u32", address, one)
    values = {address[0]: counter & 0xFFFFFFFF, address[1]: counter >> 32, one: 1}
    return [*(f"v_mov_b32 {register}, {value:#x}" for register, value in values.items()), str(add)]


def count_on_nvidia(target: Target, free: Pairs, counter: int) -> list[str]:
    address, one = next(free["R"]), next(free["R"])[0]
    values = {address[0]: counter & 0xFFFFFFFF, address[1]: counter >> 32, one: 1}
    lines, place = [f"MOV {register}, {value:#x}" for register, value in values.items()], f"[{address[0]}]"
    if target.name != "sm_75":
        descriptor, offset = next(free["UR"])[0], gpuisa.Declaration("any").start(target, ".global_descriptor")
        lines.append(f"{'LDCU' if target.supports('LDCU') else 'ULDC'}.64 {descriptor}, c[0x0][{offset:#x}]")
        place = f"desc[{descriptor}][{address[0]}.64]"
    return [*lines, f"{'REDG' if target.supports('REDG') else 'RED'}.E.ADD.STRONG.GPU {place}, {one}"]


def profile(module: gpuisa.Module, buffer: int) -> tuple[gpuisa.Module, list[str]]:
    """The new module, and the place of the block that each word of the buffer counts."""
    is_amd = module.target.vendor == "amd"
    add_one = count_on_amd if is_amd else count_on_nvidia
    uniform, kernel = 0 if is_amd else uniform_registers(module), None
    before: dict[Block, str] = {}
    after: dict[Instruction, str] = {}
    places: list[str] = []
    for name, function in module.functions.items():
        is_subroutine = not is_amd and function.address != 0
        if not (kernel := kernel if is_subroutine else module.kernels.get(name)):
            continue
        unused = {"v": kernel.registers, "R": kernel.registers, "UR": uniform}
        for block in (it for it in function.blocks() if it.is_reached):
            place, join = f"{name}+{block.address - function.address:#x}", rejoining(block)
            if leaves_vgprs_redirected(block):
                raise gpuisa.Error(f"VGPRs are redirected behind {place!r}", "refused")
            address = join.address + join.size if join else block.address
            free = {file: free_pairs(function, address, file, first) for file, first in unused.items()}
            code = "\n".join(add_one(function.target, free, buffer + 4 * len(places)))
            if join:
                after[join] = code
            else:
                before[block] = code
            places.append(place)
    return module.edit(before=before, after=after, fix=True), places


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="a code object or a cubin")
    parser.add_argument("address", type=lambda text: int(text, 0), help="of the buffer, on the GPU")
    parser.add_argument("output", type=Path)
    options = parser.parse_args()
    if options.address % 4 or not 0 <= options.address < 1 << 63:
        parser.error("the address must be a multiple of 4, from 0 to 2**63")
    try:
        module, *others = gpuisa.open(options.file)
        if others:
            parser.error("the file holds several code objects: `gpuisa extract` takes them out")
        profiled, places = profile(module, options.address)
        options.output.write_bytes(profiled.to_bytes())
    except (gpuisa.Error, OSError) as error:
        parser.exit(1, f"error: {error}\n")
    for index, place in enumerate(places):
        print(index, place.encode("unicode_escape").decode())


if __name__ == "__main__":
    main()
