from typing import SupportsIndex

from lanefold._stubs import Array

def diff(
    x: Array,
    *,
    axis: SupportsIndex = -1,
    keep: bool = False,
    right: bool = False,
    count: Array | None = None,
    out: Array | None = None,
) -> Array: ...
