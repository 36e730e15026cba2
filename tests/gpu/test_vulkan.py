"""What only the `vulkan` backend has: its loader, its pipeline cache and half precision."""

import os
import shutil
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from harness import Model, Quant, SeededDraw, Spec, assert_same, model_input, op, run_oracle
from harness.gpu import run_on_gpu
from harness.layers import conv_2d
from harness.rewrites import add, conv, float_input, floats


def run_python(*arguments, **variables):
    command, environment = [sys.executable, *arguments], os.environ | variables
    result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def ours_and_litert(outputs, **options):
    model = Model(outputs)
    calls = [[tensor.value for tensor in model.main.inputs]]
    return run_on_gpu(["vulkan"], bytes(model), calls, **options)[0][0], run_oracle(bytes(model), calls)[0][0]


@pytest.fixture(scope="module")
def pretended_loader(tmp_path_factory):
    """The folder that has it."""
    folder = tmp_path_factory.mktemp("loader")
    real = subprocess.check_output(["cc", "-print-file-name=libvulkan.so.1"], text=True).strip()
    source, loader = Path(__file__).with_name("pretended_loader.c"), folder / "libvulkan.so.1"
    subprocess.run(["cc", "-shared", "-fPIC", f'-DREAL_LOADER="{real}"', source, "-o", loader], check=True)
    return str(folder)


def test_on_pretended_drivers(pretended_loader):
    """A process loads one loader for good, so these cases have a process of their own."""
    cases = Path(__file__).with_name("vulkan_driver_cases.py")
    run_python("-m", "pytest", "-q", "--tb=short", "-p", "no:cacheprovider", cases, LD_LIBRARY_PATH=pretended_loader)


WITHOUT_VULKAN = """
import sys, warnings, litho

litho.Interpreter(sys.argv[1]).allocate_tensors()
assert "libvulkan" not in open("/proc/self/maps").read()
(info,) = (backend for backend in litho.backends() if backend.name == "vulkan")
assert not info.devices
with warnings.catch_warnings(record=True) as caught:
    interpreter = litho.Interpreter(sys.argv[1], backends=["vulkan", "cpu"])
    interpreter.allocate_tensors()
    interpreter.invoke()
assert [info.unavailable in str(warning.message) for warning in caught] == [True]
print(info.unavailable)
"""


@pytest.mark.parametrize(
    ("variable", "reason"),
    [
        ("LD_LIBRARY_PATH", "the Vulkan loader, libvulkan.so.1, is not installed"),
        ("VK_DRIVER_FILES", "no Vulkan driver is installed"),
    ],
)
def test_without_a_driver_it_says_why_and_the_next_backend_runs(tmp_path, variable, reason):
    for name in ("libvulkan.so.1", "libvulkan.so"):
        (tmp_path / name).touch()
    model = Model(conv(float_input(1, 2, 2, 4), 4, 4)).save(tmp_path / "model.tflite")
    assert run_python("-c", WITHOUT_VULKAN, model, **{variable: str(tmp_path)}).strip() == reason


def test_a_driver_that_fails_to_list_its_devices_has_none(pretended_loader, tmp_path):
    model = Model(conv(float_input(1, 2, 2, 4), 4, 4)).save(tmp_path / "model.tflite")
    reason = run_python("-c", WITHOUT_VULKAN, model, LD_LIBRARY_PATH=pretended_loader, COUNTS_DEVICES_ONLY="1")
    assert reason.strip() == "no device has Vulkan 1.1 with compute shaders"


def run_with_cache(folder):
    """Gives the files that were written. The pipelines that a process keeps are those of one folder alone."""
    before = {path: path.stat().st_ino for path in folder.glob("*")}
    x = float_input(1, 2, 2, 4)
    assert_same(*ours_and_litert(op("CONCATENATION", op("NEG", x), x, axis=0), cache_directory=folder))
    return sorted(path for path in folder.iterdir() if before.get(path) != path.stat().st_ino)


@pytest.fixture(scope="module")
def filled_cache(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cache") / "not" / "there yet"
    assert len(run_with_cache(folder)) == 2
    return folder


def test_a_cache_file_has_a_version_and_is_used_again(filled_cache, tmp_path):
    for path in filled_cache.iterdir():
        assert path.suffix == ".vulkan"
        assert struct.unpack_from("=8sI", path.read_bytes()) == (b"LithoVk\0", 1)
    assert run_with_cache(shutil.copytree(filled_cache, tmp_path / "copy")) == []


def flipped(position):
    return lambda data, _: data[:position] + bytes([data[position] ^ 3]) + data[position:][1:]


DAMAGES = {
    "empty": lambda *_: b"",
    "cut short": lambda data, _: data[:-1],
    "longer": lambda data, _: data + b"\0",
    "another version": flipped(8),
    "count of words": flipped(12),
    "vast count of words": flipped(15),
    "SPIR-V": flipped(100),
    "driver's data": flipped(-1),
    "another shader's": lambda _, other: other,
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_cache_file_is_replaced(filled_cache, tmp_path, damage):
    folder = shutil.copytree(filled_cache, tmp_path / "damaged")
    path, other = folder.iterdir()
    path.write_bytes(DAMAGES[damage](path.read_bytes(), other.read_bytes()))
    assert run_with_cache(folder) == [path]
    assert run_with_cache(shutil.copytree(folder, tmp_path / "mended")) == []


def test_a_cache_file_that_cannot_be_written_is_done_without(filled_cache, tmp_path):
    for path in filled_cache.iterdir():
        (tmp_path / path.name).mkdir()
    assert run_with_cache(tmp_path) == []


def test_a_cache_directory_that_is_a_file_is_an_error(tmp_path):
    (tmp_path / "notes").write_text("mine")
    with pytest.raises((RuntimeError, ValueError), match=r'cannot make the cache directory ".*notes": Not a directory'):
        ours_and_litert(op("NEG", float_input(4)), cache_directory=tmp_path / "notes")
    assert (tmp_path / "notes").read_text() == "mine"


def test_half_precision_is_opt_in_and_close():
    x = conv(float_input(1, 7, 7, 8), 16, 8, size=3)
    y = op("DEPTHWISE_CONV_2D", x, floats(1, 3, 3, 16) / 3, floats(16), padding="SAME", stride_h=1, stride_w=1)
    y = conv(op("SOFTMAX", add(x, y), beta=1.0), 5, 16)
    assert_same(*ours_and_litert(y))
    ours, theirs = ours_and_litert(y, fp16=True)
    assert_same(ours, theirs, 5e-3)
    assert np.abs(ours - theirs).max() > 1e-4


def test_half_precision_keeps_sums_and_outputs_in_float32():
    x, weights = np.full((1, 4100), 33, np.float32), np.ones((4, 4100), np.float32)
    ours, _ = ours_and_litert(op("FULLY_CONNECTED", model_input(x), weights, np.ones(4, np.float32)), fp16=True)
    assert ours.tolist() == [[33 * 4100 + 1] * 4]  # Odd, and twice the largest half.


def test_half_precision_leaves_integers_alone():
    draw = SeededDraw(0)
    image, weights = (np.rint(floats(*shape) * 2) / 4 for shape in [(1, 5, 5, 4), (8, 1, 1, 4)])  # Exact in halves.
    x = op("CONV_2D", model_input(image), weights, np.zeros(8, np.float32), stride_h=1, stride_w=1)
    x = op("QUANTIZE", x, out=Spec("int8", Quant(0.03)))
    x.shape = (1, 5, 5, 8)
    assert_same(*ours_and_litert(conv_2d(draw, conv_2d(draw, x, channels=8)), fp16=True))
