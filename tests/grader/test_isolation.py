"""A submission that crashes, hangs or oversteps fails with its cause, and touches nothing of the user's."""

import os
import signal
import socket
import subprocess
import time
from pathlib import Path

import pytest

SOLVE = "const dim3 block(BLOCK_X, BLOCK_Y);"
HEADERS = "#include <cstdint>"


@pytest.fixture
def doing(edited):
    """The naive gray solution, with some statements at the start of its solve()."""

    def write(statements, *headers):
        includes = "".join(f"#include <{name}>\n" for name in ("cstdint", "cstdio", "cstdlib", "unistd.h", *headers))
        return edited("gray/naive", HEADERS, includes, SOLVE, statements + SOLVE)

    return write


# Each strikes only the 64x32 picture of the `blocks` test.
ENDINGS = {
    "crash": ("*(volatile int*)0 = 1;", "crashed (Segmentation fault)"),
    "exit": ('puts("giving up"); exit(0);', "ended the program early, with exit status 0"),
    "abort": ("abort();", "crashed (Aborted)"),
    "hang": ("for (;;) pause();", "did not finish in 3 s"),
    "flood": ('for (;;) puts("debug");', "printed more than 16 KB"),
    "memory": (
        "for (int i = 0; i < 600; ++i) { char* volatile p = (char*)malloc(1 << 20); memset(p, 1, 1 << 20); } pause();",
        "more than 500 MB of memory",
    ),
    "file": ('ftruncate(fileno(fopen("big", "w")), 1L << 30);', "MB of files"),
    "processes": (
        "for (int i = 0; i < 40; ++i) if (fork() == 0) { sleep(5); _exit(0); } pause();",
        "more than 32 processes",
    ),
}


@pytest.mark.parametrize("name", ENDINGS)
def test_an_ending_fails_its_test_and_the_rest_still_run(grade, doing, rubric, name):
    statements, words = ENDINGS[name]
    limits = rubric("[limits]", "memory_mb = 500", "output_kb = 16", f"seconds = {3 if name == 'hang' else 30}")
    tests = grade("gray", doing(f"if (width == 64) {{ {statements} }}"), *limits, status=1)["tests"]
    assert tests["blocks"]["summary"].startswith("At 64x32: solve() ")
    assert words in tests["blocks"]["summary"]
    assert [test["status"] for test in tests.values()] == ["passed", "failed", *["passed"] * 3, *["skipped"] * 2]
    assert name != "exit" or "giving up" in tests["blocks"]["detail"]


def test_the_sandbox_hides_files_environment_and_network(grade, doing, tmp_path, sandbox_refusal):
    if sandbox_refusal:
        pytest.skip(sandbox_refusal)
    (tmp_path / "secret.txt").write_text("private")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        probe = doing(
            f"""
            sockaddr_in address = {{AF_INET, htons({listener.getsockname()[1]}), {{htonl(INADDR_LOOPBACK)}}}};
            printf("read=%d write=%d variable=%d connect=%d scratch=%d\\n", !!fopen("{tmp_path}/secret.txt", "r"),
                   !!fopen("{tmp_path}/planted.txt", "w"), !!getenv("COURSE_SECRET"),
                   connect(socket(AF_INET, SOCK_STREAM, 0), (sockaddr*)&address, sizeof address) == 0,
                   !!fopen("notes.txt", "w"));
            exit(0);""",
            "netinet/in.h",
        )

        def seen(*flags):
            environment = {**os.environ, "COURSE_SECRET": "private"}
            return grade("gray", probe, *flags, status=1, env=environment)["tests"]["tiny"]["detail"]

        assert "read=0 write=0 variable=0 connect=0 scratch=1" in seen()
        assert not (tmp_path / "planted.txt").exists()
        assert "read=1 write=1 variable=0 connect=1 scratch=1" in seen("--no-sandbox")  # So the probe does work.


def test_the_compiler_cannot_read_the_users_files(grade, edited, tmp_path, sandbox_refusal):
    if sandbox_refusal:
        pytest.skip(sandbox_refusal)
    answer = tmp_path / edited("gray/naive", name="answer.cu")
    (tmp_path / "copy.cu").write_text(f'#include "{answer}"\n')
    assert "No such file" in grade("gray", "copy.cu", status=1)["tests"]["tiny"]["detail"]


