"""Sorts, against NumPy's stable one."""

from typing import Any

import lanefold as lf
import numpy as np
import pytest

from .frameworks import Framework, fetch
from .support import DTYPES, FP8, assert_same_bits, keys_of, order, sample, views_of

X = np.array([3, 1, 2], "i4")


@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize("type", DTYPES)
def test_every_type(type: str, descending: bool) -> None:
    for length in 1, 30, 1000, 70_001:
        x = keys_of(type, length)
        expected = order(x, 0, descending)
        assert_same_bits(lf.argsort(x, descending=descending), expected)
        assert_same_bits(lf.sort(x, descending=descending), x[expected])


@pytest.mark.parametrize("axis", [0, 1, -1])
def test_axes_and_views(axis: int) -> None:
    whole = sample("f2", 9, 140, 33)
    for x in whole, whole.T, whole[::-1, 3::2], np.broadcast_to(whole[0], whole.shape):
        expected = order(x, axis)
        keys, indices = lf.argsort(x, axis, dtype="i32", return_keys=True)
        assert_same_bits(indices, expected.astype("i4"))
        assert_same_bits(keys, np.take_along_axis(x, expected, axis))
        assert_same_bits(lf.sort(x, axis), keys)


def test_no_axis_flattens() -> None:
    for x in *views_of(keys_of("f32", 600).reshape(20, 30)), np.float32(2), np.zeros((3, 0)).T:
        assert_same_bits(lf.argsort(x, None), order(x.ravel()))
        assert_same_bits(lf.sort(x, axis=None), x.ravel()[order(x.ravel())])
    assert lf.sort([[3, 1], [2, 0]], None).tolist() == [0, 1, 2, 3]


def test_empty_arrays_and_single_numbers() -> None:
    assert lf.sort(np.zeros((3, 0))).shape == lf.argsort(np.zeros((3, 0)), 0).shape == (3, 0)
    assert (lf.sort(np.float32(2)), lf.argsort(np.array(2))) == (2, 0)


@pytest.mark.parametrize("trailing", [(), (1,), (3,), (2, 5), (0,)])
def test_values_of_any_width(trailing: tuple[int, ...]) -> None:
    keys, values = sample("i1", 4, 500), sample("i2", 500, 4, *trailing).swapaxes(0, 1)
    expected = np.arange(4)[:, None], order(keys, 1, True)
    got = lf.sort_pairs(keys, values, descending=True)
    assert_same_bits(got[0], keys[expected])
    assert_same_bits(got[1], values[expected])


def test_out_and_in_place() -> None:
    x, values = sample("f4", 5000), np.arange(5000)
    expected, copy, indices = order(x), x.copy(), np.empty(5000, "i4")
    assert lf.argsort(x, out=indices) is indices
    assert lf.sort(copy, out=copy) is copy
    got = lf.sort_pairs(x, values, out=(x, values))
    assert got[0] is x and got[1] is values
    assert_same_bits(values, expected)
    assert_same_bits(indices, expected.astype("i4"))
    assert_same_bits(x, copy)


def test_segments() -> None:
    x, offsets = sample("i2", 60_000), np.array([0, 0, 1, 9, 9, 300, 50_000, 60_000], "i4")
    expected = np.lexsort((x, np.repeat(np.arange(7), np.diff(offsets))))
    assert_same_bits(lf.argsort(x, offsets=offsets), expected)
    assert_same_bits(lf.sort(x, offsets=offsets), x[expected])


def test_bits_and_source() -> None:
    x = sample("u4", 3000)
    assert_same_bits(lf.sort(x, bits=(5, 14)), x[order(x >> 5 & 511)])
    codes = x.view("u1")
    assert_same_bits(lf.sort(codes, source="e5m2"), codes[order(codes.view(FP8["e5m2"]))])


