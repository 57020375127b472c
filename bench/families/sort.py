"""Sorts: the cases, their peers and their targets."""

import ctypes
import dataclasses
import functools
from collections.abc import Callable, Sequence
from ctypes import POINTER, c_bool, c_int32, c_size_t
from random import Random
from typing import Any

import lanefold
import numpy as np
import torch
from torch import Tensor

from bench import case, clib, contenders, data, keys
from bench.case import SMALL_ITEMS, Case, Checker, Function, Result, Target

WIDE_TYPES = ("i32", "f32", "i64", "f64")
# CUB's segmented radix sort gives each segment a block, and would take seconds on more.
MOST_RADIX_SEGMENTS = 1 << 18
MOST_DRAWN_ON_CPU = 2e7  # the peers take seconds on that many


class Options(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("axis", c_int32),
        ("descending", c_bool),
        ("begin_bit", c_int32),
        ("end_bit", c_int32),
        ("offsets", POINTER(clib.View)),
    )


@dataclasses.dataclass(frozen=True)
class Sort(Case):
    """The operations are "keys", "pairs", whose values are as wide as the keys, and "indices"."""

    family = "sort"
    distribution: str = "uniform"

    @property
    def axis(self) -> int:
        return self.axes[0] if self.axes else 0

    @property
    def details(self) -> list[str]:
        return [self.distribution]

    @property
    def reads(self) -> int:
        return 2 if self.op == "pairs" else 1

    def scratch_bound(self, x: Tensor, outputs: Sequence[Tensor]) -> int:
        copies = sum(output.nbytes for output in outputs) + 2 * x.nbytes * (self.op == "indices")
        return copies + copies // 10

    def inputs(self, pool: Tensor) -> tuple[Tensor, Tensor | None]:
        return super().inputs(keys.draw(self.distribution, self.type, self.items, str(pool.device)))

    def values(self, device: object) -> Tensor:
        return keys.values(self.type, self.shape, self.axis, str(device))

    def outputs(self, x: Tensor, offsets: Tensor | None) -> list[Tensor]:
        if self.op == "indices":
            return [torch.empty_like(x, dtype=torch.int64)]
        moved = [torch.empty_like(self.values(x.device))] if self.op == "pairs" else []
        return [torch.empty_like(x), *moved]

    def python_call(self, offsets: Any) -> Function:
        axis, sort = self.axis, lanefold.sort if self.op == "keys" else lanefold.argsort
        if self.op != "pairs":
            return lambda x: sort(x, axis, False, offsets)
        values = self.values("cpu").numpy()
        return lambda x: lanefold.sort_pairs(x, values, axis, False, offsets)

    def c_call(
        self, x: Tensor, offsets: Tensor | None, outputs: list[Tensor]
    ) -> tuple[str, list[Any]]:
        options = Options(ctypes.sizeof(Options), self.axis, offsets=clib.view(offsets))
        name = {"keys": "lf_sort", "pairs": "lf_sort_pairs", "indices": "lf_argsort"}[self.op]
        second = [self.values(x.device) if self.op == "pairs" else None] * (self.op != "keys")
        return name, [*map(clib.view, [x, *second, *outputs]), ctypes.pointer(options)]

    def numpy_peer(self, offsets: Any) -> Function | None:
        if self.segments:
            return None
        return (
            functools.partial(np.sort, axis=self.axis) if self.op == "keys" else self.by("stable")
        )

    def by(self, kind: str) -> Function:
        """NumPy's argsort of that kind, and for pairs, which are in one line, its gathers."""
        order = functools.partial(np.argsort, axis=self.axis, kind=kind)
        if self.op == "indices":
            return order
        values = self.values("cpu").numpy()
        return lambda x: (x[(places := order(x))], values[places])

    def torch_peer(self, offsets: Tensor | None) -> Function | None:
        def sort(x: Tensor) -> Any:
            return self.results(*torch.sort(x, dim=self.axis, stable=self.op != "keys"))

        return None if self.segments else sort

    def results(self, ordered: Tensor, places: Tensor) -> tuple[Tensor, ...]:
        if self.op == "pairs":
            return ordered, self.values(places.device).gather(self.axis, places)
        return (ordered if self.op == "keys" else places,)

    def more_peers(self, x: Tensor, offsets: Tensor | None, stream: int) -> dict[str, Any]:
        if not x.is_cuda:
            if self.segments or self.op == "keys":
                return {}
            return {"unstable": contenders.PythonCall(self.by("quicksort"), self.numpy_input(x))}
        if self.arrangement == "rows":
            offsets = torch.arange(0, self.items + 1, self.shape[-1], device=x.device).int()
        algorithms = {"cub": self.arrangement if offsets is None else "segments"}
        if offsets is not None and offsets.numel() <= MOST_RADIX_SEGMENTS + 1:
            algorithms["cub-radix"] = "radix-segments"
        values = self.values(x.device) if self.op == "pairs" else None
        return {
            name: contenders.CubCall(address, x, offsets, self.outputs(x, None), stream, values)
            for name, algorithm in algorithms.items()
            if (address := contenders.find_cub("cub_sort", f"{self.op} {self.type} {algorithm}"))
        }

    def checker(self, x: Tensor, offsets: Tensor | None) -> Checker:
        if self.op == "keys" and offsets is None and not x.is_cuda and self.type != "bf16":
            expected: Sequence[Tensor] = [torch.from_numpy(np.sort(x.numpy(), self.axis))]
        else:
            expected = self.results(*keys.sort_stably(x, self.axis, offsets))
        return lambda got: next(filter(None, map(data.compare, got, expected)), None)


