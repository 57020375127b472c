from collections.abc import Sequence
from typing import Literal, SupportsFloat, SupportsIndex, TypeAlias, overload

from lanefold._stubs import Array, Mask, Type

Axes: TypeAlias = SupportsIndex | Sequence[SupportsIndex] | None

@overload
def reduce(
    x: Array,
    op: str = "sum",
    axes: Axes = None,
    keepdims: bool = False,
    dtype: Type = None,
    offsets: Array | None = None,
    nan: Literal["propagate", "ignore"] = "propagate",
    *,
    out: Array | None = None,
    count: Array | None = None,
    ddof: float = 0,
    alpha: float = 1,
    beta: float = 0,
    accumulator: Type = None,
    source: Type = None,
    valid: Mask | None = None,
) -> Array: ...
@overload
def reduce(
    x: Array,
    op: tuple[str, str],
    axes: Axes = None,
    keepdims: bool = False,
    dtype: Type = None,
    offsets: Array | None = None,
    nan: Literal["propagate", "ignore"] = "propagate",
    *,
    out: tuple[Array | None, Array | None] | None = None,
    count: Array | None = None,
    ddof: float = 0,
    alpha: float = 1,
    beta: float = 0,
    accumulator: Type = None,
    source: Type = None,
    valid: Mask | None = None,
) -> tuple[Array, Array]: ...
def scan(
    x: Array,
    op: str = "sum",
    axis: SupportsIndex = -1,
    exclusive: bool = False,
    reverse: bool = False,
    offsets: Array | None = None,
    *,
    out: Array | None = None,
    dtype: Type = None,
    initial: SupportsFloat | None = None,
    count: Array | None = None,
) -> Array: ...
