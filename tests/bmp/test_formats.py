"""PNG, JPEG, .npy and our BMPs, against other programs' readers and writers."""

import io
import resource
import struct
import subprocess
import zlib

import numpy as np
import pytest
from PIL import Image, ImageCms, ImageOps

PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def noise(*shape):
    return np.random.default_rng(1).integers(0, 256, shape, dtype=np.uint8)


def png(width, height, depth, kind, raw, interlace=0, extra=()):
    header = struct.pack(">IIBBBBB", width, height, depth, kind, 0, 0, interlace)
    chunks = [(b"IHDR", header), *extra, (b"IDAT", zlib.compress(raw)), (b"IEND", b"")]
    framed = (struct.pack(">I", len(b)) + name + b + struct.pack(">I", zlib.crc32(name + b)) for name, b in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def unfiltered(rows):
    return b"".join(b"\0" + row.tobytes() for row in rows)


def encoded(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


@pytest.fixture
def read(run, tmp_path):
    """A file's bytes as we decode them. The name has no extension, so the content picks the reader."""

    def read_bytes(data):
        (tmp_path / "in").write_bytes(data)
        run("image", "convert", "in", "out.npy")
        return np.load(tmp_path / "out.npy")

    return read_bytes


@pytest.fixture(params=[(), (3,), (4,)], ids=["gray", "colour", "alpha"])
def written(request, run, tmp_path):
    pixels = noise(7, 13, *request.param)
    Image.fromarray(pixels).save(tmp_path / "in.png")
    for name in ("out.bmp", "out.png"):
        run("image", "convert", "in.png", name)
    return pixels, [tmp_path / "out.bmp", tmp_path / "out.png"]


def test_pillow_reads_what_we_write(written):
    pixels, paths = written
    for path in paths:
        np.testing.assert_array_equal(np.asarray(Image.open(path)), pixels)
    data = paths[0].read_bytes()
    file_size, _, offset, header = struct.unpack_from("<4I", data, 2)
    assert (file_size, struct.unpack_from("<I", data, 34)[0]) == (len(data), len(data) - offset)
    assert (header, offset) == {91: (40, 1078), 273: (40, 54), 364: (124, 138)}[pixels.size]
    assert header == 40 or data[70:74] == b"BGRs"


def test_opencv_reads_what_we_write(written):
    cv2 = pytest.importorskip("cv2")
    pixels, paths = written
    expected = pixels if pixels.ndim == 2 else pixels[..., [2, 1, 0, 3][: pixels.shape[2]]]
    for path in paths:
        np.testing.assert_array_equal(cv2.imread(str(path), cv2.IMREAD_UNCHANGED), expected)


@pytest.mark.skipif(subprocess.getstatusoutput("convert -version")[0] != 0, reason="no ImageMagick")
def test_imagemagick_reads_what_we_write(written):
    pixels, paths = written
    for path in paths:
        raw = subprocess.run(["convert", path, "-depth", "8", "rgba:-"], capture_output=True, check=True).stdout
        assert raw == Image.fromarray(pixels).convert("RGBA").tobytes()


@pytest.mark.parametrize(
    ("mode", "options", "result"),
    [
        ("1", {}, "L"),
        ("L", {"transparency": 255}, "RGBA"),
        ("LA", {}, "RGBA"),
        ("P", {"bits": 4}, "RGB"),
        ("P", {"transparency": bytes([0, 90, 200])}, "RGBA"),
        ("RGB", {"transparency": (255, 255, 255)}, "RGBA"),
    ],
)
def test_png_forms(read, mode, options, result):
    source = Image.fromarray(noise(9, 11, 4))
    source.putpixel((2, 2), (255, 255, 255, 255))
    data = encoded(source.convert("RGB").quantize(16) if mode == "P" else source.convert(mode), "PNG", **options)
    np.testing.assert_array_equal(read(data), np.asarray(Image.open(io.BytesIO(data)).convert(result)))


def test_a_gray_png_palette_gives_gray(read):
    data = png(3, 1, 2, 3, b"\0\x18", extra=[(b"PLTE", bytes([9] * 3 + [200] * 3 + [70] * 3))])
    assert read(data).tolist() == [[9, 200, 70]]


@pytest.mark.parametrize(("kind", "shape"), [(0, (256, 256)), (6, (128, 128, 4))])
def test_every_16_bit_value_is_rounded(read, kind, shape):
    values = np.arange(65536).reshape(shape)
    gamma = [(b"gAMA", struct.pack(">I", 100000))]
    data = png(shape[1], shape[0], 16, kind, unfiltered(values.astype(">u2")), extra=gamma)
    np.testing.assert_array_equal(read(data), np.rint(values * 255 / 65535))


def test_interlaced_png(read):
    pixels = noise(11, 13, 3)
    passes = [(0, 8, 0, 8), (0, 8, 4, 8), (4, 8, 0, 4), (0, 4, 2, 4), (2, 4, 0, 2), (0, 2, 1, 2), (1, 2, 0, 1)]
    raw = b"".join(unfiltered(pixels[y::down, x::across]) for y, down, x, across in passes)
    np.testing.assert_array_equal(read(png(13, 11, 8, 2, raw, interlace=1)), pixels)


@pytest.mark.parametrize("mode", ["L", "RGB", "CMYK"])
@pytest.mark.parametrize("progressive", [False, True])
def test_jpeg_forms(read, mode, progressive):
    source = Image.frombytes(mode, (37, 21), noise(21, 37, len(mode)).tobytes())
    data = encoded(source, "JPEG", progressive=progressive)
    expected = np.asarray(Image.open(io.BytesIO(data)).convert("L" if mode == "L" else "RGB"))
    np.testing.assert_allclose(read(data).astype(int), expected, atol=1 if mode == "CMYK" else 0)


@pytest.mark.parametrize("orientation", range(10))
@pytest.mark.parametrize("channels", [(), (3,)])
def test_exif_orientation(read, orientation, channels):
    exif = Image.Exif()
    exif[0x0112] = orientation
    data = encoded(Image.fromarray(noise(70, 67, *channels)), "JPEG", exif=exif.tobytes())
    np.testing.assert_array_equal(read(data), np.asarray(ImageOps.exif_transpose(Image.open(io.BytesIO(data)))))


def test_profile_and_resolution_pass_through_every_format(run, tmp_path):
    Image.fromarray(noise(5, 5, 3)).save(tmp_path / "a.jpg", icc_profile=PROFILE, dpi=(300, 150))
    for source, target in [("a.jpg", "b.bmp"), ("b.bmp", "c.png"), ("c.png", "d.jpg")]:
        run("image", "convert", source, target)
        with Image.open(tmp_path / target) as image:
            assert image.info["dpi"] == pytest.approx((300, 150), abs=0.02)
            assert target == "b.bmp" or image.info["icc_profile"] == PROFILE
    np.testing.assert_array_equal(
        np.asarray(Image.open(tmp_path / "b.bmp")), np.asarray(Image.open(tmp_path / "a.jpg"))
    )


@pytest.mark.parametrize(
    ("tags", "jfif", "dpi"),
    [
        ({282: 300.0, 283: 150.0}, {}, (300, 150)),
        ({282: 100.0, 283: 50.0, 296: 3}, {}, (254, 127)),
        ({282: 300.0, 283: 150.0, 274: 6}, {}, (150, 300)),
        ({282: 300.0, 283: 300.0, 296: 1}, {}, (96, 96)),
        ({282: 72.0, 283: 72.0, 296: 2}, {"dpi": (600, 600)}, (600, 600)),
    ],
    ids=["inches", "centimetres", "turned", "no unit", "edited"],
)
def test_a_cameras_resolution_is_kept(run, tmp_path, tags, jfif, dpi):
    exif = Image.Exif()
    exif.update(tags)
    Image.fromarray(noise(8, 16, 3)).save(tmp_path / "in.jpg", exif=exif.tobytes(), **jfif)
    run("image", "convert", "in.jpg", "out.bmp")
    assert Image.open(tmp_path / "out.bmp").info["dpi"] == pytest.approx(dpi, abs=0.1)


def test_a_colour_profile_is_left_off_gray_pixels(run, tmp_path):
    Image.fromarray(noise(5, 5)).save(tmp_path / "a.jpg", icc_profile=PROFILE)
    run("image", "convert", "a.jpg", "b.png")
    assert "icc_profile" not in Image.open(tmp_path / "b.png").info


def test_jpeg_shows_transparency_as_white(run, tmp_path):
    Image.new("RGBA", (8, 8), (200, 0, 100, 51)).save(tmp_path / "a.png")
    run("image", "convert", "a.png", "b.jpg")
    assert Image.open(tmp_path / "b.jpg").getpixel((4, 4)) == pytest.approx((244, 204, 224), abs=2)


def test_a_progressive_jpeg_cut_between_scans_is_refused(run, tmp_path):
    data = encoded(Image.fromarray(noise(16, 16, 3)), "JPEG", progressive=True)
    (tmp_path / "cut.jpg").write_bytes(data[: data.rindex(b"\xff\xda")])
    assert "cut short" in run("image", "info", "cut.jpg", status=1).stderr


def lying_files():
    jpeg = encoded(Image.new("RGB", (8, 8)), "JPEG", progressive=True)
    size = jpeg.index(b"\xff\xc2") + 5
    last_scan = jpeg[jpeg.rindex(b"\xff\xda") : -2]

    def bmp(width, height, bits, compression, data):
        return b"BM" + struct.pack("<IIIIiiHHI20x", 0, 0, 58, 40, width, height, 1, bits, compression) + bytes(4) + data

    text = (b"zTXt", b"k\0\0" + zlib.compress(bytes(7_000_000)))
    return {
        "bmp": (bmp(30000, 30000, 24, 0, bytes(999)), "cannot hold"),
        "bmp past the limit": (bmp(999999, 999999, 1, 0, bytes(999)), "--max-pixels"),
        "rle that ends at once": (bmp(30000, 30000, 8, 1, b"\0\1"), "cannot hold"),
        "rle of empty rows": (bmp(30000, 30000, 8, 1, bytes(60000)), "cannot hold"),
        "png": (png(30000, 30000, 8, 2, bytes(999)), "cannot hold"),
        "png with text bombs": (png(30000, 30000, 8, 2, bytes(999), extra=[text] * 200), "cannot hold"),
        "png with padding": (png(12000, 12000, 8, 2, bytes(999)) + bytes(500000), "not enough memory"),
        "png with a huge chunk": (png(1, 1, 8, 0, bytes(2))[:33] + b"\x7f\xff\xff\xfftEXt" + bytes(99), "cut short"),
        "jpeg": (jpeg[:size] + struct.pack(">HH", 30000, 30000) + jpeg[size + 4 :], "cannot hold"),
        "jpeg of endless scans": (jpeg[:-2] + last_scan * 5000 + jpeg[-2:], "scans"),
    }


def test_lying_headers_are_refused_within_a_second_and_256_mib(run, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (256 << 20, 256 << 20))
        resource.setrlimit(resource.RLIMIT_CPU, (1, 1))

    for name, (data, cause) in lying_files().items():
        (tmp_path / name).write_bytes(data)
        message = run("image", "convert", name, "out.bmp", status=1, preexec_fn=limit).stderr
        assert message.startswith(f"bmplab-image: {name}: ") and cause in message and message.count("\n") == 1
    assert not (tmp_path / "out.bmp").exists()
