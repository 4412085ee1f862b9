"""bmplab-sort against a NumPy oracle, and the faults that users report of other pixel sorters."""

import math
import os

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

MODES = ["white", "black", "bright", "dark", "band", "edges", "all"]
KEYS = ["rgb", "luma", "lightness", "value", "hue", "saturation", "red", "green", "blue"]
EMULATED = ["--device", "emu", "--variant", "optimized"]


def scene(width=83, height=47, seed=1):
    """Smooth waves with grain, coarse enough for ties, and an alpha that differs from pixel to pixel."""
    random = np.random.default_rng(seed)
    y, x = np.mgrid[:height, :width]
    waves = [128 + 150 * np.sin(x / (7 + c) + y / (9 - c)) + random.normal(0, 9, x.shape) for c in range(3)]
    colours = np.clip(np.dstack(waves) // 6 * 6, 0, 255)
    return np.dstack([colours, random.integers(0, 256, x.shape)]).astype(np.uint8)


def keys_of(pixels):
    r, g, b = (pixels[..., c].astype(np.int64) for c in range(3))
    high, low = np.max([r, g, b], axis=0), np.min([r, g, b], axis=0)
    with np.errstate(all="ignore"):
        sectors = [(g - b) / (high - low) % 6, (b - r) / (high - low) + 2]
        hue = np.select([high == r, high == g], sectors, (r - g) / (high - low) + 4)
        saturation = (high - low) / (255 - abs(high + low - 255))
    return {
        "rgb": r * 65536 + g * 256 + b,
        "luma": np.asarray(Image.fromarray(pixels[..., :3].copy()).convert("L")).astype(np.int64),
        "lightness": high + low,
        "value": high,
        "hue": np.floor(np.nan_to_num(hue) * 255 + 1e-9),
        "saturation": np.floor(np.nan_to_num(saturation) * 1023 + 1e-9),
        "red": r,
        "green": g,
        "blue": b,
    }


def selected_by(keys, mode, threshold):
    sobel = sum(ndimage.sobel(keys["luma"], axis, mode="nearest") ** 2 for axis in (0, 1))
    return {
        "white": 0xFFFFFF - keys["rgb"] > (threshold or 10010000),
        "black": keys["rgb"] > (threshold or 10010000),
        "bright": keys["value"] > (threshold or 127),
        "dark": keys["value"] < (threshold or 127),
        "band": (keys["lightness"] / 510 >= 0.25) & (keys["lightness"] / 510 <= 0.8),
        "edges": np.sqrt(sobel) < (threshold or 100),
        "all": np.ones_like(sobel, bool),
    }[mode]


def lines_of(height, width, angle):
    """Each line's (rows, columns), in the direction of travel."""
    dx, dy = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    y, x = np.mgrid[:height, :width]
    along, across, forward, slope = (x, y, dx, dy / dx) if abs(dx) >= abs(dy) - 1e-9 else (y, x, dy, dx / dy)
    number = across - np.floor(along * (round(slope * 65536) / 65536) + 0.5)
    for line in np.unique(number):
        rows, columns = np.nonzero(number == line)
        order = np.argsort(along[rows, columns] * forward)
        yield rows[order], columns[order]


def oracle(pixels, mode="white", key="rgb", threshold=None, reverse=False, angle=0, max_span=None, mask=True):
    keys = keys_of(pixels)
    selected = selected_by(keys, mode, threshold) & mask
    result = pixels.copy()
    for rows, columns in lines_of(*selected.shape, angle):
        for (run,) in ndimage.find_objects(ndimage.label(selected[rows, columns])[0]):
            for start in range(run.start, run.stop, max_span or run.stop):
                part = slice(start, min(run.stop, start + (max_span or run.stop)))
                span = rows[part], columns[part]
                result[span] = pixels[span][np.argsort(keys[key][span] * (-1 if reverse else 1), kind="stable")]
    return result


def read(path):
    return np.asarray(Image.open(path))


@pytest.fixture
def sort(run, tmp_path):
    """sort(pixels, mode="all") runs the program with the oracle's options and returns its picture."""

    def sort_pixels(pixels, *extra, **options):
        Image.fromarray(pixels).save(tmp_path / "in.png")
        if "mask" in options:
            Image.fromarray(np.where(options["mask"], 128, 127).astype(np.uint8)).save(tmp_path / "mask.png")
            options["mask"] = "mask.png"
        words = [f"--{name.replace('_', '-')}" + ("" if v is True else f"={v}") for name, v in options.items()]
        run("sort", "in.png", "-o", "out.png", *words, *extra)
        return read(tmp_path / "out.png") if "frames" not in options else None

    return sort_pixels


def check(sort, pixels, **options):
    expected = oracle(pixels, **options)
    assert not np.array_equal(expected, pixels), "the case sorts nothing"
    for device in (["--device", "cpu"], EMULATED):
        np.testing.assert_array_equal(sort(pixels, *device, **options), expected)


def same_pixels(a, b):
    return sorted(a.reshape(-1, a.shape[-1]).tolist()) == sorted(b.reshape(-1, b.shape[-1]).tolist())


@pytest.mark.parametrize("mode", MODES)
def test_modes(sort, mode):
    check(sort, scene()[..., :3], mode=mode)


@pytest.mark.parametrize("key", KEYS)
def test_keys_are_stable_both_ways(sort, key):
    check(sort, scene(), mode="band", key=key)
    check(sort, scene(), mode="all", key=key, reverse=True)


def test_span_cap_counts_from_each_runs_start(sort):
    check(sort, scene(), mode="bright", threshold=60, max_span=7)
    check(sort, scene(), mode="bright", threshold=60, max_span=7, angle=70)


@pytest.mark.parametrize("angle", [0.4, 17, 45, 61.5, 110, 135, 180, 225, 270, -30, -45, 400])
def test_no_blank_pixels_at_any_angle(sort, angle):
    pixels = scene()
    check(sort, pixels, mode="all", key="lightness", angle=angle)
    assert same_pixels(sort(pixels, mode="random", length=9, angle=angle), pixels)


@pytest.mark.parametrize("size", [(83, 47), (47, 84), (1, 30), (30, 1), (1, 1)])
def test_ninety_degrees_is_the_transpose_with_no_clear_column(sort, size):
    pixels = scene(*size)
    expected = oracle(pixels.transpose(1, 0, 2), mode="all").transpose(1, 0, 2)
    for device in (["--device", "cpu"], EMULATED):
        np.testing.assert_array_equal(sort(pixels, *device, mode="all", angle=90), expected)


@pytest.mark.parametrize("angle", [0, 33, 90])
@pytest.mark.parametrize("mode", ["dark", "edges"])
def test_masks_stay_in_place_at_angles_and_combine_with_thresholds(sort, mode, angle):
    y, x = np.mgrid[:47, :83]
    check(sort, scene(), mode=mode, threshold=150, angle=angle, mask=np.hypot(x - 30, y - 20) < 19)


def test_transparency_moves_with_its_pixel_and_never_turns_black(sort):
    pixels = scene()
    pixels[10:30, 20:60, 3] = 0
    check(sort, pixels, mode="all")
    assert same_pixels(sort(pixels, mode="all", angle=20), pixels)


def test_saturation_of_black_and_white_divides_by_nothing(sort):
    row = np.array([[[255, 0, 0], [255, 255, 255], [200, 100, 100], [0, 0, 0], [9, 9, 9]]], np.uint8)
    for device in (["--device", "cpu"], EMULATED):
        np.testing.assert_array_equal(sort(row, *device, mode="all", key="saturation"), row[:, [1, 3, 4, 2, 0]])


def test_spans_are_not_capped_at_1024(sort):
    check(sort, scene(5003, 2), mode="all")
    check(sort, scene(2, 5003), mode="all", key="hue", angle=90)


def test_gray_stays_gray(sort):
    gray = scene()[..., 0]
    np.testing.assert_array_equal(sort(gray, mode="all", key="luma"), np.sort(gray, axis=1))


def test_random_runs_depend_on_the_seed_alone(sort):
    pixels = scene(83, 150)
    first = sort(pixels, "--device", "cpu", mode="random", length=12, seed=5)
    for extra in (["--threads", 1], ["--threads", 7], [*EMULATED, "--chunk-rows", 5], ["--verify"]):
        np.testing.assert_array_equal(sort(pixels, *extra, mode="random", length=12, seed=5), first)
    assert not np.array_equal(sort(pixels, mode="random", length=12, seed=6), first)


@pytest.mark.parametrize("device", [["--device", "cpu"], EMULATED])
def test_frames_move_through_their_ranges(sort, tmp_path, device):
    pixels = scene()
    sort(pixels, *device, mode="bright", threshold="40:220", angle="90:0", frames=4)
    assert sorted(path.name for path in tmp_path.glob("out*")) == [f"out_000{i}.png" for i in range(4)]
    for i in range(4):
        expected = oracle(pixels, mode="bright", threshold=40 + 60 * i, angle=90 - 30 * i)
        np.testing.assert_array_equal(read(tmp_path / f"out_000{i}.png"), expected)


@pytest.mark.parametrize(("ground", "brush"), [((0, 0, 0, 0), (0, 0, 0, 255)), ((0, 0, 0, 255), (255, 0, 0, 255))])
def test_a_mask_painted_in_a_dark_colour_is_refused(run, noise, tmp_path, ground, brush):
    layer = np.full((*noise.shape[:2], 4), ground, np.uint8)
    layer[5:20, 9:40] = brush
    Image.fromarray(layer).save(tmp_path / "layer.png")
    assert "paint in white" in run("sort", "in.bmp", "-o", "out.bmp", "--mask", "layer.png", status=1).stderr


def test_a_mask_painted_on_a_transparent_layer(sort, tmp_path):
    layer = np.full((47, 83, 4), 255, np.uint8)
    layer[:, 40:, 3] = 0
    Image.fromarray(layer).save(tmp_path / "layer.png")
    expected = oracle(scene(), mode="all", mask=layer[..., 3] > 0)
    np.testing.assert_array_equal(sort(scene(), "--mask", "layer.png", mode="all"), expected)


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("--mode bright --threshold 300", 2, "0 to 255"),
        ("--mode all --threshold 3", 2, "--mode all has no use"),
        ("--lower 0.1", 2, "--mode band"),
        ("--mode band --lower 0.9", 2, "--upper"),
        ("--mode random --length 0", 2, "--length"),
        ("--angle nan", 2, "--angle"),
        ("--max-span 0", 2, "--max-span"),
        ("--key colour", 2, "saturation"),
        ("--threshold 40:220", 2, "--frames"),
        ("--frames 3", 2, "range"),
        ("--frames 3 --angle 0:", 2, "--angle"),
        ("--mask small.png", 1, "small.png is 5x4 but the picture is 83x47"),
        ("--mask missing.png", 1, "missing.png"),
    ],
)
def test_refusals_are_one_line(run, tmp_path, words, status, message):
    Image.fromarray(scene()).save(tmp_path / "in.png")
    Image.new("L", (5, 4)).save(tmp_path / "small.png")
    error = run("sort", "in.png", "-o", "out.png", *words.split(), status=status).stderr
    assert message in error
    assert error.count("\n") == 1
    assert not list(tmp_path.glob("out*"))


def test_a_picture_larger_than_the_device_goes_by_rows_but_not_by_columns(run, tmp_path):
    pixels = scene(300, 400)
    Image.fromarray(pixels).save(tmp_path / "in.png")
    small_device = {"env": {**os.environ, "BMPLAB_EMULATOR_MEMORY": "400000"}}
    error = run("sort", "in.png", "-o", "out.png", *EMULATED, "--angle", 90, status=1, **small_device).stderr
    assert "memory" in error
    assert "--device cpu" in error
    assert not (tmp_path / "out.png").exists()
    run("sort", "in.png", "-o", "out.png", *EMULATED, **small_device)
    np.testing.assert_array_equal(read(tmp_path / "out.png"), oracle(pixels))
