"""Casts beside those of ml_dtypes and PyTorch: equal in every bit, but for the differences that are
written out here. Older versions of both narrow in other ways, and are not compared."""

import lanefold as lf
import numpy as np
import pytest

from bench.model import formats

from . import frameworks
from .support import DTYPES, FP8, STORAGE, assert_same_bits, boundaries, codes_of, every_code

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

WITHOUT_NAN = ("e2m3", "e3m2", "e2m1")
WITH_NAN = ("f16", "bf16", *FP8, "e8m0")
SOURCES = ("f64", "f32", "bf16", "f16")


def inputs(source: str, to: str) -> np.ndarray:
    if formats.bits(source) <= 16:
        return every_code(source)
    drawn = np.random.default_rng(0).integers(0, 2**32, 100_000, np.uint32).view("f4")
    return np.r_[boundaries(to, source), drawn.astype(DTYPES[source])]


def values_of(x: np.ndarray, type: str) -> np.ndarray:
    return formats.decode(type, codes_of(x))


def with_one_nan(x: np.ndarray, type: str) -> np.ndarray:
    """The peers keep a NaN's sign, and some of its payload."""
    return np.where(np.isnan(values_of(x, type)), formats.encode(type, np.nan), codes_of(x))


def assert_codes(got: np.ndarray, expected: np.ndarray, x: np.ndarray) -> None:
    wrong = got != expected
    assert not wrong.any(), f"{x[wrong][:5]} give codes {got[wrong][:5]}"


@pytest.mark.parametrize("to", [*WITH_NAN, *WITHOUT_NAN])
@pytest.mark.parametrize("source", SOURCES)
def test_ml_dtypes_narrows_alike(source: str, to: str) -> None:
    pytest.importorskip("ml_dtypes", minversion="0.7")
    x = inputs(source, to)
    values = values_of(x, source)

    def as_ml_dtypes(codes: np.ndarray) -> np.ndarray:
        if to == "e8m0":  # zero gives NaN
            return np.where((values == 0) | (codes == 0xFF), 0xFF, codes)
        if to in WITHOUT_NAN:  # NaN gives a zero of the other sign
            zeros = formats.encode(to, np.where(np.signbit(values), 0.0, -0.0))
            return np.where(np.isnan(values), zeros, codes)
        return codes

    got = with_one_nan(x.astype(DTYPES[to]), to)
    assert_codes(got, as_ml_dtypes(codes_of(lf.cast(x, to))), x)


@pytest.mark.parametrize("to", ["i4", "u4"])
@pytest.mark.parametrize("source", SOURCES)
def test_ml_dtypes_truncates_to_its_integers(source: str, to: str) -> None:
    """Out of range it does not clamp, as Lanefold does."""
    x = inputs(source, to)
    low, high = (-8, 7) if to == "i4" else (0, 15)
    inside = x[(values_of(x, source) >= low) & (values_of(x, source) <= high)]
    assert_same_bits(lf.cast(inside, to, "toward_zero"), inside.astype(DTYPES[to]))
    beyond = np.array([high + 1], DTYPES[source])
    assert int(lf.cast(beyond, to)[0]) == high != int(beyond.astype(DTYPES[to])[0])
    whole = np.arange(-128, 128, dtype="i1")
    assert_same_bits(lf.cast(whole, to), whole.astype(DTYPES[to]))


@pytest.mark.parametrize("source", ["f16", "bf16", *STORAGE])
@pytest.mark.parametrize("to", ["f32", "f64"])
def test_ml_dtypes_widens_alike(source: str, to: str) -> None:
    x = every_code(source)
    np.testing.assert_array_equal(codes_of(lf.cast(x, to)), with_one_nan(x.astype(DTYPES[to]), to))


def test_ml_dtypes_keeps_the_sign_of_nan() -> None:
    x = np.float32([np.nan, -np.nan])
    for to, theirs, ours in (
        ("bf16", 0x7FC0, 0x7FC0),
        ("e4m3fn", 0x7F, 0x7F),
        ("e5m2", 0x7E, 0x7F),
    ):
        sign = 1 << formats.bits(to) - 1
        assert codes_of(x.astype(DTYPES[to])).tolist() == [theirs, theirs | sign]
        assert codes_of(lf.cast(x, to)).tolist() == [ours, ours]


def torch_cast(x: np.ndarray, to: str) -> np.ndarray:
    framework, torch = frameworks.pytorch("cpu"), pytest.importorskip("torch")
    return with_one_nan(framework.get(framework.put(x).to(getattr(torch, DTYPES[to].name))), to)


@pytest.mark.parametrize("to", WITH_NAN)
@pytest.mark.parametrize("source", SOURCES)
def test_pytorch_narrows_alike(source: str, to: str) -> None:
    pytest.importorskip("torch", minversion="2.16")
    x = inputs(source, to)
    got = torch_cast(x, to)
    given = np.abs(x) if to == "e8m0" else x  # it ignores the sign
    assert_codes(got, codes_of(lf.cast(given, to, saturate=to == "e4m3fn")), x)


@pytest.mark.parametrize("source", WITH_NAN)
def test_pytorch_widens_alike(source: str) -> None:
    x = every_code(source)
    np.testing.assert_array_equal(codes_of(lf.cast(x, "f32")), torch_cast(x, "f32"))
