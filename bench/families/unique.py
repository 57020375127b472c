"""Runs of equal neighbours, and distinct keys: the cases, their peers and their targets."""

import dataclasses
from collections.abc import Sequence
from random import Random
from typing import Any

import lanefold
import numpy as np
import torch
from torch import Tensor

from bench import case, clib, data, keys
from bench.case import SMALL_ITEMS, Case, Function
from bench.families.select import Compaction, ratio_target

MOST_DRAWN_ON_CPU = 2e7  # the peers take seconds on that many


@dataclasses.dataclass(frozen=True)
class Unique(Compaction):
    """The operations are "neighbours", "by-key", "runs", "sorted" with counts, and "inverse" with
    that too. Each drawn key is repeated `run` times on average."""

    family = "unique"
    run: int = 1

    @property
    def details(self) -> list[str]:
        return [self.distribution, f"run={self.run}"]

    @property
    def sorts(self) -> bool:
        return self.op in ("sorted", "inverse")

    def inputs(self, pool: Tensor) -> tuple[Tensor, Tensor | None]:
        items = keys.draw(self.distribution, self.type, self.items, str(pool.device))
        if self.run > 1:
            torch.manual_seed(4)
            heads = torch.rand(self.items, device=pool.device) < 1 / self.run
            items = items[heads.cumsum(0, dtype=torch.int32).clamp_(max=self.items - 1)]
        x = data.arrange(items, self.shape, self.order)
        return x, keys.values(
            self.type, self.shape, 0, str(x.device)
        ) if self.op == "by-key" else None

    def scratch_bound(self, x: Tensor, outputs: Sequence[Tensor]) -> int:
        copies = 3 * x.nbytes + 8 * self.items if self.op == "inverse" else 2 * x.nbytes
        return copies + copies // 10 if self.sorts else super().scratch_bound(x, outputs)

    def outputs(self, x: Tensor, offsets: Tensor | None) -> list[Tensor]:
        """Lengths are i32, as CUB's are."""
        outputs = [output.contiguous() for output in super().outputs(x, offsets)]
        return [outputs[0], outputs[1].int(), outputs[2]] if self.op == "runs" else outputs

    def torch_peer(self, offsets: Tensor | None) -> Function:
        def by_key(x: Tensor) -> tuple[Tensor, Tensor]:
            assert offsets is not None
            heads = torch.cat([x.new_ones(1, dtype=torch.bool), x[1:] != x[:-1]])
            return x[heads], offsets[heads]

        functions: dict[str, Function] = {
            "neighbours": lambda x: (torch.unique_consecutive(x),),
            "by-key": by_key,
            "runs": lambda x: torch.unique_consecutive(x, return_counts=True),
            "sorted": lambda x: torch.unique(x, return_counts=True),
            "inverse": lambda x: torch.unique(x, return_inverse=True, return_counts=True),
        }
        return functions[self.op]

    def numpy_peer(self, offsets: Any) -> Function:
        def runs(x: Any) -> tuple[Any, ...]:
            x = x.ravel()
            heads = np.concatenate([[True], x[1:] != x[:-1]])
            if self.op == "runs":
                return x[(starts := np.flatnonzero(heads))], np.diff(starts, append=len(x))
            return (x[heads], offsets[heads]) if self.op == "by-key" else (x[heads],)

        inverse = self.op == "inverse"
        return (lambda x: np.unique(x, False, inverse, True)) if self.sorts else runs

    def python_call(self, offsets: Any) -> Function:
        functions: dict[str, Function] = {
            "neighbours": lanefold.unique_neighbours,
            "by-key": lambda x: lanefold.unique_by_key(x, offsets),
            "runs": lanefold.run_length_encode,
            "sorted": lambda x: lanefold.unique(x, return_counts=True),
            "inverse": lambda x: lanefold.unique(x, return_inverse=True, return_counts=True),
        }
        return functions[self.op]

    def c_call(
        self, x: Tensor, offsets: Tensor | None, outputs: list[Tensor]
    ) -> tuple[str, list[Any]]:
        unique, *rest, count = outputs
        calls: dict[str, tuple[str, list[Tensor | None]]] = {
            "neighbours": ("lf_unique_neighbours", [unique]),
            "by-key": ("lf_unique_by_key", [offsets, unique, *rest]),
            "runs": ("lf_run_length_encode", [unique, *rest, None]),
            "sorted": ("lf_unique", [unique, None, None, *rest]),
            "inverse": ("lf_unique", [unique, None, *rest]),
        }
        name, tensors = calls[self.op]
        return name, [*map(clib.view, [x, *tensors, count]), 0]

    def more_peers(self, x: Tensor, offsets: Tensor | None, stream: int) -> dict[str, Any]:
        if self.sorts or not x.is_cuda:
            return {}
        return dict(self.cub(x, self.outputs(x, offsets)[:-1], stream, offsets))


def fixed(gpu: bool) -> list[Case]:
    large, small = (1 << 28, (1 << 10, 1 << 14, 1 << 17)) if gpu else (10**7, (1000,))
    kinds = [("neighbours", "i32"), ("neighbours", "i64"), ("by-key", "i32"), ("runs", "i32")]
    sizes = (*small, 1 << 20, *[1 << 24, 1 << 26] * gpu, large)
    cases: list[Case] = [Unique(op, type, (items,), run=2) for op, type in kinds for items in sizes]
    for op in "neighbours", "runs":
        cases += [Unique(op, "i32", (large,), distribution=name) for name in keys.DISTRIBUTIONS]
        cases += [Unique(op, "i32", (large,), run=run) for run in (10, 100, 100000)]
        cases += [Unique(op, type, (large,), run=2) for type in ("u8", "bf16", "f32")]
    return cases + [
        Unique(op, "i32", (items,), distribution=name)
        for items in (small[0], 1 << (24 if gpu else 20))
        for name in keys.DISTRIBUTIONS
        for op in ("sorted", "inverse")
    ]


def draw(random: Random, gpu: bool) -> Case:
    type = random.choice(data.FLOATS if random.random() < 0.6 else data.INTEGERS)
    while True:
        shape, order = case.draw_layout(random, gpu, type)
        if gpu or np.prod(shape) <= MOST_DRAWN_ON_CPU:
            break
    op, name = random.choice(("neighbours", "runs")), random.choice(keys.DISTRIBUTIONS)
    run = random.choice((1, 2, 10, 1000))
    return Unique(op, type, shape, order=order, drawn=True, distribution=name, run=run)


def finds_runs(c: Case) -> bool:
    return isinstance(c, Unique) and c.whole and not c.sorts


FIRST_CALL = Unique("runs", "i32", (1 << 14,))
TARGETS = {
    "gpu": [
        case.share_target("unique of neighbours and run-length encoding", finds_runs, 0.8),
        ratio_target(
            "the same of up to 2^17 keys, over CUB",
            lambda c: finds_runs(c) and c.items <= SMALL_ITEMS,
            1.5,
            "cub",
        ),
    ],
    "cpu": [
        ratio_target(
            "unique of 1,000 keys, over the best peer",
            lambda c: c.family == "unique" and c.shape == (1000,),
            0.9,
        ),
    ],
}
