from typing import SupportsIndex

from lanefold._stubs import Array, Out, Results, Type

def unique(
    x: Array,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    *,
    count: Array | None = None,
    dtype: Type = None,
    wait: bool = True,
    out: Out = None,
) -> Results: ...
def unique_neighbours(
    x: Array, *, count: Array | None = None, wait: bool = True, out: Out = None
) -> Results: ...
def unique_by_key(
    keys: Array, values: Array, *, count: Array | None = None, wait: bool = True, out: Out = None
) -> tuple[Array, ...]: ...
def run_length_encode(
    x: Array,
    *,
    return_offsets: bool = False,
    count: Array | None = None,
    dtype: Type = None,
    wait: bool = True,
    out: Out = None,
) -> tuple[Array, ...]: ...
def run_length_decode(
    values: Array,
    lengths: Array,
    *,
    length: SupportsIndex | None = None,
    count: Array | None = None,
    wait: bool = True,
    out: Out = None,
) -> Results: ...
