"""Keys to sort, the values that go with them, and their right order."""

import functools

import torch
from torch import Tensor

from bench import data

DISTRIBUTIONS = ("uniform", "normal", "sorted", "reversed", "few", "equal")
FEW = 16


def uniform(dtype: torch.dtype, items: int, device: str) -> Tensor:
    """Floats from 0 to 1, and integers of any bits."""
    keys = torch.empty(items, dtype=dtype, device=device)
    return (
        keys.uniform_() if dtype.is_floating_point else keys.random_(torch.iinfo(dtype).min, None)
    )


def normal(dtype: torch.dtype, items: int, device: str) -> Tensor:
    """For integers, the deviation is a sixteenth of the type's range."""
    keys = torch.randn(items, dtype=torch.float64, device=device)
    if not dtype.is_floating_point:
        limits = torch.iinfo(dtype)
        keys.mul_(2.0 ** (limits.bits - 4)).add_((limits.min + limits.max + 1) // 2).floor_()
    return keys.to(dtype)


@functools.lru_cache(maxsize=1)
def draw(distribution: str, type: str, items: int, device: str) -> Tensor:
    torch.manual_seed(3)
    dtype = data.TYPES[type]
    if distribution in ("few", "equal"):
        choices = uniform(dtype, FEW if distribution == "few" else 1, device)
        return choices[torch.randint(len(choices), (items,), dtype=torch.int32, device=device)]
    keys = (normal if distribution == "normal" else uniform)(dtype, items, device)
    if distribution in ("sorted", "reversed"):
        return keys.sort(descending=distribution == "reversed").values
    return keys


@functools.lru_cache(maxsize=1)
def values(type: str, shape: tuple[int, ...], axis: int, device: str) -> Tensor:
    """Integers as wide as the keys, which differ all along the axis."""
    line = ~torch.arange(shape[axis], dtype=data.TYPES[f"i{data.stored_bits(type)}"], device=device)
    return line.view(-1, *[1] * (len(shape) - 1 - axis)).expand(shape).contiguous()


def sort_stably(x: Tensor, axis: int, offsets: Tensor | None) -> tuple[Tensor, Tensor]:
    """The sorted keys and their indices. With segments, all are sorted and then regrouped."""
    ordered, places = torch.sort(x, dim=axis, stable=True)
    if offsets is None:
        return ordered, places
    marks = torch.zeros_like(x, dtype=torch.int32)
    marks[offsets[1:-1].long()] = 1
    regrouped = marks.cumsum_(0)[places].argsort(stable=True)
    return ordered[regrouped], places[regrouped]
