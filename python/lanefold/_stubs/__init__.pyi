"""The signatures of lanefold._core, by family."""

from typing import Any, Literal, SupportsFloat, TypeAlias

from lanefold._bitmap import Bitmap

# An array of NumPy, PyTorch, CuPy or JAX. The result is of the same kind, or a NumPy scalar.
Array: TypeAlias = Any
# One array, or a tuple of as many as the flags ask for.
Results: TypeAlias = Any
Out: TypeAlias = Array | tuple[Array | None, ...] | None
Type: TypeAlias = object
Mask: TypeAlias = Array | Bitmap
Condition: TypeAlias = Mask | tuple[Literal["<", "<=", ">", ">=", "==", "!="], SupportsFloat]
