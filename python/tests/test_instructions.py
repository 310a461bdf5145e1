import array
import copy
import mmap
import pickle
from fractions import Fraction

import pytest

import gpuisa
from gpuisa import Target, amd, build, sass
from gpuisa.amd import s, v
from gpuisa.sass import at, p, r, ur

ADD = bytes.fromhex("02000006")


def test_text_assembles_to_bytes_that_decode_to_it():
    code = gpuisa.assemble("gfx1100", "v_add_f32 v0, s2, v0")
    assert code == ADD
    assert str(gpuisa.decode("gfx1100", code)) == "v_add_f32_e32 v0, s2, v0"


def mapped(content):
    memory = mmap.mmap(-1, len(content))
    memory.write(content)
    return memory


def strided(content):
    return memoryview(bytes(byte for byte in content for _ in range(2)))[::2]


@pytest.mark.parametrize("kind", [bytes, bytearray, memoryview, mapped, strided, lambda it: array.array("I", it)])
def test_any_bytes_like_object_is_code(kind):
    code = kind(ADD * 20)
    assert bytes(gpuisa.decode("gfx1100", code)) == ADD
    assert [it.address for it in gpuisa.instructions("gfx1100", code, 0x100)] == list(range(0x100, 0x150, 4))
    assert gpuisa.open(code, "gfx1100")[0].to_bytes() == ADD * 20


@pytest.mark.parametrize("code", ["02000006", 4, [2, 0, 0, 6], None])
def test_nothing_else_is(code):
    with pytest.raises(TypeError):
        gpuisa.decode("gfx1100", code)


def test_an_iterator_names_bad_bytes_and_goes_on_behind_them():
    instructions = gpuisa.instructions("gfx1100", ADD + b"\xff" * 4 + ADD + b"\x00", 0x40)
    assert next(instructions).address == 0x40
    with pytest.raises(gpuisa.Error, match=r"^0x44: ") as caught:
        next(instructions)
    assert (caught.value.kind, caught.value.address) == ("unknown_opcode", 0x44)
    assert next(instructions).address == 0x48
    with pytest.raises(gpuisa.Error) as caught:
        next(instructions)
    assert (caught.value.kind, list(instructions)) == ("truncated", [])


def test_an_instruction_tells_what_it_does():
    load = gpuisa.parse("gfx1100", "global_load_b64 v[0:1], v2, s[4:5] offset:-16 glc\n", 8)
    assert repr(load) == "<Instruction 0x8: global_load_b64 v[0:1], v2, s[4:5] offset:-16 glc>"
    assert (load.mnemonic, load.size, load.flow, load.control) == ("global_load_b64", 8, "next", None)
    assert (load.modifiers["offset"], load.modifiers["glc"], load.modifiers["slc"]) == (-16, 1, 0)
    assert load.writes == [v(0).span(2)]
    assert {v(2), s(4).span(2)} <= set(load.reads)
    assert load.memory == gpuisa.MemoryAccess("load", "global", None)
    fma = gpuisa.parse("gfx1100", "v_fma_f32 v0, -v1, 0.5, 0x1234")
    assert [(str(it), it.register, it.value) for it in fma.operands[1:]] == [
        ("-v1", v(1), None),
        ("0.5", None, 0.5),
        ("0x1234", None, 0x1234),
    ]
    assert fma.operands == fma.operands != fma.operands[::-1]
    assert gpuisa.parse("gfx1100", "s_load_b32 s0, s[2:3], -4").operands[2].value == -4
    assert any(it.overlaps(amd.EXEC) for it in gpuisa.parse("gfx1100", "s_and_saveexec_b32 s3, vcc_lo").writes)
    branch = gpuisa.parse("sm_90", "[B-1----:R-:W-:Y:S05] @!P2 BRA 0x40", 0x100)
    assert (branch.when, branch.unless, branch.branch_target, branch.flow) == (None, p(2), 0x40, "conditional_branch")
    assert branch.control == sass.Control(5, yields=True, wait_mask=2)
    assert gpuisa.parse("sm_90", branch.exact_text, 0x100) == branch
    assert gpuisa.parse("sm_90", "LDC.64 R2, c[0x0][0x210]").operands[0].register == r(2).span(2)


