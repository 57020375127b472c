"""Top-k and the k-th value: the cases, their peers and their targets."""

import ctypes
import dataclasses
from collections.abc import Callable, Sequence
from ctypes import POINTER, c_bool, c_int32, c_size_t
from random import Random
from typing import Any

import lanefold
import numpy as np
import torch
from torch import Tensor

from bench import case, clib, contenders, data, keys
from bench.case import Case, Checker, Function, Target

LARGEST_TARGET_K = 2048
MOST_DRAWN_ON_CPU = 2e7  # the check takes seconds on that many


class Options(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("axis", c_int32),
        ("descending", c_bool),
        ("offsets", POINTER(clib.View)),
    )


@dataclasses.dataclass(frozen=True)
class Topk(Case):
    """The operations are "largest", the k largest keys, and "kth", the k-th smallest. Both give
    values and i64 indices."""

    family = "topk"
    k: int = 1
    distribution: str = "normal"

    @property
    def axis(self) -> int:
        return self.axes[0] if self.axes else 0

    @property
    def largest(self) -> bool:
        return self.op == "largest"

    @property
    def details(self) -> list[str]:
        return [f"k={self.k}", self.distribution]

    def scratch_bound(self, x: Tensor, outputs: Sequence[Tensor]) -> int:
        sorts = self.largest and self.k > LARGEST_TARGET_K // 2
        copies = (2 * x.nbytes + 8 * self.items) * 11 // 10 + 8 * self.items
        return (copies if sorts else x.nbytes + self.items) + (28 << 20)

    def inputs(self, pool: Tensor) -> tuple[Tensor, Tensor | None]:
        return super().inputs(keys.draw(self.distribution, self.type, self.items, str(pool.device)))

    def outputs(self, x: Tensor, offsets: Tensor | None) -> list[Tensor]:
        shape, axis = (list(x.shape), self.axis) if offsets is None else ([len(offsets) - 1], 1)
        shape[axis : axis + 1] = [self.k] * self.largest
        return [x.new_empty(shape), x.new_empty(shape, dtype=torch.int64)]

    def python_call(self, offsets: Any) -> Function:
        k, axis, take = self.k, self.axis, lanefold.topk if self.largest else lanefold.kth
        return lambda x: take(x, k, axis, offsets=offsets)

    def c_call(
        self, x: Tensor, offsets: Tensor | None, outputs: list[Tensor]
    ) -> tuple[str, list[Any]]:
        options = Options(ctypes.sizeof(Options), self.axis, self.largest, clib.view(offsets))
        arguments = [clib.view(x), self.k, *map(clib.view, outputs), ctypes.pointer(options)]
        return "lf_topk" if self.largest else "lf_kth", arguments

    def numpy_peer(self, offsets: Any) -> Function | None:
        axis = self.axis

        def kth(x: Any) -> Any:
            k = min(self.k, x.shape[axis])  # the harness first tries a slice
            places = np.argpartition(x, k - 1, axis).take([k - 1], axis)
            return np.take_along_axis(x, places, axis).squeeze(axis), places.squeeze(axis)

        def largest(x: Any) -> Any:
            k = min(self.k, x.shape[axis])
            places = np.argpartition(x, -k, axis).take(np.arange(-k, 0), axis)
            order = np.flip(np.take_along_axis(x, places, axis).argsort(axis), axis)
            places = np.take_along_axis(places, order, axis)
            return np.take_along_axis(x, places, axis), places

        return None if self.segments else largest if self.largest else kth

    def torch_peer(self, offsets: Tensor | None) -> Function | None:
        def take(x: Tensor) -> Any:
            k = min(self.k, x.shape[self.axis])  # the harness first tries a slice
            return tuple((torch.topk if self.largest else torch.kthvalue)(x, k, self.axis))

        return None if self.segments else take

    def more_peers(self, x: Tensor, offsets: Tensor | None, stream: int) -> dict[str, Any]:
        address = x.is_cuda and contenders.find_cub("cub_topk", self.type)
        if not (address and self.whole and self.largest):
            return {}
        return {"cub": contenders.CubCall(address, x, None, self.outputs(x, None), stream)}

    def expected(self, x: Tensor, offsets: Tensor | None) -> list[Tensor]:
        first, count = (0, self.k) if self.largest else (self.k - 1, 1)
        ordered, places = torch.sort(x, dim=self.axis, descending=self.largest, stable=True)
        if offsets is None:
            found = [each.narrow(self.axis, first, count) for each in (ordered, places)]
            return found if self.largest else [each.squeeze(self.axis) for each in found]
        segments = torch.bucketize(places, offsets.long(), right=True)
        places = places[segments.argsort(stable=True)]
        at = offsets[:-1, None] + torch.arange(first, first + count, device=x.device)
        real, places = at < offsets[1:, None], places[at.clamp(max=len(x) - 1)]
        found = [x[places].where(real, 0), places.where(real, -1)]
        return found if self.largest else [each.squeeze(1) for each in found]

    def checker(self, x: Tensor, offsets: Tensor | None) -> Checker:
        expected = self.expected(x, offsets)
        return lambda got: next(filter(None, map(data.compare, got, expected)), None)