@pytest.mark.parametrize(
    "types",
    ["f32", "u8 bool i4", "f32 i32", "f16 f64 e4m3fnuz", "i64 u64 f64", "bool " * 70 + "bf16"],
    ids=lambda text: text[:20],
)
@pytest.mark.parametrize("axis", [0, 1])
def test_columns(types: str, axis: int) -> None:
    random = np.random.default_rng(1)
    columns = [random.choice(keys_of(type, 8), (6000, 3)) for type in types.split()]
    columns[-1] = np.asfortranarray(columns[-1])[::-1]
    flags = (random.random(len(columns)) < 0.5).tolist()
    expected = np.indices((6000, 3))[axis]
    for column, flag in zip(columns[::-1], flags[::-1], strict=True):
        places = order(np.take_along_axis(column, expected, axis), axis, flag)
        expected = np.take_along_axis(expected, places, axis)
    assert_same_bits(lf.argsort_columns(columns, axis, flags), expected)


def test_columns_in_segments() -> None:
    first, second = sample("i8", 5000) % 3, sample("f4", 5000)
    got = lf.argsort_columns((first, second), 0, True, np.array([0, 1000, 5000]), dtype="i32")
    assert_same_bits(got, np.lexsort((-second, -first, np.arange(5000) >= 1000)).astype("i4"))
    assert lf.argsort_columns([np.zeros((0, 2))] * 2).shape == (0, 2)
    assert lf.argsort_columns([np.array(1.0)] * 2) == 0


def test_wrong_columns() -> None:
    with pytest.raises(TypeError, match="a list or tuple"):
        lf.argsort_columns(X)
    with pytest.raises(ValueError, match="holds 0 arrays"):
        lf.argsort_columns([])
    with pytest.raises(ValueError, match="1 flags, but there are 2 columns"):
        lf.argsort_columns([X, X], descending=[True])
    with pytest.raises(
        ValueError, match=r"columns\[1\] has shape \(2,\), but columns\[0\] has \(3,\)"
    ):
        lf.argsort_columns([X, X[1:]])


def test_frameworks(framework: Framework) -> None:
    host = keys_of("f32", 30_000).reshape(3, -1)
    x, expected = framework.put(host), order(host)
    assert_same_bits(fetch(framework, lf.sort(x), x), np.take_along_axis(host, expected, 1))
    assert_same_bits(fetch(framework, lf.argsort(x, dtype="i32"), x), expected.astype("i4"))
    assert_same_bits(
        fetch(framework, lf.argsort_columns([x, x], dtype="i32"), x), expected.astype("i4")
    )
    keys, values = framework.put(np.array([3, 1, 2, 0], "i4")), framework.put(np.arange(4.0))
    got = lf.sort_pairs(keys, values, count=framework.put(np.array([3], "i4")))
    assert [fetch(framework, r, x).tolist() for r in got] == [[1, 2, 3, 0], [1, 2, 0, 0]]


@pytest.mark.parametrize(
    ("function", "arguments", "error", "words"),
    [
        (lf.sort, {"axis": 1}, ValueError, "axis 1"),
        (lf.sort, {"descending": "no"}, TypeError, "descending must be a bool"),
        (lf.sort, {"bits": 4}, TypeError, "bits must be a tuple"),
        (lf.sort, {"bits": (4, 0)}, ValueError, "no range"),
        (lf.sort, {"bits": (-1, 4)}, ValueError, "is -1"),
        (lf.sort, {"bits": (0, 33)}, ValueError, "32 bits"),
        (lf.sort, {"offsets": np.array([0, 2])}, ValueError, "must run from 0"),
        (lf.sort, {"count": np.array(4)}, ValueError, "count is 4"),
        (lf.sort, {"out": np.zeros(3, "f4")}, TypeError, "f32"),
        (lf.sort, {"out": X[::-1]}, ValueError, "overlaps keys"),
        (lf.argsort, {"dtype": "u8"}, TypeError, "i32 or i64"),
        (lf.argsort, {"return_keys": True, "out": X}, TypeError, "tuple of two"),
        (lf.sort_pairs, {"values": X, "axis": None}, TypeError, "axis must be an integer"),
        (lf.sort_pairs, {}, TypeError, "needs values"),
        (lf.sort_pairs, {"values": np.zeros(4)}, ValueError, "must start with"),
        (lf.sort_pairs, {"values": np.zeros((2, 3)).T}, ValueError, "dense and row-major"),
    ],
)
def test_refusals(function: Any, arguments: dict[str, Any], error: Any, words: str) -> None:
    with pytest.raises(error, match=words):
        function(X, **arguments)
    assert X.tolist() == [3, 1, 2]
