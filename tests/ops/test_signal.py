import numpy as np
import pytest
from flatbuffers import flexbuffers

from harness import assert_fails, check, check_by_hand, custom_op, for_operators, model_input, op, property_test

COMPLEX = ("complex64", "complex128")


def rfft2d(x, lengths):
    return op("RFFT2D", x, lengths, out="complex64")


def spectrogram(sound, size, stride, squared=True):
    options = {"window_size": size, "stride": stride, "magnitude_squared": squared}
    return custom_op("AudioSpectrogram", sound, custom_options=flexbuffers.Dumps(options))


def mfcc(power, rate, lowest=20.0, highest=4000.0, bands=40, coefficients=13):
    options = {
        "lower_frequency_limit": lowest,
        "upper_frequency_limit": highest,
        "filterbank_channel_count": bands,
        "dct_coefficient_count": coefficients,
    }
    return custom_op("Mfcc", power, rate, custom_options=flexbuffers.Dumps(options))


@for_operators(REAL=COMPLEX, IMAG=COMPLEX, COMPLEX_ABS=COMPLEX)
@property_test()
def test_part_of_a_complex_number(draw, name, dtype):
    check(op(name, draw.input(dtype, draw.shape()), out="float32" if dtype == "complex64" else "float64"))


def test_a_magnitude_whose_square_would_overflow():
    check(op("COMPLEX_ABS", model_input(np.complex64([3e30 + 4e30j])), out="float32"), cpu_alone=True)


@pytest.mark.operators("RFFT2D", dtypes=["float32"])
@property_test(2)
def test_rfft2d(draw):
    lengths = draw.parameter([2 ** draw.integer(0, 4), 2 ** draw.integer(1, 9)])
    check(rfft2d(draw.input("float32", draw.shape(2, 4, elements=500)), lengths))


@property_test()
def test_rfft2d_of_a_batch_of_frames(draw):
    frames = draw.input("float32", (draw.integer(1, 40), 1, draw.integer(1, 300)))
    check(rfft2d(frames, [1, 2 ** draw.integer(1, 9)]), cpu_alone=True)


@property_test(3)
def test_rfft2d_of_any_length(draw):
    """LiteRT takes only powers of two."""
    x = draw.input("float32", draw.shape(2, 3, elements=500))
    lengths = [draw.integer(1, 20), draw.choice(draw.integer(1, 80), 1, 2, 400, 441, 1021)]
    expected = np.fft.rfft2(x.value.astype(np.float64), lengths).astype(np.complex64)
    check_by_hand(rfft2d(x, draw.parameter(lengths)), expected, tolerance=None)


def test_a_transform_that_a_quadratic_method_could_not_finish():
    x = model_input(np.random.default_rng(0).uniform(-1, 1, (1, 2**18)).astype(np.float32))
    check(rfft2d(x, [1, 2**18]), runs=[{}])


def test_the_transform_of_nothing_is_zeros():
    check_by_hand(rfft2d(model_input(np.zeros((2, 0), np.float32)), [2, 4]), np.zeros((2, 3), np.complex64))


@pytest.mark.operators("AudioSpectrogram", dtypes=["float32"])
@property_test(2)
def test_audio_spectrogram(draw):
    size, stride = draw.choice(draw.integer(2, 70), 320, 512), draw.integer(1, 200)
    sound = draw.input("float32", (size + draw.integer(0, 4 * stride), draw.integer(1, 3)))
    runs = [{}, {sound: sound.value[: size - 1]}, {sound: np.tile(sound.value, (2, 1))}]
    check(spectrogram(sound, size, stride, draw.flag()), runs=runs)


@pytest.mark.operators("Mfcc", dtypes=["float32"])
@property_test(2)
def test_mfcc(draw):
    shape = (draw.integer(1, 2), draw.integer(1, 4), draw.choice(257, 129, draw.integer(2, 100)))
    power, rate = draw.input("float32", shape, low=0, high=50), draw.parameter([draw.choice(16000, 8000, 44100)])
    bands = draw.integer(1, 40)
    limits = draw.choice(20.0, 0.0, 125.5), draw.choice(4000.0, 3700.5)
    runs = [{}, {rate: np.int32([22050])}, {power: power.value * 0}]
    check(mfcc(power, rate, *limits, bands, draw.integer(1, bands)), runs=runs, tolerance=1e-4)


def test_the_front_end_of_a_keyword_spotter_on_a_sound_of_unknown_length():
    sound = model_input(np.random.default_rng(0).uniform(-1, 1, (4000, 1)).astype(np.float32))
    size = model_input([3000, 1])
    features = mfcc(spectrogram(op("SLICE", sound, [0, 0], size), 480, 160), [16000])
    check(features, runs=[{}, {size: np.int32([700, 1])}], tolerance=1e-4)


def ones(*shape):
    return model_input(np.ones(shape, np.float32))


@pytest.mark.parametrize(
    ("output", "message"),
    [
        (rfft2d(ones(2, 2), [2, 0]), "RFFT2D.*length of a transform is 0"),
        (rfft2d(ones(2, 2), model_input([-4, 2])), "RFFT2D.*length of a transform is -4"),
        (rfft2d(ones(2, 2), [2**30, 2**30]), "RFFT2D.*too large"),
        (rfft2d(ones(2, 2), [1, 1031]), "1031, has a prime factor past the limit of 1024"),
        (rfft2d(ones(2), [2, 2]), "RFFT2D.*rank 2 or more"),
        (op("REAL", ones(2)), "REAL.*must be complex"),
        (spectrogram(ones(9, 1), 2**40, 1), "AudioSpectrogram.*window_size is 1099511627776"),
        (spectrogram(ones(9, 1), 4, 0), "AudioSpectrogram.*stride 0"),
        (mfcc(ones(1, 1, 9), model_input([0])), "Mfcc.*sample rate of 0 Hz"),
        (mfcc(ones(1, 1, 9), [4000]), "Mfcc.*4000 Hz is too low for bands up to 4000 Hz"),
        (mfcc(ones(1, 1, 9), [8000], lowest=5000.0), "Mfcc.*from 5000 Hz up to 4000 Hz"),
        (mfcc(ones(1, 1, 9), [8000], coefficients=41), "Mfcc.*dct_coefficient_count is 41"),
        (mfcc(ones(1, 1, 1), [8000]), "Mfcc.*at least 2 bins"),
    ],
)
def test_bad_input(output, message):
    assert_fails(output, message)
