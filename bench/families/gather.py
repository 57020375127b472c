"""Gathers: the cases, their peers and their targets."""

import dataclasses
import math
from collections.abc import Sequence
from random import Random
from typing import Any

import lanefold
import numpy as np
import torch
from torch import Tensor

from bench import clib, contenders, data, indexing
from bench.case import Case, Checker, Function


@dataclasses.dataclass(frozen=True)
class Gather(indexing.Indexed):
    family = "gather"

    @property
    def title(self) -> list[str]:
        return [self.type]

    def scratch_bound(self, x: Tensor, outputs: Sequence[Tensor]) -> int:
        return 0

    def inputs(self, pool: Tensor) -> tuple[Tensor, Tensor | None]:
        values = pool[: math.prod(self.table_shape)]
        return data.arrange(values, self.table_shape, self.order), self.indices(pool.device)

    def outputs(self, x: Tensor, offsets: Tensor | None) -> list[Tensor]:
        return [x.new_empty(self.shape)]

    def python_call(self, offsets: Any) -> Function:
        axis, along = self.axis, self.along
        return lambda x: lanefold.gather(x, offsets, axis, along=along)

    def c_call(
        self, x: Tensor, offsets: Tensor | None, outputs: list[Tensor]
    ) -> tuple[str, list[Any]]:
        return "lf_gather", [*map(clib.view, (x, offsets, *outputs)), self.options()]

    def take(self, x: Tensor, indices: Any) -> Tensor:
        return (torch.gather if self.along else torch.index_select)(x, self.axis, indices)

    def more_peers(self, x: Tensor, offsets: Tensor | None, stream: int) -> dict[str, Any]:
        assert offsets is not None
        peers = {"torch": contenders.PythonCall(lambda x: self.take(x, offsets), x)}
        if not self.along:
            where = (slice(None),) * self.axis + (offsets,)
            peers["torch[]"] = contenders.PythonCall(lambda x: x[where], x)
        if not x.is_cuda:
            take: Any = np.take_along_axis if self.along else np.take
            indices = offsets.numpy()
            peers["numpy"] = contenders.PythonCall(
                lambda x: take(x, indices, self.axis), self.numpy_input(x)
            )
        return peers

    def checker(self, x: Tensor, offsets: Tensor | None) -> Checker:
        expected = self.take(x, offsets)
        return lambda got: data.compare(got[0], expected)


def fixed(gpu: bool) -> list[Case]:
    items = 1 << (26 if gpu else 23)
    cases: list[Case] = [
        Gather("", type, shape, (axis,), length=length, along=along, distribution=name)
        for type in ("f32", "bf16", "u8")
        for shape, axis, length, along in indexing.shapes(items)
        for name in (indexing.DISTRIBUTIONS if type == "f32" else ["uniform"])
    ]
    return cases + [Gather("", "f32", (n,), length=n) for n in (1000, 1 << 14, 1 << 17)]


def draw(random: Random, gpu: bool) -> Case:
    type = random.choice(data.FLOATS + data.INTEGERS)
    return Gather("", type, **indexing.draw_fields(random, gpu, type))


FIRST_CALL = Gather("", "f32", (1 << 14,), length=1 << 14)
TARGETS = dict.fromkeys(("gpu", "cpu"), indexing.goals("gather", lambda c: isinstance(c, Gather)))
