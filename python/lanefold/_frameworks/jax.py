import functools
import math
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from lanefold._frameworks.base import Framework, Shape, allocating
from lanefold._types import EIGHT_BIT, check_type, type_name


class Jax(Framework):
    """JAX shows no stream, so a call waits for its inputs and then for its results. A result is
    written before anything else has seen the array."""

    name = "JAX"

    def __init__(self) -> None:
        self.jax = sys.modules["jax"]

    def export(self, x: Any, name: str, writable: bool) -> Any:
        if isinstance(x, self.jax.core.Tracer):
            raise TypeError(f"{name} is being traced by a JAX transform, and has no memory")
        if writable:
            raise TypeError(f"{name} is a JAX array, which cannot be written")
        if x.is_deleted():
            raise ValueError(f"{name} has been deleted or donated")
        if len(x.devices()) != 1:
            raise ValueError(f"{name} is spread over {len(x.devices())} devices")
        if self.jax.dtypes.issubdtype(x.dtype, self.jax.dtypes.extended):
            raise TypeError(f"{name} has type {x.dtype}, which holds no numbers")
        check_type(x, name)
        x.block_until_ready()
        return self.describe(x) if type_name(x.dtype) in ("int4", "uint4") else x.__dlpack__()

    def describe(self, x: Any) -> tuple[Any, ...]:
        """For the packed integers, which JAX does not pass through DLPack."""
        kind, index = x.__dlpack_device__()
        device = {"kDLCUDA": f"cuda:{index}", "kDLROCM": f"hip:{index}"}.get(kind.name, "cpu")
        order = x.format.layout.major_to_minor
        inner = (order[order.index(axis) + 1 :] for axis in range(x.ndim))
        strides = tuple(math.prod(x.shape[axis] for axis in axes) for axes in inner)
        return x.unsafe_buffer_pointer(), device, type_name(x.dtype), x.shape, strides

    def create(self, like: Any, shape: Shape, strides: Shape, type: str, zeroed: bool) -> Any:
        (device,) = like.devices()
        with allocating(), self.jax.enable_x64(True):
            return jax_zeros(device)(shape, self.dtype(type)).block_until_ready()

    def full(self, like: Any, shape: Shape, type: str, value: float) -> Any:
        (device,) = like.devices()
        with self.jax.enable_x64(True):
            return self.jax.device_put(np.full(shape, value, self.dtype(type)), device)

    def part(self, x: Any, start: int, stop: int, copy: bool) -> Any:
        with allocating(), self.jax.enable_x64(True):
            return self.jax.lax.slice_in_dim(x, start, stop)

    def carrier(self, type: str) -> str:
        """JAX packs its 4-bit types itself, and has no 6-bit ones."""
        return type if type in (*EIGHT_BIT, "e2m1", "i4", "u4") else "u8"


@functools.cache
def jax_zeros(device: Any) -> Callable[[Shape, Any], Any]:
    """The output of a compiled function has memory of its own, which a constant may not."""
    jax = sys.modules["jax"]
    zeros: Callable[[Shape, Any], Any] = jax.jit(
        lambda shape, dtype: jax.numpy.zeros(shape, dtype),
        static_argnums=(0, 1),
        out_shardings=jax.sharding.SingleDeviceSharding(device),
    )
    return zeros
