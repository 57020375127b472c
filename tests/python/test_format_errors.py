"""Wrong arguments to cast, math, quantize and dequantize."""

import dataclasses
import gc
import inspect
import pickle
import sys
import tracemalloc
from typing import Any

import lanefold as lf
import ml_dtypes
import numpy as np
import pytest

from .support import BF16

X = np.ones((4, 40), "f4")
HALF = X.astype("f2")
BYTES = np.zeros((4, 20), "u1")
Row = tuple[dict[str, Any], type[Exception], str]


def stored(**changes: Any) -> lf.Quantized:
    q = lf.Quantized(BYTES.copy(), np.zeros((4, 2), "u1"), "mxfp4", (4, 40))
    return dataclasses.replace(q, **changes)


CASTS: list[Row] = [
    ({"dtype": "fp9"}, TypeError, '"fp9" is not a type'),
    ({"dtype": ml_dtypes.float8_e3m4}, TypeError, "float8_e3m4"),
    ({"dtype": None}, TypeError, "needs dtype or out"),
    ({"rounding": "nearest_away"}, ValueError, "nearest_away"),
    ({"rounding": 1}, TypeError, "rounding must be a string"),
    ({"saturate": "no"}, TypeError, "saturate"),
    ({"seed": -1}, ValueError, "seed is -1"),
    ({"seed": 0.5}, TypeError, "seed must be an integer"),
    ({"first_index": 2**64}, ValueError, "first_index"),
    ({"x": np.zeros(3, "V1")}, TypeError, "V1"),
    ({"source": "e2m1"}, TypeError, "x has type f32, but must have e2m1 or hold its codes"),
    ({"x": BYTES, "source": "f16"}, TypeError, "x has type u8, but must have f16"),
    ({"x": BYTES, "source": "e2m3"}, ValueError, "rows of 20 bytes"),
    ({"x": BYTES[:, :18], "source": "e2m3"}, ValueError, "stride of 20 bytes"),
    ({"x": BYTES.T, "source": "e2m1"}, ValueError, "stride must be 1, not 20"),
    ({"out": HALF}, TypeError, "out has type f16, but must have e2m1"),
    ({"out": BYTES[:, :19]}, ValueError, r"\(4, 38\)"),
    ({"x": HALF[:3], "dtype": None, "out": HALF[1:]}, ValueError, "overlaps"),
]
MATHS: list[Row] = [
    ({"function": "erf"}, ValueError, '"erf"'),
    ({"b": None}, TypeError, "add takes a and b, but b is missing"),
    ({"c": HALF}, TypeError, "c is given"),
    ({"a": X, "b": X}, TypeError, "f32"),
    ({"a": X.astype("i4"), "b": 1}, TypeError, "i32"),
    ({"a": 1.0, "b": 2.0}, TypeError, "f64"),
    ({"b": X.astype(BF16)}, TypeError, "bf16"),
    ({"b": HALF[:3]}, ValueError, r"\(3, 40\)"),
    ({"out": X}, TypeError, "f32"),
]
QUANTISATIONS: list[Row] = [
    ({"scheme": "mxfp5"}, ValueError, "mxfp5"),
    ({"x": BYTES}, TypeError, "u8"),
    ({"axis": 2}, ValueError, "axis 2"),
    ({"block": 0}, ValueError, "block is 0"),
    ({"block": -1}, ValueError, "block is -1"),
    ({"block": "channel"}, ValueError, "'channel'"),
    ({"block": (128, 128)}, TypeError, "not tuple"),
    ({"layout": "wavy"}, ValueError, "wavy"),
    ({"scale_rule": "even"}, ValueError, "even"),
    ({"scheme": "fp8", "layout": "tiled"}, TypeError, "tiled"),
    ({"tensor_scale": 1.0}, ValueError, "mxfp4 has none"),
    ({"scales": 1.0}, TypeError, "scales is a number"),
    ({"scales": X[:, :2]}, TypeError, "scales has type f32, but must have e8m0"),
    ({"scales": BYTES}, ValueError, r"\(4, 2\)"),
    ({"out": BYTES}, TypeError, "out must be a lanefold.Quantized"),
    ({"out": stored(block=20)}, ValueError, "another block"),
    ({"out": stored(axis=0)}, ValueError, "another axis"),
    ({"out": stored(scheme="int4")}, ValueError, "another scheme"),
    ({"out": stored(layout="tiled")}, ValueError, "another layout"),
    ({"out": stored(shape=(4, 39))}, ValueError, r"out.shape is \(4, 39\)"),
    ({"out": stored(scales=None)}, TypeError, "lacks"),
    ({"out": stored(), "scales": BYTES[:, :2]}, ValueError, "must be out.scales"),
]
DEQUANTISATIONS: list[Row] = [
    ({"q": X}, TypeError, "q must be a lanefold.Quantized, not ndarray"),
    ({"q": stored(values=X)}, TypeError, "q.values has type f32"),
    ({"q": stored(shape=(4, 38))}, ValueError, r"q.shape is \(4, 38\), but .* \(4, 40\)"),
    ({"q": stored(shape=160)}, TypeError, "q.shape"),
    ({"q": stored(shape=(4, -1))}, ValueError, "no shape"),
    ({"q": stored(block=8)}, ValueError, r"\(4, 5\)"),
    ({"q": stored(tensor_scale=2.0)}, ValueError, "mxfp4 has none"),
    ({"q": stored(scheme="nvfp4", block=32)}, ValueError, "tensor_scale is None"),
    ({"dtype": "i32"}, TypeError, "i32"),
]
RIGHT: dict[Any, dict[str, Any]] = {
    lf.cast: {"x": X, "dtype": "e2m1"},
    lf.math: {"function": "add", "a": HALF, "b": HALF},
    lf.quantize: {"x": X, "scheme": "mxfp4"},
    lf.dequantize: {"q": stored()},
}
WRONG = [
    (function, *row)
    for function, rows in zip(RIGHT, (CASTS, MATHS, QUANTISATIONS, DEQUANTISATIONS), strict=True)
    for row in rows
]


@pytest.mark.parametrize(("function", "arguments", "error", "words"), WRONG)
def test_wrong_arguments(function: Any, arguments: Any, error: type[Exception], words: str) -> None:
    before = pickle.dumps(arguments.get("out"))
    with pytest.raises(error, match=words):
        function(**RIGHT[function] | arguments)
    assert pickle.dumps(arguments.get("out")) == before


@pytest.mark.parametrize("function", RIGHT)
def test_the_signature_tells_the_truth(function: Any) -> None:
    arguments = inspect.signature(function).bind(**RIGHT[function])
    arguments.apply_defaults()
    got, expected = function(*arguments.args, **arguments.kwargs), function(**RIGHT[function])
    assert pickle.dumps(got) == pickle.dumps(expected)


def test_nothing_leaks() -> None:
    def work() -> int:
        for _ in range(100):
            q = lf.quantize(X[:, :35], "nvfp4", tensor_scale=0.5, packed=True)
            lf.dequantize(lf.quantize(X[:, :35], "nvfp4", out=q), "".join("f16"))
            lf.math("fma", HALF, 2, lf.cast(X, np.float16, seed=2**40))
            for function, arguments, error, _ in WRONG:
                with pytest.raises(error):
                    function(**RIGHT[function] | arguments)
        gc.collect()
        sys._clear_type_cache()  # which keeps the names of methods that C has called
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    grown = -work() + work()
    tracemalloc.stop()
    assert grown < 3000
