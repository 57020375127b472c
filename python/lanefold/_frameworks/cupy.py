import math
import sys
from typing import Any

import numpy as np

from lanefold._frameworks.base import Framework, Shape
from lanefold._types import check_type, stored_name


class CuPy(Framework):
    name = "CuPy"

    def __init__(self) -> None:
        self.cupy = sys.modules["cupy"]

    def export(self, x: Any, name: str, writable: bool) -> Any:
        """Not through DLPack, for which CuPy divides negative strides as unsigned numbers."""
        check_type(x, name)
        if any(stride % x.itemsize for stride in x.strides):
            raise ValueError(f"{name} is misaligned: its strides are {x.strides} bytes")
        device = f"{'hip' if self.cupy.cuda.runtime.is_hip else 'cuda'}:{x.device.id}"
        strides = tuple(stride // x.itemsize for stride in x.strides)
        return x.data.ptr, device, stored_name(x.dtype), x.shape, strides

    def create(self, like: Any, shape: Shape, strides: Shape, type: str, zeroed: bool) -> Any:
        dtype = self.dtype(type)
        with self.cupy.cuda.Device(like.device.id):
            items = (self.cupy.zeros if zeroed else self.cupy.empty)(math.prod(shape), dtype)
            steps = tuple(stride * dtype.itemsize for stride in strides)
            if len(shape) <= 1 or items.size == 0:
                return items.reshape(shape)
            return self.cupy.ndarray(shape, dtype, items.data, steps)

    def full(self, like: Any, shape: Shape, type: str, value: float) -> Any:
        item = np.array(value, self.dtype(type))
        bits = item.view(f"u{item.itemsize}")[()]
        with self.cupy.cuda.Device(like.device.id):
            return self.cupy.full(shape, bits, bits.dtype).view(item.dtype)

    def stream(self, device: int) -> int:
        return int(self.cupy.cuda.get_current_stream(device).ptr)
