"""Installs the build, moves the installation, and uses it as docs/library.md says."""

import json
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
PAGE = (ROOT / "docs" / "library.md").read_text()


def call(*command, cwd=None):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture(scope="module")
def prefix(bin_dir, tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    call("cmake", "--install", bin_dir.parent, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="module")
def examples(prefix, tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    (folder / "CMakeLists.txt").write_text(re.findall(r"```cmake\n(.*?)```", PAGE, re.S)[0])
    for source, name in re.findall(r"```cpp\n(// (\w+\.cpp).*?)```", PAGE, re.S):
        (folder / name).write_text(source)
    call("cmake", "-S", folder, "-B", folder / "build", "-GNinja", f"-DCMAKE_PREFIX_PATH={prefix}")
    call("cmake", "--build", folder / "build")
    return folder / "build"


def read(path):
    return np.asarray(Image.open(path))


def test_host_example(examples, run, noise, tmp_path):
    call(examples / "on_host", "in.bmp", "example.png", cwd=tmp_path)
    run("conv", "in.bmp", "-o", "soft.bmp", "--filter", "gaussian:2")
    run("sort", "soft.bmp", "-o", "expected.bmp", "--mode", "band", "--key", "lightness", "--angle", "90")
    assert np.array_equal(read(tmp_path / "example.png"), read(tmp_path / "expected.bmp"))


def test_device_example(examples, has_gpu, result, tmp_path):
    if not has_gpu:
        pytest.skip("no GPU")
    call(examples / "on_device", "in.bmp", "example.bmp", cwd=tmp_path)
    expected = result("conv", "--filter", "disk:7", "--border", "replicate", "--device", "cpu")
    assert np.array_equal(read(tmp_path / "example.bmp"), expected)


def test_a_program_that_nvcc_builds_and_its_older_gcc_links(prefix, examples, bin_dir, noise, tmp_path):
    cache = (bin_dir.parent / "CMakeCache.txt").read_text()
    compilers = re.findall(r"^CMAKE_CUDA_(?:HOST_)?COMPILER:.*", cache, re.M)
    if not (examples / "on_device").exists():
        pytest.skip("built without CUDA")
    (tmp_path / "main.cu").write_text((examples.parent / "on_host.cpp").read_text())
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 4.4)\nproject(example CXX CUDA)\nfind_package(bmplab REQUIRED)\n"
        "add_executable(example main.cu)\ntarget_link_libraries(example PRIVATE bmplab::cuda)\n"
    )
    options = [f"-D{line}" for line in [*compilers, f"CMAKE_PREFIX_PATH={prefix}"]]
    call("cmake", "-S", tmp_path, "-B", tmp_path / "build", "-GNinja", *options)
    call("cmake", "--build", tmp_path / "build")
    call(tmp_path / "build/example", "in.bmp", "by_nvcc.png", cwd=tmp_path)
    call(examples / "on_host", "in.bmp", "by_gcc.png", cwd=tmp_path)
    assert np.array_equal(read(tmp_path / "by_nvcc.png"), read(tmp_path / "by_gcc.png"))


def test_programs_find_their_parts(prefix, noise, tmp_path):
    call(prefix / "bin/bmplab-conv", "in.bmp", "-o", "out.bmp", "--variant=tiled", "--check", "--verify", cwd=tmp_path)
    call(prefix / "bin/bmplab-sweep", "--version")
    assert (prefix / "share/bmplab/exercises/conv/starter.cu").is_file()
    assert not list(prefix.rglob("solutions"))


def test_a_project_with_no_build_type_fetches_optimized_kernels(tmp_path):
    project, fetch = re.findall(r"```cmake\n(.*?)```", PAGE, re.S)
    (tmp_path / "CMakeLists.txt").write_text(re.sub(r"find_package\(bmplab.*\n", fetch, project))
    (tmp_path / "on_host.cpp").touch()
    options = [f"-DFETCHCONTENT_SOURCE_DIR_BMPLAB={ROOT}", "-DBMPLAB_URL=unused", "-DBMPLAB_CUDA=OFF"]
    call("cmake", "-S", tmp_path, "-B", tmp_path / "build", "-GNinja", *options)
    commands = json.loads((tmp_path / "build" / "compile_commands.json").read_text())
    kernels = [each["command"] for each in commands if each["file"].endswith("simd.cpp")]
    assert kernels
    assert all(" -O2 " in command for command in kernels)
