import io
import subprocess
import sys
import threading
from itertools import islice
from pathlib import Path

import pytest

import gpuisa
from gpuisa.amd import v

SAXPY = Path("examples/kernels/saxpy.hsaco")
CONTAINERS = Path("program/tests/files/containers")


def command(*arguments):
    return subprocess.run(
        [Path(sys.executable).with_name("gpuisa"), *arguments], capture_output=True, text=True, check=False
    )


def test_a_module_has_its_functions_without_padding_and_comes_back_unchanged(saxpy):
    instructions = list(saxpy.functions["saxpy"].instructions)
    assert (str(instructions[0]), str(instructions[-1])) == ("s_load_b64 s[2:3], s[0:1], 0x10", "s_endpgm")
    assert b"".join(map(bytes, instructions)) == bytes(saxpy.functions["saxpy"])
    assert (saxpy.hazards(), saxpy.to_bytes()) == ([], SAXPY.read_bytes())
    assert saxpy.edit().to_bytes() == saxpy.to_bytes()
    assert [it.type_name for it in saxpy.kernels["saxpy"].arguments] == ["float*", "float*", "float", "uint"]
    assert repr(saxpy) == "<Module 0 for gfx1100: 2 functions, 3736 bytes>"


def test_a_file_is_a_path_an_open_file_or_bytes():
    content = SAXPY.read_bytes()
    for file in SAXPY, str(SAXPY), content, bytearray(content), io.BytesIO(content):
        assert [it.to_bytes() for it in gpuisa.open(file)] == [content]


@pytest.mark.parametrize("reader", [gpuisa.open, lambda file: list(gpuisa.walk(file))])
def test_a_bad_file_is_named(reader, tmp_path):
    with pytest.raises(FileNotFoundError, match=r"lacking\.so"):
        reader("lacking.so")
    for content, kind in (SAXPY.read_bytes()[:1000], "damaged"), (b"\x00" * 8, "no_target"):
        (tmp_path / "bad").write_bytes(content)
        with pytest.raises(gpuisa.Error, match="bad: ") as caught:
            reader(tmp_path / "bad")
        assert (caught.value.kind, caught.value.file) == (kind, str(tmp_path / "bad"))


def test_nothing_is_taken_for_another_chips_code():
    with pytest.raises(gpuisa.Error, match="no code for gfx900, only gfx1100"):
        gpuisa.open(SAXPY, "gfx900")
    assert [it.target.name for it in gpuisa.open("program/tests/files/tables-cuda12-sm_90a.cubin", "sm_90")] == [
        "sm_90a"
    ]
    with pytest.warns(gpuisa.CodeWarning, match="looks like text"):
        gpuisa.open("examples/kernels/fill.s", "gfx900")


@pytest.mark.parametrize("name", ["lz4.fatbin", "zstd.hipfb", "two.offload"])
def test_a_container_gives_what_extract_does_and_takes_an_edit_back(name, tmp_path):
    file = CONTAINERS / name
    modules = gpuisa.open(file)
    assert command("extract", file, "-o", tmp_path).returncode == 0
    assert sorted(map(bytes, modules)) == sorted(it.read_bytes() for it in tmp_path.iterdir())
    assert list(map(bytes, gpuisa.walk(file))) == list(map(bytes, modules))
    last = modules[-1]
    assert [it.index for it in gpuisa.open(file, last.target)] == [
        it.index for it in modules if it.target == last.target
    ]
    kernel = next(it for it in last.functions.values() if it.is_kernel)
    edited = last.edit(before={kernel: "s_nop 0" if last.target.vendor == "amd" else "NOP"})
    assert bytes(edited) != bytes(last)
    assert list(map(bytes, gpuisa.open(gpuisa.write_back(file, edited)))) == list(map(bytes, [*modules[:-1], edited]))


def test_the_listing_and_the_command_agree(ratio):
    printed = command("dis", "--exact", "--live", "-f", "ratio", "examples/kernels/ratio.cubin").stdout
    assert ratio.listing("ratio", exact=True, live=True) == printed
    assert [command(*it).returncode for it in (["--version"], ["dis", "lacking"], ["dis", "--lacking"])] == [0, 1, 2]


def test_each_kind_of_place_and_of_code_makes_an_edit(saxpy):
    kernel = saxpy.functions["saxpy"]
    first, second, *_, end = kernel.instructions
    nop = gpuisa.parse("gfx1100", "s_nop 1")
    edited = saxpy.edit(
        before={kernel: gpuisa.assemble("gfx1100", "s_nop 0"), kernel.blocks()[-1]: "v_mov_b32 v40, 0"},
        after={first.address: nop, second: [nop, nop]},
        replace={"saxpy+0x14": ""},
    )
    texts = [str(it) for it in edited.functions["saxpy"].instructions]
    assert texts[:7] == ["s_nop 0", str(first), "s_nop 1", str(second), "s_nop 1", "s_nop 1", "s_waitcnt lgkmcnt(0)"]
    assert texts[7].startswith("v_cmp")
    assert texts[-2:] == ["v_mov_b32_e32 v40, 0", str(end)]
    assert (edited.kernels["saxpy"].registers, saxpy.kernels["saxpy"].registers) == (41, 4)
    assert edited.notes == ["saxpy: 41 VGPRs, up from 4"]
    with pytest.raises(gpuisa.Error, match="not of this module"):
        edited.edit(before={first: "s_nop 0"})


