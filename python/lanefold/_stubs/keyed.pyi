from typing import Literal, SupportsFloat

from lanefold._stubs import Array, Mask, Out, Type

def reduce_by_key(
    keys: Array,
    values: Array,
    op: str = "sum",
    *,
    dtype: Type = None,
    nan: Literal["propagate", "ignore"] = "propagate",
    ddof: float = 0,
    accumulator: Type = None,
    valid: Mask | None = None,
    count: Array | None = None,
    wait: bool = True,
    out: Out = None,
) -> tuple[Array, ...]: ...
def scan_by_key(
    keys: Array,
    values: Array,
    op: str = "sum",
    exclusive: bool = False,
    reverse: bool = False,
    *,
    dtype: Type = None,
    initial: SupportsFloat | None = None,
    valid: Mask | None = None,
    count: Array | None = None,
    out: Array | None = None,
) -> Array: ...
