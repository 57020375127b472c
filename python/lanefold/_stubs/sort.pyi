from typing import Literal, SupportsIndex, overload

from lanefold._stubs import Array, Type

def sort(
    x: Array,
    axis: SupportsIndex | None = -1,
    descending: bool = False,
    offsets: Array | None = None,
    *,
    out: Array | None = None,
    count: Array | None = None,
    bits: tuple[SupportsIndex, SupportsIndex] | None = None,
    source: Type = None,
) -> Array: ...
@overload
def argsort(
    x: Array,
    axis: SupportsIndex | None = -1,
    descending: bool = False,
    offsets: Array | None = None,
    *,
    out: Array | None = None,
    count: Array | None = None,
    bits: tuple[SupportsIndex, SupportsIndex] | None = None,
    source: Type = None,
    dtype: Type = None,
    return_keys: Literal[False] = False,
) -> Array: ...
@overload
def argsort(
    x: Array,
    axis: SupportsIndex | None = -1,
    descending: bool = False,
    offsets: Array | None = None,
    *,
    out: tuple[Array | None, Array | None] | None = None,
    count: Array | None = None,
    bits: tuple[SupportsIndex, SupportsIndex] | None = None,
    source: Type = None,
    dtype: Type = None,
    return_keys: Literal[True],
) -> tuple[Array, Array]: ...
def argsort_columns(
    columns: list[Array] | tuple[Array, ...],
    axis: SupportsIndex = -1,
    descending: bool | list[bool] | tuple[bool, ...] = False,
    offsets: Array | None = None,
    *,
    out: Array | None = None,
    count: Array | None = None,
    dtype: Type = None,
) -> Array: ...
def sort_pairs(
    keys: Array,
    values: Array,
    axis: SupportsIndex = -1,
    descending: bool = False,
    offsets: Array | None = None,
    *,
    out: tuple[Array | None, Array | None] | None = None,
    count: Array | None = None,
    bits: tuple[SupportsIndex, SupportsIndex] | None = None,
    source: Type = None,
) -> tuple[Array, Array]: ...
