"""Merges of two sorted runs: the cases, their peers and their targets."""

import dataclasses
from collections.abc import Callable, Sequence
from random import Random
from typing import Any

import lanefold
import numpy as np
import torch
from torch import Tensor

from bench import case, clib, contenders, data, keys
from bench.case import SMALL_ITEMS, Case, Checker, Function, Result, Target

WIDE_TYPES = ("i32", "f32", "i64", "f64")
NEAR_THE_LIMIT = 0.8  # a share that counts as twice the peer's speed, if that is out of reach


@dataclasses.dataclass(frozen=True)
class Merge(Case):
    """The shape is the result's. Keys are drawn for both runs together, so "sorted" and "reversed"
    give runs that do not interleave. The second run takes the place of the offsets."""

    family = "merge"
    distribution: str = "uniform"
    percent: int = 50  # of the keys, in the first run

    @property
    def details(self) -> list[str]:
        return [self.distribution, *[f"first={self.percent}%"] * (self.percent != 50)]

    @property
    def split(self) -> int:
        return max(self.items * self.percent // 100, 1)

    @property
    def reads(self) -> int:
        """Of the first run, which so stands for the values too."""
        return 1 + round(self.items / self.split) * (self.op == "pairs")

    def inputs(self, pool: Tensor) -> tuple[Tensor, Tensor | None]:
        both = keys.draw(self.distribution, self.type, self.items, str(pool.device))
        return both[: self.split].sort().values, both[self.split :].sort().values

    def values(self, device: object) -> Tensor:
        return keys.values(self.type, self.shape, 0, str(device))

    def outputs(self, x: Tensor, offsets: Tensor | None) -> list[Tensor]:
        moved = [torch.empty_like(self.values(x.device))] if self.op == "pairs" else []
        return [x.new_empty(self.shape), *moved]

    def python_call(self, offsets: Any) -> Function:
        if self.op == "keys":
            return lambda x: lanefold.merge(x, offsets)
        first, second = np.split(self.values("cpu").numpy(), [self.split])
        return lambda x: lanefold.merge_pairs(x, first, offsets, second)

    def c_call(
        self, x: Tensor, offsets: Tensor | None, outputs: list[Tensor]
    ) -> tuple[str, list[Any]]:
        if self.op == "keys":
            return "lf_merge", [*map(clib.view, [x, offsets, *outputs, None]), 0]
        first, second = self.values(x.device).tensor_split([self.split])
        return "lf_merge_pairs", [*map(clib.view, [x, first, offsets, second, *outputs, None]), 0]

    def numpy_peer(self, offsets: Any) -> Function | None:
        """Its stable sort finds the two runs, and merges them."""
        if self.op == "keys":
            return lambda x: np.sort(np.concatenate([x, offsets]), kind="stable")
        values = self.values("cpu").numpy()

        def merge(x: Any) -> Any:
            both = np.concatenate([x, offsets])
            order = both.argsort(kind="stable")
            return both[order], values[order]

        return merge

    def torch_peer(self, offsets: Tensor | None) -> Function | None:
        return None

    def more_peers(self, x: Tensor, offsets: Tensor | None, stream: int) -> dict[str, Any]:
        address = x.is_cuda and contenders.find_cub("cub_merge", f"{self.op} {self.type}")
        if not address:
            return {}
        values = self.values(x.device) if self.op == "pairs" else None
        return {
            "cub": contenders.CubCall(address, x, offsets, self.outputs(x, None), stream, values)
        }

    def scratch_bound(self, x: Tensor, outputs: Sequence[Tensor]) -> int:
        return sum(output.nbytes for output in outputs) // 100

    def checker(self, x: Tensor, offsets: Tensor | None) -> Checker:
        assert offsets is not None
        ordered, places = torch.cat([x, offsets]).sort(stable=True)
        expected = [ordered, *([self.values(x.device)[places]] if self.op == "pairs" else [])]
        return lambda got: next(filter(None, map(data.compare, got, expected)), None)


def fixed(gpu: bool) -> list[Case]:
    large = 1 << 26 if gpu else 10**7
    sizes = (1 << 10, 1 << 14, 1 << 17, 1 << 20, 1 << 24, 1 << 28) if gpu else (1000, 10**6)
    cases: list[Case] = []
    for op in "keys", "pairs":
        for type in WIDE_TYPES:
            cases += [Merge(op, type, (large,), distribution=name) for name in keys.DISTRIBUTIONS]
        cases += [Merge(op, type, (items,)) for type in ("i32", "f64") for items in sizes]
        cases += [Merge(op, "f32", (large,), percent=percent) for percent in (1, 10)]
    return cases + [Merge("keys", type, (4 * large,)) for type in ("u8", "i16", "f16", "bf16")]


def draw(random: Random, gpu: bool) -> Case:
    type = random.choice(data.FLOATS + data.INTEGERS)
    items = case.large_items(type) * random.uniform(1, 2) if gpu else 10 ** random.uniform(3, 7)
    op, name = random.choice(("keys", "pairs")), random.choice(keys.DISTRIBUTIONS)
    percent = random.choice((2, 10, 25, 50))
    return Merge(op, type, (int(items),), drawn=True, distribution=name, percent=percent)


def goal(text: str, applies: Callable[[Any], bool]) -> Target:
    """Twice the fastest peer's speed, or near the limit."""

    def figure(result: Result) -> float:
        by_share = 2 * result.share / NEAR_THE_LIMIT if result.case.large else 0
        return max(by_share, result.ratio()) if result.peers else by_share or np.nan

    return Target(f"{text}, over the best peer (80% of the limit counts as 2)", applies, figure, 2)


def is_merge(c: Case, large: bool) -> bool:
    return isinstance(c, Merge) and (c.items > SMALL_ITEMS) == large


FIRST_CALL = Merge("keys", "f32", (1 << 14,))
TARGETS = {
    "gpu": [
        goal("merge", lambda c: is_merge(c, True)),
        case.launch_target("merge", lambda c: isinstance(c, Merge)),
    ],
    "cpu": [goal("merge", lambda c: is_merge(c, True))],
}
