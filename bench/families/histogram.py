"""Histograms: the cases, their peers and their targets."""

import ctypes
import dataclasses
import functools
from collections.abc import Callable, Sequence
from ctypes import c_double, c_int32, c_size_t
from random import Random
from typing import Any

import lanefold
import numpy as np
import torch
from torch import Tensor

from bench import case, clib, contenders, data, keys
from bench.case import SMALL_ITEMS, Case, Checker, Function, Result, Target

DISTRIBUTIONS = (*keys.DISTRIBUTIONS, "hot")
MOST_CUB_BINS = 1 << 20  # it takes a copy of the counts for each block
MOST_DRAWN_COUNTS = 1 << 24


class Range(ctypes.Structure):
    _fields_ = (("low", c_double), ("high", c_double), ("type", c_int32))


class Options(ctypes.Structure):
    _fields_ = (("size", c_size_t), ("channel_axis", c_int32))


@functools.lru_cache(maxsize=1)
def fractions(distribution: str, items: int, device: str) -> Tensor:
    """From 0 to 1. Half of the hot ones have one of 16 values, and the others are uniform."""
    if distribution == "normal":
        return keys.draw("normal", "f32", items, device).div(8).add_(0.5).clamp_(0, 1 - 2**-24)
    if distribution != "hot":
        return keys.draw(distribution, "f32", items, device)
    few, uniform = (keys.draw(name, "f32", items, device) for name in ("few", "uniform"))
    return torch.where(torch.rand_like(few) < 0.5, few, uniform)


@dataclasses.dataclass(frozen=True)
class Histogram(Case):
    """The operations are "even", "edges" and "bincount". An axis is that of the channels."""

    family = "histogram"
    bins: int = 256
    distribution: str = "uniform"

    @property
    def details(self) -> list[str]:
        return [f"bins={self.bins}", self.distribution]

    @property
    def channels(self) -> int:
        return self.shape[self.axes[0]] if self.axes else 1

    @property
    def range(self) -> tuple[float, float]:
        if data.TYPES[self.type].is_floating_point:
            return -3, 5
        top = self.bins if self.op == "bincount" else 10**9
        return 0, min(top, torch.iinfo(data.TYPES[self.type]).max + 1)

    def scratch_bound(self, x: Tensor, outputs: Sequence[Tensor]) -> int:
        return 3 * self.items + 20 * self.bins

    def inputs(self, pool: Tensor) -> tuple[Tensor, Tensor | None]:
        """The edges are ever further apart."""
        (low, high), device = self.range, str(pool.device)
        x = fractions(self.distribution, self.items, device).mul(high - low).add_(low)
        x = (x if pool.is_floating_point() else x.floor_().clamp_(max=high - 1)).to(pool.dtype)
        x = data.arrange(x, self.shape, self.order)
        if self.op != "edges":
            return x, None
        places = torch.linspace(0, 1, self.bins + 1, dtype=torch.float64, device=device) ** 1.5
        return x, (places * (high - low) + low).to(torch.float64 if self.drawn else x.dtype)

    def outputs(self, x: Tensor, offsets: Tensor | None) -> list[Tensor]:
        shape = (self.channels, self.bins) if self.axes else (self.bins,)
        return [x.new_empty(shape, dtype=torch.int64)]

    def python_call(self, offsets: Any) -> Function:
        more = {"channel_axis": self.axes[0]} if self.axes else {}
        if self.op == "bincount":
            return functools.partial(lanefold.bincount, length=self.bins, **more)
        bins = {"bins": self.bins, "range": self.range} if offsets is None else {"bins": offsets}
        return functools.partial(lanefold.histogram, **bins, **more)

    def c_call(
        self, x: Tensor, offsets: Tensor | None, outputs: list[Tensor]
    ) -> tuple[str, list[Any]]:
        options = Options(ctypes.sizeof(Options), *self.axes)
        name, bins = {
            "even": ("lf_histogram_even", [ctypes.pointer(Range(*self.range)), 1]),
            "edges": ("lf_histogram_edges", [clib.view(offsets)]),
            "bincount": ("lf_bincount", []),
        }[self.op]
        return name, [clib.view(x), *bins, clib.view(outputs[0]), ctypes.pointer(options)]

    def by_channel(self, function: Function, module: Any) -> Function:
        if not self.axes:
            return lambda x: function(x.reshape(-1))
        return lambda x: module.stack(
            [function(channel.reshape(-1)) for channel in module.moveaxis(x, self.axes[0], 0)]
        )

    def numpy_peer(self, offsets: Any) -> Function | None:
        if self.op == "bincount":
            return self.by_channel(functools.partial(np.bincount, minlength=self.bins), np)
        bins = (self.bins, self.range) if offsets is None else (offsets,)
        usable = self.type not in ("f16", "bf16") and (offsets is not None or self.bins <= 1 << 22)
        return self.by_channel(lambda x: np.histogram(x, *bins)[0], np) if usable else None

    def torch_peer(self, offsets: Tensor | None) -> Function | None:
        if self.op == "bincount":
            return self.by_channel(functools.partial(torch.bincount, minlength=self.bins), torch)
        if offsets is None:
            return self.by_channel(lambda x: torch.histc(x, self.bins, *self.range), torch)
        return self.by_channel(lambda x: torch.histogram(x, offsets)[0], torch)

    def more_peers(self, x: Tensor, offsets: Tensor | None, stream: int) -> dict[str, Any]:
        interleaved = not self.order and self.axes in ((), (len(self.shape) - 1,))
        name = f"{'even' if offsets is None else 'edges'} {self.type} {self.channels}"
        if not x.is_cuda or not interleaved or self.drawn or self.bins > MOST_CUB_BINS:
            return {}
        if not (address := contenders.find_cub("cub_histogram", name)):
            return {}
        counts = [self.outputs(x, None)[0].int()]
        return {"cub": contenders.CubCall(address, x, offsets, counts, stream, ends(self.range))}

    def places(self, x: Tensor, edges: Tensor | None) -> Tensor:
        """Each sample's bin. All lie within the range."""
        low, high = self.range
        if edges is None and not x.is_floating_point():
            return x.long() * self.bins // (self.bins if self.op == "bincount" else high)
        if edges is None:
            rounded = np.linspace(low, high, self.bins + 1).astype(
                data.numpy_type("f32" if self.type == "bf16" else self.type)
            )
            edges = torch.from_numpy(rounded).to(x.device)
        return torch.bucketize(x.to(edges.dtype).contiguous(), edges[1:-1], right=True)

    def checker(self, x: Tensor, offsets: Tensor | None) -> Checker:
        places = self.places(x, offsets)
        if self.axes:
            places = places.movedim(self.axes[0], -1)
            places = places + torch.arange(self.channels, device=x.device) * self.bins
        if x.is_cuda:  # PyTorch's bincount is slow where samples share a bin
            ordered = places.reshape(-1).int().sort().values
            marks = torch.arange(self.channels * self.bins + 1, device=x.device, dtype=torch.int32)
            expected = torch.searchsorted(ordered, marks).diff()
        else:
            expected = torch.bincount(places.reshape(-1), minlength=self.channels * self.bins)
        return lambda got: data.compare(got[0].reshape(-1), expected)


