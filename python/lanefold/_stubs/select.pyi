from lanefold._stubs import Array, Condition, Mask, Out, Results, Type

def select(
    x: Array,
    mask: Condition,
    *,
    by: Array | None = None,
    return_index: bool = False,
    valid: Mask | None = None,
    count: Array | None = None,
    dtype: Type = None,
    wait: bool = True,
    out: Out = None,
) -> Results: ...
def partition(
    x: Array,
    mask: Condition,
    second: Condition | None = None,
    *,
    by: Array | None = None,
    valid: Mask | None = None,
    count: Array | None = None,
    wait: bool = True,
    out: Out = None,
) -> tuple[Array, ...]: ...
def flatnonzero(
    x: Array,
    *,
    valid: Mask | None = None,
    count: Array | None = None,
    dtype: Type = None,
    wait: bool = True,
    out: Out = None,
) -> Results: ...
def argwhere(
    x: Array,
    *,
    valid: Mask | None = None,
    count: Array | None = None,
    dtype: Type = None,
    wait: bool = True,
    out: Out = None,
) -> Results: ...
def find_first(
    x: Array,
    mask: Condition | None = None,
    *,
    count: Array | None = None,
    dtype: Type = None,
    out: Array | None = None,
) -> Array: ...