BUILT = [
    ("gfx1100", "v_fma_f32", (v(0), -v(1), abs(v(2)), 0.5), {"clamp": True}, "v_fma_f32 v0, -v1, |v2|, 0.5 clamp"),
    ("gfx1100", "v_add_f32", (v(0), s(2), v(0)), {"encoding": "VOP3"}, "v_add_f32_e64 v0, s2, v0"),
    ("gfx1100", "v_mul_f32", (v(0), gpuisa.f32(0.1), v(1)), {}, "v_mul_f32_e32 v0, 0x3dcccccd, v1"),
    ("gfx1100", "v_mul_f32", (v(0), gpuisa.bits(0x3DCCCCCD), v(1)), {}, "v_mul_f32_e32 v0, 0x3dcccccd, v1"),
    ("gfx1100", "s_mov_b32", (s(0), amd.lit(1)), {}, "s_mov_b32 s0, lit(0x1)"),
    ("gfx1100", "s_sendmsg", (amd.sendmsg("DEALLOC_VGPRS"),), {}, "s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)"),
    ("gfx1100", "s_waitcnt_depctr", (amd.depctr(va_vdst=0),), {}, "s_waitcnt_depctr depctr_va_vdst(0)"),
    (
        "gfx1100",
        "global_load_b32",
        (v(0), v(2).span(2), amd.OFF),
        {"offset": 4},
        "global_load_b32 v0, v[2:3], off offset:4",
    ),
    (
        "gfx1100",
        "v_dual_mov_b32",
        (v(0), v(1)),
        {"paired": ("v_dual_mov_b32", v(3), v(2))},
        "v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v3, v2",
    ),
    (
        "gfx1030",
        "image_load",
        (v(0), [v(4), v(9)], s(0).span(8)),
        {"dmask": 1, "dim": 1},
        "image_load v0, [v4, v9], s[0:7] dmask:0x1 dim:SQ_RSRC_IMG_2D",
    ),
    ("gfx900", "s_getreg_b32", (s(0), amd.hwreg("MODE", 0, 4)), {}, "s_getreg_b32 s0, hwreg(HW_REG_MODE, 0, 4)"),
    ("gfx700", "s_load_b32", (s(0), s(2).span(2), amd.byte_offset(16)), {}, "s_load_dword s0, s[2:3], 0x4"),
    ("gfx803", "v_add_u32", (v(0), amd.VCC, v(1), v(2)), {}, "v_add_u32_e32 v0, vcc, v1, v2"),
    ("gfx900", "v_add_u32", (v(0), v(1), v(2)), {}, "v_add_u32_e32 v0, v1, v2"),
    ("sm_90", "S2R", (r(0), "SR_TID.X"), {"when": p(1)}, "@P1 S2R R0, SR_TID.X ;"),
    ("sm_90", "LDG.E", (r(0), at(r(2), 16, descriptor=ur(4)).dot("64")), {}, "LDG.E R0, desc[UR4][R2.64+0x10] ;"),
    (
        "sm_90",
        "FADD",
        (r(0), -r(1), sass.c(0, 16)),
        {"FTZ": True, "unless": p(0)},
        "@!P0 FADD.FTZ R0, -R1, c[0x0][0x10] ;",
    ),
    ("sm_90", "SEL", (r(0), r(1), 5, ~p(3)), {}, "SEL R0, R1, 0x5, !P3 ;"),
]


@pytest.mark.parametrize(("target", "mnemonic", "operands", "keywords", "text"), BUILT)
def test_typed_operands_and_keywords_build_what_the_text_says(target, mnemonic, operands, keywords, text):
    assert bytes(build(target, mnemonic, *operands, **keywords)) == bytes(gpuisa.parse(target, text))


def test_compiled_instructions_are_built_again_from_their_parts(saxpy, ratio):
    for module in saxpy, ratio:
        for old in (it for function in module.functions.values() for it in function.instructions):
            more = {"encoding": old.encoding, "when": old.when, "unless": old.unless, "control": old.control}
            new = build(old.target, old.mnemonic, *old.operands, **old.modifiers, **more)
            assert str(gpuisa.decode(old.target, bytes(new), old.address)) == str(old)


@pytest.mark.parametrize(
    ("mnemonic", "operands", "keywords", "kind", "operand"),
    [
        ("v_add_f23", (), {}, "unknown_mnemonic", None),
        ("v_add_f32", (v(0), v(300), v(0)), {}, "bad_operand", 1),
        ("v_add_f32", (v(0), 0.1, v(0)), {}, "bad_operand", 1),
        ("v_add_f32", (v(0), v(0), v(0)), {"clamped": True}, "bad_modifier", None),
        ("s_branch", (gpuisa.Assembler("gfx1100").label(),), {}, "bad_label", None),
    ],
)
def test_building_names_the_fault(mnemonic, operands, keywords, kind, operand):
    with pytest.raises(gpuisa.Error) as caught:
        build("gfx1100", mnemonic, *operands, **keywords)
    assert (caught.value.kind, caught.value.operand) == (kind, operand)


def test_an_integer_is_never_cut_or_taken_for_a_float():
    with pytest.raises(OverflowError):
        build("gfx1100", "v_add_f64", v(0).span(2), 1 << 64, v(0).span(2))
    with pytest.raises(gpuisa.Error):
        build("gfx1100", "s_mov_b32", s(0), 1 << 32)
    with pytest.raises(TypeError):
        build("gfx1100", "v_add_f32", v(0), Fraction(2**60 + 1, 2**60), v(0))
    with pytest.raises(TypeError, match="`scope` takes the number"):
        build("gfx1201", "global_load_b32", v(0), v(0).span(2), amd.OFF, scope="SCOPE_DEV")


def test_a_target_has_a_wave_size():
    wide = Target("gfx1100", wave_size=64)
    assert (repr(wide), wide.vendor, wide != Target("gfx1100")) == ("Target('gfx1100', wave_size=64)", "amd", True)
    code = gpuisa.assemble(wide, "v_cmp_eq_u32 vcc, v0, v1")
    assert str(next(gpuisa.open(code, wide)[0].functions["0x0"].instructions)) == "v_cmp_eq_u32_e32 vcc, v0, v1"
    assert [Target(it).supports("LDCU") for it in ("sm_90", "sm_120", "gfx900")] == [False, True, False]
    assert {"gfx600", "sm_121"} <= {it.name for it in gpuisa.targets()}
    for name, size in ("gfx9999", None), ("gfx900", 32), ("gfx1100", 16):
        with pytest.raises(gpuisa.Error):
            Target(name, size)


def test_values_and_errors_pass_between_processes(saxpy):
    for value in (
        Target("gfx90a:xnack+"),
        Target("gfx1100", 64),
        v(4).span(2),
        gpuisa.decode("gfx1100", ADD, 8),
        saxpy.kernels["saxpy"],
    ):
        assert pickle.loads(pickle.dumps(value)) == copy.deepcopy(value) == value
    with pytest.raises(gpuisa.Error) as caught:
        gpuisa.parse("gfx900", "v_add_f32_e64 v0, s1, s2")
    error = pickle.loads(pickle.dumps(caught.value))
    assert (str(error), error.line, error.column) == (str(caught.value), 1, 23)
