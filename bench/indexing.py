"""What the benchmarks of gather and scatter share: their cases' shapes and indices."""

import ctypes
import dataclasses
import math
from collections.abc import Callable, Iterator
from ctypes import POINTER, c_bool, c_int32, c_size_t
from random import Random
from typing import Any

import torch
from torch import Tensor

from bench import case, clib
from bench.case import Case, Function, Result, Shape, Target

DISTRIBUTIONS = ("uniform", "normal", "sorted", "reversed", "few", "equal")
FEW = 16
NEAR_THE_LIMIT = 0.8


class Options(ctypes.Structure):
    """A scatter's; with `flags` 0, also a gather's up to its fill."""

    _fields_ = (
        ("size", c_size_t),
        ("axis", c_int32),
        ("along", c_bool),
        ("flags", c_bool * 2),
        ("pointer", POINTER(clib.View)),
    )


def draw_indices(distribution: str, shape: Shape, axis: int, length: int, device: str) -> Tensor:
    torch.manual_seed(4)
    if distribution == "normal":
        spread = torch.randn(shape, device=device).mul_(length / 16).add_(length / 2)
        return spread.long().clamp_(0, length - 1)
    if distribution in ("few", "equal"):
        choices = torch.randint(length, (FEW if distribution == "few" else 1,), device=device)
        return choices[torch.randint(len(choices), shape, device=device)]
    indices = torch.randint(length, shape, device=device)
    if distribution == "uniform":
        return indices
    return indices.sort(dim=axis, descending=distribution == "reversed").values


@dataclasses.dataclass(frozen=True)
class Indexed(Case):
    """The shape is that of the list: a gather's output, or a scatter's values."""

    length: int = 1  # of the table's indexed axis
    along: bool = False
    distribution: str = "uniform"

    @property
    def large(self) -> bool:
        """There may be an i64 index for each item."""
        return self.items >= case.large_items(self.type, "i64")

    @property
    def axis(self) -> int:
        return self.axes[0] if self.axes else 0

    @property
    def table_shape(self) -> Shape:
        return (*self.shape[: self.axis], self.length, *self.shape[self.axis + 1 :])

    @property
    def details(self) -> list[str]:
        power = self.length >= 1024 and self.length.bit_count() == 1
        length = f"2^{self.length.bit_length() - 1}" if power else self.length
        return [f"of={length}", *["along"] * self.along, self.distribution]

    def indices(self, device: object) -> Tensor:
        shape, axis = (self.shape, self.axis) if self.along else ((self.shape[self.axis],), 0)
        return draw_indices(self.distribution, shape, axis, self.length, str(device))

    def options(self) -> Any:
        return ctypes.pointer(Options(ctypes.sizeof(Options), self.axis, self.along))

    def numpy_peer(self, offsets: Any) -> Function | None:
        return None

    def torch_peer(self, offsets: Tensor | None) -> Function | None:
        return None


def shapes(items: int) -> Iterator[tuple[Shape, int, int, bool]]:
    """A list's shape, the axis, the table's length and the form: rows of 1 to 4,096 items, and
    then inner and outer axes of both forms."""
    for length in (1 << 10, 1 << 20, items // 4):
        yield (items // 4,), 0, length, False
    for width in (3, 16, 33, 128, 1001, 4096):
        yield (items // width, width), 0, items // width, False
    yield (items // 512, 512), 0, items // 512 // 16, False
    for width in (16, 1024, 50000):
        yield (items // width, width), 1, width, False
        yield (items // 4 // width, width), 1, width, True
    for rows in (16, 4096):
        yield (rows, items // 4 // rows), 0, rows, True


def draw_fields(random: Random, gpu: bool, type: str) -> dict[str, Any]:
    while True:
        shape, order = case.draw_layout(random, gpu, type, "i64")
        if gpu or math.prod(shape) <= 1e7:
            break
    axis = random.randrange(len(shape))
    return {
        "shape": shape,
        "axes": (axis,),
        "order": order,
        "drawn": True,
        "length": max(1, round(shape[axis] ** random.choice((1, 1, random.random())))),
        "along": len(shape) > 1 and random.random() < 0.4,
        "distribution": random.choice(("uniform", *DISTRIBUTIONS)),
    }


def goals(text: str, applies: Callable[[Case], bool], *peers: str) -> list[Target]:
    """Twice the fastest of those peers or of all, unless Lanefold is near the limit."""

    def ratio(result: Result) -> float:
        return min(map(result.ratio, peers)) if peers else result.ratio()

    def progress(result: Result) -> float:
        return max(ratio(result) / 2, result.share / NEAR_THE_LIMIT)

    return [
        Target(f"{text}, speed-up", applies, ratio, 2, geometric_mean=True),
        Target(f"{text}, part of 2x or of 80% of the limit", applies, progress, 1),
    ]
