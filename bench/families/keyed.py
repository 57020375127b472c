"""Operations by key, and reductions with nulls: the cases, their peers and their targets."""

import ctypes
import dataclasses
import functools
import math
from collections.abc import Sequence
from ctypes import POINTER, c_bool, c_double, c_int32, c_int64, c_void_p
from random import Random
from typing import Any

import lanefold
import numpy as np
import torch
from torch import Tensor

from bench import case, clib, contenders, data, keys
from bench.case import SMALL_ITEMS, Case, Checker, Function, Target, share_target
from bench.families import reduce, scan

NULLS = 0.25  # of the items


class Mask(ctypes.Structure):
    _fields_ = (("flags", POINTER(clib.View)), ("bits", c_bool), ("first_bit", c_int64))


class Options(ctypes.Structure):
    """What lf_reduce_options has after the fields that the reductions use."""

    _fields_ = (
        ("start", reduce.Options),
        ("count_and_scale", c_void_p * 2),
        ("ddof", c_double),
        ("accumulator", c_int32),
        ("valid", Mask),
    )


@functools.lru_cache(maxsize=1)
def draw_keys(runs: str, type: str, items: int, device: str) -> Tensor:
    """`runs` is a distribution of keys, or one of lengths as in data.offsets."""
    if runs in keys.DISTRIBUTIONS:
        return keys.draw(runs, type, items, device)
    marks = torch.zeros(items, dtype=torch.int32, device=device)
    marks[data.offsets(runs, items, device)[1:-1].long()] = 1
    return marks.cumsum_(0).to(data.TYPES[type])


def offsets_of(keys: Tensor) -> Tensor:
    starts = (keys[1:] != keys[:-1]).nonzero().view(-1) + 1
    return torch.cat([starts.new_zeros(1), starts, starts.new_full((1,), len(keys))])


@dataclasses.dataclass(frozen=True)
class Keyed(Case):
    """Sums. The operations are "reduce" and "scan", and the second input is the keys."""

    family = "keyed"
    runs: str = "16"
    key: str = "i32"

    @property
    def details(self) -> list[str]:
        return [f"keys={self.key}", f"runs={self.runs}"]

    @property
    def result_type(self) -> torch.dtype:
        return data.TYPES[clib.result_type("sum", self.type)]

    def scratch_bound(self, x: Tensor, outputs: Sequence[Tensor]) -> int:
        return x.nbytes // 50 + 6 * len(outputs[0]) + (2 << 20)

    def inputs(self, pool: Tensor) -> tuple[Tensor, Tensor | None]:
        return pool[: self.items], draw_keys(self.runs, self.key, self.items, str(pool.device))

    def outputs(self, x: Tensor, keys: Any) -> list[Tensor]:
        if self.op == "scan":
            return [torch.empty_like(x, dtype=self.result_type)]
        runs = int((keys[1:] != keys[:-1]).sum()) + 1
        return [x.new_empty(runs, dtype=self.result_type), keys.new_empty(runs)]

    def python_call(self, keys: Any) -> Function:
        if self.op == "scan":
            return lambda x: lanefold.scan_by_key(keys, x, "sum")
        return lambda x: lanefold.reduce_by_key(keys, x, "sum")[::-1]

    def c_call(self, x: Tensor, keys: Any, outputs: list[Tensor]) -> tuple[str, list[Any]]:
        count = [] if self.op == "scan" else [None]
        views = map(clib.view, [keys, x, *outputs[::-1], *count])
        return f"lf_{self.op}_by_key", [clib.operator("sum"), *views, 0]

    def numpy_peer(self, keys: Any) -> Function | None:
        def sums(x: Any) -> Any:
            starts = np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1]]))
            return np.add.reduceat(x, starts), keys[starts]

        return sums if self.op == "reduce" else None

    def torch_peer(self, keys: Any) -> Function | None:
        def sums(x: Tensor) -> Any:
            unique, lengths = keys.unique_consecutive(return_counts=True)
            return torch.segment_reduce(x, "sum", lengths=lengths, unsafe=True), unique

        return sums if self.op == "reduce" and self.type in data.FLOATS else None

    def more_peers(self, x: Tensor, keys: Any, stream: int) -> dict[str, Any]:
        address = x.is_cuda and contenders.find_cub(
            "cub_keyed", f"{self.op} sum {self.type} {self.key}"
        )
        if not address:
            return {}
        return {"cub": contenders.CubCall(address, x, None, self.outputs(x, keys), stream, keys)}

    def checker(self, x: Tensor, keys: Any) -> Checker:
        offsets = offsets_of(keys)
        if self.op == "scan":
            return scan.Scan("sum", self.type, self.shape).checker(x, offsets)
        check = reduce.Reduce("sum", self.type, self.shape).checker(x, offsets)
        return lambda got: check(got) or data.compare(got[1], keys[offsets[:-1]])


