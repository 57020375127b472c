from typing import Literal, SupportsIndex

from lanefold._stubs import Array, Out, Type

def merge(
    first: Array,
    second: Array,
    descending: bool = False,
    *,
    first_count: Array | None = None,
    second_count: Array | None = None,
    out: Array | None = None,
) -> Array: ...
def merge_pairs(
    first_keys: Array,
    first_values: Array,
    second_keys: Array,
    second_values: Array,
    descending: bool = False,
    *,
    first_count: Array | None = None,
    second_count: Array | None = None,
    out: Out = None,
) -> tuple[Array, Array]: ...
def searchsorted(
    keys: Array,
    queries: Array | float,
    side: Literal["left", "right"] = "left",
    *,
    axis: SupportsIndex = -1,
    descending: bool = False,
    count: Array | None = None,
    query_count: Array | None = None,
    dtype: Type = None,
    out: Array | None = None,
) -> Array: ...
