"""Scans: the cases, their peers and their targets."""

import ctypes
import math
from collections.abc import Sequence
from ctypes import POINTER, c_bool, c_int32, c_size_t, c_void_p
from random import Random
from typing import Any

import lanefold
import numpy as np
import torch
from torch import Tensor

from bench import case, clib, data
from bench.case import Case, Checker, Function, share_target

ANY_TYPE = ("sum", "sum", "sum", "prod", "min", "max")
BITS = ("and", "or", "xor")
# The names of the steps, which are NumPy's and PyTorch's both.
STEPS = {"sum": "add", "prod": "multiply", "min": "minimum", "max": "maximum"}
STEPS |= {op: f"bitwise_{op}" for op in BITS}


class Options(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("axis", c_int32),
        ("exclusive", c_bool),
        ("reverse", c_bool),
        ("initial", c_void_p),
        ("offsets", POINTER(clib.View)),
    )


class Scan(Case):
    family = "scan"

    @property
    def axis(self) -> int:
        return self.axes[0] if self.axes else 0

    @property
    def result_type(self) -> torch.dtype:
        return data.TYPES[self.output or clib.result_type(self.op, self.type)]

    def outputs(self, x: Tensor, offsets: Tensor | None) -> list[Tensor]:
        return [torch.empty_like(x, dtype=self.result_type)]

    def python_call(self, offsets: Any) -> Function:
        op, axis, dtype, scan = self.op, self.axis, self.output or None, lanefold.scan
        return lambda x: scan(x, op, axis, offsets=offsets, dtype=dtype)

    def c_call(
        self, x: Tensor, offsets: Tensor | None, outputs: list[Tensor]
    ) -> tuple[str, list[Any]]:
        options = Options(ctypes.sizeof(Options), self.axis, offsets=clib.view(offsets))
        views = [clib.view(x), clib.view(outputs[0])]
        return "lf_scan", [clib.operator(self.op), *views, ctypes.pointer(options)]

    def numpy_peer(self, offsets: Any) -> Function | None:
        accumulate, axis = getattr(np, STEPS[self.op]).accumulate, self.axis
        dtype = data.numpy_type(data.NAMES[self.result_type])
        return None if self.segments else lambda x: accumulate(x, axis, dtype)

    def torch_peer(self, offsets: Tensor | None) -> Function | None:
        if self.segments or self.op in BITS:
            return None
        function, axis = getattr(torch, f"cum{self.op}"), self.axis
        if self.op in ("min", "max"):
            return lambda x: function(x, axis).values
        dtype = data.signed_type(self.result_type)
        return lambda x: function(x, axis, dtype=dtype)

    def checker(self, x: Tensor, offsets: Tensor | None) -> Checker:
        if self.op == "sum" and x.is_floating_point():
            sums, longest = self.sums(x, offsets)
            return lambda got: data.compare(got[0], sums, math.sqrt(longest))

        def check_steps(got: Sequence[Tensor]) -> str | None:
            """Where nothing rounds, a scan is right if each result follows from the one before."""
            steps = self.shape[self.axis] - 1
            results = data.signed(got[0])
            expected = data.signed(x).to(results.dtype, copy=True)
            later, earlier = (
                expected.narrow(self.axis, 1, steps),
                results.narrow(self.axis, 0, steps),
            )
            getattr(torch, STEPS[self.op])(later, earlier, out=later)
            if offsets is not None:
                starts = offsets[:-1].long()
                expected[starts] = data.signed(x)[starts].to(results.dtype)
            return data.compare(results, expected)

        return check_steps

    def sums(self, x: Tensor, offsets: Tensor | None) -> tuple[Tensor, int]:
        """From one flat scan, the only kind that PyTorch is quick at for every shape. Also gives
        the length of the longest line."""
        lines = x.movedim(self.axis, -1)
        before = data.sums_before(lines)
        if offsets is None:
            starts = before[:-1].view(lines.shape)[..., :1]
            return (before[1:].view(lines.shape) - starts).movedim(-1, self.axis), lines.shape[-1]
        marks = torch.zeros_like(x, dtype=torch.int64)
        marks[offsets[1:-1].long()] = 1
        return before[1:] - before[offsets.long()][marks.cumsum_(0)], int(offsets.diff().max())


def fixed(gpu: bool) -> list[Case]:
    cases: list[Case] = [
        Scan("sum", type, (items,), output=type)
        for type in ("u32", "f32", "bf16", "u8", "f64")
        for items in case.contiguous_sizes(gpu)
    ]
    cases += [
        Scan("sum", type, shape, segments=lengths, output=type)
        for type in ("u32", "f32")
        for shape, lengths in case.segment_distributions(gpu)
    ]
    if gpu:
        return cases + [Scan("sum", "f32", (1 << 20, 64), (axis,)) for axis in (0, 1)]
    return cases + [Scan("sum", "f32", (items,)) for items in (1000, 30_000_000)]


def draw(random: Random, gpu: bool) -> Case:
    type = random.choice(data.FLOATS if random.random() < 0.7 else data.INTEGERS)
    op = random.choice(ANY_TYPE if type in data.FLOATS else ANY_TYPE + BITS)
    shape, order = case.draw_layout(random, gpu, type)
    axes = (random.randrange(len(shape)),) if len(shape) > 1 else ()
    return Scan(op, type, shape, axes, order, drawn=True)


def ours(c: Case) -> bool:
    return isinstance(c, Scan)


FIRST_CALL = Scan("sum", "f32", (1 << 14,))
TARGETS = {
    "gpu": [
        share_target("contiguous scan", lambda c: ours(c) and c.whole, 0.85),
        share_target("scan along any axis", lambda c: ours(c) and len(c.shape) > 1, 0.6),
        share_target("segmented scan", lambda c: ours(c) and bool(c.segments), 0.6),
        case.launch_target("scan", ours),
    ]
}