@functools.cache
def ends(range: tuple[float, float]) -> Tensor:
    return torch.tensor(range, dtype=torch.float64)


def fixed(gpu: bool) -> list[Case]:
    sizes = (1 << 10, 1 << 14, 1 << 17, 1 << 20, 1 << 24, 1 << 28) if gpu else (1000, 10**6, 10**7)
    large = 1 << 26 if gpu else 10**7
    usual = [("bincount", "u8"), ("even", "f32"), ("edges", "f32"), ("bincount", "i32")]
    others = [("even", type) for type in ("u8", "i16", "i32", "i64", "f16", "bf16", "f64")]
    cases: list[Case] = []
    for name in DISTRIBUTIONS:
        make = functools.partial(Histogram, distribution=name)
        cases += [make(op, type, (items,)) for items in sizes for op, type in usual]
        cases += [make(op, type, (large,), bins=100) for op, type in others]
        cases += [make("bincount", "i64", (large,))]
        cases += [
            make(op, type, (items,), bins=bins)
            for items in (sizes[2 if gpu else 1], large)
            for op, type in usual[1:]
            for bins in (4, 4096, 1 << 16, 1 << 20, 1 << 24)
        ]
        cases += [
            make("even", type, (large, channels), (1,))
            for type, channels in (("u8", 3), ("u8", 4), ("f32", 3))
        ]
    return cases


def draw(random: Random, gpu: bool) -> Case:
    op = random.choice(("even", "even", "edges", "bincount"))
    floats = op != "bincount" and random.random() < 0.6
    type = random.choice(data.FLOATS if floats else data.INTEGERS)
    shape, order = case.draw_layout(random, gpu, type)
    axes = (random.randrange(len(shape)),) if len(shape) > 1 and random.random() < 0.7 else ()
    channels = shape[axes[0]] if axes else 1
    most = min(MOST_DRAWN_COUNTS // channels, int(np.prod(shape)) // channels)
    bins = max(1, round(most ** random.random()))
    name = random.choice(DISTRIBUTIONS)
    return Histogram(op, type, shape, axes, order, drawn=True, bins=bins, distribution=name)


def target(text: str, applies: Callable[[Case], bool], goal: float, peer: str = "") -> Target:
    def figure(result: Result) -> float:
        return result.ratio(peer)

    return Target(text, lambda c: isinstance(c, Histogram) and applies(c), figure, goal)


FIRST_CALL = Histogram("even", "f32", (1 << 14,))
TARGETS = {
    "gpu": [
        target(
            "histogram of up to 2^17 samples, over CUB",
            lambda c: c.items <= SMALL_ITEMS,
            1.3,
            "cub",
        ),
        target("histogram of more, over CUB", lambda c: c.items > SMALL_ITEMS, 1.3, "cub"),
    ],
    "cpu": [
        target(
            "histogram of 1e6 samples or more, over the best peer", lambda c: c.items >= 10**6, 3
        ),
        target("histogram of 1,000, over the best peer", lambda c: c.items == 1000, 0.9),
    ],
}
