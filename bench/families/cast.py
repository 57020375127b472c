"""Casts: the cases, their peers and their targets."""

import ctypes
import dataclasses
from ctypes import c_int32, c_size_t, c_uint64
from random import Random
from typing import Any

import lanefold
import numpy as np
import torch
from torch import Tensor

from bench import case, clib, data, items
from bench.case import Case, Checker, Function, Result, Target
from bench.model import formats
from bench.model.formats import ROUNDINGS

HALVES = ("f16", "bf16")
NARROW = (*data.EIGHT_BIT, *data.SUB_BYTE, *(f"{type}_padded" for type in data.SUB_BYTE))
IN_CACHE = (1 << 14, 1 << 17)
SEED = 7
MARGIN = 8  # items on either side of a sliced row


class Options(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("rounding", c_int32),
        ("saturate", c_int32),
        ("seed", c_uint64),
    )


@dataclasses.dataclass(frozen=True)
class Cast(items.Itemwise):
    """`op` is the rounding."""

    family = "cast"

    saturate: bool = False
    layout: str = ""  # "sliced" from longer rows, or "transposing" into a row-major result

    @property
    def title(self) -> list[str]:
        return [self.type, "to", self.output]

    @property
    def details(self) -> list[str]:
        words = [self.op * (self.op != "nearest_even"), "saturate" * self.saturate, self.layout]
        return [*filter(None, words), *super().details]

    @property
    def unbroken(self) -> "Cast":
        """The result as one line, if it is packed and its rows end inside a byte."""
        ragged = data.is_packed(self.output) and self.shape[-1] % 2 == 1
        return dataclasses.replace(self, shape=(self.items,), order=()) if ragged else self

    def inputs(self, pool: Tensor) -> tuple[Tensor, Tensor | None]:
        x = self.arranged(pool)
        if self.layout == "sliced":
            x = torch.nn.functional.pad(x, (MARGIN, MARGIN))[..., MARGIN:-MARGIN]
        return x, None

    def outputs(self, x: Tensor, offsets: Tensor | None) -> list[Tensor]:
        order = () if self.layout == "transposing" else self.order
        return [self.unbroken.empty(x, self.output, order)]

    def python_call(self, offsets: Any) -> Function:
        cast, to, rounding, saturate = lanefold.cast, self.output, self.op, self.saturate
        source = self.type if data.is_storage(self.type) else None
        packed = data.is_packed(to)
        if self.layout == "transposing":
            shape, dtype = (
                data.stored_shape(to, self.shape),
                data.numpy_type("u8" if packed else to),
            )
            return lambda x: cast(x, to, source=source, out=np.empty(shape, dtype))
        if source or packed or rounding == "stochastic":
            return lambda x: cast(
                x, to, rounding, saturate, seed=SEED, source=source, packed=packed
            )
        return lambda x: cast(x, to, rounding, saturate)

    def c_call(
        self, x: Tensor, offsets: Tensor | None, outputs: list[Tensor]
    ) -> tuple[str, list[Any]]:
        rounding = clib.constant("rounding", self.op)
        options = Options(ctypes.sizeof(Options), rounding, self.saturate, SEED)
        views = [clib.view(x, self.type), clib.view(outputs[0], self.output)]
        if self.unbroken is not self:
            result = views[1].contents
            result.rank, result.shape, result.strides = x.dim(), views[0].contents.shape, None
        return "lf_cast", [*views, ctypes.pointer(options)]

    @property
    def has_peers(self) -> bool:
        """They have one rounding for each pair of types."""
        to_whole = formats.is_integer(self.output) and not formats.is_integer(self.type)
        return self.op == "nearest_even" or (to_whole and self.op == "toward_zero")

    def numpy_input(self, x: Tensor) -> Any:
        if data.is_packed(self.type):
            return lanefold.cast(x.numpy(), self.type, source=self.type)
        return data.to_numpy(x).view(data.numpy_type(self.type))

    def numpy_peer(self, offsets: Any) -> Function | None:
        dtype, order = data.numpy_type(self.output), "C" if self.layout == "transposing" else "K"
        return (lambda x: x.astype(dtype, order)) if self.has_peers else None

    def torch_input(self, x: Tensor) -> Tensor:
        return x.view(data.torch_type(self.type))

    def torch_peer(self, offsets: Tensor | None) -> Function | None:
        if not self.has_peers or not all(map(data.torch_type, self.types)):
            return None
        dtype = data.torch_type(self.output)
        if self.layout == "transposing":
            return lambda x: x.to(dtype, memory_format=torch.contiguous_format)
        return (lambda x: x.clone()) if self.type == self.output else lambda x: x.to(dtype)

    def checker(self, x: Tensor, offsets: Tensor | None) -> Checker:
        source, to = (type.removesuffix("_padded") for type in self.types)
        random = formats.random_fractions(SEED, self.sample)
        expected = formats.cast(to, source, self.codes(x, source), self.op, self.saturate, random)
        return lambda got: self.compare(self.unbroken.codes(got[0], to), expected)


def line(source: str, to: str, length: int = 0, op: str = "nearest_even", **more: Any) -> Cast:
    return Cast(op, source, (length or case.large_items(source, to),), output=to, **more)


