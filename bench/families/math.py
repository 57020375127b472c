"""The functions of f16 and bf16: the cases, their peers and their targets."""

import dataclasses
from collections.abc import Callable
from random import Random
from typing import Any

import lanefold
import numpy as np
import torch
from torch import Tensor

from bench import case, clib, data, items
from bench.case import Case, Checker, Function
from bench.model import formats

HALVES = ("f16", "bf16")
OF_POSITIVES = ("sqrt", "rsqrt", "log", "log2", "log10")
COMPARISONS = ("lt", "geu", "isnan")
# Where the peers' names are not ours. They have no function that is in neither place.
NUMPY = {"neg": "negative", "rcp": "reciprocal", "sub": "subtract", "mul": "multiply"}
NUMPY |= {"div": "divide", "max": "maximum", "lt": "less"}
TORCH = {"rint": "round", "rcp": "reciprocal", "max": "maximum"}


def bind(function: Callable[..., Any], others: Any) -> Function:
    if others is None:
        return function
    b, c = others[0], others[-1]
    return (lambda a: function(a, b)) if len(others) == 1 else lambda a: function(a, b, c)


@dataclasses.dataclass(frozen=True)
class Math(items.Itemwise):
    """The second input holds the other operands, along its first axis."""

    family = "math"

    broadcast: bool = False  # they are single rows

    @property
    def types(self) -> tuple[str, ...]:
        return self.type, "bool" if self.op in COMPARISONS else self.type

    @property
    def details(self) -> list[str]:
        return ["broadcast"] * self.broadcast + super().details

    def inputs(self, pool: Tensor) -> tuple[Tensor, Tensor | None]:
        count, x = formats.FUNCTIONS[self.op][0] - 1, self.arranged(pool)
        if not count:
            return x.abs() if self.op in OF_POSITIVES else x, None
        shape = self.shape[-1:] if self.broadcast else self.shape
        order = () if self.broadcast or not self.order else (0, *(a + 1 for a in self.order))
        others = [pool[: int(np.prod(shape))].roll(1 + i) for i in range(count)]
        return x, data.arrange(torch.cat(others), (count, *shape), order)

    def outputs(self, x: Tensor, offsets: Tensor | None) -> list[Tensor]:
        return [self.empty(x, self.types[1], self.order)]

    def python_call(self, offsets: Any) -> Function:
        math, op = lanefold.math, self.op
        if offsets is None:
            return lambda a: math(op, a)
        b, c = offsets[0], offsets[1] if len(offsets) > 1 else None
        return lambda a: math(op, a, b, c)

    def c_call(
        self, x: Tensor, offsets: Tensor | None, outputs: list[Tensor]
    ) -> tuple[str, list[Any]]:
        views = [clib.view(t).contents for t in (x, *(() if offsets is None else offsets))]
        inputs = (clib.View * len(views))(*views)
        function = clib.constant("function", self.op)
        return "lf_math", [function, inputs, len(views), clib.view(outputs[0])]

    def numpy_peer(self, offsets: Any) -> Function | None:
        function = getattr(np, NUMPY.get(self.op, self.op), None)
        return bind(function, offsets) if function else None

    def torch_peer(self, offsets: Tensor | None) -> Function | None:
        if self.op == "fma":
            return bind(lambda a, b, c: torch.addcmul(c, a, b), offsets)
        function = getattr(torch, TORCH.get(self.op, self.op), None)
        return bind(function, offsets) if function else None

    def checker(self, x: Tensor, offsets: Tensor | None) -> Checker:
        operands = (x, *(() if offsets is None else offsets))
        codes = [self.codes(operand.expand(self.shape), self.type) for operand in operands]
        expected = formats.apply(self.op, self.type, *codes)
        return lambda got: self.compare(self.codes(got[0], self.types[1]), expected)


def fixed(gpu: bool) -> list[Case]:
    large = case.large_items("f16")
    few = ("add", "fma", "exp", "tanh")
    some = (*few, "div", "lt", "rsqrt", "log", "sin")
    sizes = {large: tuple(formats.FUNCTIONS) if gpu else some}
    sizes |= {1 << 10: few, 1 << 17: few} if gpu else {1000: few, 1 << 16: tuple(formats.FUNCTIONS)}
    cases: list[Case] = [
        Math(op, type, (length,)) for type in HALVES for length, ops in sizes.items() for op in ops
    ]
    return [
        *cases,
        Math("add", "bf16", items.matrix(large), broadcast=True),
        Math("fma", "f16", items.matrix(large), broadcast=True),
        Math("mul", "bf16", items.matrix(large), order=(1, 0)),
    ]


def draw(random: Random, gpu: bool) -> Case:
    op, type = random.choice(list(formats.FUNCTIONS)), random.choice(HALVES)
    shape, order = items.draw_layout(random, gpu, type, type)
    broadcast = random.random() < 0.3 and formats.FUNCTIONS[op][0] > 1 and len(shape) > 1
    return Math(op, type, shape, order=order, broadcast=broadcast, drawn=True)


FIRST_CALL = Math("exp", "bf16", (1 << 14,))
TARGETS = {
    "cpu": [items.peer_target(Math)],
    "gpu": [items.peer_target(Math), case.launch_target("math", items.where(Math))],
}
