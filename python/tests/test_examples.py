"""The example tools, with LLVM's and NVIDIA's tools as judges, and the manual's page."""

import doctest
import re
import subprocess
import sys
import sysconfig
from collections import Counter
from pathlib import Path

import pytest

import gpuisa

CUDA = Path(sysconfig.get_path("purelib"), "nvidia/cu13/bin")
BUFFER = 0x7F12_3456_7000


def run(*arguments):
    return subprocess.run(list(map(str, arguments)), check=True, stdout=subprocess.PIPE, text=True).stdout


def tool(name, *arguments):
    return run(sys.executable, f"examples/python/{name}.py", *arguments)


def vendors_listing(file):
    if gpuisa.open(file)[0].target.vendor == "amd":
        run("llvm-readelf-22", "--notes", file)
        return re.findall(r"^\t(\S.*?) *// ", run("llvm-objdump-22", "-d", file), re.MULTILINE)
    run(CUDA / "cuobjdump", "-elf", file)
    return re.findall(r"^ +/\*[0-9a-f]{4}\*/ +(.*?) *;", run(CUDA / "nvdisasm", "-c", file), re.MULTILINE)


@pytest.mark.parametrize("target", ["gfx900", "gfx942", "gfx1100", "gfx1201", "sm_75", "sm_90", "sm_120"])
def test_the_generator_unrolls_and_leaves_no_hazard(target, tmp_path):
    tool("generate", target, 19, tmp_path / "sums")
    shown = "\n".join(vendors_listing(tmp_path / "sums"))
    assert len(re.findall("^(?:global_load|LDG)", shown, re.MULTILINE)) == 19
    assert len(re.findall("^(?:global_store|STG)", shown, re.MULTILINE)) == 1
    (module,) = gpuisa.open(tmp_path / "sums")
    assert (module.hazards(), module.kernels["row_sums"].arguments_size) == ([], 16)
    # Loads overlap.
    waits = [it.control.wait_mask for it in module.functions["row_sums"].instructions if it.mnemonic == "LDG"]
    assert re.search(r"(vmcnt\(|loadcnt 0x)7", shown) if module.target.vendor == "amd" else not any(waits[1:5])


@pytest.mark.parametrize(
    "file",
    [
        "examples/kernels/saxpy.hsaco",
        "examples/kernels/ratio.cubin",
        "program/tests/files/amd/callers.hsaco",
        "program/tests/files/amd/version-2.hsaco",
        "program/tests/files/calls-sm_90.cubin",
        "program/tests/files/tables-sm_120.cubin",
    ],
)
def test_the_profiler_adds_a_counter_to_each_block_and_keeps_the_rest(file, tmp_path):
    places = tool("profile_blocks", file, hex(BUFFER), tmp_path / "profiled").splitlines()
    old, new = vendors_listing(file), vendors_listing(tmp_path / "profiled")
    words = [int(it, 16) for line in new for it in re.findall(r", (0x34567[0-9a-f]{3})$", line)]
    assert words == [(BUFFER + 4 * index) & 0xFFFFFFFF for index in range(len(places))] != []

    def operations(lines):
        names = (re.sub(r"^@\S+ ", "", line).split()[0] for line in lines)
        return [it for it in names if not re.match("s_(nop|wait|code_end|delay|clause)|NOP", it)]

    added = Counter(operations(new)) - Counter(operations(old))
    assert sum(count for name, count in added.items() if re.match("RED|.*_atomic_add", name)) == len(places)
    rest = iter(operations(new))
    assert all(it in rest for it in operations(old))
    assert gpuisa.open(tmp_path / "profiled")[0].hazards() == []


def test_the_profiler_counts_where_threads_have_joined_again(tmp_path):
    text = ".kernel k\nk: s_and_saveexec_b32 s2, s0\ns_cbranch_execz 1f\ns_sleep 1\n"
    text += "1: s_or_b32 exec_lo, exec_lo, s2\ns_endpgm"
    (tmp_path / "k").write_bytes(gpuisa.assemble("gfx1030", text, format="loadable"))
    tool("profile_blocks", tmp_path / "k", hex(BUFFER), tmp_path / "k")
    names = [it.split()[0] for it in vendors_listing(tmp_path / "k") if re.match("global|s_or|s_sleep", it)]
    assert names == ["global_atomic_add", "global_atomic_add", "s_sleep", "s_or_b32", "global_atomic_add"]


def test_the_census_counts_what_nvidias_tools_show(tmp_path):
    file = Path("program/tests/files/containers/lz4.fatbin").absolute()
    subprocess.run([CUDA / "cuobjdump", "-xelf", "all", file], cwd=tmp_path, check=True, capture_output=True)
    shown = [line for cubin in tmp_path.iterdir() for line in vendors_listing(cubin)]
    census, counted = tool("census", file, "--top", 1000), Counter()
    for count, mnemonic in re.findall(r"(\d+) +\S+% +(\S+)", census):
        counted[mnemonic] += int(count)
    assert counted == Counter(re.match(r"(?:@\S+ )?(\w+)", line)[1] for line in shown)
    registers = re.findall(r"REG:(\d+)", run(CUDA / "cuobjdump", "-res-usage", file))
    assert max(map(int, re.findall(r"most (\d+)", census))) == max(map(int, registers))


def test_the_manual_and_the_docstring_print_what_they_show():
    examples = re.sub("^```.*", "", Path("docs/python.md").read_text(), flags=re.MULTILINE) + gpuisa.__doc__
    test = doctest.DocTestParser().get_doctest(examples, {}, "python.md", None, 0)
    outcome = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test)
    assert outcome.failed == 0 < outcome.attempted
