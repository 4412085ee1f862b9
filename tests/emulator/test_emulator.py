"""The emulator's results against an H100's, and its findings and counters against the marks in the kernels."""

import os
import re
import subprocess
from pathlib import Path

import pytest

FOLDER = Path(__file__).resolve().parent
ROOT = FOLDER.parent.parent
COUNTERS = ["load_requests", "load_sectors", "store_requests", "store_sectors"]
COUNTERS += ["shared_requests", "bank_conflicts", "barriers"]
# h100.txt is what test-emulator-gpu prints for these on an H100, built with CUDA 13.0.
CONFORMANCE = ["expressions", "tensor_cores", "launches", "declarations", "three_dimensions", "atomics"]
CONFORMANCE += ["launch_limits", "refusals", "memory_kinds", "host_threads", "idioms"]


def marks(word):
    return [
        (f"tests/emulator/{path.name}", number, mark[1].split())
        for path in sorted(FOLDER.glob("*.cu"))
        for number, text in enumerate(path.read_text().splitlines(), 1)
        if (mark := re.search(rf"// {word}: (.*)", text))
    ]


FAULTS = {name: [kind, file, str(line)] for file, line, (name, kind) in marks("fault")}


@pytest.fixture
def cases(bin_dir):
    def run_cases(target, *names, **environment):
        command = [bin_dir / f"test-emulator-{target}", *names]
        options = {"capture_output": True, "text": True, "timeout": 120, "env": {**os.environ, **environment}}
        return subprocess.run(command, check=True, **options)

    return run_cases


def records(result, tag):
    return [line.split("|")[1:] for line in result.stdout.splitlines() if line.startswith(f"{tag}|")]


@pytest.mark.parametrize(("target", "threads"), [("emu", "1"), ("emu", "5"), ("check", "2")])
def test_prints_what_an_h100_prints(cases, target, threads):
    lines = cases(target, *CONFORMANCE, OMP_NUM_THREADS=threads).stdout.splitlines()
    printed = [line for line in lines if not line.startswith(("finding|", "counters|"))]
    assert printed == (FOLDER / "h100.txt").read_text().splitlines()


def test_sound_programs_have_no_findings(cases):
    sound = [name for name in CONFORMANCE if name not in ("launch_limits", "refusals")]
    assert records(cases("check", *sound, "costs"), "finding") == []


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_is_found_at_its_line_and_its_twin_is_clean(cases, name):
    found = records(cases("check", name), "finding")
    assert [finding[:3] for finding in found] == [FAULTS[name]]
    assert found[0][-1].endswith(".") and "{}" not in found[0][-1]
    assert records(cases("check", f"{name}+"), "finding") == []


def test_faults_leave_nothing_behind(cases):
    result = cases("check", *(each for name in FAULTS for each in (name, f"{name}+")))
    assert [finding[:3] for finding in records(result, "finding")] == list(FAULTS.values())


@pytest.mark.parametrize(
    ("name", "block", "thread", "words"),
    [
        ("no_bounds_test", "1,0,0", "18,0,0", "writes bytes 200 to 203"),
        ("halo_not_loaded", "1,0,0", "31,0,0", "bytes 128 to 131 of __shared__ tile"),
        ("lucky_order", "0,0,0", "1,0,0", f"thread (0, 0, 0) writes at line {int(FAULTS['lucky_order'][2]) - 2}"),
        ("return_before_barrier", "0,0,0", "0,0,0", "40 of the block's 64 threads"),
    ],
)
def test_a_finding_names_the_threads(cases, name, block, thread, words):
    (finding,) = records(cases("check", name), "finding")
    assert finding[3:5] == [block, thread]
    assert words in finding[5]


def test_counters_by_line(cases):
    counted = {
        (file, int(line)): [
            f"{name}={count}" for name, count in zip(COUNTERS, counts.split(), strict=True) if count != "0"
        ]
        for file, line, counts in records(cases("check", "costs"), "counters")
    }
    assert counted == {(file, line): counts for file, line, counts in marks("counts")}


