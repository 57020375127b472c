"""Selection, partition and non-zeros: the cases, their peers and their targets."""

import ctypes
import dataclasses
from collections.abc import Callable, Sequence
from ctypes import POINTER, c_bool, c_int32, c_int64
from random import Random
from typing import Any

import lanefold
import numpy as np
import torch
from torch import Tensor

from bench import case, clib, contenders, data, keys
from bench.case import SMALL_ITEMS, Case, Checker, Function, Result, Target

LESS_EQUAL = 2
SAMPLE = 1 << 16


class Condition(ctypes.Structure):
    _fields_ = (
        ("flags", POINTER(clib.View)),
        ("bits", c_bool),
        ("first_bit", c_int64),
        ("comparison", c_int32),
        ("value", POINTER(c_int64)),
    )


@dataclasses.dataclass(frozen=True)
class Compaction(Case):
    """The outputs have exactly the room that they need, and the counts come last."""

    distribution: str = "uniform"

    def expected(self, x: Tensor, second: Tensor | None) -> Sequence[Tensor]:
        function = self.torch_peer(second)
        assert function
        return tuple(function(x))

    def counts(self, parts: Sequence[Tensor]) -> list[int]:
        return [len(parts[0])]

    def outputs(self, x: Tensor, offsets: Tensor | None) -> list[Tensor]:
        parts = self.expected(x, offsets)
        counts = x.new_empty(len(self.counts(parts)), dtype=torch.int64)
        return [*map(torch.empty_like, parts), counts]

    def scratch_bound(self, x: Tensor, outputs: Sequence[Tensor]) -> int:
        return x.nbytes // 50 + (x.nbytes + x.numel()) * bool(self.order)

    def checker(self, x: Tensor, offsets: Tensor | None) -> Checker:
        parts = self.expected(x, offsets)
        wanted = [*parts, torch.tensor(self.counts(parts), device=x.device)]
        return lambda got: next(filter(None, map(data.compare, got, wanted)), None)

    def cub(self, x: Tensor, outputs: list[Tensor], stream: int, values: Tensor | None) -> Any:
        address = x.is_cuda and contenders.find_cub("cub_select", f"{self.op} {self.type}")
        if not address or not self.whole:
            return {}
        count = x.new_empty(2, dtype=torch.int32)
        call = contenders.CubCall(address, x, count, outputs, stream, values)
        call.arguments.append(values)  # keeps them alive
        return {"cub": call}


