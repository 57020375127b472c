from typing import SupportsIndex

from lanefold._stubs import Array, Out, Type

def topk(
    x: Array,
    k: SupportsIndex,
    axis: SupportsIndex | None = -1,
    largest: bool = True,
    offsets: Array | None = None,
    *,
    out: Out = None,
    count: Array | None = None,
    each_k: Array | None = None,
    dtype: Type = None,
    source: Type = None,
) -> tuple[Array, Array]: ...
def kth(
    x: Array,
    k: SupportsIndex,
    axis: SupportsIndex | None = -1,
    largest: bool = False,
    offsets: Array | None = None,
    *,
    keepdims: bool = False,
    out: Out = None,
    count: Array | None = None,
    each_k: Array | None = None,
    dtype: Type = None,
    source: Type = None,
) -> tuple[Array, Array]: ...