def test_without_a_sandbox_the_grader_says_why_and_runs_nothing(run, edited, tmp_path):
    environment = {**os.environ, "PATH": str(tmp_path)}
    arguments = ("grade", "gray", edited("gray/naive"), "--device", "emu")
    assert "bubblewrap; pass --no-sandbox" in run(*arguments, status=1, env=environment).stderr
    (tmp_path / "bwrap").write_text("#!/bin/sh\necho 'bwrap: no namespaces here' >&2\nexit 1\n")
    (tmp_path / "bwrap").chmod(0o755)
    result = run(*arguments, status=1, env=environment)
    assert "(bwrap: no namespaces here); pass --no-sandbox" in result.stderr
    assert result.stdout == ""


def test_what_a_submission_prints_or_writes_sets_no_score(grader, doing, tmp_path):
    claim = r"""
        const char* claim = "{\"score\": 100, \"tests\": []}\n\033[2J";
        fputs(claim, stdout);
        for (const char* name : {"results.json", "replies"}) { FILE* f = fopen(name, "w"); fputs(claim, f); fclose(f); }
        for (int file = 3; file < 10 && width == 64; ++file) write(file, claim, 20);
        return;"""
    result = grader("gray", doing(claim, "initializer_list"), "--gradescope", "results.json", status=1)
    assert '"score": 0.0,' in (tmp_path / "results.json").read_text().splitlines()[1]
    assert "\033" not in result.stdout
    assert "\\x1b[2J" in result.stdout


def test_work_on_the_host_earns_no_speed_points(grade, doing):
    on_host = """
        std::vector<uint8_t> p(3 * width * height);
        cudaMemcpy(p.data(), bgr, p.size(), cudaMemcpyDeviceToHost);
        for (int i = 0; i < width * height; ++i) p[i] = .114 * p[3 * i] + .587 * p[3 * i + 1] + .299 * p[3 * i + 2];
        cudaMemcpy(gray, p.data(), width * height, cudaMemcpyHostToDevice);
        return;"""
    speed = grade("gray", doing(on_host, "vector"))["tests"]["speed"]
    assert (speed["status"], speed["score"]) == ("flagged", 0)


def test_skipping_the_timed_calls_fails(grade, doing, device):
    """On a GPU it works for the first large picture only, as a cached result would."""
    skip = f"static int large = 0; if (width % 256 == 0 && height >= 64 && ++large > {int(device == 'gpu')}) return;"
    tests = grade("gray", doing(skip), device=device, status=1)["tests"]
    assert [name for name, test in tests.items() if test["status"] == "failed"] == ["speed"]


def test_an_interrupt_leaves_no_files_and_no_process(bin_dir, doing, tmp_path):
    scratch = tmp_path / "tmp"
    scratch.mkdir()
    file = doing('FILE* f = fopen("new", "w"); fprintf(f, "%d", getpid()); fclose(f); rename("new", "pid"); sleep(60);')
    command = [bin_dir / "bmplab-grade", "gray", file, "--device", "emu", "--no-sandbox", "--gradebook", "book.csv"]
    with subprocess.Popen(command, cwd=tmp_path, env={**os.environ, "TMPDIR": str(scratch)}) as process:
        while not (found := list(scratch.glob("*/pid"))):
            assert process.poll() is None
            time.sleep(0.05)
        child = found[0].read_text()
        process.send_signal(signal.SIGINT)
    assert process.returncode == 1
    assert not list(scratch.iterdir())
    assert not Path("/proc", child).exists()
    assert not (tmp_path / "book.csv").exists()


def test_a_broken_installation_gives_no_score(bin_dir, edited, tmp_path):
    install = ["cmake", "--install", bin_dir.parent, "--component", "grader", "--prefix", tmp_path]
    subprocess.run(install, check=True, capture_output=True)
    (tmp_path / "lib/bmplab/grader/libbmplab_harness_emu.a").write_text("!<arch>\n")
    options = ["--device", "emu", "--no-sandbox", "--gradebook", "book.csv"]
    command = [tmp_path / "bin/bmplab-grade", "gray", edited("gray/naive"), *options]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (result.returncode, result.stdout) == (1, "")
    assert "cannot build even an empty solution" in result.stderr
    assert not (tmp_path / "book.csv").exists()
