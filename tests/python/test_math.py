"""lf.math: its results against the model, and its operands."""

import lanefold as lf
import numpy as np
import pytest

from bench.model import formats

from .frameworks import Framework, fetch
from .support import DTYPES, assert_same_bits, codes_of, every_code, from_codes, sample

HALVES = ["f16", "bf16"]


@pytest.mark.parametrize("type", HALVES)
@pytest.mark.parametrize("function", formats.FUNCTIONS)
def test_against_the_model(function: str, type: str) -> None:
    """Every first operand. The model's fma is exact only while the exponents are close."""
    count = formats.FUNCTIONS[function][0]
    operands = [every_code(type), np.random.default_rng(0).permutation(every_code(type))]
    if count == 3:
        operands = list(sample(DTYPES[type], 3, 50_000))
    expected = formats.apply(function, type, *map(codes_of, operands[:count]))
    np.testing.assert_array_equal(codes_of(lf.math(function, *operands[:count])), expected)


def test_fma_rounds_once(framework: Framework) -> None:
    a, b, c = (framework.put(from_codes([code], "f16")) for code in (0x520B, 0x00E9, 0x2FF6))
    assert codes_of(framework.get(lf.math("fma", a, b, c))).tolist() == [0x3001]


@pytest.mark.parametrize("type", HALVES)
def test_every_framework(framework: Framework, type: str) -> None:
    host, row = sample(DTYPES[type], 5, 301), sample(DTYPES[type], 301)
    x, bias = framework.put(host), framework.put(row)
    assert_same_bits(fetch(framework, lf.math("tanh", x), x), lf.math("tanh", host))
    assert_same_bits(fetch(framework, lf.math("lt", bias, x), x), row < host)
    got = fetch(framework, lf.math("fma", 0.1, x, bias), x)
    assert_same_bits(got, lf.math("fma", np.full_like(host, 0.1), host, row))


def test_numbers_are_rounded_once() -> None:
    zero = np.zeros(1, "f2")
    assert codes_of(lf.math("add", zero, 1 + 2**-11 + 2**-40)).tolist() == [0x3C01]
    assert lf.math("sub", 3, zero).tolist() == [3]
    assert lf.math("min", zero + 7, 1e300).tolist() == [7]
    assert_same_bits(lf.math("sqrt", np.float16(9)), np.float16(3))


def test_layouts_and_out() -> None:
    x = sample("f2", 6, 7)
    assert lf.math("add", x[:, 0], x.T).flags.f_contiguous
    assert_same_bits(lf.math("multiply", x[:, :1], x[0]), x[:, :1] * x[0])
    expected = x + x
    assert lf.math("add", x, x, out=x) is x
    assert_same_bits(x, expected)
