"""Right answers pass, whatever their style, and faster ones earn more."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

HERE = Path(__file__).resolve().parent
EXERCISES = HERE.parents[1] / "lab" / "exercises"
LABS = sorted(path.parent.name for path in EXERCISES.glob("*/exercise.cpp"))


def statuses(entry):
    return {test["status"] for test in entry["tests"].values()}


@pytest.mark.parametrize("lab", LABS)
def test_model_solutions_pass_and_the_faster_earns_more(grade, device, lab):
    entries = {file.stem: grade(lab, file, device=device) for file in (EXERCISES / lab / "solutions").glob("*.cu")}
    points = {level: entry["tests"]["speed"]["score"] for level, entry in entries.items()}
    for level, entry in entries.items():
        assert statuses(entry) == {"passed"}
        assert entry["max_score"] == 100
        assert entry["score"] == pytest.approx(75 + points[level])
    if device == "emu":  # Counters hardly vary, whereas a GPU's times depend on what else runs there.
        naive, *between, fast = sorted(points, key=points.get)
        assert (naive, fast) == ("naive", "fast")
        assert 4 <= points["naive"] <= 9
        assert points["fast"] == 25
        assert all(points["naive"] < points[level] < 25 for level in between)


@pytest.mark.parametrize("lab", LABS)
def test_the_starter_builds_and_fails_with_guidance(grade, device, lab):
    entry = grade(lab, EXERCISES / lab / "starter.cu", device=device, status=1)
    assert entry["score"] == 0
    assert "Nothing was written" in entry["tests"]["edges"]["cause"]


@pytest.mark.parametrize("file", sorted((HERE / "styles").glob("*.cu")), ids=lambda file: file.stem)
def test_textbook_styles_pass(grade, device, file):
    assert statuses(grade(file.stem.split("_")[0], file, device=device)) == {"passed"}


def test_a_file_as_windows_saves_it_passes(grade, tmp_path):
    text = (EXERCISES / "conv" / "solutions" / "tiled.cu").read_text().replace("Idea", "Idée").rstrip()
    name = 'Zoë "Z" O\'Neil (1).CU'
    (tmp_path / name).write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode() + b" // \xe9\\")
    assert statuses(grade("conv", name)) == {"passed"}


@pytest.mark.parametrize("lab", LABS)
def test_measuring_follows_the_block_shape(grader, device, lab, tmp_path):
    Image.fromarray(np.random.default_rng(1).integers(0, 256, (41, 75, 3), np.uint8)).save(tmp_path / "in.bmp")

    def measure(x, y, status=0):
        options = ["--measure", "in.bmp", "--define", f"BLOCK_X={x}", f"--define=BLOCK_Y={y}", "--json"]
        file = EXERCISES / lab / "solutions" / "fast.cu"
        return json.loads(grader(lab, file, *options, device=device, status=status).stdout)

    answer = measure(8, 4)
    assert (answer["status"], answer["device"], answer["case"][:5]) == ("ok", device, "75x41")
    assert answer["kernel_us"]["median"] > 0 if device == "gpu" else answer["counters"]["load_sectors"] >= 75 * 41 / 32
    if lab == "gray":
        refused = measure(64, 32, status=1)
        assert refused["status"] == "failed"
        assert "1,024 threads" in refused["cause"]


def test_measuring_checks_the_answer_and_counts_exactly(grader, edited, tmp_path):
    Image.fromarray(np.random.default_rng(2).integers(0, 256, (8, 64, 3), np.uint8)).save(tmp_path / "in.bmp")
    counters = json.loads(grader("gray", edited("gray/naive"), "--measure", "in.bmp").stdout)["counters"]
    warps = 8 * 64 // 32
    assert (counters["load_requests"], counters["load_sectors"]) == (3 * warps, 9 * warps)
    assert (counters["store_requests"], counters["store_sectors"]) == (warps, warps)
    wrong = edited("gray/naive", "19595", "9595")
    assert json.loads(grader("gray", wrong, "--measure", "in.bmp", status=1).stdout)["status"] == "wrong"