@functools.lru_cache(maxsize=1)
def draw_flags(items: int, device: str) -> tuple[Tensor, Tensor]:
    """As bytes, and as a bitmap."""
    torch.manual_seed(4)
    flags = torch.rand(-(-items // 8), 8, device=device) >= NULLS
    weights = 1 << torch.arange(8, dtype=torch.uint8, device=device)
    return flags.view(-1)[:items], (flags * weights).sum(1, dtype=torch.uint8)


segment_offsets = functools.lru_cache(maxsize=1)(data.offsets)


@dataclasses.dataclass(frozen=True)
class Masked(reduce.Reduce):
    """The second input is the mask, which as bytes is laid out as the values are."""

    family = "nulls"
    bits: bool = True

    @property
    def details(self) -> list[str]:
        return ["bits" if self.bits else "bytes"]

    def offsets(self, x: Tensor) -> Tensor | None:
        return segment_offsets(self.segments, self.items, str(x.device)) if self.segments else None

    def valid(self, device: object) -> Tensor:
        flags = draw_flags(self.items, str(device))[0]
        return data.arrange(flags, self.shape, () if self.bits else self.order)

    def inputs(self, pool: Tensor) -> tuple[Tensor, Tensor | None]:
        bitmap = draw_flags(self.items, str(pool.device))[1]
        return super().inputs(pool)[0], bitmap if self.bits else self.valid(pool.device)

    def outputs(self, x: Tensor, mask: Tensor | None) -> list[Tensor]:
        return super().outputs(x, self.offsets(x))

    def python_call(self, mask: Any) -> Function:
        op, axes, valid = self.op, self.axes or None, self.valid("cpu")
        offsets = None if (given := self.offsets(valid)) is None else given.numpy()
        flags = lanefold.Bitmap(mask) if self.bits else mask
        return lambda x: lanefold.reduce(x, op, axes, offsets=offsets, valid=flags)

    def c_call(self, x: Tensor, mask: Any, outputs: list[Tensor]) -> tuple[str, list[Any]]:
        name, (*arguments, start) = super().c_call(x, self.offsets(x), outputs)
        options = Options(start[0], valid=Mask(clib.view(mask), self.bits))
        options.start.size = ctypes.sizeof(Options)
        return name, [*arguments, ctypes.pointer(options)]

    def numpy_peer(self, mask: Any) -> Function | None:
        axes, valid = self.axes or None, self.valid("cpu").numpy()
        return None if self.op != "sum" or self.segments else lambda x: x.sum(axes, where=valid)

    def torch_peer(self, mask: Tensor | None) -> Function | None:
        axes = self.axes or None
        if self.op != "sum" or self.segments:
            return None
        return lambda x: torch.where(self.valid(x.device), x, 0).sum(axes)

    def checker(self, x: Tensor, mask: Tensor | None) -> Checker:
        valid, wide, axes = self.valid(x.device), data.wide(x), self.axes or None
        if self.op == "mean":
            means = wide.mul(valid).sum(axes) / valid.sum(axes)
            scale = math.sqrt(means.numel() / self.items)
            return lambda got: data.compare(got[0].nan_to_num(), means.nan_to_num(), scale)
        lowest = -math.inf if x.is_floating_point() else torch.iinfo(x.dtype).min
        filled = torch.where(valid, x, 0 if self.op == "sum" else lowest)
        if self.op == "argmax":
            places = self.expected(self.op, filled).where(self.rows(valid).any(-1), -1)
            return lambda got: data.compare(got[0], places)
        return super().checker(filled, self.offsets(x))


def fixed(gpu: bool) -> list[Case]:
    items = 1 << (26 if gpu else 24)
    runs = ["=1", *case.segment_lengths(items), f"={items}"]
    kinds = [("f32", "i32", items, name) for name in (*runs, *keys.DISTRIBUTIONS)]
    kinds += [("f64", "i64", items, name) for name in ("=1", "16", "65536")]
    kinds += [("i32", "i32", items, name) for name in ("16", "65536")]
    kinds += [
        ("f32", "i32", 1 << power, name)
        for power in (10, 14, 17, 20)
        for name in ("=1", "16", "1024", "equal")
    ]
    cases: list[Case] = [
        Keyed(op, type, (length,), runs=name, key=key)
        for type, key, length, name in kinds
        for op in ("reduce", "scan")
    ]
    for bits in True, False:
        cases += [Masked(op, "f32", (items,), bits=bits) for op in ("sum", "mean", "argmax")]
        cases += [Masked("sum", type, (2 * items,), bits=bits) for type in ("bf16", "f64")]
        cases += [Masked("sum", "f32", (items,), segments=n, bits=bits) for n in ("16", "1024")]
        cases += [
            Masked("sum", "f32", (items // width, width), (axis,), bits=bits)
            for width in (4, 64, 4096)
            for axis in (0, 1)
        ]
    return cases


def draw(random: Random, gpu: bool) -> Case:
    type = random.choice(("f32", "f32", "f64", "bf16", "i32", "i64"))
    shape, order = case.draw_layout(random, gpu, type)
    if random.random() < 0.5:
        op, key = random.choice(("reduce", "scan")), random.choice(("i16", "i32", "i64", "f64"))
        runs = str(round(2 ** random.uniform(0, 16)))
        return Keyed(op, type, (math.prod(shape),), drawn=True, runs=runs, key=key)
    axes = tuple(sorted(random.sample(range(len(shape)), random.randint(1, len(shape)))))
    op, bits = random.choice(("sum", "sum", "max", "argmax")), random.random() < 0.5
    return Masked(op, type, shape, axes, order, drawn=True, bits=bits)


def by_key(c: Case) -> bool:
    return isinstance(c, Keyed)


FIRST_CALL = Keyed("reduce", "f32", (1 << 14,))
TARGETS = {
    "gpu": [
        share_target("operations by key", by_key, 0.8),
        Target(
            "the same on up to 2^17 items, over CUB",
            lambda c: by_key(c) and c.items <= SMALL_ITEMS,
            lambda r: r.ratio("cub"),
            1.5,
        ),
        share_target("whole reduction with nulls", lambda c: c.family == "nulls" and c.whole, 0.8),
    ]
}
