"""The result of `quantize`. The C module knows its fields by name and by place."""

import dataclasses
from typing import Any, Literal


@dataclasses.dataclass(slots=True, eq=False)
class Quantized:
    """Narrow values, their scales, and what `dequantize` needs to know of them.

    values, scales  arrays of the scheme's types, or uint8 that holds their codes
    scheme          such as "mxfp4"
    shape           of the items; None is all that `values` holds
    axis            along which blocks and rows run
    block           what shares a scale: a length, "row" or "tensor"; None is the scheme's own
    layout          of the scales: "row_major" or "tiled"
    tensor_scale    NVFP4's second scale: one float32, or a number
    """

    values: Any
    scales: Any
    scheme: str
    shape: tuple[int, ...] | None = None
    axis: int = -1
    block: int | Literal["tensor", "row"] | None = None
    layout: Literal["row_major", "tiled"] = "row_major"
    tensor_scale: Any = None
