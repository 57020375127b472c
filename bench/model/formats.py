"""Casts, and the functions of 16-bit floats."""

import dataclasses
from collections.abc import Callable
from typing import Any

import numpy as np

Array = Any
ROUNDINGS = ("nearest_even", "toward_zero", "up", "down", "stochastic")
quietly = np.errstate(all="ignore")


@dataclasses.dataclass(frozen=True)
class Format:
    bits: int
    fraction_bits: int
    least_exponent: int  # of a normal number
    largest: int  # this and the rest are codes
    nan: int | None = None
    infinity: int | None = None


FORMATS = {
    "f32": Format(32, 23, -126, 0x7F7FFFFF, 0x7FC00000, 0x7F800000),
    "f16": Format(16, 10, -14, 0x7BFF, 0x7E00, 0x7C00),
    "bf16": Format(16, 7, -126, 0x7F7F, 0x7FC0, 0x7F80),
    "e4m3fn": Format(8, 3, -6, 0x7E, 0x7F),
    "e5m2": Format(8, 2, -14, 0x7B, 0x7F, 0x7C),
    "e4m3fnuz": Format(8, 3, -7, 0x7F, 0x80),
    "e5m2fnuz": Format(8, 2, -15, 0x7F, 0x80),
    "e8m0": Format(8, 0, -127, 0xFE, 0xFF),
    "e2m3": Format(6, 3, 0, 0x1F),
    "e3m2": Format(6, 2, -2, 0x1F),
    "e2m1": Format(4, 1, 0, 0x7),
}


def bits(type: str) -> int:
    return FORMATS[type].bits if type in FORMATS else 8 if type == "bool" else int(type[1:])


def is_integer(type: str) -> bool:
    return type[0] in "iu"