def test_what_would_mean_another_thing_in_its_new_place_is_refused(saxpy):
    kernel = saxpy.functions["saxpy"]
    with pytest.raises(gpuisa.Error, match="is for gfx900"):
        saxpy.edit(before={kernel: gpuisa.parse("gfx900", "s_endpgm")})
    with pytest.raises(gpuisa.Error, match="give a branch as text"):
        saxpy.edit(before={kernel: gpuisa.parse("gfx1100", "s_branch 1")})
    with pytest.raises(TypeError, match="only `before`"):
        saxpy.edit(replace={kernel.blocks()[1]: ""})
    with pytest.raises(gpuisa.Error, match="not opened from this file"):
        gpuisa.write_back("program/tests/files/inlined.hsaco", saxpy)


def test_like_instructions_are_different_places(saxpy):
    waits = {it: "s_nop 7" for it in saxpy.functions["saxpy"].instructions if str(it) == "s_waitcnt lgkmcnt(0)"}
    assert saxpy.edit(after=waits).listing("saxpy").count("s_nop 7") == 2


def test_an_edited_listing_goes_back(ratio):
    listing = ratio.listing(exact=True).replace("S08] MUFU.RCP R2", "S09] MUFU.RCP R2")
    assert "S09] MUFU.RCP R2" in ratio.edit(listing=listing).listing(exact=True)


def test_bad_text_in_an_edit_has_its_place(saxpy):
    with pytest.raises(gpuisa.Error, match=r"saxpy\+0x8>:2: ") as caught:
        saxpy.edit(before={"saxpy+8": "s_nop 0\n  s_nope"})
    assert (caught.value.address, caught.value.line, caught.value.column) == (0x1708, 2, 3)


def test_an_edit_that_races_is_refused_mended_or_allowed(saxpy):
    (wait,) = (it for it in saxpy.functions["saxpy"].instructions if str(it) == "s_waitcnt vmcnt(0)")
    with pytest.raises(gpuisa.Error) as caught:
        saxpy.edit(replace={wait: ""})
    assert caught.value.kind == "hazard"
    assert saxpy.edit(replace={wait: ""}, fix=True).hazards() == []
    racing = saxpy.edit(replace={wait: ""}, allow_hazards=True)
    (finding,) = racing.hazards()
    assert (finding.function, finding.kind, finding.address) == ("saxpy", "wait", wait.address)
    assert (finding.instruction.mnemonic, finding.earlier.mnemonic) == ("v_fmac_f32", "global_load_b32")
    assert "vmcnt(0)" in finding.advice in str(finding)
    assert racing.edit(before={finding.instruction: str(wait)}).hazards() == []


def test_blocks_and_free_registers(saxpy, ratio):
    kernel = saxpy.functions["saxpy"]
    entry, body, end = kernel.blocks()
    assert {entry, body, end} == set(kernel.blocks())
    assert (sorted(entry.successor_addresses), end.successor_addresses) == ([body.address, end.address], [])
    assert [it for block in (entry, body, end) for it in block.instructions] == list(kernel.instructions)
    assert list(kernel.live_registers(body, "v")) == [v(0)]
    assert list(islice(kernel.free_registers(body.address, "v"), 2)) == [v(1), v(2)]
    with pytest.raises(gpuisa.Error, match=r"saxpy\+0x4: no instruction"):
        kernel.free_registers(kernel.address + 4, "v")
    kernel = ratio.functions["ratio"]
    assert [it.first for it in islice(kernel.free_registers(kernel, "R"), 2)] == [0, 2]


def test_functions_of_one_name_are_all_there():
    text = ".type one,@function\none: s_nop 1\n.type two,@function\ntwo: s_nop 2"
    (module,) = gpuisa.open(gpuisa.assemble("gfx900", text, format="object").replace(b"two\0", b"one\0"))
    assert {name: str(next(it.instructions)) for name, it in module.functions.items()} == {
        "one": "s_nop 1",
        "one@1": "s_nop 2",
    }


@pytest.mark.parametrize("work", ["hazards", "listing", "edit"])
def test_other_threads_run_during_long_work(work):
    (module,) = gpuisa.open(gpuisa.assemble("gfx900", "v_mov_b32 v0, v1") * 500_000, "gfx900")
    steps, interval = [], sys.getswitchinterval()
    worker = threading.Thread(
        target=lambda: (getattr(module, work)(**({"fix": True} if work == "edit" else {})), steps.append("work"))
    )
    # Now a thread gives way only where it says so.
    sys.setswitchinterval(1000)
    try:
        worker.start()
        steps.append("main")
        worker.join()
    finally:
        sys.setswitchinterval(interval)
    assert steps == ["main", "work"]
