from collections.abc import Sequence
from typing import Any, Literal, SupportsFloat, SupportsIndex, TypeAlias, overload

from lanefold._quantized import Quantized

# An array of NumPy, PyTorch, CuPy or JAX. The result is of the same kind, or a NumPy scalar.
_Array: TypeAlias = Any
_Type: TypeAlias = object
_Axes: TypeAlias = SupportsIndex | Sequence[SupportsIndex] | None
_Rounding: TypeAlias = Literal["nearest_even", "toward_zero", "up", "down", "stochastic"]

__version__: str

class Error(RuntimeError): ...

@overload
def reduce(
    x: _Array,
    op: str = "sum",
    axes: _Axes = None,
    keepdims: bool = False,
    dtype: _Type = None,
    offsets: _Array | None = None,
    nan: Literal["propagate", "ignore"] = "propagate",
    *,
    out: _Array | None = None,
    count: _Array | None = None,
    ddof: float = 0,
    alpha: float = 1,
    beta: float = 0,
    accumulator: _Type = None,
    source: _Type = None,
) -> _Array: ...
@overload
def reduce(
    x: _Array,
    op: tuple[str, str],
    axes: _Axes = None,
    keepdims: bool = False,
    dtype: _Type = None,
    offsets: _Array | None = None,
    nan: Literal["propagate", "ignore"] = "propagate",
    *,
    out: tuple[_Array | None, _Array | None] | None = None,
    count: _Array | None = None,
    ddof: float = 0,
    alpha: float = 1,
    beta: float = 0,
    accumulator: _Type = None,
    source: _Type = None,
) -> tuple[_Array, _Array]: ...
def scan(
    x: _Array,
    op: str = "sum",
    axis: SupportsIndex = -1,
    exclusive: bool = False,
    reverse: bool = False,
    offsets: _Array | None = None,
    *,
    out: _Array | None = None,
    dtype: _Type = None,
    initial: SupportsFloat | None = None,
    count: _Array | None = None,
) -> _Array: ...
def sort(
    x: _Array,
    axis: SupportsIndex = -1,
    descending: bool = False,
    offsets: _Array | None = None,
    *,
    out: _Array | None = None,
    count: _Array | None = None,
    bits: tuple[SupportsIndex, SupportsIndex] | None = None,
    source: _Type = None,
) -> _Array: ...
@overload
def argsort(
    x: _Array,
    axis: SupportsIndex = -1,
    descending: bool = False,
    offsets: _Array | None = None,
    *,
    out: _Array | None = None,
    count: _Array | None = None,
    bits: tuple[SupportsIndex, SupportsIndex] | None = None,
    source: _Type = None,
    dtype: _Type = None,
    return_keys: Literal[False] = False,
) -> _Array: ...
@overload
def argsort(
    x: _Array,
    axis: SupportsIndex = -1,
    descending: bool = False,
    offsets: _Array | None = None,
    *,
    out: tuple[_Array | None, _Array | None] | None = None,
    count: _Array | None = None,
    bits: tuple[SupportsIndex, SupportsIndex] | None = None,
    source: _Type = None,
    dtype: _Type = None,
    return_keys: Literal[True],
) -> tuple[_Array, _Array]: ...
def argsort_columns(
    columns: list[_Array] | tuple[_Array, ...],
    axis: SupportsIndex = -1,
    descending: bool | list[bool] | tuple[bool, ...] = False,
    offsets: _Array | None = None,
    *,
    out: _Array | None = None,
    count: _Array | None = None,
    dtype: _Type = None,
) -> _Array: ...
def sort_pairs(
    keys: _Array,
    values: _Array,
    axis: SupportsIndex = -1,
    descending: bool = False,
    offsets: _Array | None = None,
    *,
    out: tuple[_Array | None, _Array | None] | None = None,
    count: _Array | None = None,
    bits: tuple[SupportsIndex, SupportsIndex] | None = None,
    source: _Type = None,
) -> tuple[_Array, _Array]: ...
def cast(
    x: _Array,
    dtype: _Type = None,
    rounding: _Rounding = "nearest_even",
    saturate: bool = False,
    *,
    out: _Array | None = None,
    seed: SupportsIndex = 0,
    first_index: SupportsIndex = 0,
    packed: bool = False,
    source: _Type = None,
) -> _Array: ...
def math(
    function: str,
    a: _Array | float,
    b: _Array | float | None = None,
    c: _Array | float | None = None,
    *,
    out: _Array | None = None,
) -> _Array: ...
def quantize(
    x: _Array,
    scheme: str,
    axis: SupportsIndex = -1,
    block: SupportsIndex | Literal["tensor", "row"] | None = None,
    *,
    layout: Literal["row_major", "tiled"] = "row_major",
    scale_rule: Literal["floor", "up"] = "floor",
    scales: _Array | float | None = None,
    tensor_scale: _Array | float | None = None,
    rounding: _Rounding = "nearest_even",
    seed: SupportsIndex = 0,
    first_index: SupportsIndex = 0,
    packed: bool = False,
    out: Quantized | None = None,
) -> Quantized: ...
def dequantize(q: Quantized, dtype: _Type = None, *, out: _Array | None = None) -> _Array: ...
def synchronize(like: _Array, /) -> None: ...
