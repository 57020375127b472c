"""Arguments as people write them, and wrong ones."""

import gc
import inspect
import sys
import tracemalloc
from typing import Any

import lanefold as lf
import numpy as np
import pytest

from .support import BF16, assert_same_bits, sample

X = np.arange(24, dtype="f4").reshape(2, 3, 4)
LINE = np.arange(6, dtype="i1")


@pytest.mark.parametrize(
    "axes", [(0, 2), [2, 0], (-1, 0), np.array([0, 2]), range(0, 3, 2)], ids=repr
)
def test_lists_of_axes(axes: Any) -> None:
    assert_same_bits(lf.reduce(X, " SUM", axes), X.sum((0, 2)))
    assert_same_bits(lf.reduce(X, axes=axes, keepdims=True), X.sum((0, 2), keepdims=True))


@pytest.mark.parametrize("axis", [1, -2, np.int8(1), np.array(1)], ids=repr)
def test_one_axis(axis: Any) -> None:
    assert_same_bits(lf.reduce(X, axes=axis), X.sum(1))
    assert_same_bits(lf.scan(X, axis=axis), X.cumsum(1))


@pytest.mark.parametrize("dtype", ["f64", "Float64", np.float64, np.dtype("f8"), float], ids=repr)
def test_names_of_types(dtype: Any) -> None:
    assert_same_bits(lf.reduce(X, dtype=dtype), np.float64(276))


@pytest.mark.parametrize("function", [lf.reduce, lf.scan])
def test_the_signature_tells_the_truth(function: Any) -> None:
    arguments = inspect.signature(function).bind(X)
    arguments.apply_defaults()
    built = {"".join(name): value for name, value in arguments.arguments.items()}  # not interned
    assert_same_bits(function(*arguments.args, **arguments.kwargs), function(X))
    assert_same_bits(function(**built), function(X))


@pytest.mark.parametrize(
    ("dtype", "initial"),
    [
        ("i1", -128),
        ("u1", 255),
        ("u8", 2**64 - 1),
        ("i8", -(2**63)),
        ("i4", 3.0),
        ("?", True),
        ("f2", 0.1),
        (BF16, 3),
    ],
)
def test_initial_values(dtype: Any, initial: Any) -> None:
    got = lf.scan(np.zeros(1, dtype), "max", exclusive=True, initial=initial)
    assert_same_bits(got, np.array([initial], dtype))


