"""Reductions: the cases, their peers and their targets."""

import ctypes
import math
from collections.abc import Callable
from ctypes import POINTER, c_int32, c_size_t
from random import Random
from typing import Any

import lanefold
import numpy as np
import torch
from torch import Tensor

from bench import case, clib, data
from bench.case import Case, Checker, Function, Target, share_target

ANY_TYPE = (
    "sum",
    "sum",
    "prod",
    "min",
    "max",
    "absmax",
    "norm1",
    "argmin",
    "argmax",
    "argabsmax",
    "min+max",
    "max+argmax",
)
FLOATS_ONLY = ("mean", "norm2", "var", "std", "mean+var")
BITS = ("and", "or", "xor")


class Options(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("axes", POINTER(c_int32)),
        ("axis_count", c_int32),
        ("nan", c_int32),
        ("offsets", POINTER(clib.View)),
    )


def fold(rows: Tensor, combine: Callable[[Tensor, Tensor], Tensor]) -> Tensor:
    """Reduces the last axis with an operator that PyTorch has only item by item."""
    while (length := rows.shape[-1]) > 1:
        half = length // 2
        folded = combine(rows[..., :half], rows[..., half : 2 * half])
        if length % 2:
            folded[..., 0] = combine(folded[..., 0], rows[..., -1])
        rows = folded
    return rows[..., 0]


class Reduce(Case):
    family = "reduce"

    @property
    def ops(self) -> list[str]:
        return self.op.split("+")

    @property
    def kept(self) -> list[int]:
        return [axis for axis in range(len(self.shape)) if self.axes and axis not in self.axes]

    def rows(self, x: Any) -> Any:
        """The reduced axes as one last axis, which takes a copy of most layouts."""
        moved = [*self.kept, *(self.axes or range(len(self.shape)))]
        x = x.permute(moved) if isinstance(x, Tensor) else x.transpose(moved)
        return x.reshape(*x.shape[: len(self.kept)], -1)

    def outputs(self, x: Tensor, offsets: Tensor | None) -> list[Tensor]:
        kept = self.kept
        shape = tuple(self.shape[a] for a in kept) if offsets is None else (len(offsets) - 1,)
        order = tuple(kept.index(axis) for axis in self.order if axis in kept)
        types = [data.TYPES[self.output or clib.result_type(op, self.type)] for op in self.ops]
        return [data.arrange(x.new_empty(math.prod(shape), dtype=t), shape, order) for t in types]

    def python_call(self, offsets: Any) -> Function:
        op: Any = tuple(self.ops) if "+" in self.op else self.op
        axes, dtype, reduce = self.axes or None, self.output or None, lanefold.reduce
        if axes or dtype or self.segments:
            return lambda x: reduce(x, op, axes, False, dtype, offsets)
        return lambda x: reduce(x, op)

    def c_call(
        self, x: Tensor, offsets: Tensor | None, outputs: list[Tensor]
    ) -> tuple[str, list[Any]]:
        axes = (c_int32 * len(self.axes))(*self.axes) if self.axes else None
        options = Options(ctypes.sizeof(Options), axes, len(self.axes), 0, clib.view(offsets))
        arguments = [*map(clib.operator, self.ops), *map(clib.view, [x, *outputs])]
        return "lf_reduce" + "_pair" * (len(outputs) - 1), [*arguments, ctypes.pointer(options)]

    def shared_functions(self, axes: Any, dtype: Any) -> dict[str, Function]:
        """What NumPy and PyTorch spell alike."""
        rows = self.rows if len(self.axes) > 1 else lambda x: x
        last = -1 if len(self.axes) > 1 else self.axes[0] if self.axes else None
        return {
            "sum": lambda x: x.sum(axes, dtype=dtype),
            "mean": lambda x: x.mean(axes),
            "norm1": lambda x: abs(x).sum(axes),
            "argmin": (lambda x: rows(x).argmin(last)) if self.axes else lambda x: x.argmin(),
            "argmax": (lambda x: rows(x).argmax(last)) if self.axes else lambda x: x.argmax(),
            "argabsmax": lambda x: abs(rows(x)).argmax(last),
        }

    def numpy_peer(self, offsets: Any) -> Function | None:
        axes, dtype = self.axes or None, np.uint32 if self.output else None
        if self.segments:
            return lambda x: np.add.reduceat(x, offsets[:-1], dtype=dtype)
        functions = self.shared_functions(axes, dtype) | {
            "prod": lambda x: x.prod(axes),
            "min": lambda x: x.min(axes),
            "max": lambda x: x.max(axes),
            "absmax": lambda x: abs(x).max(axes),
            "norm2": lambda x: np.linalg.vector_norm(x, axis=axes),
            "var": lambda x: x.var(axes),
            "std": lambda x: x.std(axes),
            "and": lambda x: np.bitwise_and.reduce(x, axes),
            "or": lambda x: np.bitwise_or.reduce(x, axes),
            "xor": lambda x: np.bitwise_xor.reduce(x, axes),
        }
        first, *second = (functions[op] for op in self.ops)
        return (lambda x: (first(x), second[0](x))) if second else first

    def torch_functions(self, dtype: Any) -> dict[str, Function]:
        axes = self.axes or tuple(range(len(self.shape)))
        rows, last = (self.rows, -1) if len(axes) > 1 else (lambda x: x, axes[0])
        functions = self.shared_functions(axes, dtype) | {
            "prod": lambda x: rows(x).prod(last),
            "min": lambda x: x.amin(axes),
            "max": lambda x: x.amax(axes),
            "absmax": lambda x: x.abs().amax(axes),
            "norm2": lambda x: torch.linalg.vector_norm(x, 2, axes),
            "var": lambda x: x.var(axes, correction=0),
            "std": lambda x: x.std(axes, correction=0),
            "mean+var": lambda x: torch.var_mean(x, axes, correction=0)[::-1],
            "min+max": lambda x: (x.amin(axes), x.amax(axes)),
            "max+argmax": lambda x: tuple(rows(x).max(last)),
        }
        if self.type in data.FLOATS:
            functions["norm1"] = lambda x: torch.linalg.vector_norm(x, 1, axes)
        return functions

    def torch_peer(self, offsets: Tensor | None) -> Function | None:
        if not self.segments:
            return self.torch_functions(torch.int32 if self.output else None).get(self.op)
        if self.type in data.FLOATS:
            return lambda x: torch.segment_reduce(x, "sum", offsets=offsets, unsafe=True)
        return None

    def checker(self, x: Tensor, offsets: Tensor | None) -> Checker:
        if offsets is not None:
            sums, longest = data.sums_before(x)[offsets.long()].diff(), int(offsets.diff().max())
            return lambda got: data.compare(got[0], sums, math.sqrt(longest))
        wide = data.wide(x)
        expected = [self.expected(op, wide) for op in self.ops]
        root = math.sqrt(self.items / expected[0].numel())
        scales = {"sum": root, "mean": 1 / root, "norm1": 0, "norm2": 0, "var": 1, "std": 1}
        return lambda got: next(
            filter(None, map(data.compare, got, expected, map(scales.get, self.ops))), None
        )

    def expected(self, op: str, wide: Tensor) -> Tensor:
        if op == "prod" or op in BITS:
            return fold(self.rows(wide), getattr(torch, "mul" if op == "prod" else f"bitwise_{op}"))
        result: Tensor = self.torch_functions(None)[op](wide)
        return result


