"""The names of types, in Lanefold and in the frameworks."""

import functools
from typing import Any

import numpy as np

# Lanefold's names for the types, and those that the frameworks share.
SUB_BYTE = {
    "e2m3": "float6_e2m3fn",
    "e3m2": "float6_e3m2fn",
    "e2m1": "float4_e2m1fn",
    "i4": "int4",
    "u4": "uint4",
}
EIGHT_BIT = {
    **{name: f"float8_{name}" for name in ("e4m3fn", "e5m2", "e4m3fnuz", "e5m2fnuz")},
    "e8m0": "float8_e8m0fnu",
}
TYPES = {
    "bool": "bool",
    **{f"i{bits}": f"int{bits}" for bits in (8, 16, 32, 64)},
    **{f"u{bits}": f"uint{bits}" for bits in (8, 16, 32, 64)},
    **{f"f{bits}": f"float{bits}" for bits in (16, 32, 64)},
    "bf16": "bfloat16",
    **EIGHT_BIT,
    **SUB_BYTE,
}
PADDED = {shared: f"{name}_padded" for name, shared in SUB_BYTE.items()}


@functools.cache
def type_name(dtype: Any) -> str:
    """The shared name of any framework's dtype."""
    if type(dtype).__module__ == "torch":
        return str(dtype).removeprefix("torch.").removesuffix("_x2")
    return str(np.dtype(dtype).name)


def stored_name(dtype: Any) -> str:
    """The same for the items of a NumPy or CuPy array, which never share a byte."""
    return PADDED.get(type_name(dtype), type_name(dtype))


def check_type(x: Any, name: str) -> None:
    if type_name(x.dtype) not in TYPES.values():
        raise TypeError(f"{name} has type {x.dtype}; Lanefold takes {', '.join(TYPES.values())}")
