"""Wrong arguments to the device-wide algorithms, leaks, and the stubs."""

import ast
import gc
import inspect
import sys
import tracemalloc
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import lanefold as lf
import numpy as np
import pytest

from .test_every_framework import CASES, HOST

X, FLAGS, PLACES = np.array([3, 1, 2], "i4"), np.array([True, False, True]), np.array([0, 2, 1])
OUT = np.full(3, -7, "i4")

WRONG: list[tuple[Any, tuple[Any, ...], dict[str, Any], type[Exception], str]] = [
    (lf.topk, (X,), {}, TypeError, "needs k"),
    (lf.topk, (X, 4), {}, ValueError, "k is 4"),
    (lf.topk, (X, -1), {}, ValueError, "k is -1"),
    (lf.topk, (X, 2**62), {}, ValueError, "k is 4611686018427387904"),
    (lf.topk, (X, 10**30), {}, ValueError, "does not fit"),
    (lf.topk, (X, 2.0), {}, TypeError, "k must be an integer"),
    (lf.topk, (X, 1, 1), {}, ValueError, "axis 1"),
    (lf.topk, (X, 3), {"out": OUT}, TypeError, "tuple of two"),
    (lf.topk, (X, 3), {"out": (OUT, None, None)}, TypeError, "not a tuple of 3"),
    (lf.topk, (X, 2), {"out": (OUT, None)}, ValueError, "shape"),
    (lf.topk, (X, 1), {"descending": True}, TypeError, "no parameter 'descending'"),
    (lf.topk, (X, 1), {"offsets": [0, 2, 1, 3]}, ValueError, r"offsets\[1\]"),
    (lf.kth, (X, 0), {}, ValueError, "k is 0"),
    (lf.select, (X, None), {}, TypeError, "mask must be"),
    (lf.select, (X, PLACES), {}, TypeError, "i64"),
    (lf.select, (X, FLAGS[1:]), {}, ValueError, "shape"),
    (lf.select, (X, ("=>", 1)), {}, ValueError, "a comparison is one of"),
    (lf.select, (X, (">",)), {}, ValueError, "a comparison is one of"),
    (lf.select, (X, (">", 0.5)), {}, TypeError, "whole number for i32"),
    (lf.select, (X, (">", 2**31)), {}, ValueError, "does not fit i32"),
    (lf.select, (X, lf.Bitmap(b"\1", 6)), {}, ValueError, "bit"),
    (lf.select, (X, lf.Bitmap(b"\1", 0.5)), {}, TypeError, "offset must be an integer"),
    (lf.select, (X, lf.Bitmap(None)), {}, ValueError, "mask"),
    (lf.select, (X, FLAGS), {"wait": "no"}, TypeError, "wait must be a bool"),
    (lf.select, (X, FLAGS), {"wait": False, "out": OUT}, TypeError, "tuple of two"),
    (lf.select, (X, FLAGS), {"count": 4, "out": OUT}, ValueError, "count is 4"),
    (lf.select, (X, FLAGS), {"out": X}, ValueError, "overlaps"),
    (lf.select, (np.ma.array(X), FLAGS), {}, TypeError, "masked array"),
    (lf.partition, (X, 1), {}, TypeError, "i64"),
    (lf.reduce, (X,), {"valid": FLAGS[1:]}, ValueError, "valid"),
    (lf.find_first, (X[None],), {}, ValueError, "rank"),
    (lf.unique, (X, True), {"dtype": "f32"}, TypeError, "i32 or i64"),
    (lf.unique, (X.astype("c8"),), {}, TypeError, "complex64"),
    (lf.unique_by_key, (X, X[1:]), {}, ValueError, "shape"),
    (lf.run_length_decode, (X, -X), {}, ValueError, "-3"),
    (lf.run_length_decode, (X, X), {"wait": False}, TypeError, "needs length or out"),
    (lf.run_length_decode, (X, X), {"length": -1}, ValueError, "length is -1"),
    (lf.run_length_decode, (X, X), {"length": 2}, ValueError, "6"),
    (lf.reduce_by_key, (X, X, "median"), {}, ValueError, "not an operator"),
    (lf.reduce_by_key, (X, X[1:]), {}, ValueError, "values"),
    (lf.scan_by_key, (X, X, "mean"), {}, ValueError, "mean"),
    (lf.diff, (X, 1), {}, TypeError, "at most 1 positional"),
    (lf.diff, (X,), {"out": OUT}, ValueError, "out has length 3"),
    (lf.histogram, (X, 0), {}, ValueError, "bins is 0"),
    (lf.histogram, (X, 2**40), {}, ValueError, "from 1 to 16777216"),
    (lf.histogram, (X, "auto"), {}, TypeError, "bins must be an integer"),
    (lf.histogram, (X, 2, (1, 0)), {}, ValueError, "range"),
    (lf.histogram, (X, 2, (0, np.inf)), {}, ValueError, "range"),
    (lf.histogram, (X, 2, 5), {}, TypeError, "range must be a pair"),
    (lf.histogram, (X, 2, (0, 1, 2)), {}, ValueError, "must be a pair"),
    (lf.histogram, (X, 2, (0, "1")), {}, TypeError, r"range\[1\]"),
    (lf.histogram, (X, 2, [(0, 1)] * 2), {}, ValueError, "range"),
    (lf.histogram, (X, [0, 2, 1]), {}, ValueError, "edges"),
    (lf.histogram, (X, [0]), {}, ValueError, "edges"),
    (lf.histogram, (X, [0, 1], (0, 1)), {}, ValueError, "no range"),
    (lf.histogram, (X, 2), {"out": OUT}, ValueError, "out has length 3"),
    (lf.histogram, (X, 2), {"channel_axis": 1}, ValueError, "axis 1"),
    (lf.histogram, ([1, np.nan],), {}, ValueError, "give a range"),
    (lf.bincount, (-X,), {}, ValueError, "holds -3"),
    (lf.bincount, (np.int8([127, -128]),), {}, ValueError, "holds -128"),
    (lf.bincount, (X << 24,), {}, ValueError, "at most 16777216 bins"),
    (lf.bincount, (X / 2,), {}, TypeError, "f64"),
    (lf.bincount, (X,), {"minlength": 2, "length": 3}, ValueError, "minlength cannot"),
    (lf.gather, (X, [0, -1]), {}, ValueError, "-1"),
    (lf.gather, (X, [0.0]), {}, TypeError, "i32 or i64"),
    (lf.gather, (X, PLACES, 1), {}, ValueError, "axis 1"),
    (lf.gather, (X, PLACES), {"fill": np.nan}, TypeError, "fill"),
    (lf.scatter, (X, [3], 0), {}, ValueError, "3"),
    (lf.scatter, (X, PLACES, X[1:]), {"out": OUT}, ValueError, "shape"),
    (lf.scatter, (X, PLACES, PLACES), {"out": OUT}, TypeError, "i64"),
    (lf.scatter_reduce, (X, PLACES, X, "argmax"), {"out": OUT}, ValueError, "argmax"),
    (lf.copy_ranges, (X, [0], [1], [0]), {}, TypeError, "length or out"),
    (lf.copy_ranges, (X, [0], [4], [0]), {"length": 9}, ValueError, "range"),
    (lf.merge, (X, PLACES), {}, TypeError, "i64"),
    (lf.merge_pairs, (X, X, X), {}, TypeError, "needs second_values"),
    (lf.searchsorted, (X, X, "middle"), {}, ValueError, "'left' or 'right'"),
    (lf.select, (X, FLAGS), {"by": X}, ValueError, "by needs a comparison"),
    (lf.searchsorted, (X, [1, 0.5]), {}, TypeError, "whole numbers for i32"),
    (lf.searchsorted, (X, [2**31]), {}, ValueError, "does not fit i32"),
    (lf.searchsorted, (X, 0.5), {}, TypeError, "whole number"),
]


