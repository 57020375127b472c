"""Batched copies: the cases, their peer and their targets."""

import dataclasses
from random import Random
from typing import Any

import lanefold
import torch
from torch import Tensor

from bench import case, clib, contenders, data, indexing
from bench.case import Case, Checker, Function


@dataclasses.dataclass(frozen=True)
class Copy(Case):
    """The ranges are the input's segments, which fill the output in another order: "shuffled", or
    "reversed", in which neighbours stay close. The harness's offsets are three rows of i32: the
    starts in the input, the lengths, and the starts in the output."""

    family = "copy"
    lengths: str = ""  # see data.offsets

    @property
    def details(self) -> list[str]:
        return [f"ranges={self.lengths}"]

    def inputs(self, pool: Tensor) -> tuple[Tensor, Tensor | None]:
        offsets = data.offsets(self.lengths, self.items, str(pool.device))
        order = torch.arange(len(offsets) - 2, -1, -1, device=pool.device)
        order = torch.randperm(len(order), device=pool.device) if self.op == "shuffled" else order
        lengths = offsets.diff()[order]
        ends = lengths.cumsum(0, dtype=torch.int32)
        return pool[: self.items], torch.stack((offsets[order], lengths, ends - lengths))

    def outputs(self, x: Tensor, offsets: Tensor | None) -> list[Tensor]:
        return [torch.empty_like(x)]

    def python_call(self, offsets: Any) -> Function:
        starts, lengths, places = offsets
        return lambda x: lanefold.copy_ranges(x, starts, lengths, places, length=len(x))

    def c_call(
        self, x: Tensor, offsets: Tensor | None, outputs: list[Tensor]
    ) -> tuple[str, list[Any]]:
        assert offsets is not None
        return "lf_copy_ranges", [*map(clib.view, (x, *offsets, *outputs)), 0]

    def numpy_peer(self, offsets: Any) -> Function | None:
        return None

    def torch_peer(self, offsets: Tensor | None) -> Function | None:
        return None

    def more_peers(self, x: Tensor, offsets: Tensor | None, stream: int) -> dict[str, Any]:
        address = contenders.find_cub("cub_copy", "batched") if x.is_cuda else None
        if not address or offsets is None:
            return {}
        outputs = self.outputs(x, None)
        starts, lengths, places = offsets.long() * x.itemsize
        sizes = torch.cat((lengths, lengths)).int().view(torch.int64)
        ranges = torch.cat((starts + x.data_ptr(), places + outputs[0].data_ptr(), sizes))
        bounds = offsets.new_empty(len(starts) + 1)  # of which CUB's caller takes only the count
        call = contenders.CubCall(address, x, bounds, outputs, stream, ranges)
        call.offsets = ranges
        return {"cub": call}

    def checker(self, x: Tensor, offsets: Tensor | None) -> Checker:
        assert offsets is not None
        starts, lengths, places = offsets
        jumps = torch.ones_like(x, dtype=torch.int32)
        jumps[places] = starts - torch.cat((starts.new_zeros(1), (starts + lengths - 1)[:-1]))
        expected = x[jumps.cumsum_(0)]
        return lambda got: data.compare(got[0], expected)


def fixed(gpu: bool) -> list[Case]:
    items = 1 << (28 if gpu else 25)
    lengths = [*case.segment_lengths(items), "256", "=4096", f"={items}"]
    cases: list[Case] = [
        Copy(op, "u8", (items // 4 if name in ("4", "power") else items,), lengths=name)
        for op in ("shuffled", "reversed")
        for name in lengths
    ]
    return cases + [Copy("shuffled", "u8", (n,), lengths="64") for n in (1 << 14, 1 << 20, 1 << 24)]


def draw(random: Random, gpu: bool) -> Case:
    type = random.choice(("u8", "bf16", "f32", "f64"))
    items = case.large_items(type) * random.uniform(1, 2) if gpu else 10 ** random.uniform(3, 7)
    mean = str(round(4 * (items / 16) ** (random.random() ** 2)))
    return Copy("shuffled", type, (round(items),), lengths=mean, drawn=True)


FIRST_CALL = Copy("shuffled", "u8", (1 << 14,), lengths="64")
TARGETS = {
    "gpu": indexing.goals("batched copy", lambda c: isinstance(c, Copy)),
    "cpu": [case.share_target("batched copy", lambda c: isinstance(c, Copy), 0.8)],
}
