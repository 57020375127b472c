import importlib
from typing import Any

import numpy as np

from lanefold._frameworks.base import Framework, Shape
from lanefold._types import SUB_BYTE, check_type


class NumPy(Framework):
    """Also takes whatever NumPy can make an array of."""

    name = "NumPy"
    c_interface = importlib.import_module("numpy._core._multiarray_umath")._ARRAY_API

    def export(self, x: Any, name: str, writable: bool) -> Any:
        if isinstance(x, np.ndarray) and hasattr(x, "mask"):
            raise TypeError(f"{name} is a masked array; pass {name}.filled(...) or .compressed()")
        if writable and not isinstance(x, np.ndarray):
            raise TypeError(f"{name} must be an array, not {type(x).__name__}")
        x = np.asarray(x)
        check_type(x, name)
        if writable and not x.flags.writeable:
            raise ValueError(f"{name} is read-only")
        if x.dtype.isnative and x.flags.aligned:
            return x
        if writable:
            raise ValueError(f"{name} is {'misaligned' if x.dtype.isnative else 'byte-swapped'}")
        return x.astype(x.dtype.newbyteorder("="))

    def create(self, like: Any, shape: Shape, strides: Shape, type: str, zeroed: bool) -> Any:
        return np.zeros(shape, self.dtype(type))

    def full(self, like: Any, shape: Shape, type: str, value: float) -> Any:
        return np.full(shape, value, self.dtype(type))

    def carrier(self, type: str) -> str:
        return f"{type}_padded" if type in SUB_BYTE else type


def from_list(numbers: list[Any], name: str, type: str) -> Any:
    """Floats are rounded, as a single number is, and integers must stay as they are."""
    given = np.array(numbers, object)
    try:
        result = given.astype(NumPy().dtype(type))
    except OverflowError as error:
        raise ValueError(f"{name} holds a number that does not fit {type}") from error
    if type[0] not in "fe" and type != "bf16" and (result != given).any():
        raise TypeError(f"{name} must hold whole numbers for {type}")
    return result
