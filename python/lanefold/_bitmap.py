"""A mask of bits. The C module knows its fields by place."""

from typing import Any, NamedTuple


class Bitmap(NamedTuple):
    """Arrow's validity bitmap, which serves wherever a mask does.

    data    a 1-D uint8 array on the items' device; on the CPU also bytes or a pyarrow.Buffer.
            As `valid`, None means that there are no nulls
    offset  item i has bit (offset + i) % 8 of byte (offset + i) // 8
    """

    data: Any
    offset: int = 0
