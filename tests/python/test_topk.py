"""Top-k and the k-th value, against NumPy's stable sort."""

import lanefold as lf
import numpy as np
import pytest

from .support import DTYPES, FP8, assert_all_same, keys_of, order, sample, views_of


@pytest.mark.parametrize("largest", [False, True])
@pytest.mark.parametrize("type", DTYPES)
def test_every_type(type: str, largest: bool) -> None:
    for length, k in (1, 1), (30, 30), (1000, 0), (1000, 7), (40_001, 3000):
        x = keys_of(type, length)
        first = order(x, 0, largest)[:k]
        assert_all_same(lf.topk(x, k, largest=largest), (x[first], first))
        if k:
            assert_all_same(lf.kth(x, k, largest=largest), (x[first[-1]], first[-1]))


@pytest.mark.parametrize("axis", [0, 1, -1])
def test_axes_and_views(axis: int) -> None:
    for x in views_of(sample("f2", 9, 70, 33)):
        first = order(x, axis, True).take(range(5), axis)
        expected = np.take_along_axis(x, first, axis), first.astype("i4")
        assert_all_same(lf.topk(x, 5, axis, dtype="i32"), expected)
        assert_all_same(lf.kth(x, 5, axis, True, dtype="i32"), [e.take(4, axis) for e in expected])
        assert lf.kth(x, 5, axis, keepdims=True)[1].shape == first.take([4], axis).shape


def test_no_axis_flattens() -> None:
    for x in views_of(sample("i1", 20, 30)):
        first = order(x.ravel(), 0, True)[:9]
        assert_all_same(lf.topk(x, 9, None), (x.ravel()[first], first))


def test_segments_and_a_k_for_each() -> None:
    x, offsets = np.array([2, 9, 0, -1, 7, 2], "i2"), [0, 4, 4, 6]
    values, indices = lf.topk(x, 3, offsets=offsets)
    assert values.tolist() == [[9, 2, 0], [0, 0, 0], [7, 2, 0]]
    assert indices.tolist() == [[1, 0, 2], [-1, -1, -1], [4, 5, -1]]
    assert lf.kth(x, 4, offsets=offsets, each_k=[2, 0, 1])[1].tolist() == [2, -1, 5]
    assert lf.topk(x.reshape(2, 3), 2, each_k=[1, 2])[0].tolist() == [[9, 0], [7, 2]]


def test_out_and_source() -> None:
    codes, out = sample("u1", 500), (np.empty(4, "u1"), np.empty(4, "i4"))
    first = order(codes.view(FP8["e5m2"]), 0, True)[:4]
    assert_all_same(lf.topk(codes, 4, source="e5m2"), (codes[first], first))
    got = lf.topk(codes, 4, source="e5m2", out=out)
    assert got[0] is out[0] and got[1] is out[1]
    assert_all_same(got, (codes[first], first.astype("i4")))


def test_empty_arrays_and_single_numbers() -> None:
    assert lf.topk(np.zeros((0, 5)), 2)[0].shape == (0, 2)
    assert lf.topk(np.zeros((3, 0)), 0)[1].shape == (3, 0)
    assert_all_same(lf.topk(np.float32(2), 1), (np.float32([2]), [0]))
    assert lf.kth(np.float32(2), 1) == (2, 0)
