"""Gather, scatter, batched copy, merge and search, against NumPy."""

from typing import Any

import lanefold as lf
import numpy as np
import pytest

from .support import (
    DTYPES,
    assert_all_same,
    assert_same_bits,
    keys_of,
    order,
    sample,
    views_of,
)


@pytest.mark.parametrize("type", DTYPES)
def test_every_type_keeps_its_bits(type: str) -> None:
    x, values = keys_of(type, 3000), keys_of(type, 5000)
    indices = sample("u2", 5000).astype("i4") % 3000
    assert_same_bits(lf.gather(x, indices), x[indices])
    expected = x.copy()
    np.put(expected, indices, values)
    assert_same_bits(lf.scatter(x, indices, values), expected)


@pytest.mark.parametrize("axis", [0, 1, -1])
def test_axes_and_views(axis: int) -> None:
    for x in views_of(sample("i2", 6, 20, 9)):
        indices = sample("u1", 4, 3).astype("i8") % x.shape[axis]
        assert_same_bits(lf.gather(x, indices, axis), x.take(indices, axis))
        assert_same_bits(lf.gather(x, indices[0], axis), x.take(indices[0], axis))
        assert_same_bits(lf.gather(x, 2, axis), x.take(2, axis))
        assert_same_bits(lf.gather(x, indices * 9, None), x.take(indices * 9))
        places = order(x, axis)
        moved = lf.gather(x, places, axis, along=True)
        assert_same_bits(moved, np.sort(x, axis))
        assert_same_bits(lf.scatter(np.zeros_like(x), places, moved, axis, along=True), x)


def test_bad_indices_and_numbers() -> None:
    x = np.array([5, 6, 7], "u1")
    assert lf.gather(x, [2, -1, 3], fill=255).tolist() == [7, 255, 255]
    assert lf.scatter(x, [0, -1, 3], 9, skip=True).tolist() == [9, 6, 7]
    assert x.tolist() == [5, 6, 7]
    out = np.zeros_like(x)
    assert lf.scatter(x, 1, 0, out=out) is out and out.tolist() == [5, 0, 7]
    assert lf.scatter(x, 2, 1, out=x) is x and x.tolist() == [5, 6, 1]


@pytest.mark.parametrize(
    ("op", "function", "dtype"),
    [("sum", np.add, "f4"), ("prod", np.multiply, "i8"), ("max", np.maximum, "f2")],
)
def test_scatter_with_an_operator(op: str, function: Any, dtype: str) -> None:
    x, values = sample(dtype, 200, 3), sample(dtype, 4000, 3)
    indices, expected = sample("u2", 4000).astype("i8") % 200, x.copy()
    function.at(expected, indices, values)
    assert_same_bits(lf.scatter_reduce(x, indices, values, op), expected)


def test_lists_and_numbers_take_the_arrays_type() -> None:
    x = np.array([1, 2, 4], "f4")
    assert_same_bits(lf.scatter(x, [2, 0], [0.1, 7]), np.array([7, 2, 0.1], "f4"))
    assert lf.searchsorted(x.astype("u1"), [[0, 3.0], [4, 255]]).tolist() == [[0, 2], [2, 3]]
    narrow = x.astype(DTYPES["e4m3fn"])
    assert lf.gather(narrow, [1, -1], fill=17).tolist() == [2, 16]
    assert lf.select(narrow, (">=", 2)).tolist() == [2, 4]


def test_a_scattered_mean_that_replaces() -> None:
    got = lf.scatter_reduce(np.full(3, 9.0), [0, 2, 0], [1.0, 5, 2], "mean", replace=True)
    assert got.tolist() == [1.5, 9, 5]


def test_copying_ranges() -> None:
    x, ranges = np.arange(1, 13).reshape(6, 2), ([4, 0, 1], [2, 0, 1], [0, 9, 3])
    assert lf.copy_ranges(x, *ranges, length=9)[:5, 0].tolist() == [9, 11, 0, 3, 0]
    out = np.full((9, 2), -1)
    assert lf.copy_ranges(x, *ranges, count=1, out=out) is out
    assert out[:4].tolist() == [[9, 10], [11, 12], [-1, -1], [-1, -1]]


@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize("type", DTYPES)
def test_merge_and_search_of_every_type(type: str, descending: bool) -> None:
    first, second = (x[order(x, 0, descending)] for x in (keys_of(type, 900), keys_of(type, 2100)))
    both, values = np.r_[first, second], sample("i2", 3000, 3)
    places = order(both, 0, descending)
    assert_same_bits(lf.merge(first, second, descending), both[places])
    got = lf.merge_pairs(first, values[:900], second, values[900:], descending)
    assert_all_same(got, (both[places], values[places]))
    before = np.cumsum(places < 900)[places >= 900]  # of the first run, for each of the second
    assert_same_bits(lf.searchsorted(first, second, "right", descending=descending), before)


@pytest.mark.parametrize("side", ["left", "right"])
def test_searches(side: Any) -> None:
    keys, queries = np.sort(sample("i1", 5, 300)), sample("i1", 5, 70)
    expected = [np.searchsorted(*pair, side) for pair in zip(keys, queries, strict=True)]
    assert_same_bits(lf.searchsorted(keys, queries, side), expected)
    assert_same_bits(lf.searchsorted(keys.T, queries.T, side, axis=0).T, expected)
    for some in *views_of(queries), 3, np.int8(3), queries[:0]:
        assert_same_bits(lf.searchsorted(keys[0], some, side), np.searchsorted(keys[0], some, side))
    assert lf.searchsorted(keys[0, :0], 1, side) == 0