WRONG_REDUCTIONS: list[tuple[dict[str, Any], type[Exception], str]] = [
    ({"op": "median"}, ValueError, '"median" is not an operator'),
    ({"op": "sum\0max"}, ValueError, "null"),
    ({"op": np.add}, TypeError, "op must be a string"),
    ({"op": ("min",)}, ValueError, "two operators"),
    ({"op": ("sum", "max")}, ValueError, "one pass"),
    ({"op": "xor"}, TypeError, "integers"),
    ({"axes": 3}, ValueError, "axis 3 is out of range"),
    ({"axes": 2**32}, ValueError, "4294967296"),
    ({"axes": 10**30}, ValueError, "out of range"),
    ({"axes": (0, -3)}, ValueError, "twice"),
    ({"axes": (0, 1.0)}, TypeError, "not float"),
    ({"axes": True}, TypeError, "not bool"),
    ({"axes": "0"}, TypeError, "not str"),
    ({"axes": range(10**9)}, ValueError, "the limit is 12"),
    ({"axis": 0}, TypeError, "no parameter 'axis'"),
    ({"keepdims": "no"}, TypeError, "keepdims"),
    ({"nan": "omit"}, ValueError, "'omit'"),
    ({"dtype": "complex64"}, TypeError, "complex64"),
    ({"dtype": "i32"}, TypeError, "float type"),
    ({"accumulator": "f16"}, TypeError, "accumulator"),
    ({"ddof": 1}, ValueError, "ddof"),
    ({"alpha": "2"}, TypeError, "alpha"),
    ({"beta": 1}, ValueError, "no out"),
    ({"offsets": [0, 1]}, ValueError, "rank 1"),
    ({"x": LINE, "offsets": [0, 4, 2]}, ValueError, r"offsets\[1\] is 4"),
    ({"x": LINE, "offsets": [0.0, 4.0]}, TypeError, "i32 or i64"),
    ({"x": LINE, "count": 7}, ValueError, "count is 7"),
    ({"x": np.ones((1,) * 13)}, ValueError, "rank 13"),
    ({"x": None}, TypeError, "object"),
    ({"x": X.astype("c8")}, TypeError, "complex64"),
    ({"x": X.astype("g")}, TypeError, "Lanefold takes"),
    ({"x": np.ones(3, "m8[s]")}, TypeError, "timedelta"),
    ({"out": np.zeros(2, "f4")}, ValueError, "out has rank 1"),
    ({"out": np.zeros((3, 5), "f4"), "axes": 0}, ValueError, r"\(3, 5\)"),
    ({"out": np.zeros((), "f4"), "dtype": "f64"}, TypeError, "out has type f32, but must have f64"),
    ({"out": X[0], "axes": 0}, ValueError, "overlaps"),
    ({"out": np.float32(0)}, TypeError, "must be an array"),
    ({"out": np.zeros((), "f4"), "op": ("min", "max")}, TypeError, "tuple of two"),
]
WRONG_SCANS: list[tuple[dict[str, Any], type[Exception], str]] = [
    ({"op": "mean"}, ValueError, "not mean"),
    ({"axis": None}, TypeError, "axis"),
    ({"dtype": "e2m1"}, TypeError, "e2m1"),
    ({"dtype": "e5m2", "initial": 1}, TypeError, "storage format"),
    ({"axis": -4}, ValueError, "axis -4"),
    ({"initial": "1"}, TypeError, "initial"),
    ({"x": LINE, "initial": 0.5}, TypeError, "whole number"),
    ({"x": LINE, "initial": 128, "op": "max"}, ValueError, "does not fit i8"),
    ({"x": LINE, "initial": -1, "dtype": "u64"}, ValueError, "does not fit u64"),
    ({"x": LINE, "offsets": [0, 3]}, ValueError, "from 0 to"),
    ({"x": LINE[:-1], "out": LINE[1:]}, ValueError, "overlaps"),
    ({"x": np.broadcast_to(np.int8(1), 2**55)}, MemoryError, "allocate"),
]
WRONG = [(lf.reduce, *row) for row in WRONG_REDUCTIONS] + [(lf.scan, *row) for row in WRONG_SCANS]


@pytest.mark.parametrize(("function", "arguments", "error", "words"), WRONG)
def test_wrong_arguments(function: Any, arguments: Any, error: type[Exception], words: str) -> None:
    before = np.copy(arguments.get("out"))
    with pytest.raises(error, match=words):
        function(**{"x": X, **arguments})
    np.testing.assert_array_equal(arguments.get("out"), before)
    assert lf.reduce(X) == 276


def test_wrong_calls() -> None:
    with pytest.raises(TypeError, match="needs x"):
        lf.reduce()
    with pytest.raises(TypeError, match="'op' twice"):
        lf.reduce(X, "sum", op="max")
    with pytest.raises(TypeError, match="at most 6"):
        lf.scan(X, "sum", 0, False, False, None, X)


def test_nothing_leaks() -> None:
    x, offsets, out = sample("f4", 8), np.array([0, 3, 8]), np.empty(8, "f4")
    swapped = x.astype(">f4")

    def work() -> None:
        for _ in range(500):
            lf.reduce(x, ("max", "argmax"), offsets=offsets, dtype=np.float64)
            lf.reduce(swapped, ("min", "max"), [0])
            lf.scan(x, out=out, initial=2, count=3)
            for function, arguments, error, _ in WRONG[::9]:
                with pytest.raises(error):
                    function(**{"x": x.reshape(2, 2, 2), **arguments})
        gc.collect()

    held = (x, offsets, out, swapped, x.dtype, np.dtype("i8"))
    tracemalloc.start()
    work()
    memory, counts = tracemalloc.get_traced_memory()[0], [sys.getrefcount(o) for o in held]
    work()
    grown = tracemalloc.get_traced_memory()[0] - memory
    tracemalloc.stop()
    assert [sys.getrefcount(o) for o in held] == counts
    assert grown < 8000
