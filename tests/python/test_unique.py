"""Unique, run-length coding, differences and the operations by key, against NumPy."""

from typing import Any

import lanefold as lf
import numpy as np
import pytest

from .support import (
    DTYPES,
    TYPES,
    assert_all_same,
    assert_same_bits,
    keys_of,
    sample,
    views_of,
)


def comparable(x: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        return x if x.dtype.kind in "biu" else x.astype("f8")


def run_starts(x: np.ndarray) -> np.ndarray:
    keys = comparable(x)
    same = (keys[1:] == keys[:-1]) | (np.isnan(keys[1:]) & np.isnan(keys[:-1]))
    return np.flatnonzero(np.r_[True, ~same][: len(x)])


@pytest.mark.parametrize("type", DTYPES)
def test_unique_of_every_type(type: str) -> None:
    for length in 1, 1000, 30_001:
        x = keys_of(type, length)
        _, index, inverse, counts = np.unique(comparable(x), True, True, True)
        assert_same_bits(lf.unique(x), x[index])
        assert_all_same(lf.unique(x, True, True, True), (x[index], index, inverse, counts))
        assert_all_same(lf.unique(x, return_counts=True), (x[index], counts))


@pytest.mark.parametrize("type", DTYPES)
def test_runs_of_every_type(type: str) -> None:
    x = keys_of(type, 3000).repeat(sample("u1", 3000) % 5)
    starts, values = run_starts(x), sample("i2", len(x), 3)
    offsets = np.r_[starts, len(x)]
    assert_same_bits(lf.unique_neighbours(x), x[starts])
    assert_all_same(lf.unique_by_key(x, values), (x[starts], values[starts]))
    got = lf.run_length_encode(x, return_offsets=True)
    assert_all_same(got, (x[starts], np.diff(offsets), offsets))
    assert_same_bits(lf.run_length_decode(*got[:2]), x[starts].repeat(np.diff(offsets)))
    assert_all_same(
        lf.reduce_by_key(x, values[:, 0], "max"),
        (x[starts], np.maximum.reduceat(values[:, 0], starts)),
    )


def test_views_empty_arrays_and_single_numbers() -> None:
    for x in *views_of(sample("i1", 20, 30) // 50), np.zeros((0, 3)), np.array(7):
        assert_all_same(lf.unique(x, True, True, True), np.unique(x, True, True, True))
        assert_same_bits(lf.unique_neighbours(x), x.ravel()[run_starts(x.ravel())])
    assert lf.run_length_encode(np.zeros(0), return_offsets=True)[2].tolist() == [0]


def test_decoding_into_a_capacity() -> None:
    values, lengths = np.arange(6).reshape(3, 2), np.array([2, 0, 1], "i4")
    expected = values.repeat(lengths, 0)
    assert_same_bits(lf.run_length_decode(values, lengths, length=9), expected)
    assert_same_bits(lf.run_length_decode(values, lengths, out=np.empty((5, 2), int)), expected)
    got = lf.run_length_decode(values, lengths, length=4, wait=False)
    assert_all_same(got, (np.r_[expected, [[0, 0]]], 3))


@pytest.mark.parametrize("dtype", TYPES, ids=str)
def test_differences(dtype: np.dtype) -> None:
    for x in views_of(sample(dtype, 7, 300)):
        for axis in 0, -1:
            assert_same_bits(lf.diff(x, axis=axis), np.diff(x, axis=axis))
    x = sample(dtype, 1000)
    assert_same_bits(lf.diff(x, keep=True, right=True)[::-1], np.r_[x[-1:], np.diff(x[::-1])])
    expected = np.r_[x[:1], np.diff(x)]
    assert lf.diff(x, keep=True, out=x) is x
    assert_same_bits(x, expected)
    assert lf.diff(x[:0]).shape == lf.diff(x[:1]).shape == (0,)


@pytest.mark.parametrize("op", ["sum", "min", "mean", "var", "argmax"])
def test_reductions_by_key(op: str) -> None:
    keys, values = np.sort(sample("i1", 5000)), sample("i2", 5000)
    valid = sample(bool, 5000) | np.r_[True, np.diff(keys) != 0]
    masked: Any = np.ma.array(values, mask=~valid)
    expected = [getattr(run, op)() for run in np.split(masked, run_starts(keys)[1:])]
    got = lf.reduce_by_key(keys, values, op, valid=valid)
    assert_same_bits(got[0], np.unique(keys))
    np.testing.assert_allclose(got[1], expected, 1e-12)


def test_options_by_key() -> None:
    keys, values = np.array([7, 7, 2, 7, 7, 7]), np.array([1, 2, 3, 4, np.nan, 6], "f4")
    got = lf.reduce_by_key(keys, values, "var", nan="ignore", ddof=1, dtype="f64")[1]
    np.testing.assert_array_equal(got, [0.5, np.nan, 2])
    assert lf.reduce_by_key(keys, values, out=(np.empty(3, int), None))[1][1] == 3
    assert lf.reduce_by_key(keys, values, out=(None, np.empty(4, "f4")))[0].tolist() == [7, 2, 7]
    values = np.arange(1, 7, dtype="i1")
    assert_same_bits(lf.scan_by_key(keys, values), np.array([1, 3, 3, 4, 9, 15]))
    assert lf.scan_by_key(keys, values, "sum", True, True, initial=10).tolist() == [
        *(12, 10, 10, 21, 16, 10)
    ]
    assert lf.scan_by_key(keys, values, valid=values != 5, out=values) is values
    assert values.tolist() == [1, 3, 3, 4, 4, 10]
