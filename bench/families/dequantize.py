"""Dequantisation: the cases and their targets."""

import ctypes
import functools
from random import Random
from typing import Any

import lanefold
import numpy as np
import torch
from torch import Tensor

from bench import clib, data, items, scaled
from bench.case import Case, Checker, Function, Shape, Target
from bench.model import schemes

TENSOR_SCALE = np.array(0.0123, np.float32)
SCALE_CODES = {"e8m0": (115, 130), "e4m3fn": (0x20, 0x7F)}


@functools.cache
def tensor_scale_on(device: torch.device) -> Tensor:
    return torch.from_numpy(TENSOR_SCALE).to(device)


class Dequantize(scaled.Scaled):
    """`type` is that of the values, and the second input is the scales."""

    family = "dequantize"

    @property
    def title(self) -> list[str]:
        return [self.op, self.output]

    def inputs(self, pool: Tensor) -> tuple[Tensor, Tensor | None]:
        torch.manual_seed(3)
        scales = pool.new_empty(self.scales_shape, dtype=data.dtype(self.scheme.scales))
        if self.scheme.scales == "f32":
            return self.arranged(pool), scales.uniform_(0.001, 0.1)
        return self.arranged(pool), scales.random_(*SCALE_CODES[self.scheme.scales])

    def outputs(self, x: Tensor, offsets: Tensor | None) -> list[Tensor]:
        return [self.empty(x, self.output, self.order)]

    def python_call(self, offsets: Any) -> Function:
        dequantize, dtype = lanefold.dequantize, self.output
        q = lanefold.Quantized(None, offsets, self.op, self.shape, self.axis, self.sharing)
        q.layout = self.layout
        q.tensor_scale = TENSOR_SCALE if self.scheme.has_tensor_scale else None

        def call(x: Any) -> Any:
            q.values = x
            return dequantize(q, dtype)

        return call

    def c_call(
        self, x: Tensor, offsets: Tensor | None, outputs: list[Tensor]
    ) -> tuple[str, list[Any]]:
        options = self.options(tensor_scale_on(x.device) if self.scheme.has_tensor_scale else None)
        views = [clib.view(x, self.type), clib.view(offsets, self.scheme.scales)]
        return "lf_dequantize", [*views, clib.view(outputs[0]), ctypes.pointer(options)]

    def checker(self, x: Tensor, offsets: Tensor | None) -> Checker:
        whole = TENSOR_SCALE if self.scheme.has_tensor_scale else 1
        scales = schemes.scale_values(self.scheme, self.scale_codes(offsets), whole)
        expected = schemes.product_codes(self.scheme, self.output, self.codes(x, self.type), scales)
        return lambda got: self.compare(self.codes(got[0], self.output), expected)


def make(op: str, output: str, shape: Shape, rest: scaled.Settings) -> Case:
    return Dequantize(op, schemes.SCHEMES[op].values, shape, output=output, **rest)


def fixed(gpu: bool) -> list[Case]:
    return [make(*row) for row in scaled.settings(gpu)]


def draw(random: Random, gpu: bool) -> Case:
    op, output, rest = scaled.draw_settings(random)
    shape, order = items.draw_layout(random, gpu, schemes.SCHEMES[op].values, output)
    rest |= {"axes": scaled.draw_axes(random, shape), "order": order, "drawn": True}
    return make(op, output, shape, rest)


def shares(goal: float) -> list[Target]:
    kinds = {
        "along memory": lambda c: c.along_memory,
        "in other layouts": lambda c: not c.along_memory,
    }
    return items.share_targets(Dequantize, kinds, goal)


FIRST_CALL = make("mxfp4", "bf16", (1 << 14,), {})
TARGETS = {"cpu": shares(0.5), "gpu": shares(0.75)}
