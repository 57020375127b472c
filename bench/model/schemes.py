"""Quantisation, item by item: the caller says which amax or scale goes with each."""

import dataclasses

import numpy as np

from bench.model.formats import FORMATS, Array, bits, decode, encode, is_integer, quietly

F32 = np.float32
LEAST_NORMAL = F32(2.0**-126)


@dataclasses.dataclass(frozen=True)
class Scheme:
    values: str
    scales: str
    block: int | str

    @property
    def has_tensor_scale(self) -> bool:
        return self.scales == "e4m3fn"

    @property
    def largest(self) -> float:
        if is_integer(self.values):
            return float((1 << bits(self.values) - 1) - 1)
        return float(decode(self.values, FORMATS[self.values].largest))


SCHEMES = {
    "mxfp8": Scheme("e4m3fn", "e8m0", 32),
    "mxfp8_e5m2": Scheme("e5m2", "e8m0", 32),
    "mxfp6": Scheme("e2m3", "e8m0", 32),
    "mxfp6_e3m2": Scheme("e3m2", "e8m0", 32),
    "mxfp4": Scheme("e2m1", "e8m0", 32),
    "nvfp4": Scheme("e2m1", "e4m3fn", 16),
    "fp8": Scheme("e4m3fn", "f32", "tensor"),
    "fp8_e5m2": Scheme("e5m2", "f32", "tensor"),
    "fp8_e4m3fnuz": Scheme("e4m3fnuz", "f32", "tensor"),
    "fp8_e5m2fnuz": Scheme("e5m2fnuz", "f32", "tensor"),
    "int8": Scheme("i8", "f32", "tensor"),
    "int4": Scheme("i4", "f32", "tensor"),
}


@quietly
def plain_scale(amax: Array, largest: float) -> Array:
    return np.where(amax == 0, F32(1), np.maximum(F32(amax) / F32(largest), LEAST_NORMAL))


def tensor_scale(amax: Array) -> Array:
    return plain_scale(amax, 6 * 448)


@quietly
def scale_codes(scheme: Scheme, amax: Array, rule: str = "floor", whole: Array = 1) -> Array:
    """`amax` is NaN where an item is. `whole` is the tensor scale."""
    if scheme.scales == "f32":
        return encode("f32", plain_scale(amax, scheme.largest))
    if scheme.has_tensor_scale:
        wanted = np.maximum(F32(amax) / F32(6) / F32(whole), F32(2.0**-9))
        return encode("e4m3fn", wanted, saturate=True)
    amax = np.asarray(amax, np.float64)
    if rule == "up":
        return encode("e8m0", amax / scheme.largest, "up")
    return encode("e8m0", amax / 2.0 ** np.floor(np.log2(scheme.largest)), "down")


@quietly
def scale_values(scheme: Scheme, codes: Array, whole: Array = 1) -> Array:
    return F32(decode(scheme.scales, codes)) * F32(whole)


@quietly
def value_codes(
    scheme: Scheme, items: Array, scales: Array, rounding: str = "nearest_even", random: Array = 0
) -> Array:
    quotients = np.clip(F32(items) / scales, -scheme.largest, scheme.largest)
    return encode(scheme.values, quotients, rounding, True, random)


@quietly
def product_codes(scheme: Scheme, type: str, codes: Array, scales: Array) -> Array:
    return encode(type, F32(decode(scheme.values, codes)) * scales)


def tiled_shape(rows: int, columns: int) -> tuple[int, int]:
    return -(-rows // 128) * 128, -(-columns // 4) * 4


def tiled_place(row: Array, column: Array, columns: int) -> Array:
    """Tiles of 128 rows by 4 columns lie in row-major order. A tile has 32 lines of 16 bytes, and
    each line holds the rows that are 32 apart."""
    tile = row // 128 * -(-columns // 4) + column // 4
    return np.ravel_multi_index((row % 32, row // 32 % 4, column % 4), (32, 4, 4)) + 512 * tile
