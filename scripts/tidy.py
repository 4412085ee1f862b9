"""Runs clang-tidy once on each source that the host compiler builds. Kernels are seen as the emulator builds them."""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# Most files include these, so they are parsed once.
COMMON_HEADERS = "algorithm chrono cmath filesystem format fstream functional map memory mutex numeric random sstream"


def host_commands(build: Path) -> dict[str, dict[str, str]]:
    """The first compile command of each file, leaving out nvcc's and the instrumented twins."""
    commands: dict[str, dict[str, str]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        if "nvcc" not in entry["command"] and "-fsanitize=thread" not in entry["command"]:
            commands.setdefault(entry["file"], entry)
    return commands


def dialect(entry: dict[str, str]) -> tuple[str, ...]:
    """The options that a precompiled header must share with the file that uses it."""
    words = shlex.split(entry["command"])
    return tuple(word for word in words if word.startswith(("-std=", "-O", "-f", "-DNDEBUG")) and "-map=" not in word)


def precompile(clang: str, options: tuple[str, ...], output: Path) -> Path:
    header = output.with_suffix(".hpp")
    header.write_text("".join(f"#include <{name}>\n" for name in COMMON_HEADERS.split()))
    subprocess.run([clang, *options, "-w", "-fpch-instantiate-templates", header, "-o", output], check=True)
    return output


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("only", nargs="*", help="lint just the files whose path contains one of these")
    parser.add_argument("--program", default="clang-tidy-22")
    arguments = parser.parse_args()
    commands = host_commands(arguments.build)
    files = [file for file in commands if any(part in file for part in arguments.only or [""])]

    with tempfile.TemporaryDirectory() as database, ThreadPoolExecutor(os.cpu_count()) as pool:
        Path(database, "compile_commands.json").write_text(json.dumps(list(commands.values())))
        clang = arguments.program.replace("clang-tidy", "clang++")
        dialects = list({dialect(commands[file]) for file in files})
        outputs = [Path(database, f"{index}.pch") for index in range(len(dialects))]
        headers = dict(zip(dialects, pool.map(partial(precompile, clang), dialects, outputs), strict=True))

        def passes(file: str) -> bool:
            options = [f"-p={database}", f"--config-file={ROOT / '.clang-tidy'}", "--quiet", "--extra-arg=-w"]
            options += ["--extra-arg=-include-pch", f"--extra-arg={headers[dialect(commands[file])]}"]
            result = subprocess.run([arguments.program, *options, file], capture_output=True, text=True, check=False)
            if result.returncode != 0:
                print(result.stdout or result.stderr, flush=True)
            return result.returncode == 0

        results = list(pool.map(passes, files))
    print(f"clang-tidy: {sum(results)} of {len(results)} files are clean")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
