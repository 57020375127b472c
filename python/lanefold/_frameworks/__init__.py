"""How the arrays of each framework are read and made. The C module calls this at first use, and
afterwards for all but plain NumPy arrays and PyTorch tensors."""

import functools
import sys

from lanefold._frameworks.base import Framework
from lanefold._frameworks.cupy import CuPy
from lanefold._frameworks.jax import Jax
from lanefold._frameworks.numpy import NumPy, from_list
from lanefold._frameworks.torch import Torch
from lanefold._types import stored_name, type_name

__all__ = ["framework_of", "from_list", "stored_name", "type_name"]

_instances: dict[type[Framework], Framework] = {}


@functools.cache
def framework_of(array_class: type) -> Framework:
    """Imports no framework: whoever has one of its arrays has done that."""
    found: type[Framework] = NumPy
    packages = {base.__module__.partition(".")[0] for base in array_class.__mro__}
    if "torch" in packages and issubclass(array_class, sys.modules["torch"].Tensor):
        found = Torch
    elif "cupy" in packages and issubclass(array_class, sys.modules["cupy"].ndarray):
        found = CuPy
    elif packages & {"jax", "jaxlib"} and hasattr(array_class, "aval"):
        found = Jax
    return _instances.setdefault(found, found())