def both_ways(wide: str, narrow: tuple[str, ...], length: int = 0) -> list[Case]:
    pairs = [pair for type in narrow if type != wide for pair in ((wide, type), (type, wide))]
    return [line(source, to, length) for source, to in pairs]


def strided(source: str, to: str) -> list[Case]:
    rows, columns = items.matrix(case.large_items(source, to))
    plain = Cast("nearest_even", source, (rows, columns), output=to)
    changes: list[dict[str, Any]] = [
        {"order": (1, 0)},
        {"order": (1, 0), "layout": "transposing"},
        {"layout": "sliced"},
        {"shape": (rows * columns // 100 + 1, 100), "layout": "sliced"},
    ]
    return [dataclasses.replace(plain, **change) for change in changes]


def ragged(source: str, to: str) -> list[Case]:
    """Python gives no such results, so only a GPU's calls through C take them."""
    rows = [(case.large_items(source, to) // width // 4 * 4 + 4, width) for width in (8191, 101)]
    layouts = (("sliced", ()), ("transposing", (1, 0)))
    return [
        Cast("nearest_even", source, shape, output=to, layout=layout, order=order)
        for shape in rows
        for layout, order in layouts
    ]


def fixed(gpu: bool) -> list[Case]:
    common = (*HALVES, *data.EIGHT_BIT, *data.SUB_BYTE, "e2m1_padded", "i8", "u8")
    cases = both_ways("f32", (*common, "f64", "i32", "i64", "bool"))
    cases += both_ways("bf16", common if gpu else ("f16", "e4m3fn", "e5m2", "e2m1", "i8"))
    cases += both_ways("f16", common[2:] if gpu else ("e4m3fn", "e2m1"))
    cases += both_ways("f64", (*HALVES, "e4m3fn", "i64"))
    cases += both_ways("e4m3fn", ("e5m2", "e4m3fnuz", "e2m1"))
    cases += both_ways("i32", ("i64", "i8")) + both_ways("i8", ("i4",))
    narrowing = [("f32", to) for to in (*HALVES, "e4m3fn", "e2m1", "i32")]
    narrowing += [("bf16", "e4m3fn"), ("bf16", "e2m1"), ("f64", "f32")]
    cases += [line(*pair, op=op) for pair in narrowing for op in ROUNDINGS[1:]]
    cases += [line(*pair, saturate=True) for pair in narrowing[:3] + narrowing[5:6]]
    for pair in (("f32", "bf16"), ("bf16", "e4m3fn"), ("e4m3fn", "f32"), ("bf16", "e2m1")):
        cases += strided(*pair)
    for length in (1 << 10, 1 << 14, 1 << 17) if gpu else (1000,):
        cases += both_ways("f32", (*HALVES, "e4m3fn", "e2m1"), length)
    if gpu:
        return cases + ragged("bf16", "e2m1") + ragged("f32", "e2m3")
    for length in IN_CACHE:
        cases += both_ways("f32", (*HALVES, *NARROW), length)
    cases += both_ways("bf16", ("f16", *NARROW), IN_CACHE[1])
    return cases + both_ways("f16", NARROW, IN_CACHE[1])


def draw(random: Random, gpu: bool) -> Case:
    types = [random.choice(data.FLOATS), random.choice((*HALVES * 2, *NARROW, *data.INTEGERS))]
    if random.random() < 0.15:
        types[0] = random.choice((*NARROW, *data.INTEGERS))
    source, to = types if random.random() < 0.6 else types[::-1]
    op = random.choice(ROUNDINGS) if random.random() < 0.5 else "nearest_even"
    shape, order = items.draw_layout(random, gpu, source, to)
    saturate = random.random() < 0.3
    return Cast(op, source, shape, order=order, output=to, saturate=saturate, drawn=True)


def is_dense(c: Cast) -> bool:
    """The input and the result are in one order, without gaps."""
    repacks = data.is_packed(c.output) and bool(c.order) and c.order[-1] != len(c.shape) - 1
    return not c.layout and not repacks


def shares(goal: float) -> list[Target]:
    kinds = {
        "to nearest": lambda c: is_dense(c) and c.op == "nearest_even",
        "with another rounding": lambda c: is_dense(c) and c.op != "nearest_even",
        "that slices or transposes": lambda c: not is_dense(c),
    }
    return items.share_targets(Cast, kinds, goal)


def in_cache(text: str, narrow: bool, goal: float) -> Target:
    return Target(
        f"{text} in cache, speed over the faster peer's",
        items.where(
            Cast, lambda c: c.items in IN_CACHE and any(t in NARROW for t in c.types) == narrow
        ),
        Result.ratio,
        goal,
    )


FIRST_CALL = line("f32", "e4m3fn", 1 << 14)
TARGETS = {
    "cpu": [
        *shares(0.8),
        in_cache("8-, 6- and 4-bit casts", True, 2),
        in_cache("16-bit casts", False, 1),
        items.peer_target(Cast),
    ],
    "gpu": [*shares(0.9), case.launch_target("cast", items.where(Cast))],
}
