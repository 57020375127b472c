"""Selection, partition and nulls, against NumPy's boolean indexing."""

import operator
from typing import Any

import lanefold as lf
import numpy as np
import pytest

from .support import (
    DTYPES,
    STORAGE,
    assert_all_same,
    assert_same_bits,
    keys_of,
    sample,
    views_of,
)

SIGNS = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "==": "eq", "!=": "ne"}


def bitmap(mask: np.ndarray, offset: int) -> lf.Bitmap:
    return lf.Bitmap(np.packbits(np.r_[np.ones(offset, bool), mask], bitorder="little"), offset)


@pytest.mark.parametrize("type", DTYPES)
def test_every_type(type: str) -> None:
    for length in 0, 1, 1000, 70_001:
        x, mask = keys_of(type, length + 9)[:length], sample(bool, length)
        assert_all_same(lf.select(x, mask, return_index=True), (x[mask], np.flatnonzero(mask)))
        assert_all_same(lf.partition(x, mask), (x[mask], x[~mask]))
        with np.errstate(invalid="ignore"):
            assert_same_bits(lf.flatnonzero(x), np.flatnonzero(x.astype("f8")))


@pytest.mark.parametrize("type", [type for type in DTYPES if type not in STORAGE])
def test_comparisons(type: str) -> None:
    x = keys_of(type, 3000)
    for sign, name in SIGNS.items():
        for value in 0, x[5]:
            with np.errstate(invalid="ignore"):
                passes = getattr(operator, name)(x, value)
            assert_same_bits(lf.select(x, (sign, value)), x[passes])
            assert lf.find_first(x, (sign, value)) == np.r_[passes, True].argmax()


def test_a_number_is_rounded_to_the_type_as_in_numpy() -> None:
    x = np.array([0.1, 0.2], "f4")
    assert_same_bits(lf.select(x, ("==", 0.1)), x[x == 0.1])


def test_views_and_rows() -> None:
    for x in views_of(sample("i2", 12, 30, 5) % 3):
        for axes in range(4):
            by = sample("f4", *x.shape[:axes])
            assert_same_bits(lf.select(x, by > 0), x[by > 0])
            assert_same_bits(lf.select(x, (">", 0), by=by), x[by > 0])
        assert_same_bits(lf.argwhere(x), np.argwhere(x))
        assert_same_bits(lf.flatnonzero(x, dtype="i32"), np.flatnonzero(x).astype("i4"))
    assert_same_bits(lf.argwhere(np.array(3)), np.argwhere(np.array(3)))


def test_three_parts() -> None:
    x, odd = sample("f4", 5000), sample(bool, 5000)
    parts = x[x < 0], x[(x >= 0) & odd], x[(x >= 0) & ~odd]
    assert_all_same(lf.partition(x, ("<", 0), odd), parts)
    whole = np.concatenate(parts), np.array([len(part) for part in parts])
    assert_all_same(lf.partition(x, ("<", 0), odd, wait=False), whole)
    assert_all_same(lf.partition(x, ("<", 99)), (x, x[:0]))


@pytest.mark.parametrize("offset", [None, 0, 13])
def test_nulls(offset: int | None) -> None:
    x, flags = sample("i4", 3001) % 5, sample(bool, 3001)
    valid: Any = flags if offset is None else bitmap(flags, offset)
    assert_same_bits(lf.select(x, valid), x[flags])
    assert_same_bits(lf.select(x, (">", 2), valid=valid), x[flags & (x > 2)])
    assert_same_bits(lf.flatnonzero(x, valid=valid), np.flatnonzero(x * flags))
    assert lf.find_first(x, valid) == flags.argmax()
    assert lf.reduce(x, valid=valid) == x[flags].sum()
    assert lf.reduce(x, "mean", valid=valid) == x[flags].mean()


def test_bitmaps_of_bytes_and_signed_buffers() -> None:
    for data in b"\x0a", bytearray(b"\x0a"), np.array([10], "i1"):
        assert lf.select(np.arange(3), lf.Bitmap(data, 1)).tolist() == [0, 2]


def test_an_arrow_array_without_nulls_has_no_bitmap() -> None:
    assert lf.reduce(np.arange(4), valid=lf.Bitmap(None, 5)) == 6


def test_out_gives_views_and_keeps_the_rest() -> None:
    x, out, count = np.arange(6), np.full(4, -1), np.zeros(1, "i4")
    assert lf.select(x, (">", 3), out=out).base is out
    assert out.tolist() == [4, 5, -1, -1]
    got = lf.select(x, ("<", 3), wait=False, out=(out, count))
    assert got[0] is out and got[1] is count
    assert (out.tolist(), count.tolist()) == ([0, 1, 2, -1], [3])
    with pytest.raises(ValueError, match="5"):
        lf.select(x, (">", 0), out=out)


def test_a_small_result_does_not_hold_its_capacity() -> None:
    for length in 100, 100_000:
        got = lf.select(np.arange(length), ("<", 3))
        assert got.tolist() == [0, 1, 2] and got.base is None
