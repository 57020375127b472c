"""Reductions, scans, sorts, casts and quantisation for NumPy, PyTorch, CuPy and JAX arrays, with
the same bits everywhere."""

from lanefold._core import (
    Error,
    __version__,
    argsort,
    argsort_columns,
    cast,
    dequantize,
    math,
    quantize,
    reduce,
    scan,
    sort,
    sort_pairs,
    synchronize,
)
from lanefold._quantized import Quantized

__all__ = [
    "Error",
    "Quantized",
    "__version__",
    "argsort",
    "argsort_columns",
    "cast",
    "dequantize",
    "math",
    "quantize",
    "reduce",
    "scan",
    "sort",
    "sort_pairs",
    "synchronize",
]