def shapes(items: int) -> list[tuple[case.Shape, int, int]]:
    """With the axis and k of each."""
    rows = [(4, 2), (16, 4), (64, 6), (256, 8), (256, 32), (1024, 8), (1024, 256), (4096, 50)]
    rows += [(8192, 2048), (32768, 50), (131072, 50), (131072, 2048), (items // 16, 256)]
    columns = [(64, 8), (4096, 50), (items // 64, 50)]
    return [
        *(((items // length, length), 1, k) for length, k in rows),
        *(((length, items // length), 0, k) for length, k in columns),
        ((1, 131072), 1, 50),
        ((32, 131072), 1, 50),
        ((64, 4096), 1, 50),
    ]


def fixed(gpu: bool) -> list[Case]:
    sizes = [1 << power for power in (10, 12, 14, 16, 17, 20, 22, 24, 28)] if gpu else [1000, 10**6]
    items = 1 << (26 if gpu else 22)
    kinds = [("f32", name) for name in keys.DISTRIBUTIONS]
    kinds += [("bf16" if gpu else "i32", "normal"), ("i64", "uniform")]
    cases: list[Case] = []
    for type, name in kinds:
        each = [
            Topk("largest", type, (size,), k=k)
            for size in sizes
            for k in (8, 100, LARGEST_TARGET_K)
            if k <= size
        ]
        each += [Topk("largest", type, shape, (axis,), k=k) for shape, axis, k in shapes(items)]
        each += [
            Topk("largest", type, (items,), segments=lengths, k=2 if lengths == "4" else 8)
            for lengths in case.segment_lengths(items)
        ]
        each += [
            Topk("kth", type, (items // length, length), (1,), k=length // 2)
            for length in (9, 1024, 131072, items)
        ]
        each += [Topk("largest", type, (items,), k=k) for k in (10**4, 10**6)]
        cases += [dataclasses.replace(one, distribution=name) for one in each]
    return cases


def draw(random: Random, gpu: bool) -> Case:
    type = random.choice(data.FLOATS if random.random() < 0.6 else data.INTEGERS)
    while True:
        shape, order = case.draw_layout(random, gpu, type)
        if gpu or np.prod(shape) <= MOST_DRAWN_ON_CPU:
            break
    axis = random.randrange(len(shape))
    k = round(min(shape[axis], LARGEST_TARGET_K) ** random.random())
    axes, name = (axis,) * (len(shape) > 1), random.choice(keys.DISTRIBUTIONS)
    return Topk("largest", type, shape, axes, order, drawn=True, k=k, distribution=name)


def target(text: str, applies: Callable[[Topk], bool], goal: float, peer: str = "") -> Target:
    def chosen(c: Case) -> bool:
        return isinstance(c, Topk) and c.largest and c.k <= LARGEST_TARGET_K and applies(c)

    return Target(text, chosen, lambda result: result.ratio(peer), goal)


FIRST_CALL = Topk("largest", "f32", (1 << 14,), k=8)
TARGETS = {
    "gpu": [
        target("top-k, over PyTorch", lambda c: not c.segments, 4, "torch"),
        target("top-k of one line, over CUB's unsorted one", lambda c: c.whole, 1, "cub"),
    ],
    "cpu": [
        target("top-k of 1e6 keys or more, over the best peer", lambda c: c.items >= 10**6, 3),
        target("top-k of 1,000 keys, over the best peer", lambda c: c.items == 1000, 0.9),
    ],
}
