"""Inputs and checks, on PyTorch tensors, so that the same code serves every device."""

import functools
import math
from typing import Any

import ml_dtypes
import numpy as np
import torch
from torch import Tensor

from bench.model import formats

TYPES: dict[str, torch.dtype] = {
    **{f"i{bits}": getattr(torch, f"int{bits}") for bits in (8, 16, 32, 64)},
    **{f"u{bits}": getattr(torch, f"uint{bits}") for bits in (8, 16, 32, 64)},
    **{f"f{bits}": getattr(torch, f"float{bits}") for bits in (16, 32, 64)},
    "bf16": torch.bfloat16,
    "bool": torch.bool,
}
NAMES = {dtype: name for name, dtype in TYPES.items()}
FLOATS = ("f32", "f32", "f64", "f16", "bf16")  # to draw from
INTEGERS = ("i8", "u8", "i16", "i32", "i64")
# The storage formats, which lie in tensors of uint8, and the peers' names for them.
EIGHT_BIT = {name: f"float8_{name}" for name in ("e4m3fn", "e5m2", "e4m3fnuz", "e5m2fnuz")}
EIGHT_BIT["e8m0"] = "float8_e8m0fnu"
SUB_BYTE = {"e2m3": "float6_e2m3fn", "e3m2": "float6_e3m2fn", "e2m1": "float4_e2m1fn"}
SUB_BYTE |= {"i4": "int4", "u4": "uint4"}


def is_storage(type: str) -> bool:
    return type not in TYPES


def is_packed(type: str) -> bool:
    return type in SUB_BYTE


def dtype(type: str) -> torch.dtype:
    return TYPES.get(type, torch.uint8)


def stored_bits(type: str) -> int:
    return formats.bits(type) if is_packed(type) else 8 * dtype(type).itemsize


def stored_shape(type: str, shape: tuple[int, ...]) -> tuple[int, ...]:
    return (*shape[:-1], shape[-1] * stored_bits(type) // 8) if is_packed(type) else shape


def torch_type(type: str) -> torch.dtype | None:
    """The type that PyTorch can convert, if it has one."""
    return getattr(torch, EIGHT_BIT[type], None) if type in EIGHT_BIT else TYPES.get(type)


def numpy_type(type: str) -> Any:
    if is_storage(type):
        return np.dtype(getattr(ml_dtypes, (EIGHT_BIT | SUB_BYTE)[type.removesuffix("_padded")]))
    return to_numpy(torch.empty(0, dtype=TYPES[type])).dtype


def signed_type(dtype: torch.dtype) -> torch.dtype:
    """PyTorch has little arithmetic on wide unsigned types, whose sums have a signed sum's bits."""
    return dtype if dtype.is_signed or dtype == torch.uint8 else TYPES[f"i{8 * dtype.itemsize}"]


def signed(x: Tensor) -> Tensor:
    return x.view(signed_type(x.dtype))


def wide(x: Tensor) -> Tensor:
    return signed(x).to(torch.float64 if x.is_floating_point() else torch.int64)


@functools.lru_cache(maxsize=1)
def pool(type: str, items: int, device: str) -> Tensor:
    """Normal floats, or integers whose magnitudes fit their type."""
    torch.manual_seed(1)
    if is_storage(type) or type == "bool":
        return codes(type, items, device)
    dtype = TYPES[type]
    if dtype.is_floating_point:
        return torch.randn(items, device=device).to(dtype)
    high = min(torch.iinfo(signed_type(dtype)).max, 1 << 40)
    low = 0 if dtype == torch.uint8 else -high
    values = torch.empty(items, dtype=signed_type(dtype), device=device)
    return values.random_(low, high + 1).view(dtype)


def codes(type: str, items: int, device: str) -> Tensor:
    """Normal floats in 8 bits, and uniform codes in fewer."""
    if type in EIGHT_BIT:
        normal = np.random.default_rng(1).standard_normal(1 << 20)
        block = formats.encode(type, np.abs(normal) if type == "e8m0" else normal)
        return torch.from_numpy(block.astype(np.uint8)).to(device).repeat(-(-items >> 20))[:items]
    bits = 8 if is_packed(type) else 1 if type == "bool" else formats.bits(type.split("_")[0])
    return torch.randint(1 << bits, (items,), dtype=torch.uint8, device=device).view(dtype(type))


def factors(values: Tensor) -> Tensor:
    """Values whose products neither vanish nor overflow: signs, or odd integers."""
    return torch.ones_like(values).copysign_(values) if values.is_floating_point() else values | 1


def arrange(values: Tensor, shape: tuple[int, ...], order: tuple[int, ...]) -> Tensor:
    order = order or tuple(range(len(shape)))
    stored = values.view([shape[axis] for axis in order])
    return stored.permute([order.index(axis) for axis in range(len(shape))])


def offsets(lengths: str, items: int, device: str) -> Tensor:
    """`lengths` is their mean (they are uniform from 1), "=N" for equal ones, or "power" for a law
    in which one segment in n has n items or more."""
    torch.manual_seed(2)
    if lengths == "power":
        drawn = (1 / torch.rand(items // 4, device=device)).clamp_(1, items // 8).long()
    elif lengths.startswith("="):
        drawn = torch.full((items // int(lengths[1:]),), int(lengths[1:]), device=device)
    else:
        drawn = torch.randint(1, 2 * int(lengths), (2 * items // int(lengths) + 8,), device=device)
    ends = drawn.cumsum(0)
    return torch.cat([ends.new_zeros(1), ends[ends < items], ends.new_full((1,), items)]).int()


def to_numpy(x: Tensor) -> Any:
    if x.dtype == torch.bfloat16:
        return x.view(torch.int16).numpy().view(ml_dtypes.bfloat16)
    return x.numpy()


def to_torch(x: Any) -> Tensor:
    if isinstance(x, Tensor):
        return x
    x = np.asarray(x)
    if x.dtype == ml_dtypes.bfloat16:
        return torch.from_numpy(x.view(np.int16)).view(torch.bfloat16)
    return torch.from_numpy(x.view(np.uint8) if x.dtype.isbuiltin == 2 else x)  # ml_dtypes'


def sums_before(x: Tensor) -> Tensor:
    """Item i is the wide sum of the first i items in row-major order."""
    flat = wide(x).reshape(-1)
    sums = flat.new_zeros(flat.numel() + 1)
    torch.cumsum(flat, 0, out=sums[1:])
    return sums


def compare(got: Tensor, expected: Tensor, scale: float | None = None) -> str | None:
    """Integers must match as they wrap. Floats must too, unless there is a `scale`: then they may
    differ by one rounding, and by what arithmetic loses on numbers of that size."""
    if got.shape != expected.shape:
        return f"shape {tuple(got.shape)}, expected {tuple(expected.shape)}"
    got = signed(got)
    right = got == expected.to(got.dtype)
    if scale is not None and got.is_floating_point():
        limits = torch.finfo(got.dtype)
        loss = 1e-8 if got.dtype == torch.float64 else 1e-5
        excess = (got - expected).abs_().sub_(expected.abs(), alpha=limits.eps + loss)
        right |= excess <= loss * scale + limits.tiny * limits.eps
    if right.all():
        return None
    wrong = ~right.reshape(-1)
    first = int(wrong.byte().argmax())
    return (
        f"{int(wrong.sum())} of {math.prod(got.shape)} wrong; item {first} is "
        f"{got.reshape(-1)[first].item()}, not {expected.reshape(-1)[first].to(got.dtype).item()}"
    )
