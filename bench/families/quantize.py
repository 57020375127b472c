"""Quantisation: the cases and their targets."""

import ctypes
import dataclasses
from collections.abc import Sequence
from random import Random
from typing import Any

import lanefold
import numpy as np
import torch
from torch import Tensor

from bench import case, clib, data, items, scaled
from bench.case import Case, Checker, Function, Target
from bench.model import formats, schemes
from bench.model.formats import Array

SEED = 7
GIVEN_SCALE = 2.0**-7 * 1.3


@dataclasses.dataclass(frozen=True)
class Quantize(scaled.Scaled):
    family = "quantize"

    rule: str = "floor"
    rounding: str = "nearest_even"
    given: bool = False  # the scale of the whole tensor is the second input

    @property
    def types(self) -> tuple[str, ...]:
        return self.type, self.scheme.values

    @property
    def reads(self) -> int:
        """No value can be written until the whole tensor's scale is known."""
        return 1 + (not self.given and (self.sharing == "tensor" or self.scheme.has_tensor_scale))

    @property
    def details(self) -> list[str]:
        words = ["rule=up"] * (self.rule == "up") + ["given"] * self.given
        words += [self.rounding] * (self.rounding != "nearest_even")
        return words + ["reads=2"] * (self.reads == 2) + super().details

    def inputs(self, pool: Tensor) -> tuple[Tensor, Tensor | None]:
        given = pool.new_full((), GIVEN_SCALE, dtype=torch.float32) if self.given else None
        return self.arranged(pool), given

    def outputs(self, x: Tensor, offsets: Tensor | None) -> list[Tensor]:
        """The values, the scales and any tensor scale, less what is given."""
        arrays = [self.empty(x, self.scheme.values, self.order)]
        arrays.append(x.new_empty(self.scales_shape, dtype=data.dtype(self.scheme.scales)))
        arrays += [x.new_empty((), dtype=torch.float32)] * self.scheme.has_tensor_scale
        return arrays[:-1] if self.given else arrays

    def python_call(self, offsets: Any) -> Function:
        quantize, op, axis, block = lanefold.quantize, self.op, self.axis, self.sharing
        options: dict[str, Any] = {"packed": True, "layout": self.layout, "scale_rule": self.rule}
        options |= {"rounding": self.rounding, "seed": SEED}
        options["tensor_scale" if self.scheme.has_tensor_scale else "scales"] = offsets
        count = 2 + self.scheme.has_tensor_scale - self.given

        def call(x: Any) -> Any:
            q = quantize(x, op, axis, block, **options)
            return (q.values, q.scales, q.tensor_scale)[:count]

        return call

    def c_call(
        self, x: Tensor, offsets: Tensor | None, outputs: list[Tensor]
    ) -> tuple[str, list[Any]]:
        values, scales, tensor_scale = [*outputs, *[offsets] * self.given, None][:3]
        options = self.options(tensor_scale)
        options.scale_rule = clib.constant("scale_rule", self.rule)
        options.rounding, options.seed = clib.constant("rounding", self.rounding), SEED
        options.given_tensor_scale = self.given and self.scheme.has_tensor_scale
        options.given_scales = self.given and not self.scheme.has_tensor_scale
        views = [clib.view(values, self.scheme.values), clib.view(scales, self.scheme.scales)]
        return "lf_quantize", [clib.view(x), *views, ctypes.pointer(options)]

    def amax(self, x: Tensor) -> Array:
        """Of the block of each item of the sample."""
        if self.sharing == "tensor":
            return np.full(self.sample.shape, x.abs().max().item())
        rows = x.abs().movedim(self.axis, -1)
        rows = torch.nn.functional.pad(rows, (0, -rows.shape[-1] % self.block_items))
        blocks = rows.unflatten(-1, (-1, self.block_items)).amax(-1).movedim(-1, self.axis)
        return formats.decode(self.type, items.gather(blocks, self.block_index))

    def checker(self, x: Tensor, offsets: Tensor | None) -> Checker:
        scheme, whole = self.scheme, np.float32(1)
        if scheme.has_tensor_scale:
            whole = np.float32(
                GIVEN_SCALE if self.given else schemes.tensor_scale(x.abs().max().item())
            )
        if self.given and not scheme.has_tensor_scale:
            scales = formats.encode("f32", GIVEN_SCALE)
        else:
            scales = schemes.scale_codes(scheme, self.amax(x), self.rule, whole)
        values = schemes.value_codes(
            scheme,
            formats.decode(self.type, self.codes(x, self.type)),
            schemes.scale_values(scheme, scales, whole),
            self.rounding,
            formats.random_fractions(SEED, self.sample),
        )

        def check(got: Sequence[Tensor]) -> str | None:
            if len(got) > 2 and got[2].item() != whole:
                return f"the tensor scale is wrong: {got[2].item()}, not {whole}"
            fault = len(got) > 1 and self.compare(self.scale_codes(got[1]), scales, "the scale of")
            return fault or self.compare(self.codes(got[0], scheme.values), values)

        return check


def fixed(gpu: bool) -> list[Case]:
    cases: list[Case] = [Quantize(*row[:3], **row[3]) for row in scaled.settings(gpu)]
    changes: list[tuple[tuple[str, ...], scaled.Settings]] = [
        (("mxfp8", "mxfp4"), {"rule": "up"}),
        (("nvfp4", "fp8", "int8"), {"given": True}),
        (("mxfp8", "mxfp4"), {"rounding": "stochastic"}),
        (("nvfp4",), {"rounding": "stochastic", "given": True}),
        (("mxfp8",), {"rounding": "toward_zero"}),
    ]
    shape = items.matrix(case.large_items("bf16"))
    return cases + [Quantize(op, "bf16", shape, **rest) for ops, rest in changes for op in ops]


def draw(random: Random, gpu: bool) -> Case:
    op, type, rest = scaled.draw_settings(random)
    scheme = schemes.SCHEMES[op]
    shape, order = items.draw_layout(random, gpu, type, scheme.values)
    rule = random.choice(("floor", "up")) if scheme.scales == "e8m0" else "floor"
    axes = scaled.draw_axes(random, shape)
    return Quantize(op, type, shape, axes, order, drawn=True, rule=rule, **rest)


def shares(goal: float) -> list[Target]:
    kinds = {
        "along memory": lambda c: c.along_memory and c.reads == 1,
        "along memory, reading twice": lambda c: c.along_memory and c.reads == 2,
        "in other layouts": lambda c: not c.along_memory,
    }
    return items.share_targets(Quantize, kinds, goal)


FIRST_CALL = Quantize("mxfp4", "bf16", (1 << 14,))
TARGETS = {"cpu": shares(0.5), "gpu": shares(0.75)}
