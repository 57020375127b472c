"""What the cases of cast, math and quantisation share. A storage format lies in a uint8 tensor,
packed along the last axis unless its name ends in _padded. Checks look at a sample of the items."""

import dataclasses
import functools
from collections.abc import Callable
from random import Random
from typing import Any

import numpy as np
import torch
from torch import Tensor

from bench import case, data
from bench.case import Case, Result, Shape, Target
from bench.model import formats
from bench.model.formats import Array

SAMPLED, ENDS = 1 << 14, 1 << 11
Index = tuple[Array, ...]


@dataclasses.dataclass(frozen=True)
class Itemwise(Case):
    @property
    def types(self) -> tuple[str, ...]:
        """Of the input and of the result."""
        return self.type, self.output

    @property
    def large(self) -> bool:
        return self.items >= case.large_items(*self.types)

    @property
    def details(self) -> list[str]:
        return ["large"] if self.large else []

    def arranged(self, pool: Tensor) -> Tensor:
        shape = data.stored_shape(self.type, self.shape)
        return data.arrange(pool[: int(np.prod(shape))], shape, self.order)

    def empty(self, x: Tensor, type: str, order: Shape) -> Tensor:
        """A result, whose axes are in that order but for a packed one."""
        shape = data.stored_shape(type, self.shape)
        items = x.new_empty(int(np.prod(shape)), dtype=data.dtype(type))
        return data.arrange(items, shape, packing_order(order) if data.is_packed(type) else order)

    @functools.cached_property
    def sample(self) -> Array:
        """Row-major places: all of a small case, or both ends and some drawn ones."""
        if self.items <= 2 * SAMPLED:
            return np.arange(self.items)
        drawn = np.random.default_rng(0).integers(self.items, size=SAMPLED)
        return np.r_[:ENDS, drawn, self.items - ENDS : self.items]

    @property
    def index(self) -> Index:
        return np.unravel_index(self.sample, self.shape)

    def codes(self, x: Tensor, type: str) -> Array:
        """The sample of an input or a result. A peer's result has no packed items."""
        if x.shape == self.shape:
            return gather(x, self.index)
        if x.shape != data.stored_shape(type, self.shape):
            raise ValueError(f"a result has shape {tuple(x.shape)}")
        *outer, last = self.index
        byte, shift = np.divmod(last * formats.bits(type), 8)
        following = np.minimum(byte + 1, x.shape[-1] - 1)
        word = gather(x, (*outer, byte)) | gather(x, (*outer, following)) << 8
        return word >> shift.astype(np.uint64) & (1 << formats.bits(type)) - 1

    def compare(self, got: Array, expected: Array, what: str = "item") -> str | None:
        wrong = np.flatnonzero(got != expected)
        if not wrong.size:
            return None
        return (
            f"{wrong.size} of {got.size} wrong; {what} {self.sample[wrong[0]]} is "
            f"{got[wrong[0]]:#x}, not {expected[wrong[0]]:#x}"
        )


def gather(x: Tensor, index: Index) -> Array:
    """The codes of some items."""
    places = tuple(torch.from_numpy(axis).to(x.device) for axis in index)
    chosen = x.view(data.TYPES[f"i{8 * x.itemsize}"])[places].cpu().numpy()
    return chosen.view(f"u{x.itemsize}").astype(np.uint64)


def packing_order(order: Shape) -> Shape:
    """With the last axis innermost."""
    moved = tuple(sorted(order, key=lambda axis: axis == len(order) - 1))
    return () if list(moved) == sorted(moved) else moved


def draw_layout(random: Random, gpu: bool, source: str, result: str) -> tuple[Shape, Shape]:
    """Packed rows are of whole bytes."""
    shape, order = case.draw_layout(random, gpu, source, result)
    if data.is_packed(source) or data.is_packed(result):
        shape = (*shape[:-1], -(-shape[-1] // 4) * 4)
    return shape, packing_order(order) if data.is_packed(source) else order


def matrix(items: int) -> Shape:
    return items // 8192, 8192


def where(family: type[Case], holds: Callable[[Any], bool] = bool) -> Callable[[Case], bool]:
    return lambda c: isinstance(c, family) and holds(c)


def share_targets(
    family: type[Case], kinds: dict[str, Callable[[Any], bool]], goal: float
) -> list[Target]:
    return [
        case.share_target(f"{family.family} {text}", where(family, holds), goal)
        for text, holds in kinds.items()
    ]


def peer_target(family: type[Case]) -> Target:
    text = f"{family.family}, speed over the faster peer's"
    return Target(text, where(family), Result.ratio, 0.95)
