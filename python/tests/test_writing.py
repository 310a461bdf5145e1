from pathlib import Path

import pytest

import gpuisa
from gpuisa import Assembler, Declaration
from gpuisa.amd import OFF, s, v

RACE = "global_load_b32 v0, v[2:3], off\nv_mov_b32 v1, v0\ns_endpgm"


def lines(target, code):
    return [str(it) for it in gpuisa.instructions(target, code)]


def test_branches_aim_at_labels_in_calls_and_in_text():
    asm = Assembler("gfx1100")
    done, again = asm.label(), asm.label_here()
    asm.s_cbranch_execz(done)
    asm.text("own: s_cbranch_scc0 own\n s_branch out", out=done)
    asm.emit("s_branch", again)
    with pytest.raises(gpuisa.Error, match="never bound"):
        asm.finish()
    asm.bind(done)
    asm.put(gpuisa.parse("gfx1100", "s_endpgm"))
    assert [it.branch_target for it in gpuisa.instructions("gfx1100", asm.finish())] == [16, 4, 16, 0, None]


def test_storage_grows_with_the_code():
    asm = Assembler("gfx900")
    for _ in range(5000):
        over = asm.label()
        asm.s_branch(over)
        asm.bind(over)
    asm.text("".join(f"own{index}: s_nop 0\n" for index in range(500)))
    asm.put(bytes(100_000))
    asm.align(1 << 18)
    assert len(asm.finish()) == asm.size == 1 << 18


def test_a_failed_call_writes_nothing_and_names_its_place():
    asm = Assembler("gfx900")
    with pytest.raises(gpuisa.Error, match="operand 2"):
        asm.v_mov_b32(v(0), s(500))
    with pytest.raises(gpuisa.Error, match="only the assembler that made it"):
        asm.bind(Assembler("gfx900").label())
    with pytest.raises(AttributeError, match="v_move_b32"):
        asm.v_move_b32(v(0), 0)
    assert asm.finish() == b""
    with pytest.raises(gpuisa.Error, match=r"^line 2, column 7: ") as caught:
        asm.text("s_nop 0\ns_nop v0")
    assert (caught.value.line, caught.value.column) == (2, 7)


@pytest.mark.parametrize(("fix", "waits"), [(False, []), (True, ["s_wait_loadcnt 0x0"])])
def test_waits_go_in_only_when_asked_for(fix, waits):
    asm = Assembler("gfx1201", fix=fix)
    asm.global_load_b32(v(0), v(2).span(2), OFF)
    asm.v_mov_b32(v(1), v(0))
    asm.s_endpgm()
    assert lines("gfx1201", asm.finish())[1:-2] == waits
    assert gpuisa.assemble("gfx1201", RACE, fix=fix) == asm.finish()


def test_a_wait_is_what_the_chip_has():
    asm = Assembler("gfx1100")
    asm.wait(lgkm=1, store=0)
    assert lines("gfx1100", asm.finish()) == ["s_waitcnt lgkmcnt(1)", "s_waitcnt_vscnt null, 0x0"]


def test_a_file_has_what_its_kernels_declare():
    kernel = Declaration("fill", [4, (8, 16)], shared_memory=256)
    assert kernel.start("sm_90", ".param.1") == 0x220
    assert kernel.start("gfx1100", ".workitem_id.x") == v(0)
    with pytest.raises(gpuisa.Error, match=r"no `\.param\.2`"):
        kernel.start("gfx1100", ".param.2")
    code = gpuisa.assemble("gfx1100", "v_mov_b32 v9, 0\ns_endpgm")
    for kind, made in ("loadable", "linked"), ("object", "relocatable"):
        (module,) = gpuisa.open(gpuisa.make_file("gfx1100", {kernel: code}, format=kind))
        fill = module.kernels["fill"]
        assert (module.format, fill.registers, fill.shared_memory) == (made, 10, 256)
        assert [(it.offset, it.size) for it in fill.arguments] == [(0, 4), (16, 8)]
        assert bytes(module.functions["fill"]) == code


def test_a_loadable_file_with_a_race_is_warned_of():
    with pytest.warns(gpuisa.CodeWarning, match="v0 is read without a wait"):
        gpuisa.make_file("gfx1100", {Declaration("race"): gpuisa.assemble("gfx1100", RACE)})
    with pytest.warns(gpuisa.CodeWarning, match="^<text>:4: v0 is read"):
        gpuisa.assemble("gfx1100", f".kernel race\nrace:\n{RACE}", format="loadable")


def test_hazards_past_the_first_hundred_are_counted():
    text = "ds_load_b32 v0, v1\nv_mov_b32 v2, v0\n" * 103 + "s_endpgm"
    code = gpuisa.assemble("gfx1100", text)
    with pytest.warns(gpuisa.CodeWarning) as of_code:
        gpuisa.make_file("gfx1100", {Declaration("race"): code})
    with pytest.warns(gpuisa.CodeWarning) as of_text:
        gpuisa.assemble("gfx1100", f".kernel race\nrace:\n{text}", format="loadable")
    counts = [str(caught[100].message) for caught in (of_code, of_text)]
    assert counts == ["3 more warnings are not shown", "`gpuisa hazards` shows 3 more hazards"]


def test_a_source_tree_assembles_and_its_errors_have_their_file(tmp_path):
    (tmp_path / "macros.inc").write_text(".macro pause\n  s_sleep TIME\n.endm\n")
    source = tmp_path / "kernel.s"
    source.write_bytes(b'\xef\xbb\xbf.target gfx900\r\n.include "macros.inc"\r\npause\r\n')
    assert lines("gfx900", gpuisa.assemble(None, source, symbols={"TIME": 3})) == ["s_sleep 3"]
    with pytest.raises(gpuisa.Error, match="TIME") as caught:
        gpuisa.assemble(None, source)
    error = caught.value
    assert (error.kind, Path(error.file).name, error.line, error.column) == ("bad_text", "macros.inc", 2, 11)


def test_a_string_reads_files_only_if_allowed(tmp_path):
    (tmp_path / "end.inc").write_text("s_endpgm\n")
    text = f'.include "{tmp_path / "end.inc"}"'
    with pytest.raises(gpuisa.Error, match="`include`"):
        gpuisa.assemble("gfx900", text)
    assert lines("gfx900", gpuisa.assemble("gfx900", '.include "end.inc"', include=[tmp_path])) == ["s_endpgm"]