@dataclasses.dataclass(frozen=True)
class Select(Compaction):
    """An item passes if it is at most a bound, which a share `kept` of them are. The operations
    "mask", "nonzero" and "argwhere" are given the answers as bools."""

    family = "select"
    kept: float = 0.5
    bounds: list[Any] = dataclasses.field(default_factory=list, compare=False)  # set by `inputs`

    @property
    def details(self) -> list[str]:
        return [self.distribution, f"kept={self.kept}"]

    @property
    def parts(self) -> int:
        return {"two-way": 2, "three-way": 3}.get(self.op, 1)

    def inputs(self, pool: Tensor) -> tuple[Tensor, Tensor | None]:
        items = keys.draw(self.distribution, self.type, self.items, str(pool.device))
        sample = items[:: max(self.items // SAMPLE, 1)].sort().values
        shares = self.kept, (1 + self.kept) / 2
        self.bounds[:] = [sample[round(share * (len(sample) - 1))].item() for share in shares]
        if self.kept in (0, 1):
            self.bounds[0] = (items.max() if self.kept else items.min()).item()
        x = data.arrange(items, self.shape, self.order)
        if self.op in ("nonzero", "argwhere"):
            return x <= self.bounds[0], None
        return x, x <= self.bounds[0] if self.op == "mask" else None

    def counts(self, parts: Sequence[Tensor]) -> list[int]:
        return list(map(len, parts))

    def peer(self, library: Any, mask: Any) -> Function:
        """NumPy and PyTorch spell these alike."""
        low, high = self.bounds
        functions: dict[str, Function] = {
            "mask": lambda x: (x[mask],),
            "compare": lambda x: (x[x <= low],),
            "two-way": lambda x: (x[(first := x <= low)], x[~first]),
            "three-way": lambda x: (x[(a := x <= low)], x[(b := x <= high) ^ a], x[~b]),
            "nonzero": lambda x: library.where(x.ravel()),
            "argwhere": lambda x: (library.argwhere(x),),
        }
        return functions[self.op]

    def numpy_peer(self, offsets: Any) -> Function:
        return self.peer(np, offsets)

    def torch_peer(self, offsets: Tensor | None) -> Function:
        return self.peer(torch, offsets)

    def outputs(self, x: Tensor, offsets: Tensor | None) -> list[Tensor]:
        return [output.contiguous() for output in super().outputs(x, offsets)]

    def python_call(self, offsets: Any) -> Function:
        tests = [("<=", bound) for bound in self.bounds]
        functions: dict[str, Function] = {
            "mask": lambda x: lanefold.select(x, offsets),
            "compare": lambda x: lanefold.select(x, tests[0]),
            "two-way": lambda x: lanefold.partition(x, tests[0]),
            "three-way": lambda x: lanefold.partition(x, tests[0], tests[1]),
            "nonzero": lanefold.flatnonzero,
            "argwhere": lanefold.argwhere,
        }
        return functions[self.op]

    def bound_words(self, dtype: torch.dtype) -> list[int]:
        """The bits of each bound."""
        bits = torch.tensor(self.bounds, dtype=dtype).view(data.TYPES[f"i{8 * dtype.itemsize}"])
        return [int(word) for word in bits]

    def c_call(
        self, x: Tensor, offsets: Tensor | None, outputs: list[Tensor]
    ) -> tuple[str, list[Any]]:
        views = list(map(clib.view, outputs))
        if self.op in ("nonzero", "argwhere"):
            return "lf_nonzero", [clib.view(x), *views, 0]
        conditions = (Condition * 2)(Condition(clib.view(offsets)))
        for i, word in enumerate(self.bound_words(x.dtype) if offsets is None else []):
            conditions[i].comparison = LESS_EQUAL
            conditions[i].value = ctypes.pointer(c_int64(word))
        if self.parts == 1:
            return "lf_select", [clib.view(x), conditions, views[0], 0, views[1], 0]
        parts = (POINTER(clib.View) * self.parts)(*views[:-1])
        return "lf_partition", [clib.view(x), conditions, self.parts - 1, parts, views[-1], 0]

    def more_peers(self, x: Tensor, offsets: Tensor | None, stream: int) -> dict[str, Any]:
        if x.dtype == torch.bool or not x.is_cuda:
            return {}
        sizes = self.counts(self.expected(x, offsets))
        parts = list(x.new_empty(sum(sizes)).split(sizes))
        words = torch.tensor([*self.bound_words(x.dtype), sizes[0]])
        outputs = parts if self.parts == 3 else parts[:1]
        return dict(self.cub(x, outputs, stream, words if offsets is None else offsets))


def fixed(gpu: bool) -> list[Case]:
    large, small = (1 << 28, (1 << 10, 1 << 14, 1 << 17)) if gpu else (10**7, (1000,))
    others = (1 << 20, 1 << 24, 1 << 26) if gpu else (10**6,)
    kinds = [(op, type) for op in ("mask", "compare") for type in ("i32", "f32", "i64")]
    kinds += [("two-way", "i32"), ("three-way", "i32")]
    cases: list[Case] = [
        Select(op, type, (items,)) for op, type in kinds for items in (*small, *others, large)
    ]
    for op in "mask", "compare", "two-way":
        cases += [Select(op, "i32", (large,), distribution=name) for name in keys.DISTRIBUTIONS[1:]]
        cases += [Select(op, "i32", (large,), kept=kept) for kept in (0, 0.01, 0.1, 0.99, 1)]
    cases += [Select(op, type, (large,)) for op in ("mask", "compare") for type in ("u8", "bf16")]
    cases += [Select("nonzero", "u8", (large,), kept=kept) for kept in (0.01, 0.5)]
    return [*cases, Select("argwhere", "u8", (large // 4000, 1000))]


def draw(random: Random, gpu: bool) -> Case:
    type = random.choice(data.FLOATS if random.random() < 0.6 else data.INTEGERS)
    shape, order = case.draw_layout(random, gpu, type)
    op, name = random.choice(("mask", "compare", "two-way")), random.choice(keys.DISTRIBUTIONS)
    kept = random.choice((0.01, 0.1, 0.5, 0.9))
    return Select(op, type, shape, order=order, drawn=True, distribution=name, kept=kept)


def ratio_target(text: str, applies: Callable[[Case], bool], goal: float, peer: str = "") -> Target:
    def figure(result: Result) -> float:
        return result.ratio(peer)

    return Target(text, applies, figure, goal)


def selects(c: Case) -> bool:
    return c.whole and c.op in ("mask", "compare")


FIRST_CALL = Select("mask", "f32", (1 << 14,))
TARGETS = {
    "gpu": [
        case.share_target("select and partition", lambda c: c.family == "select" and c.whole, 0.8),
        ratio_target(
            "the same of up to 2^17 items, over CUB",
            lambda c: c.family == "select" and c.items <= SMALL_ITEMS,
            1.5,
            "cub",
        ),
    ],
    "cpu": [
        ratio_target(
            "select of 1e6 items or more, over the best peer",
            lambda c: c.family == "select" and selects(c) and c.items >= 10**6,
            3,
        ),
        ratio_target(
            "select of 1,000 items, over the best peer",
            lambda c: c.family == "select" and c.shape == (1000,),
            0.9,
        ),
    ],
}