@pytest.mark.parametrize(
    ("name", "error", "words"),
    [
        ("failed_assert", "cudaErrorAssert", "assert("),
        ("illegal_address", "cudaErrorIllegalAddress", "null pointer"),
        ("division_by_zero", None, "by zero"),
        ("stack_overflow", "cudaErrorIllegalAddress", "stack"),
    ],
)
def test_a_dying_kernel_leaves_the_process_running(cases, name, error, words):
    if error is None and os.uname().machine != "x86_64":
        pytest.skip("only x86 traps a division by zero")
    unchecked = cases("emu", name)
    assert (error or "cudaErrorLaunchFailure") in unchecked.stdout
    assert len(unchecked.stderr.splitlines()) == 1
    checked = cases("check", name, "idioms")
    (finding,) = records(checked, "finding")
    assert words in finding[-1]
    assert "idioms: 36" in checked.stdout


def test_gather_gives_every_lane_the_others_values(cases):
    assert cases("emu", "gather").stdout == "mismatches: 0\n"


def test_device_memory_can_be_capped(cases):
    result = cases("emu", "two_megabytes", BMPLAB_EMULATOR_MEMORY="1500000")
    assert re.findall(r": (\w+)", result.stdout) == ["cudaSuccess", "cudaErrorMemoryAllocation"]


def test_memory_does_not_grow_with_the_blocks(cases):
    few, many = (
        int(cases("emu", name, "peak_memory", OMP_NUM_THREADS="1").stdout.split()[-2])
        for name in ("few_blocks", "many_blocks")
    )
    assert many < few + 512


@pytest.fixture
def compile_cuda(bin_dir, tmp_path):
    """What the compiler says of the rewritten source."""

    def check_syntax(source):
        (tmp_path / "my kernel.cu").write_bytes(source.encode())
        subprocess.run(
            [bin_dir / "bmplab-rewrite", "my kernel.cu", "out.cpp", "my kernel.cu"], cwd=tmp_path, check=True
        )
        command = ["c++", "-std=c++20", "-fsyntax-only", "-w", "-isystem", ROOT / "lab/emulator/include", "out.cpp"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False).stderr

    return check_syntax


def test_what_is_unsupported_is_named_at_its_line(compile_cuda):
    lines = {
        "#include <thrust/sort.h>": "thrust/sort.h",
        "#include <cooperative_groups.h>": "cooperative_groups.h",
        '__device__ void f() { asm volatile("bar.sync 0;"); }': "inline PTX",
        "cudaTextureObject_t texture;": "cudaTextureObject_t",
        "#define TILE __shared__\nTILE int tile[4];": "whole __shared__ declaration",
    }
    said = compile_cuda("\n".join(lines))
    for number, words in zip([1, 2, 3, 4, 5], lines.values(), strict=True):
        assert re.search(rf"my kernel.cu:{number}:\d+: error: .*emulator.*{words}", said), said
    assert "my kernel.cu:6:1: note: in expansion of macro 'TILE'" in said


def test_windows_text_and_macros_keep_their_line_numbers(compile_cuda):
    source = """\ufeff// it's a comment that goes on \\
    __shared__ nonsense <<<
    #define KERNEL(name) __global__ void name(int* p) { \\
      __shared__ int tile[4]; *p = tile[0]; }
    #define RUN(name) kernel_##name<<<1, \\
      1>>>(NULL)
    KERNEL(kernel_a)
    #if 0
    don't <<< mind asm("this") __shared__ (
    #endif
    void host() { RUN(a); auto twice = [] __device__ { return 2; }; kernel_a
      <<</* >>> */ 1,
      '>'>>>(0); }
    static_assert(__LINE__ == 14);"""
    assert compile_cuda(source.replace("\n", "\r\n")) == ""


def test_the_rewrite_survives_any_cut_of_a_file(bin_dir, tmp_path):
    source = (FOLDER / "language.cu").read_text()
    for cut in range(0, len(source), 97):
        for piece in (source[:cut], source[cut:]):
            (tmp_path / "in.cu").write_text(piece)
            subprocess.run(
                [bin_dir / "bmplab-rewrite", "in.cu", "out.cpp", "in.cu"], cwd=tmp_path, check=True, timeout=20
            )
            assert (tmp_path / "out.cpp").read_text().count("\n") == piece.count("\n") + 2
