"""Writes an unrolled kernel for one size and one chip, from gfx9 or sm_75 on. No wait is written by hand.

The kernel is `NAME(const uint32_t *rows, uint32_t *sums)`. Thread t of one workgroup adds up the SIZE words of row t.
"""

import argparse
from pathlib import Path

import gpuisa
from gpuisa.amd import hwreg, s, v
from gpuisa.sass import PT, RZ, at, c, r, ur

BATCH = 8
"""The loads that are in flight together."""


def batches(size: int) -> list[range]:
    return [range(first, min(first + BATCH, size)) for first in range(0, size, BATCH)]


def emit_amd(asm: gpuisa.Assembler, kernel: gpuisa.Declaration, size: int) -> None:
    arguments, thread = (kernel.start(asm.target, name) for name in (".kernarg_ptr", ".workitem_id.x"))
    rows, sums, row, total = s(20).span(2), s(22).span(2), v(1), v(2)
    if asm.target.supports("s_wait_xcnt"):
        # As clang does, let several accesses be replayed after a fault.
        asm.s_setreg_imm32_b32(hwreg("WAVE_MODE", 25, 1), 1)
    asm.s_load_b128(rows.span(4), arguments, kernel.start(asm.target, ".param.0"))
    asm.v_and_b32(thread, kernel.start(asm.target, ".workitem_id.x.mask"), thread)
    asm.v_mul_u32_u24(row, 4 * size, thread)
    asm.v_mov_b32(total, 0)
    for batch in batches(size):
        for index in range(len(batch)):
            asm.global_load_b32(v(4 + index), row, rows, offset=4 * index)
        for index in range(len(batch)):
            asm.v_add_nc_u32(total, total, v(4 + index))
        asm.v_add_nc_u32(row, 4 * BATCH, row)
    asm.v_lshlrev_b32(thread, 2, thread)
    asm.global_store_b32(thread, total, sums)
    asm.s_endpgm()


def emit_nvidia(asm: gpuisa.Assembler, kernel: gpuisa.Declaration, size: int) -> None:
    def constant(name: str) -> gpuisa.Operand:
        return c(0, kernel.start(asm.target, name))

    def memory(mnemonic: str, base: gpuisa.Register, offset: int = 0) -> tuple[str, gpuisa.Operand]:
        if asm.target.name == "sm_75":
            return f"{mnemonic}.E.SYS", at(base, offset)
        return f"{mnemonic}.E", at(base, offset, descriptor=ur(4)).dot("64")

    thread, total, row, place = r(0), r(6), r(2), r(4)
    asm.S2R(thread, "SR_TID.X")
    if asm.target.name != "sm_75":
        asm.emit("LDCU.64" if asm.target.supports("LDCU") else "ULDC.64", ur(4), constant(".global_descriptor"))
    asm.emit("LDC.64", row, constant(".param.0"))
    asm.emit("LDC.64", place, constant(".param.1"))
    asm.emit("IMAD.WIDE.U32", row, thread, 4 * size, row)
    asm.emit("IMAD.WIDE.U32", place, thread, 4, place)
    asm.MOV(total, RZ)
    for batch in batches(size):
        for index, column in enumerate(batch):
            load, address = memory("LDG", row, 4 * column)
            asm.emit(load, r(8 + index), address)
        for index in range(len(batch)):
            asm.IADD3(total, PT, PT, total, r(8 + index), RZ)
    asm.emit(*memory("STG", place), total)
    asm.EXIT()


def generate(target: gpuisa.Target, size: int, name: str) -> bytes:
    kernel = gpuisa.Declaration(name, [8, 8])
    asm = gpuisa.Assembler(target, fix=True)
    (emit_amd if target.vendor == "amd" else emit_nvidia)(asm, kernel, size)
    return gpuisa.make_file(target, {kernel: asm.finish()})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", help="such as gfx1100 or sm_90")
    parser.add_argument("size", type=int, help="the words of a row, up to 1,048,575")
    parser.add_argument("output", type=Path, help="the code object or the cubin")
    parser.add_argument("--name", default="row_sums")
    options = parser.parse_args()
    # A thread's offset must fit 32 bits.
    if not 0 < options.size < 1 << 20:
        parser.error("a row has 1 to 1,048,575 words")
    try:
        options.output.write_bytes(generate(gpuisa.Target(options.target), options.size, options.name))
    except (gpuisa.Error, OSError) as error:
        parser.exit(1, f"error: {error}\n")


if __name__ == "__main__":
    main()