def fixed(gpu: bool) -> list[Case]:
    types = {"u32": "u32", "f32": "", "bf16": "", "u8": "", "f64": ""}
    cases: list[Case] = [
        Reduce("sum", type, (items,), output=output)
        for type, output in types.items()
        for items in case.contiguous_sizes(gpu)
    ]
    cases += [
        Reduce("sum", type, shape, segments=lengths, output=types[type])
        for type in ("u32", "f32")
        for shape, lengths in case.segment_distributions(gpu)
    ]
    if not gpu:
        return [
            *cases,
            *(Reduce(op, "f32", (n,)) for op in ("sum", "argmax") for n in (1000, 30_000_000)),
            *(Reduce("sum", "f32", (10_000_000, 3), (axis,)) for axis in (0, 1)),
            Reduce("sum", "f32", (30_000_000,), segments="=8"),
        ]
    return [
        *cases,
        *(Reduce(op, "f32", (1 << 28,)) for op in ("max", "max+argmax", "var")),
        Reduce("sum", "f32", (1 << 25, 3), (1,)),
        Reduce("sum", "bf16", (1 << 23, 17), (1,)),
        Reduce("argmax", "f32", (1 << 25, 3), (0,)),
        Reduce("argmax", "bf16", (16384, 8192), (1,)),
        Reduce("mean+var", "bf16", (256, 56, 56, 64), (0, 1, 2)),
    ]


def draw(random: Random, gpu: bool) -> Case:
    type = random.choice(data.FLOATS if random.random() < 0.7 else data.INTEGERS)
    op = random.choice(ANY_TYPE + (FLOATS_ONLY if type in data.FLOATS else BITS))
    shape, order = case.draw_layout(random, gpu, type)
    axes = sorted(random.sample(range(len(shape)), random.randint(1, max(1, len(shape) - 1))))
    return Reduce(op, type, shape, tuple(axes) if len(shape) > 1 else (), order, drawn=True)


def ours(c: Case) -> bool:
    return c.family == "reduce"


FIRST_CALL = Reduce("sum", "f32", (1 << 14,))
TARGETS = {
    "gpu": [
        Target(
            "contiguous reduce, speed over CUB's",
            lambda c: ours(c) and c.whole and c.large,
            lambda r: r.ratio("cub"),
            0.98,
        ),
        share_target("reduce over any axes", lambda c: ours(c) and not c.segments, 0.8),
        share_target("segmented reduce", lambda c: ours(c) and bool(c.segments), 0.6),
        case.launch_target("reduce", ours),
    ]
}
