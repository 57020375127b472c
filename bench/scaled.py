"""What the cases of quantize and dequantize share. `op` is the scheme. They have no peers."""

import ctypes
import dataclasses
import math
from ctypes import POINTER, c_int32, c_int64, c_size_t, c_uint64
from random import Random
from typing import Any

import numpy as np
from torch import Tensor

from bench import case, clib, items
from bench.case import Function, Shape
from bench.model import schemes
from bench.model.formats import Array
from bench.model.schemes import SCHEMES, Scheme

BLOCKS = {"tensor": -1, "row": -2}
Settings = dict[str, Any]


class Options(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("axis", POINTER(c_int32)),
        ("block", c_int64),
        ("layout", c_int32),
        ("tensor_scale", POINTER(clib.View)),
        ("scale_rule", c_int32),
        ("given_scales", c_int32),
        ("given_tensor_scale", c_int32),
        ("rounding", c_int32),
        ("seed", c_uint64),
    )


@dataclasses.dataclass(frozen=True)
class Scaled(items.Itemwise):
    block: int | str = 0  # 0 is the scheme's own
    layout: str = "row_major"

    @property
    def scheme(self) -> Scheme:
        return SCHEMES[self.op]

    @property
    def axis(self) -> int:
        return self.axes[0] if self.axes else len(self.shape) - 1

    @property
    def sharing(self) -> int | str:
        return self.block or self.scheme.block

    @property
    def block_items(self) -> int:
        return self.sharing if isinstance(self.sharing, int) else self.shape[self.axis]

    @property
    def along_memory(self) -> bool:
        """The blocks, and any packed bytes, run along the innermost axis."""
        innermost = self.order[-1] if self.order else len(self.shape) - 1
        return self.axis == innermost == len(self.shape) - 1

    @property
    def details(self) -> list[str]:
        words = [f"block={self.block}"] * bool(self.block) + ["tiled"] * (self.layout == "tiled")
        return words + super().details

    @property
    def grid(self) -> Shape:
        """The shape of the scales, were they row-major."""
        shape = list(self.shape)
        shape[self.axis] = -(-shape[self.axis] // self.block_items)
        return () if self.sharing == "tensor" else tuple(shape)

    @property
    def scales_shape(self) -> Shape:
        if self.layout != "tiled":
            return self.grid
        columns = self.grid[self.axis]
        return schemes.tiled_shape(math.prod(self.grid) // columns, columns)

    @property
    def block_index(self) -> items.Index:
        index = list(self.index)
        index[self.axis] = index[self.axis] // self.block_items
        return tuple(index)

    def scale_codes(self, scales: Tensor) -> Array:
        """Of the scale of each item of the sample."""
        if self.sharing == "tensor":
            return items.gather(scales.reshape(1), (np.zeros_like(self.sample),))
        if self.layout != "tiled":
            return items.gather(scales, self.block_index)
        index, grid = list(self.block_index), list(self.grid)
        column, columns = index.pop(self.axis), grid.pop(self.axis)
        row = np.ravel_multi_index(index, grid) if grid else np.zeros_like(column)
        return items.gather(scales.view(-1), (schemes.tiled_place(row, column, columns),))

    def options(self, tensor_scale: Tensor | None) -> Options:
        return Options(
            ctypes.sizeof(Options),
            ctypes.pointer(c_int32(self.axis)),
            self.sharing if isinstance(self.sharing, int) else BLOCKS[self.sharing],
            clib.constant("scale_layout", self.layout),
            clib.view(tensor_scale),
        )

    def numpy_peer(self, offsets: Any) -> Function | None:
        return None

    def torch_peer(self, offsets: Tensor | None) -> Function | None:
        return None


def settings(gpu: bool) -> list[tuple[str, str, Shape, Settings]]:
    """The fixed cases of both families: a scheme, a float type, a shape and the rest."""
    main = ("mxfp8", "mxfp6", "mxfp4", "nvfp4", "fp8", "int8", "int4")
    rows: list[tuple[str, str, Settings]] = [(op, "bf16", {}) for op in SCHEMES]
    rows += [(op, type, {}) for op in main for type in (("f32", "f16") if gpu else ("f32",))]
    rows += [(op, "bf16", {"block": b}) for op in main[4:] for b in ("row", 128)]
    rows += [("fp8", "f32", {"block": "row"}), ("int4", "f16", {"block": 32})]
    rows += [(op, "bf16", {"layout": "tiled"}) for op in ("mxfp8", "mxfp4", "nvfp4")]
    rows += [(op, "bf16", {"axes": (0,)}) for op in ("mxfp8", "mxfp4")]
    rows += [("int8", "bf16", {"axes": (0,), "block": "row"})]
    rows += [("mxfp8", "bf16", {"order": (1, 0), "axes": (axis,)}) for axis in (0, 1)]
    cases = [(op, type, items.matrix(case.large_items(type)), rest) for op, type, rest in rows]
    cases += [("mxfp4", "bf16", (44621, 3008), {}), ("mxfp8", "bf16", (134084, 1001), {})]
    return cases + [(op, "bf16", (n,), {}) for op in main[2:5] for n in (1 << 10, 1 << 17)]


def draw_settings(random: Random) -> tuple[str, str, Settings]:
    op, type = random.choice(list(SCHEMES)), random.choice(("bf16", "bf16", "f16", "f32"))
    if SCHEMES[op].scales == "f32":
        return op, type, {"block": random.choice((0, "row", "row", 32, 128))}
    return op, type, {}


def draw_axes(random: Random, shape: Shape) -> Shape:
    return (random.randrange(len(shape)),) if random.random() < 0.3 and len(shape) > 1 else ()
