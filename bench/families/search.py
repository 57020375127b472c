"""Lower and upper bounds: the cases, their peers and their targets."""

import ctypes
import dataclasses
import math
from collections.abc import Sequence
from ctypes import c_bool, c_int32, c_size_t
from random import Random
from typing import Any

import lanefold
import numpy as np
import torch
from torch import Tensor

from bench import case, clib, contenders, data, keys
from bench.case import SMALL_ITEMS, Case, Checker, Function
from bench.families.merge import goal


class Options(ctypes.Structure):
    _fields_ = (("size", c_size_t), ("axis", c_int32), ("descending", c_bool))


@dataclasses.dataclass(frozen=True)
class Search(Case):
    """The shape is the queries'; with two axes, each row has its own keys. The keys, which take the
    place of the offsets, are drawn with the queries, and are uniform if those are in order."""

    family = "search"
    length: int = 1024  # of a line of keys
    distribution: str = "uniform"

    @property
    def large(self) -> bool:
        """There may be an i64 index for each item."""
        return self.items >= case.large_items(self.type, "i64")

    @property
    def details(self) -> list[str]:
        power = self.length >= 1024 and self.length.bit_count() == 1
        return [
            f"keys={f'2^{self.length.bit_length() - 1}' if power else self.length}",
            self.distribution,
        ]

    @property
    def side(self) -> Any:
        return "left" if self.op == "lower" else "right"

    def inputs(self, pool: Tensor) -> tuple[Tensor, Tensor | None]:
        shape = (*self.shape[:-1], self.length)
        ordered = self.distribution in ("sorted", "reversed")
        name, items = "uniform" if ordered else self.distribution, self.items + math.prod(shape)
        both = keys.draw(name, self.type, items, str(pool.device))
        queries = both[: self.items].view(self.shape)
        if ordered:
            queries = queries.sort(descending=self.distribution == "reversed").values
        return queries, both[self.items :].view(shape).sort().values

    def outputs(self, x: Tensor, offsets: Tensor | None) -> list[Tensor]:
        return [torch.empty_like(x, dtype=torch.int64)]

    def python_call(self, offsets: Any) -> Function:
        side = self.side
        return lambda x: lanefold.searchsorted(offsets, x, side=side)

    def c_call(
        self, x: Tensor, offsets: Tensor | None, outputs: list[Tensor]
    ) -> tuple[str, list[Any]]:
        options = ctypes.pointer(Options(ctypes.sizeof(Options), -1))
        return f"lf_{self.op}_bound", [*map(clib.view, [offsets, x, *outputs]), options]

    def numpy_peer(self, offsets: Any) -> Function | None:
        side = self.side
        return (lambda x: np.searchsorted(offsets, x, side)) if self.whole else None

    def torch_peer(self, offsets: Tensor | None) -> Function | None:
        assert offsets is not None
        return lambda x: torch.searchsorted(offsets, x, side=self.side)

    def more_peers(self, x: Tensor, offsets: Tensor | None, stream: int) -> dict[str, Any]:
        """`cub-sorted` must be told that the queries are in order."""
        names = {"cub": f"{self.op} {self.type}"}
        if self.distribution == "sorted":
            names["cub-sorted"] = f"{self.op} {self.type} sorted"
        return {
            peer: contenders.CubCall(address, x, offsets, self.outputs(x, None), stream)
            for peer, name in names.items()
            if x.is_cuda and self.whole and (address := contenders.find_cub("cub_merge", name))
        }

    def scratch_bound(self, x: Tensor, outputs: Sequence[Tensor]) -> int:
        return 0

    def checker(self, x: Tensor, offsets: Tensor | None) -> Checker:
        assert offsets is not None
        expected = torch.searchsorted(offsets, x, side=self.side)
        return lambda got: data.compare(got[0], expected)


def fixed(gpu: bool) -> list[Case]:
    items = 1 << (24 if gpu else 20)
    lengths = (16, 1 << 10, 1 << 16, 1 << 20, 4 * items)
    cases: list[Case] = [
        Search("lower", type, (items,), length=length, distribution=name)
        for type in ("i32", "f32", "i64")
        for length in lengths
        for name in (keys.DISTRIBUTIONS if length >= 1 << 20 else ["uniform"])
    ]
    cases += [Search("upper", type, (items,), length=1 << 16) for type in ("u8", "bf16", "f64")]
    cases += [
        Search("lower", "f32", (queries,), length=length)
        for queries in ((1 << 10, 1 << 14, 1 << 17) if gpu else (1000,))
        for length in (1 << 10, 1 << 20)
    ]
    rows = ((1, 64), (4, 4), (64, 64), (128, 1000), (1000, 16), (4096, 4096), (1 << 16, 1 << 18))
    return cases + [
        Search("lower", "f32", (4 * items // max(queries, length), queries), length=length)
        for queries, length in rows
    ]


def draw(random: Random, gpu: bool) -> Case:
    type = random.choice(data.FLOATS + data.INTEGERS)
    items = int(2 ** random.uniform(25, 26) if gpu else 10 ** random.uniform(3, 6.5))
    rows = 1 if random.random() < 0.5 else int(items ** random.uniform(0.1, 0.9))
    length = int((4 * items / rows) ** random.uniform(0.3, 1))
    shape = (items,) if rows == 1 else (rows, -(-items // rows))
    op, name = random.choice(("lower", "upper")), random.choice(keys.DISTRIBUTIONS)
    return Search(op, type, shape, drawn=True, length=length, distribution=name)


FIRST_CALL = Search("lower", "f32", (1 << 14,))
TARGETS = {
    device: [goal("search", lambda c: isinstance(c, Search) and c.items > SMALL_ITEMS)]
    for device in ("gpu", "cpu")
}
