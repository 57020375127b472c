from collections.abc import Sequence
from typing import SupportsFloat, SupportsIndex, TypeAlias

from lanefold._stubs import Array, Type

Range: TypeAlias = tuple[SupportsFloat, SupportsFloat]

def histogram(
    x: Array,
    bins: SupportsIndex | Array = 10,
    range: Range | Sequence[Range] | None = None,
    *,
    channel_axis: SupportsIndex | None = None,
    count: Array | None = None,
    dtype: Type = None,
    out: Array | None = None,
) -> Array: ...
def bincount(
    x: Array,
    *,
    minlength: SupportsIndex = 0,
    length: SupportsIndex | None = None,
    channel_axis: SupportsIndex | None = None,
    count: Array | None = None,
    dtype: Type = None,
    out: Array | None = None,
) -> Array: ...
