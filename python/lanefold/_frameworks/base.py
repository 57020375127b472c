"""What the C module asks of a framework."""

import contextlib
import importlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from lanefold._types import TYPES

Shape = tuple[int, ...]


@contextlib.contextmanager
def allocating() -> Iterator[None]:
    """PyTorch and JAX report a lack of memory as a RuntimeError."""
    try:
        yield
    except RuntimeError as error:
        if "memory" in str(error).lower():
            raise MemoryError(str(error)) from error
        raise


class Framework:
    name: str

    def __str__(self) -> str:
        return self.name

    def export(self, x: Any, name: str, writable: bool) -> Any:
        """Memory that holds the values of x: a NumPy array, a DLPack capsule, or a tuple of
        address, device, type, shape and strides in items."""
        raise NotImplementedError

    def create(self, like: Any, shape: Shape, strides: Shape, type: str, zeroed: bool) -> Any:
        """A new array on the device of `like`. The strides are dense, in items, and a hint."""
        raise NotImplementedError

    def full(self, like: Any, shape: Shape, type: str, value: float) -> Any:
        """The same with every item set to a value that the type holds."""
        raise NotImplementedError

    def part(self, x: Any, start: int, stop: int, copy: bool) -> Any:
        """x[start:stop], in memory of its own if `copy` is set."""
        return x[start:stop].copy() if copy else x[start:stop]

    def stream(self, device: int) -> int | None:
        """The current stream of a GPU. With None, a call waits until its results are written."""
        return None

    def carrier(self, type: str) -> str:
        """The type of the array that holds results in a storage format."""
        return "u8"

    def dtype(self, type: str) -> Any:
        name = TYPES[type.removesuffix("_padded")]
        if hasattr(np, name):
            return np.dtype(name)
        try:
            return np.dtype(getattr(importlib.import_module("ml_dtypes"), name))
        except (ImportError, AttributeError) as error:
            advice = "" if type == "bf16" else "; packed=True gives the codes as uint8"
            raise TypeError(
                f"{self} has {name} only with the package ml_dtypes, 0.5 or later{advice}"
            ) from error
