"""Adjacent difference, find first and run-length decode: the cases, their peers and targets."""

import ctypes
import dataclasses
from ctypes import POINTER, c_bool, c_int32, c_int64, c_size_t, c_void_p
from random import Random
from typing import Any

import lanefold
import numpy as np
import torch
from torch import Tensor

from bench import case, clib, contenders, data
from bench.case import SMALL_ITEMS, Case, Checker, Function
from bench.families.merge import goal

GREATER = 3


class Options(ctypes.Structure):
    _fields_ = (("size", c_size_t), ("axis", c_int32), ("right", c_bool))


class Condition(ctypes.Structure):
    _fields_ = (
        ("flags", POINTER(clib.View)),
        ("bits", c_bool),
        ("first_bit", c_int64),
        ("comparison", c_int32),
        ("value", c_void_p),
    )


ZERO = c_int64()


@dataclasses.dataclass(frozen=True)
class Sequential(Case):
    family = "sequence"

    def more_peers(self, x: Tensor, offsets: Tensor | None, stream: int) -> dict[str, Any]:
        name = f"{self.op} {self.type}"
        if not (x.is_cuda and self.whole and (address := contenders.find_cub("cub_merge", name))):
            return {}
        return {"cub": contenders.CubCall(address, x, None, self.outputs(x, None), stream)}


@dataclasses.dataclass(frozen=True)
class Difference(Sequential):
    """ "diff" is NumPy's. "left" keeps the first item, as CUB does. "in-place" does that to the
    output, which the check has filled with one value."""

    transposing: bool = False  # the result is row-major though the input is not

    @property
    def axis(self) -> int:
        return self.axes[0] if self.axes else 0

    @property
    def details(self) -> list[str]:
        return ["transposing"] * self.transposing

    def outputs(self, x: Tensor, offsets: Tensor | None) -> list[Tensor]:
        shape = tuple(n - (i == self.axis and self.op == "diff") for i, n in enumerate(self.shape))
        flat = x.new_zeros(int(np.prod(shape)))
        return [data.arrange(flat, shape, () if self.transposing else self.order)]

    def python_call(self, offsets: Any) -> Function:
        axis = self.axis
        return lambda x: lanefold.diff(x, axis=axis)

    def c_call(
        self, x: Tensor, offsets: Tensor | None, outputs: list[Tensor]
    ) -> tuple[str, list[Any]]:
        options = ctypes.pointer(Options(ctypes.sizeof(Options), self.axis))
        source = outputs[0] if self.op == "in-place" else x
        return "lf_adjacent_difference", [clib.view(source), clib.view(outputs[0]), options]

    def numpy_peer(self, offsets: Any) -> Function | None:
        axis = self.axis
        return lambda x: np.diff(x, axis=axis)

    def torch_peer(self, offsets: Tensor | None) -> Function | None:
        return (lambda x: torch.diff(x, dim=self.axis)) if self.op == "diff" else None

    def checker(self, x: Tensor, offsets: Tensor | None) -> Checker:
        source = torch.full_like(x, 85) if self.op == "in-place" else x
        first = None if self.op == "diff" else torch.zeros_like(x.narrow(self.axis, 0, 1))
        expected = torch.diff(source, dim=self.axis, prepend=first)
        return lambda got: data.compare(got[0], expected)


@dataclasses.dataclass(frozen=True)
class Find(Sequential):
    """Looks for a positive item. The share of the limit holds only where that is the last."""

    percent: int = 100  # of the way to the last item

    @property
    def details(self) -> list[str]:
        return [f"at={self.percent}%"]

    @property
    def place(self) -> int:
        return (self.items - 1) * self.percent // 100

    def inputs(self, pool: Tensor) -> tuple[Tensor, Tensor | None]:
        x = pool[: self.items].clone()
        x[: self.place].clamp_(max=0)
        x[self.place] = 1
        return x, None

    def outputs(self, x: Tensor, offsets: Tensor | None) -> list[Tensor]:
        return [x.new_empty((), dtype=torch.int64)]

    def python_call(self, offsets: Any) -> Function:
        return lambda x: lanefold.find_first(x, (">", 0))

    def c_call(
        self, x: Tensor, offsets: Tensor | None, outputs: list[Tensor]
    ) -> tuple[str, list[Any]]:
        condition = ctypes.pointer(Condition(comparison=GREATER, value=ctypes.addressof(ZERO)))
        return "lf_find_first", [clib.view(x), condition, clib.view(outputs[0]), 0]

    def numpy_peer(self, offsets: Any) -> Function | None:
        return lambda x: np.argmax(x > 0)

    def torch_peer(self, offsets: Tensor | None) -> Function | None:
        return lambda x: (x > 0).view(torch.uint8).argmax()

    def checker(self, x: Tensor, offsets: Tensor | None) -> Checker:
        return lambda got: data.compare(got[0], torch.tensor(self.place, device=x.device))


