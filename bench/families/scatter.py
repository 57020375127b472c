"""Scatters: the cases, their peers and their targets."""

import dataclasses
import functools
from collections.abc import Sequence
from random import Random
from typing import Any

import lanefold
import numpy as np
import torch
from torch import Tensor

from bench import clib, contenders, data, indexing
from bench.case import Case, Checker, Function

START = 85  # of every item of an output that is checked
# PyTorch's deterministic mode is left out where an index repeats more often, to bound the run.
MOST_REPEATS = 1 << 16


class InPlace(contenders.Contender):
    """A peer that writes into an output of its own, which starts as the harness's outputs do."""

    def __init__(self, function: Function, output: Tensor) -> None:
        self.function, self.output = function, output

    def run(self, calls: int) -> None:
        for _ in range(calls):
            self.function(self.output)

    def results(self) -> Sequence[Tensor]:
        data.signed(self.output).fill_(START)
        self.run(1)
        return [self.output]


def deterministically(function: Function, output: Tensor) -> None:
    torch.use_deterministic_algorithms(True)
    try:
        function(output)
    finally:
        torch.use_deterministic_algorithms(False)


@dataclasses.dataclass(frozen=True)
class Scatter(indexing.Indexed):
    """The operations are "last", which is lf_scatter, "sum" and "max"."""

    family = "scatter"

    @property
    def repeats(self) -> float:
        spread = {"few": indexing.FEW, "equal": 1}.get(self.distribution, self.length)
        return self.shape[self.axis] / spread

    def scratch_bound(self, x: Tensor, outputs: Sequence[Tensor]) -> int:
        return 36 * (self.items if self.along else self.shape[self.axis]) + x.nbytes * 7 // 100

    def inputs(self, pool: Tensor) -> tuple[Tensor, Tensor | None]:
        x = super().inputs(pool)[0]
        if self.op == "max" and x.is_floating_point():
            x = x * START  # or none would pass it
        return x, self.indices(pool.device)

    def start(self, device: Any) -> Tensor:
        return torch.full(self.table_shape, START, dtype=data.dtype(self.type), device=device)

    def outputs(self, x: Tensor, offsets: Tensor | None) -> list[Tensor]:
        return [self.start(x.device)]

    def python_call(self, offsets: Any) -> Function:
        start, axis, along = data.to_numpy(self.start("cpu")), self.axis, self.along
        if self.op == "last":
            return lambda x: lanefold.scatter(start, offsets, x, axis, along=along)
        return lambda x: lanefold.scatter_reduce(start, offsets, x, self.op, axis, along=along)

    def c_call(
        self, x: Tensor, offsets: Tensor | None, outputs: list[Tensor]
    ) -> tuple[str, list[Any]]:
        arguments = [*map(clib.view, (x, offsets, *outputs)), self.options()]
        if self.op == "last":
            return "lf_scatter", arguments
        return "lf_scatter_reduce", [clib.operator(self.op), *arguments]

    def spread(self, indices: Tensor) -> Tensor:
        """An index for each value."""
        ones = [1] * (len(self.shape) - 1 - self.axis)
        return indices if self.along else indices.view(-1, *ones).expand(self.shape)

    def in_torch(self, x: Tensor, indices: Tensor) -> Function:
        """Changes an output, and returns it."""
        axis = self.axis
        if self.op == "max":
            spread = self.spread(indices)
            return lambda output: output.scatter_reduce_(axis, spread, x, "amax")
        adds = Tensor.scatter_add_ if self.along else Tensor.index_add_
        puts = Tensor.scatter_ if self.along else Tensor.index_copy_
        method: Any = adds if self.op == "sum" else puts
        return lambda output: method(output, axis, indices, x)

    def in_numpy(self, x: Any, indices: Any) -> Function:
        """Changes a copy of an output."""
        parts: list[Any] = [slice(None)] * self.axis + [indices]
        if self.along:
            parts = list(np.indices(self.shape, sparse=True))
            parts[self.axis] = indices
        where = tuple(parts)
        apply: Any = {"sum": np.add.at, "max": np.maximum.at}.get(self.op, np.ndarray.__setitem__)

        def scatter(start: Any) -> Any:
            output = start.copy()
            apply(output, where, x)
            return output

        return scatter

    def more_peers(self, x: Tensor, offsets: Tensor | None, stream: int) -> dict[str, Any]:
        assert offsets is not None
        output, scatter = self.start(x.device), self.in_torch(x, offsets)
        if not x.is_cuda:
            in_numpy = self.in_numpy(data.to_numpy(x), offsets.numpy())
            return {
                "torch": contenders.PythonCall(lambda start: scatter(start.clone()), output),
                "numpy": contenders.PythonCall(in_numpy, data.to_numpy(output)),
            }
        peers = {"torch": InPlace(scatter, output)}
        if self.repeats <= MOST_REPEATS:
            peers["deterministic"] = InPlace(functools.partial(deterministically, scatter), output)
        return peers

    def checker(self, x: Tensor, offsets: Tensor | None) -> Checker:
        assert offsets is not None
        expected = data.wide(self.start(x.device))
        if self.op == "last":
            steps = torch.arange(self.shape[self.axis], device=x.device)
            steps = dataclasses.replace(self, along=False).spread(steps)
            last = torch.full(self.table_shape, -1, device=x.device)
            last.scatter_reduce_(self.axis, self.spread(offsets), steps, "amax")
            expected = expected.where(last < 0, data.wide(x).gather(self.axis, last.clamp(0)))
        else:
            self.in_torch(data.wide(x), offsets)(expected)
        scale = START + self.repeats**0.5 if self.op == "sum" else None
        return lambda got: data.compare(got[0], expected, scale)


def fixed(gpu: bool) -> list[Case]:
    items = 1 << (26 if gpu else 23)
    kinds = [("last", "f32", name) for name in indexing.DISTRIBUTIONS]
    kinds += [("sum", "f32", name) for name in indexing.DISTRIBUTIONS]
    kinds += [("sum", "i32", name) for name in ("uniform", "sorted", "equal")]
    kinds += [("sum", "bf16", "uniform"), ("max", "i32", "uniform"), ("max", "f32", "uniform")]
    cases: list[Case] = [
        Scatter(op, type, shape, (axis,), length=length, along=along, distribution=name)
        for op, type, name in kinds
        for shape, axis, length, along in indexing.shapes(items)
    ]
    return cases + [
        Scatter(op, type, (n,), length=n)
        for op, type in (("last", "f32"), ("sum", "f32"), ("sum", "i32"))
        for n in (1000, 1 << 14, 1 << 17)
    ]


def draw(random: Random, gpu: bool) -> Case:
    op = random.choice(("last", "sum", "sum", "max"))
    type = random.choice(("f32", "f32", "f64", "i32", "i64"))
    return Scatter(op, type, **indexing.draw_fields(random, gpu, type))


def is_scatter(case: Case) -> bool:
    return isinstance(case, Scatter)


FIRST_CALL = Scatter("sum", "f32", (1 << 14,), length=1 << 14)
TARGETS = {
    "gpu": indexing.goals("scatter", is_scatter)
    + indexing.goals("scatter, beside the deterministic mode", is_scatter, "deterministic"),
    "cpu": indexing.goals("scatter", is_scatter),
}