def random_fractions(seed: int, index: Array) -> Array:
    """What stochastic rounding adds to the item at each index, in last places."""
    key = (seed + 0x9E3779B97F4A7C15) % 2**64
    key = (key ^ key >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    key = (key ^ key >> 27) * 0x94D049BB133111EB % 2**64
    key ^= key >> 31
    index = np.asarray(index, np.uint64)
    word = (index * 0x9E3779B9 + key % 2**32).astype(np.uint32)
    word = (word ^ word >> 16) * 0x85EBCA6B
    word += ((index >> 32) * 0x27D4EB2F + (key >> 32)).astype(np.uint32)
    return ((word ^ word >> 15) * 0xC2B2AE35 >> 8) / 2**24


@quietly
def decode(type: str, codes: Array) -> Array:
    codes = np.asarray(codes, np.uint64)
    if type == "f64":
        return codes.view(np.float64)
    if type not in FORMATS:
        shift = 64 - bits(type)
        whole = (codes << shift).view(np.int64) >> shift if type[0] == "i" else codes
        return (whole != 0 if type == "bool" else whole).astype(np.float64)
    form, codes = FORMATS[type], codes.astype(np.int64)
    if type == "e8m0":
        return np.where(codes == form.nan, np.nan, np.ldexp(1.0, codes - 127))
    negative, magnitude = np.divmod(codes, 1 << form.bits - 1)
    binade = np.maximum((magnitude >> form.fraction_bits) - 1, 0)
    places = magnitude - (binade << form.fraction_bits)
    values = np.ldexp(places.astype(np.float64), binade + form.least_exponent - form.fraction_bits)
    values = np.where((magnitude > form.largest) | (codes == form.nan), np.nan, values)
    values = np.where(magnitude == form.infinity, np.inf, values)
    return np.where(negative, -values, values)


def truncates(rounding: str, negative: Array) -> Array:
    return {"toward_zero": np.True_, "up": negative, "down": ~negative}.get(rounding, np.False_)


def to_whole(magnitude: Array, negative: Array, rounding: str, random: Array) -> Array:
    below = np.floor(magnitude)
    if rounding == "nearest_even":
        return np.rint(magnitude)
    if rounding == "stochastic":
        return below + (magnitude - below >= 1 - random)
    return np.where(truncates(rounding, negative), below, np.ceil(magnitude))


def encode_integer(type: str, whole: Array, clamps: bool) -> Array:
    width = bits(type)
    low = -(1 << width - 1) if type[0] == "i" else 0
    high = low + (1 << width) - 1
    magnitudes = np.minimum(np.abs(whole), 2.0**64 - 2048).astype(np.uint64)
    codes = np.where(whole < 0, -magnitudes, magnitudes)
    if clamps:
        codes = np.where(whole >= high, high, np.where(whole <= low, low % 2**64, codes))
    return codes & (1 << width) - 1


def encode_float(type: str, values: Array, rounding: str, saturate: bool, random: Array) -> Array:
    form, negative, magnitude = FORMATS[type], np.signbit(values), np.abs(values)
    magnitude = np.clip(np.nan_to_num(magnitude), 2.0**-127 if type == "e8m0" else 0, 2.0**200)
    exponent = np.frexp(np.maximum(magnitude, 2.0**form.least_exponent))[1].astype(np.int64) - 1
    places = np.ldexp(magnitude, form.fraction_bits - exponent)
    codes = to_whole(places, negative, rounding, random).astype(np.int64)
    codes += (exponent - form.least_exponent << form.fraction_bits) - (type == "e8m0")
    nan = form.nan or form.largest
    clamps = saturate | (truncates(rounding, negative) & np.isfinite(values))
    beyond = np.where(clamps, form.largest, form.infinity or nan)
    codes = np.where(codes > form.largest, beyond, codes)
    if type == "e8m0":
        codes = np.where(values < 0, 0 if saturate else nan, codes)
    else:
        signless = (codes == form.nan) | ((codes == 0) & type.endswith("fnuz"))
        codes |= np.where(negative & ~signless, 1 << form.bits - 1, 0)
    return np.where(np.isnan(values), nan, codes).astype(np.uint64)


@quietly
def encode(
    type: str,
    values: Array,
    rounding: str = "nearest_even",
    saturate: bool = False,
    random: Array = 0,
) -> Array:
    values = np.asarray(values, np.float64)
    if type == "bool":
        return (values != 0).astype(np.uint64)
    if type == "f64":
        values = np.nan_to_num(values, nan=np.nan) if saturate else values
        return np.where(np.isnan(values), 0x7FF8 << 48, values.view(np.uint64))
    if is_integer(type):
        whole = to_whole(np.abs(np.nan_to_num(values)), np.signbit(values), rounding, random)
        return encode_integer(type, np.copysign(whole, values), True)
    return encode_float(type, values, rounding, saturate, random)


def cast(to: str, source: str, codes: Array, rounding: str, saturate: bool, random: Array) -> Array:
    if is_integer(source) and is_integer(to):
        return encode_integer(to, decode(source, codes), saturate)
    return encode(to, decode(source, codes), rounding, saturate, random)


def clamp(x: Array) -> Array:
    return np.where(x > 0, np.minimum(x, 1), 0)


# Functions of values, whose float64 results round to the right 16 bits; by their number of inputs.
FUNCTIONS: dict[str, tuple[int, Callable[..., Array]]] = {
    **{name: (1, getattr(np, name)) for name in ("abs", "ceil", "floor", "trunc", "rint", "sqrt")},
    **{name: (1, getattr(np, name)) for name in ("exp", "exp2", "log", "log2", "log10")},
    **{name: (1, getattr(np, name)) for name in ("sin", "cos", "tanh")},
    "neg": (1, np.negative),
    "rcp": (1, np.reciprocal),
    "rsqrt": (1, lambda a: 1 / np.sqrt(a)),
    "exp10": (1, lambda a: 10**a),
    "isnan": (1, np.isnan),
    "add": (2, np.add),
    "sub": (2, np.subtract),
    "mul": (2, np.multiply),
    "div": (2, np.divide),
    "add_sat": (2, lambda a, b: clamp(a + b)),
    "max": (2, lambda a, b: np.where((a == 0) & (b == 0), a + b, np.maximum(a, b))),
    "lt": (2, np.less),
    "geu": (2, lambda a, b: ~(a < b)),
    "fma": (3, lambda a, b, c: a * b + c),
    "fma_sat": (3, lambda a, b, c: clamp(a * b + c)),
}


@quietly
def apply(function: str, type: str, *codes: Array) -> Array:
    results = FUNCTIONS[function][1](*(decode(type, operand) for operand in codes))
    return encode("bool" if results.dtype == bool else type, results)
