from typing import SupportsFloat, SupportsIndex

from lanefold._stubs import Array

def gather(
    x: Array,
    indices: Array,
    axis: SupportsIndex | None = 0,
    *,
    along: bool = False,
    fill: SupportsFloat | None = None,
    count: Array | None = None,
    out: Array | None = None,
) -> Array: ...
def scatter(
    x: Array,
    indices: Array,
    values: Array | float,
    axis: SupportsIndex = 0,
    *,
    along: bool = False,
    skip: bool = False,
    count: Array | None = None,
    out: Array | None = None,
) -> Array: ...
def scatter_reduce(
    x: Array,
    indices: Array,
    values: Array | float,
    op: str = "sum",
    axis: SupportsIndex = 0,
    *,
    replace: bool = False,
    along: bool = False,
    skip: bool = False,
    count: Array | None = None,
    out: Array | None = None,
) -> Array: ...
def copy_ranges(
    x: Array,
    starts: Array,
    lengths: Array,
    out_starts: Array,
    *,
    length: SupportsIndex | None = None,
    count: Array | None = None,
    out: Array | None = None,
) -> Array: ...