@dataclasses.dataclass(frozen=True)
class Decode(Sequential):
    """The shape is the result's. The lengths, which are i32, take the place of the offsets."""

    runs: str = "4"  # see data.offsets; or "sparse", where one run in 16 has 64 items

    @property
    def details(self) -> list[str]:
        return [f"runs={self.runs}"]

    def inputs(self, pool: Tensor) -> tuple[Tensor, Tensor | None]:
        items, device = self.shape[0], str(pool.device)
        lengths = data.offsets("=64" if self.runs == "sparse" else self.runs, items, device).diff()
        if self.runs == "sparse":
            lengths = torch.cat([lengths, lengths.new_zeros(15 * len(lengths))])
            lengths = lengths[torch.randperm(len(lengths), device=device)]
        return pool[: self.items].view(self.shape)[: len(lengths)], lengths

    def outputs(self, x: Tensor, offsets: Tensor | None) -> list[Tensor]:
        return [x.new_empty(self.shape)]

    def python_call(self, offsets: Any) -> Function:
        return lambda x: lanefold.run_length_decode(x, offsets)

    def c_call(
        self, x: Tensor, offsets: Tensor | None, outputs: list[Tensor]
    ) -> tuple[str, list[Any]]:
        return "lf_run_length_decode", [*map(clib.view, [x, offsets, *outputs, None]), 0]

    def numpy_peer(self, offsets: Any) -> Function | None:
        return lambda x: np.repeat(x, offsets, 0)

    def torch_peer(self, offsets: Tensor | None) -> Function | None:
        assert offsets is not None
        return lambda x: x.repeat_interleave(offsets, 0, output_size=self.shape[0])

    def checker(self, x: Tensor, offsets: Tensor | None) -> Checker:
        assert offsets is not None
        places = torch.arange(self.shape[0], dtype=torch.int32, device=x.device)
        expected = x[torch.searchsorted(offsets.cumsum(0).int(), places, side="right")]
        return lambda got: data.compare(got[0], expected)


def fixed(gpu: bool) -> list[Case]:
    sizes = [1 << 10, 1 << 14, 1 << 17, 1 << 20, 1 << 24] if gpu else [1000, 10**6]
    whole = "left" if gpu else "diff"  # CUB has the one, and NumPy the other
    cases: list[Case] = [Difference(whole, "f32", (items,)) for items in sizes]
    cases += [Find("find", "f32", (items,)) for items in sizes]
    cases += [Decode("decode", "f32", (items,)) for items in sizes]
    for type in "i8", "bf16", "f32", "i64":
        items = case.large_items(type) // (1 if gpu else 4)
        cases += [Difference(op, type, (items,)) for op in sorted({whole, "diff"})]
        cases += [
            Difference("diff", type, shape, (axis,))
            for length in (3, 100, 5001)
            for shape in ((items // length, length), (length, items // length))
            for axis in (0, 1)
            if length < 5001 or shape[1] == length
        ]
        cases += [Find("find", type, (items,), percent=percent) for percent in (0, 10, 100)]
        lengths = [*case.segment_lengths(items), "=1", "sparse"]
        cases += [Decode("decode", type, (items,), runs=runs) for runs in lengths]
    items = case.large_items("f32") // (1 if gpu else 4)
    cases += [Decode("decode", "f32", (items // width, width)) for width in (3, 1024)]
    if gpu:
        cases += [Difference("in-place", type, (case.large_items(type),)) for type in ("i8", "i32")]
        cases += [Difference("in-place", "i32", (1 << 14,))]
        cases += [Difference("in-place", "i32", (8192, 8192), (0,))]
        cases += [Difference("diff", "f32", (8192, 8192), (0,), (1, 0), transposing=True)]
    return cases


def draw(random: Random, gpu: bool) -> Case:
    type = random.choice(data.FLOATS + data.INTEGERS)
    shape, order = case.draw_layout(random, gpu, type)
    axes = (random.randrange(len(shape)),) if len(shape) > 1 else ()
    return Difference("diff", type, shape, axes, order, drawn=True)


FIRST_CALL = Difference("diff", "f32", (1 << 14,))
TARGETS = {
    device: [
        goal(text, lambda c, kind=kind: isinstance(c, kind) and c.items > SMALL_ITEMS)
        for text, kind in (("difference", Difference), ("find first", Find), ("decode", Decode))
    ]
    for device in ("gpu", "cpu")
}
