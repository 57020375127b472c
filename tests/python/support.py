"""Sample data, and comparisons."""

import os
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np

from bench.model import formats

ROOT = Path(__file__).parents[2]
BUILD = Path(os.environ.get("LANEFOLD_BUILD", ROOT / "build"))
BF16 = np.dtype(ml_dtypes.bfloat16)
FLOATS = [np.dtype("float16"), BF16, np.dtype("float32"), np.dtype("float64")]
INTEGERS = [np.dtype(f"{sign}int{bits}") for sign in ("", "u") for bits in (8, 16, 32, 64)]
TYPES = [np.dtype(bool), *INTEGERS, *FLOATS]

SUB_BYTE = {
    "e2m3": np.dtype(ml_dtypes.float6_e2m3fn),
    "e3m2": np.dtype(ml_dtypes.float6_e3m2fn),
    "e2m1": np.dtype(ml_dtypes.float4_e2m1fn),
    "i4": np.dtype(ml_dtypes.int4),
    "u4": np.dtype(ml_dtypes.uint4),
}
FP8 = {
    name: np.dtype(getattr(ml_dtypes, f"float8_{name}"))
    for name in ("e4m3fn", "e5m2", "e4m3fnuz", "e5m2fnuz")
}
STORAGE = {**FP8, "e8m0": np.dtype(ml_dtypes.float8_e8m0fnu), **SUB_BYTE}
# Every type, by Lanefold's name.
DTYPES = {
    "bool": np.dtype(bool),
    **{f"{dtype.kind}{8 * dtype.itemsize}": dtype for dtype in INTEGERS},
    **dict(zip(("f16", "bf16", "f32", "f64"), FLOATS, strict=True)),
    **STORAGE,
}


def codes_of(x: Any) -> np.ndarray:
    x = np.asarray(x)
    return x.view(f"u{x.itemsize}").astype(np.uint64)


def from_codes(codes: Any, type: str) -> np.ndarray:
    return np.asarray(codes).astype(f"u{DTYPES[type].itemsize}").view(DTYPES[type])


def every_code(type: str) -> np.ndarray:
    return from_codes(np.arange(1 << formats.bits(type)), type)


def boundaries(type: str, wide: str = "f32") -> np.ndarray:
    """Each value of a narrow type and each tie, past its range too, with their neighbours in the
    wide type; then zeros, infinities, NaNs and the wide type's extremes."""
    values = formats.decode(type, codes_of(every_code(type)))
    values = np.unique(np.abs(values[np.isfinite(values)]))
    values = np.r_[0, values, 2 * values[-1] - values[-2], 2 * values[-1]]
    with np.errstate(over="ignore"):
        marks = np.r_[values, (values[:-1] + values[1:]) / 2, np.inf].astype(DTYPES[wide])
    bits = marks.view(f"u{marks.itemsize}")
    near = np.r_[bits, bits + 1, bits[bits > 0] - 1].view(marks.dtype)
    return np.r_[near, -near, np.nan, -np.nan].astype(marks.dtype)


def pack(x: np.ndarray, type: str) -> np.ndarray:
    """The bytes of each row, which is first filled up to a whole number of them."""
    width = formats.bits(type)
    filling = -x.shape[-1] % {4: 2, 6: 4, 8: 1}[width]
    codes = np.pad(x.view("u1"), [(0, 0)] * (x.ndim - 1) + [(0, filling)])
    bits = np.unpackbits(codes[..., None], -1, width, "little")
    return np.packbits(bits.reshape(*x.shape[:-1], codes.shape[-1] * width), -1, "little")


def sample(dtype: Any, *shape: int) -> np.ndarray:
    """Normal floats, or integers from the type's whole range."""
    random, dtype = np.random.default_rng(shape), np.dtype(dtype)
    if dtype in FLOATS:
        return random.standard_normal(shape).astype(dtype)
    low, high = (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    return random.integers(low, high, shape, dtype, endpoint=True)


def assert_same_bits(got: Any, expected: Any) -> None:
    got, expected = np.asarray(got), np.asarray(expected)
    assert (got.dtype, got.shape) == (expected.dtype, expected.shape)
    bits = f"u{got.itemsize}"
    np.testing.assert_array_equal(got.view(bits), expected.view(bits))


def assert_close(got: Any, expected: Any, dtype: np.dtype, scale: float = 1) -> None:
    """For a float type, `expected` is wider, and `scale` is the size of the partial results."""
    if dtype not in FLOATS:
        return assert_same_bits(got, np.asarray(expected).astype(dtype))
    assert (got.dtype, got.shape) == (dtype, np.shape(expected))
    loss = 64 * float(np.finfo("f8" if dtype.itemsize == 8 else "f4").eps)
    rounding = float(ml_dtypes.finfo(dtype).eps)
    np.testing.assert_allclose(got.astype("f8"), expected, rounding + loss, loss * scale)


def order(x: np.ndarray, axis: int = -1, descending: bool = False) -> np.ndarray:
    """A descending sort is stable too: the rising one of the reversed keys, mirrored."""
    with np.errstate(invalid="ignore"):
        values = x if x.dtype.kind in "biu" else x.astype("f8")
    if not descending:
        return np.argsort(values, axis, stable=True)
    return x.shape[axis] - 1 - np.flip(np.argsort(np.flip(values, axis), axis, stable=True), axis)


def keys_of(type: str, length: int) -> np.ndarray:
    """Any bits, so NaNs of either sign too; a third are repeated, and many are zeros."""
    dtype, random = DTYPES[type], np.random.default_rng(length)
    if type in STORAGE:
        return random.choice(every_code(type), length)
    if type == "bool":
        return sample(bool, length)
    bits = sample(f"u{dtype.itemsize}", length)
    bits[::3] = random.choice(bits[:9], len(bits[::3]))
    bits[::7] &= 1 << (8 * dtype.itemsize - 1)
    return from_codes(bits, type)


def views_of(whole: np.ndarray) -> list[np.ndarray]:
    """Of an array with two axes or more."""
    return [whole, whole.T, whole[::-1, 1::2], np.broadcast_to(whole[0], whole.shape)]


def assert_all_same(got: Any, expected: Any) -> None:
    assert isinstance(got, tuple)
    for each, wanted in zip(got, expected, strict=True):
        assert_same_bits(each, wanted)
