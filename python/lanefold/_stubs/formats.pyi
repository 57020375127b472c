from typing import Literal, SupportsIndex, TypeAlias

from lanefold._quantized import Quantized
from lanefold._stubs import Array, Type

Rounding: TypeAlias = Literal["nearest_even", "toward_zero", "up", "down", "stochastic"]

def cast(
    x: Array,
    dtype: Type = None,
    rounding: Rounding = "nearest_even",
    saturate: bool = False,
    *,
    out: Array | None = None,
    seed: SupportsIndex = 0,
    first_index: SupportsIndex = 0,
    packed: bool = False,
    source: Type = None,
) -> Array: ...
def math(
    function: str,
    a: Array | float,
    b: Array | float | None = None,
    c: Array | float | None = None,
    *,
    out: Array | None = None,
) -> Array: ...
def quantize(
    x: Array,
    scheme: str,
    axis: SupportsIndex = -1,
    block: SupportsIndex | Literal["tensor", "row"] | None = None,
    *,
    layout: Literal["row_major", "tiled"] = "row_major",
    scale_rule: Literal["floor", "up"] = "floor",
    scales: Array | float | None = None,
    tensor_scale: Array | float | None = None,
    rounding: Rounding = "nearest_even",
    seed: SupportsIndex = 0,
    first_index: SupportsIndex = 0,
    packed: bool = False,
    out: Quantized | None = None,
) -> Quantized: ...
def dequantize(q: Quantized, dtype: Type = None, *, out: Array | None = None) -> Array: ...