@pytest.mark.parametrize(("function", "arguments", "keywords", "error", "words"), WRONG)
def test_wrong_arguments(
    function: Any, arguments: Any, keywords: Any, error: Any, words: str
) -> None:
    with pytest.raises(error, match=words):
        function(*arguments, **keywords)
    assert (X.tolist(), OUT.tolist()) == ([3, 1, 2], [-7] * 3)


def test_nothing_leaks() -> None:
    arrays = SimpleNamespace(**HOST)

    def work() -> None:
        for _ in range(40):
            for call, _ in CASES.values():
                call(arrays)
            for function, arguments, keywords, error, _ in WRONG:
                with pytest.raises(error):
                    function(*arguments, **keywords)
        gc.collect()
        # The cache of methods keeps the names that were looked up.
        getattr(sys, "_clear_internal_caches", lambda: sys._clear_type_cache())()

    held = (*HOST.values(), X, FLAGS, PLACES, OUT, np.dtype("i8"), np.dtype("f4"))
    tracemalloc.start()
    work()
    memory, counts = tracemalloc.get_traced_memory()[0], [sys.getrefcount(o) for o in held]
    work()
    grown = tracemalloc.get_traced_memory()[0] - memory
    tracemalloc.stop()
    assert [sys.getrefcount(o) for o in held] == counts
    assert grown < 1500


def test_the_stubs_have_every_signature() -> None:
    package, stubs = Path(lf.__file__).parent, {}
    for path in package / "_core.pyi", *package.glob("_stubs/*.pyi"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.FunctionDef) and node.name not in stubs:
                for argument in ast.walk(node):
                    if isinstance(argument, ast.arg):
                        argument.annotation = None
                stubs[node.name] = f"({ast.unparse(node.args)})"
    functions = dict(inspect.getmembers(lf._core, inspect.isbuiltin))
    assert stubs == {name: str(inspect.signature(each)) for name, each in functions.items()}
    assert set(functions) < set(lf.__all__)


@pytest.mark.parametrize(
    ("function", "arguments"),
    [
        *[(f, (X,)) for f in (lf.sort, lf.argsort, lf.flatnonzero, lf.argwhere, lf.find_first)],
        *[(f, (X,)) for f in (lf.unique, lf.unique_neighbours, lf.run_length_encode, lf.diff)],
        *[(f, (X,)) for f in (lf.histogram, lf.bincount)],
        *[(f, (X, 2)) for f in (lf.topk, lf.kth, lf.searchsorted)],
        *[(f, (X, FLAGS)) for f in (lf.select, lf.partition, lf.sort_pairs, lf.unique_by_key)],
        *[(f, (X, PLACES)) for f in (lf.reduce_by_key, lf.scan_by_key, lf.run_length_decode)],
        *[(f, (X, PLACES, X)) for f in (lf.scatter, lf.scatter_reduce)],
        (lf.gather, (X, PLACES)),
        (lf.merge, (X[1:], X[:1])),
        (lf.merge_pairs, (X[1:],) * 4),
    ],
)
def test_the_defaults_are_those_of_the_signature(function: Any, arguments: Any) -> None:
    bound = inspect.signature(function).bind(*arguments)
    bound.apply_defaults()
    assert repr(function(**bound.arguments)) == repr(function(*arguments))
