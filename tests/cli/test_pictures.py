"""What a model is fed for a picture. Expected values are Pillow's, or worked by hand."""

import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import ExifTags, Image, ImageOps

from harness import Quant, Spec, model_input, op

SHAPE = (1, 6, 8, 3)
TORCH_MEAN, TORCH_STD = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])


@pytest.fixture
def pixels(cli, rng):
    pixels = rng.integers(0, 256, SHAPE, np.uint8)
    Image.fromarray(pixels[0]).save("x.png")
    return pixels


@pytest.mark.parametrize(
    ("name", "mode"),
    [("x.bmp", "RGB"), ("x.png", "RGBA"), ("x.png", "P"), ("x.bmp", "P"), ("x.png", "L"), ("x.png", "LA"),
     ("x.bmp", "L"), ("x.png", "1"), ("Mon été.PNG", "RGB")],
)  # fmt: skip
def test_lossless_files(cli, pixels, name, mode):
    Image.fromarray(pixels[0]).convert(mode).save(name)
    cli.echo_model(SHAPE, "uint8")
    assert_array_equal(cli.output(name)[0], Image.open(name).convert("RGB"))
    assert "warning" not in cli.stderr


@pytest.mark.parametrize(("mode", "progressive"), [("RGB", False), ("RGB", True), ("L", False), ("CMYK", False)])
def test_jpeg(cli, pixels, mode, progressive):
    Image.fromarray(pixels[0]).convert(mode).save("x.JPG", subsampling=0, progressive=progressive)
    cli.echo_model(SHAPE, "uint8")
    assert_allclose(cli.output("x.JPG")[0].astype(int), Image.open("x.JPG").convert("RGB"), atol=2)


def test_content_counts_for_more_than_the_extension(cli, pixels):
    cli.echo_model(SHAPE, "uint8")
    assert_array_equal(cli.output(Path("x.png").rename("x.wav")), pixels)


def test_sixteen_bits_keep_their_precision(cli, rng):
    samples = rng.integers(0, 1 << 16, (6, 8), np.uint16)
    Image.fromarray(samples).save("x.png")
    cli.echo_model((1, 6, 8, 1))
    assert_allclose(cli.output("x.png")[0, :, :, 0], samples / 65535, atol=1e-7)


