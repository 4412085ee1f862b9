import json
import os

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

SCIPY_MODES = {"mirror": "mirror", "replicate": "nearest", "zero": "constant", "wrap": "wrap"}


def assert_close(actual, exact):
    assert np.abs(actual - np.clip(exact, 0, 255)).max() < 1


def correlate(pixels, weights, border="mirror"):
    return ndimage.correlate(pixels.astype(float), np.array(weights, float)[..., None], mode=SCIPY_MODES[border])


@pytest.mark.parametrize("sigma", [1, 2.5, 300])
def test_gaussian_equals_scipy(result, noise, sigma):
    exact = ndimage.gaussian_filter(noise.astype(float), (sigma, sigma, 0), truncate=3, mode="mirror")
    assert_close(result("conv", "--filter", f"gaussian:{sigma}"), exact)


@pytest.mark.parametrize("border", SCIPY_MODES)
def test_an_even_filter_from_a_file(result, noise, tmp_path, border):
    (tmp_path / "f.txt").write_text("1 -2 3 0\n4 1/2 0 -1\n")
    weights = np.array([[1, -2, 3, 0], [4, 0.5, 0, -1]])
    actual = result("conv", "--filter-file", "f.txt", "--normalize", "--bias", "-7.5", "--border", border)
    assert_close(actual, correlate(noise, weights / 5.5, border) - 7.5)


def test_built_in_filters(result, noise):
    assert_close(result("conv", "--filter", "box:4"), correlate(noise, np.ones((4, 4)) / 16))
    assert_close(result("conv", "--filter", "motion:5,90"), correlate(noise, np.ones((5, 1)) / 5))
    assert_close(result("conv", "--filter", "sobel-y"), correlate(noise, np.outer([-1, 0, 1], [1, 2, 1])))
    blur = ndimage.gaussian_filter(noise.astype(float), (2, 2, 0), truncate=3, mode="mirror")
    assert_close(result("conv", "--filter", "unsharp:2"), 2.0 * noise - blur)


@pytest.mark.parametrize("name", ["blur", "box", "box:2.5", "box:128", "gaussian:0", "gaussian:nan", "motion:5"])
def test_bad_filters(run, noise, name):
    assert "--filter" in run("conv", "in.bmp", "-o", "out.bmp", "--filter", name, status=2).stderr


def test_a_ragged_file_is_refused_with_its_line(run, noise, tmp_path):
    (tmp_path / "f.txt").write_text("1 2\n3\n")
    assert "f.txt: line 2" in run("conv", "in.bmp", "-o", "out.bmp", "--filter-file", "f.txt", status=1).stderr


def test_a_large_filter_is_the_same_by_every_engine_and_with_no_room_for_the_fft(run, tmp_path):
    Image.fromarray(np.random.default_rng(3).integers(0, 256, (140, 150), np.uint8)).save(tmp_path / "in.png")

    def filtered(*options, **how):
        run("conv", "in.png", "-o", "out.png", "--filter", "disk:60", *options, **how)
        return np.asarray(Image.open(tmp_path / "out.png")).copy()

    expected = filtered("--device", "cpu")
    for variant in ["optimized", "fft", "tensor"]:
        np.testing.assert_array_equal(filtered("--device", "emu", "--variant", variant), expected)
    small_device = {"env": {**os.environ, "BMPLAB_EMULATOR_MEMORY": "900000"}}
    np.testing.assert_array_equal(filtered("--device", "emu", "--variant", "optimized", **small_device), expected)


@pytest.mark.parametrize(("side", "gain"), [(9, 0.001), (21, 0.3), (45, 1), (45, 4)])
@pytest.mark.parametrize("bias", [-255, 127.5, 128, 255])
def test_a_bias_keeps_a_filter_on_the_tensor_cores(run, noise, tmp_path, side, gain, bias):
    weights = np.random.default_rng(side).normal(0, gain / side, (side, side))
    weights += (128 - bias) / 128 / side**2 - weights.mean()  # Results stay near the middle, unclamped.
    np.savetxt(tmp_path / "f.txt", weights)
    options = "--filter-file", "f.txt", "--bias", bias, "--variant", "tensor", "--counters", "--verify", "--json"
    report = json.loads(run("conv", "in.bmp", "-o", "out.bmp", *options).stdout)
    assert [each["kernel"] for each in report["counters"]] == ["conv_tensor"]
    assert_close(np.asarray(Image.open(tmp_path / "out.bmp")), correlate(noise, weights) + bias)
