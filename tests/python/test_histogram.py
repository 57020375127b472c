"""Histograms, against NumPy's."""

import lanefold as lf
import numpy as np
import pytest

from .support import BF16, INTEGERS, TYPES, assert_same_bits, sample, views_of


@pytest.mark.parametrize("dtype", TYPES, ids=str)
def test_every_type(dtype: np.dtype) -> None:
    x = sample(dtype, 50_001)
    x = x % 101 if dtype in INTEGERS else x
    known = x.astype("f4") if dtype == BF16 else x.view("u1") if dtype.kind == "b" else x
    for bins, range in (1, (0, 1)), (16, (-2, 30)), (50, (-0.5, 1.25)):
        assert_same_bits(lf.histogram(x, bins, range), np.histogram(known, bins, range)[0])
    edges = [-np.inf, -1, 0, 0, 0.5, 60]
    assert_same_bits(lf.histogram(x, edges), np.histogram(known, edges)[0])
    whole = float(known.min()), float(known.max())
    assert_same_bits(lf.histogram(x, 8), np.histogram(known, 8, whole)[0])


def test_exact_bins() -> None:
    x = np.array([2, 6, 7, 2, 3, 0, 2, 2, 6, 999], "i4")
    assert lf.histogram(x, 7, range=(0, 12)).tolist() == [1, 5, 0, 2, 1, 0, 0]
    assert lf.histogram(np.array([-60, -1, 10, 63], "i1"), 4, (-60, 64)).tolist() == [1, 1, 1, 1]
    for x in np.arange(5, dtype="u8") + np.uint64(2**64 - 5), np.arange(5) - 2**62:
        assert lf.histogram(x, 2, (int(x[0]), x[-1])).tolist() == [2, 3]
        assert lf.histogram(x, 2).tolist() == [2, 3]


def test_ranges_from_odd_data() -> None:
    for x in np.zeros(0), np.zeros((2, 0), "i1"), np.array(3.0), np.full(4, 7):
        assert_same_bits(lf.histogram(x), np.histogram(x)[0])
    assert lf.histogram([1.0, np.nan, 3], np.int8(2), np.array([0, 4])).tolist() == [1, 1]
    assert lf.histogram([1, 2, 99], 2, count=2).tolist() == [1, 1]
    assert lf.histogram([1.0, 2], 2, count=0).tolist() == [0, 0]


@pytest.mark.parametrize("axis", [0, -1])
def test_channels(axis: int) -> None:
    for x in views_of(sample("u1", 4, 50, 3)):
        planes = np.moveaxis(x, axis, 0)
        ranges = [(0, 64 << i) for i in range(len(planes))]
        expected = [np.histogram(p, 8, r)[0] for p, r in zip(planes, ranges, strict=True)]
        assert_same_bits(lf.histogram(x, 8, ranges, channel_axis=axis), expected)
        edges = np.array([np.linspace(*pair, 9) for pair in ranges])
        assert_same_bits(lf.histogram(x, edges, channel_axis=axis), expected)
        expected = [np.bincount(plane.ravel(), minlength=256) for plane in planes]
        assert_same_bits(lf.bincount(x, length=256, channel_axis=axis), expected)


@pytest.mark.parametrize("dtype", [bool, *INTEGERS], ids=str)
def test_bincount(dtype: np.dtype) -> None:
    for x in (sample("u1", 3000) % 100).astype(dtype), np.zeros(0, dtype):
        for minlength in 0, 1, 300:
            expected = np.bincount(x.astype("i8"), minlength=minlength)
            assert_same_bits(lf.bincount(x, minlength=minlength), expected)


def test_fixed_bins_leave_the_rest_out() -> None:
    x, out = np.array([1, -1, 5, 1, 0]), np.empty(2, "u4")
    assert_same_bits(lf.bincount(x, length=3, dtype="i32"), np.array([1, 2, 0], "i4"))
    assert lf.bincount(x, out=out) is out and out.tolist() == [1, 2]
    assert lf.histogram(x, 2, (0, 5), out=out) is out and out.tolist() == [3, 1]