@pytest.mark.parametrize("name", ["x.jpg", "x.png"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation(cli, pixels, name, orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    Image.fromarray(pixels[0]).save(name, exif=exif, subsampling=0)
    cli.echo_model(SHAPE, "uint8", shape_signature=[1, -1, -1, 3])
    assert_allclose(cli.output(name)[0].astype(int), ImageOps.exif_transpose(Image.open(name)), atol=2)


@pytest.mark.parametrize("segment", [b"\xff\xfe\0\4hi", b"\xff\xec\0\7Ducky", b"\xff\xe1\0\6http", b"\xff"])
def test_exif_after_another_segment(cli, pixels, segment):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.fromarray(pixels[0]).save("x.jpg", exif=exif, subsampling=0)
    upright = ImageOps.exif_transpose(Image.open("x.jpg"))
    content = Path("x.jpg").read_bytes()
    Path("x.jpg").write_bytes(content[:2] + segment + content[2:])
    cli.echo_model(SHAPE, "uint8", shape_signature=[1, -1, -1, 3])
    assert_allclose(cli.output("x.jpg")[0].astype(int), upright, atol=2)


@pytest.mark.parametrize("limit", ["tensor_bytes", "memory_bytes"])
def test_a_picture_is_held_to_the_limits(cli, limit):
    Image.new("RGB", (500, 400)).save("x.png")
    cli.echo_model(SHAPE, "uint8")
    cli("run", "model.tflite", "x.png", "--limit", f"{limit}=1M", status=2)
    assert f'500x400 and decodes to 1200000 bytes, and the limit "{limit}" is 1048576' in cli.stderr


def test_colour_becomes_luma(cli, pixels):
    cli.echo_model((1, 6, 8), "uint8")
    assert_array_equal(cli.output("x.png")[0], Image.open("x.png").convert("L"))


def test_transparency_reaches_a_fourth_channel_or_is_told(cli, rng):
    rgba = rng.integers(0, 256, (6, 8, 4), np.uint8)
    Image.fromarray(rgba).save("x.png")
    cli.echo_model((1, 6, 8, 4), "uint8")
    assert_array_equal(cli.output("x.png")[0], rgba)
    cli.echo_model(SHAPE, "uint8")
    assert_array_equal(cli.output("x.png")[0], rgba[..., :3])
    assert "transparent" in cli.stderr


@pytest.mark.parametrize(
    ("shape", "signature", "flags", "axes"),
    [
        ((1, 3, 6, 8), None, [], (2, 0, 1)),
        ((1, 3, 1, 1), [-1, 3, -1, -1], [], (2, 0, 1)),
        ((1, 1, 1, 1), [1, -1, -1, -1], [], (0, 1, 2)),
        ((1, 1, 1, 1), [1, -1, -1, -1], ["--layout", "NCHW"], (2, 0, 1)),
        ((6, 8, 3), None, [], (0, 1, 2)),
        ((3, 6, 8), None, [], (2, 0, 1)),
        ((1, 144), None, [], (0, 1, 2)),
    ],
)
def test_layouts(cli, pixels, shape, signature, flags, axes):
    cli.echo_model(shape, "uint8", shape_signature=signature)
    assert_array_equal(cli.output("x.png", *flags).ravel(), pixels[0].transpose(axes).ravel())


@pytest.mark.parametrize(
    ("dtype", "quant", "offset"),
    [
        ("uint8", Quant(1 / 128, 128), 0),
        ("uint8", Quant(1 / 127.5, 127), 0),
        ("int8", Quant(1 / 255, -128), 128),
        ("int8", Quant(1 / 127.5, -1), 128),
        ("int8", Quant(1, -128), 128),
        ("int8", None, 128),
        ("int32", None, 0),
    ],
)
def test_pixels_span_an_integer_input(cli, pixels, dtype, quant, offset):
    cli.echo_model(SHAPE, dtype, quant)
    assert_array_equal(cli.output("x.png"), pixels.astype(int) - offset)
    assert "warning" not in cli.stderr


@pytest.mark.parametrize(
    ("dtype", "quant", "real"),
    [
        ("int8", Quant(0.018658, -14), lambda pixels: (pixels / 255 - TORCH_MEAN) / TORCH_STD),
        ("int8", Quant(1.0774, -13), lambda pixels: pixels[..., ::-1] - [103.939, 116.779, 123.68]),
        ("int16", Quant(2.64 / 32767), lambda pixels: (pixels / 255 - TORCH_MEAN) / TORCH_STD),
        ("int16", Quant(255 / 32767), lambda pixels: pixels),
    ],
)
def test_a_range_shows_how_the_model_was_trained(cli, pixels, dtype, quant, real):
    cli.echo_model(SHAPE, dtype, quant)
    assert_allclose(cli.output("x.png", "--dequantize"), real(pixels), atol=0.51 * quant.scale)


def test_a_float_input_follows_the_quantize_behind_it(cli, pixels):
    x = model_input(np.zeros(SHAPE, np.float32))
    cli.model(op("QUANTIZE", x, out=Spec("uint8", Quant(1 / 128, 128))))
    assert_array_equal(cli.output("x.png"), pixels)


def test_a_float_input_that_says_nothing_gets_a_guess_and_a_warning(cli, pixels):
    cli.echo_model(SHAPE)
    assert_allclose(cli.output("x.png"), pixels / 255, atol=1e-7)
    assert "warning" in cli.stderr
    assert "--mean 127.5 --std 127.5" in cli.stderr


def test_flags_overrule(cli, pixels):
    cli.echo_model(SHAPE)
    fed = cli.output("--mean", "-1,2, 3", "--std", "4", "--bgr", "x.png")
    assert_array_equal(fed, (pixels[..., ::-1] - np.array([-1, 2, 3])) / 4)
    assert "mean -1,2,3 and std 4" in cli.stderr
    assert "warning" not in cli.stderr
    cli.output("x.png", "--mean", "0.5", "--std", "0.5")
    assert "multiply" in cli.stderr
    assert "the input has 3 channels" in cli.run_error("x.png", "--mean", "1,2")
    assert "--std cannot be 0" in cli.run_error("x.png", "--std", "0")


def test_raw_pixels(cli, pixels):
    cli.echo_model(SHAPE, "int8", Quant(1 / 127.5, -1))
    assert_array_equal(cli.output("x.png", "--raw-pixels"), pixels.view(np.int8))
    cli.echo_model(SHAPE)
    assert_array_equal(cli.output("x.png", "--raw-pixels"), pixels)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ((64, 48), (16, 12)),
        ((64, 48), (7, 90)),
        ((38, 38), (28, 28)),
        ((300, 225), (224, 224)),
        ((1, 1), (5, 3)),
        ((9001, 3), (2, 2)),
    ],
)
def test_resizing_is_pillows_bilinear(cli, rng, before, after):
    pixels = rng.integers(0, 256, (before[1], before[0], 3), np.uint8)
    Image.fromarray(pixels).save("x.png")
    cli.echo_model((1, after[1], after[0], 3))
    planes = [Image.fromarray(np.float32(pixels[..., channel])) for channel in range(3)]
    expected = np.stack([plane.resize(after, Image.Resampling.BILINEAR) for plane in planes], axis=-1)
    assert_allclose(cli.output("x.png", "--raw-pixels")[0], expected, atol=1 / 257)  # One step of 16 bits.
    assert f"resized to {after[0]}x{after[1]}" in cli.stderr


def test_crop_and_pad_keep_proportions(cli, pixels):
    cli.echo_model((1, 6, 6, 3), "uint8")
    assert_array_equal(cli.output("x.png", "--fit", "crop"), pixels[:, :, 1:7])
    cli.echo_model((1, 8, 8, 3), "uint8")
    assert_array_equal(cli.output("x.png", "--fit", "pad"), np.pad(pixels, [(0, 0), (1, 1), (0, 0), (0, 0)]))


@pytest.mark.parametrize("shape", [(1, 10), (1, 6, 8, 5), (2, 6, 8, 3), ()])
def test_an_input_that_holds_no_picture(cli, pixels, shape):
    cli.echo_model(shape)
    assert "a picture needs 1xHxWxC or 1xCxHxW" in cli.run_error("x.png")


@pytest.mark.parametrize("name", ["x.png", "x.jpg", "x.bmp"])
def test_a_picture_cut_short_is_refused(cli, rng, name):
    Image.fromarray(rng.integers(0, 256, (48, 64, 3), np.uint8)).save(name)
    cli.echo_model(SHAPE)
    whole = Path(name).read_bytes()
    for length in [1, 20, len(whole) // 2, len(whole) - 30]:
        Path(name).write_bytes(whole[:length])
        assert name in cli.run_error(name)


def png_chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


@pytest.mark.parametrize(("channels", "colour_type"), [(2, 4), (3, 2), (4, 6)])
def test_sixteen_bits_with_colour_or_alpha(cli, rng, channels, colour_type):
    """Pillow cannot write these."""
    samples = rng.integers(0, 1 << 16, (6, 8, channels)).astype(">u2")
    header = png_chunk(b"IHDR", struct.pack(">2I5B", 8, 6, 16, colour_type, 0, 0, 0))
    rows = png_chunk(b"IDAT", zlib.compress(b"".join(b"\0" + row.tobytes() for row in samples)))
    Path("x.png").write_bytes(b"\x89PNG\r\n\x1a\n" + header + rows + png_chunk(b"IEND", b""))
    cli.echo_model(SHAPE)
    assert_allclose(cli.output("x.png")[0], samples[..., [0, 1, 2] if channels > 2 else [0, 0, 0]] / 65535, atol=1e-7)


@pytest.mark.parametrize(("side", "cause"), [(16000, "cannot hold 16000x16000 pixels"), (17000, "the limit is")])
@pytest.mark.parametrize(
    ("name", "mark", "distance", "layout"),
    [("x.bmp", b"BM", 18, "<2i"), ("x.png", b"IHDR", 4, ">2I"), ("x.jpg", b"\xff\xc0", 5, ">2H")],
)
def test_a_declared_size_is_checked_before_decoding(cli, pixels, name, mark, distance, layout, side, cause):
    Image.fromarray(pixels[0]).save(name)
    content = bytearray(Path(name).read_bytes())
    struct.pack_into(layout, content, content.index(mark) + distance, side, side)
    Path(name).write_bytes(content)
    cli.echo_model(SHAPE)
    assert cause in cli.run_error(name)


@pytest.mark.parametrize(
    ("name", "mode", "options"),
    [("x.bmp", "1", {}), ("x.png", "1", {"optimize": True}), ("x.jpg", "L", {"progressive": True})],
)
def test_the_densest_pictures_are_not_taken_for_damaged(cli, name, mode, options):
    Image.new(mode, (2048, 1024)).save(name, **options)
    cli.echo_model(SHAPE, "uint8")
    assert_array_equal(cli.output(name), np.zeros(SHAPE))


def test_another_format_under_a_known_extension_is_refused(cli, pixels):
    Image.fromarray(pixels[0]).save("x.png", "TGA")
    cli.echo_model(SHAPE)
    assert "not a JPEG, PNG or BMP" in cli.run_error("x.png")


def test_picture_flags_without_a_picture_are_told(cli):
    cli.echo_model(SHAPE)
    cli.output("--zero-missing", "--mean", "1")
    assert "no input is a picture" in cli.stderr