def lines(ops: Sequence[str], sizes: Sequence[int], distributions: Sequence[str]) -> list[Case]:
    return [
        Sort(op, type, (items,), distribution=distribution)
        for type in WIDE_TYPES
        for items in sizes
        for distribution in distributions
        for op in ops
    ]


def fixed(gpu: bool) -> list[Case]:
    large, small = ((1 << 24, 1 << 28), (1 << 10, 1 << 14, 1 << 17)) if gpu else ((10**6,), (1000,))
    cases = lines(("keys", "pairs" if gpu else "indices"), large + small, keys.DISTRIBUTIONS)
    cases += lines(("keys", "pairs", "indices"), [1 << 20, 1 << 26] if gpu else [10**7], ["normal"])
    items = 1 << (26 if gpu else 22)
    cases += [
        Sort(op, type, (items,), distribution="normal")
        for type in ("u8", "i16", "f16", "bf16")
        for op in ("keys", "indices")
    ]
    cases += [Sort(op, "i16", (items // 16, 25), (0,)) for op in ("keys", "indices")]
    kinds = [("keys", "i32", name) for name in (keys.DISTRIBUTIONS if gpu else ["uniform"])]
    kinds += [("pairs", "i32", "uniform")] * gpu
    kinds += [("keys", "f32", "normal"), ("indices", "f32", "normal")]
    for op, type, name in kinds:
        cases += [
            Sort(op, type, (items,), segments=lengths, distribution=name)
            for lengths in case.segment_lengths(items)
        ]
        cases += [
            Sort(op, type, (items // length, length), (1,), distribution=name)
            for length in (4, 16, 64, 100, 1024, 5000, 65536, items // 4)
        ]
    return cases


def draw(random: Random, gpu: bool) -> Case:
    type = random.choice(data.FLOATS if random.random() < 0.6 else data.INTEGERS)
    while True:
        shape, order = case.draw_layout(random, gpu, type)
        if gpu or np.prod(shape) <= MOST_DRAWN_ON_CPU:
            break
    axes = (random.randrange(len(shape)),) if len(shape) > 1 else ()
    op, name = random.choice(("keys", "indices")), random.choice(keys.DISTRIBUTIONS)
    return Sort(op, type, shape, axes, order, drawn=True, distribution=name)


def target(
    text: str, applies: Callable[[Sort], bool], goal: float, *peers: str, mean: bool = False
) -> Target:
    """Lanefold's speed over that of the fastest of those peers, or of all."""

    def figure(result: Result) -> float:
        return min(map(result.ratio, peers)) if peers else result.ratio()

    return Target(text, lambda c: isinstance(c, Sort) and applies(c), figure, goal, False, mean)


def long_line(c: Sort, scattered: bool) -> bool:
    return c.whole and c.items >= 1 << 24 and (c.distribution in ("uniform", "normal")) == scattered


def million(op: str) -> Callable[[Sort], bool]:
    return lambda c: c.op == op and c.whole and c.items >= 10**6


FIRST_CALL = Sort("keys", "f32", (1 << 14,))
TARGETS = {
    "gpu": [
        target("long sort, uniform or normal, over CUB", lambda c: long_line(c, True), 1.3, "cub"),
        target("long sort, other data, over CUB", lambda c: long_line(c, False), 0.95, "cub"),
        target("sort of up to 2^17 keys, over CUB", lambda c: c.items <= SMALL_ITEMS, 1.5, "cub"),
        target("sort by segments, over the best peer", lambda c: bool(c.segments), 3, mean=True),
        target("sort by rows, over the best peer", lambda c: c.arrangement == "rows", 3, mean=True),
        target("either, in the worst case", lambda c: c.arrangement in ("rows", "segments"), 1),
    ],
    "cpu": [
        target("sort of 1e6 keys or more, over NumPy", million("keys"), 1.8, "numpy"),
        target("argsort of as many, over the best peer", million("indices"), 3),
        target("the same, over the best stable peer", million("indices"), 3, "numpy", "torch"),
        target("sort of 1,000 keys, over the best peer", lambda c: c.shape == (1000,), 0.9),
    ],
}
