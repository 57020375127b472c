"""lf.cast: its results against the model, and the arrays that hold narrow types."""

import subprocess
import sys
import tracemalloc
from typing import Any

import lanefold as lf
import ml_dtypes
import numpy as np
import pytest

from bench.model import formats
from bench.model.formats import ROUNDINGS

from .frameworks import Framework, fetch
from .support import (
    DTYPES,
    FP8,
    STORAGE,
    SUB_BYTE,
    assert_same_bits,
    boundaries,
    codes_of,
    every_code,
    from_codes,
    pack,
    sample,
)


def inputs(source: str, to: str) -> np.ndarray:
    if formats.bits(source) <= 8:
        return every_code(source)
    width = min(formats.bits(source), 53) if formats.is_integer(source) else formats.bits(source)
    random = np.random.default_rng(1)
    drawn = random.integers(0, 2**width, 1500, np.uint64)
    if formats.is_integer(source):
        drawn >>= random.integers(0, width, drawn.size, np.uint64)
        return from_codes(np.r_[drawn, -drawn] if source == "i64" else drawn, source)
    if source in ("f16", "bf16"):
        return from_codes(drawn, source)
    marks = boundaries(to if formats.bits(to) <= 16 and to != "bool" else "bf16", source)
    return np.r_[from_codes(drawn, source), marks[:: 1 + marks.size // 4000]]


@pytest.mark.parametrize("source", DTYPES)
def test_every_pair_of_types_and_rounding(source: str) -> None:
    for to in DTYPES:
        x, first = inputs(source, to), 2**32 - 100
        random = formats.random_fractions(5, first + np.arange(x.size))
        for rounding in ROUNDINGS:
            for saturate in (False, True):
                got = lf.cast(x, to, rounding, saturate, seed=5, first_index=first)
                expected = formats.cast(to, source, codes_of(x), rounding, saturate, random)
                assert got.dtype == DTYPES[to]
                wrong = codes_of(got) != expected
                assert not wrong.any(), (to, rounding, saturate, x[wrong][:3], got[wrong][:3])


@pytest.mark.parametrize(
    ("x", "to", "options", "codes"),
    [
        (np.float32([9]), "e5m2", {}, [0x48]),
        (np.float32([0.25, 1.25, 2.5, 5]), "e2m1", {}, [0, 2, 4, 6]),
        (np.float64([1 + 2**-11 + 2**-40]), "f16", {}, [0x3C01]),
        (np.float32([450]), "e4m3fn", {}, [0x7E]),
        (np.uint32([0x7F800001]).view("f4"), "bf16", {}, [0x7FC0]),
        (np.float32([2**-127]), "bf16", {}, [0x0040]),
        (np.float32([-1]) * np.float32(0), "f16", {}, [0x8000]),
        *(
            (np.float16([1.5]), "i32", {"rounding": rounding}, [whole])
            for rounding, whole in (("nearest_even", 2), ("down", 1), ("up", 2), ("toward_zero", 1))
        ),
    ],
)
def test_inputs_that_libraries_get_wrong(
    framework: Framework, x: np.ndarray, to: str, options: Any, codes: list[int]
) -> None:
    expected = from_codes(codes, to)
    assert_same_bits(lf.cast(x, to, **options), expected)
    got = framework.get(lf.cast(framework.put(x), to, packed=True, **options))
    assert_same_bits(got, pack(expected, to) if to in STORAGE else expected)


@pytest.mark.parametrize("type", STORAGE)
def test_every_framework_holds_every_format(framework: Framework, type: str) -> None:
    for shape in ((3, 5, 64), (5, 7), (1,), (0, 3)):
        host = 3 * sample("f4", *shape)
        x, narrow = framework.put(host), lf.cast(host, type, "stochastic", seed=1)
        result = lf.cast(x, type, "stochastic", seed=1)
        in_bytes = type not in framework.unpacked
        assert_same_bits(fetch(framework, result, x), pack(narrow, type) if in_bytes else narrow)
        source = type if "uint8" in str(result.dtype) else None
        wide = fetch(framework, lf.cast(result, "f32", source=source), x)
        assert_same_bits(wide[..., : shape[-1]], lf.cast(narrow, "f32"))


@pytest.mark.parametrize("type", FP8)
def test_reduce_reads_fp8(framework: Framework, type: str) -> None:
    host = lf.cast(sample("f4", 7, 1500), type)
    codes = framework.put(host.view("u1"))
    for op in ("sum", "absmax", "argmin"):
        expected = lf.reduce(host.astype("f4"), op, 1)
        assert_same_bits(lf.reduce(host, op, 1), expected)
        assert_same_bits(fetch(framework, lf.reduce(codes, op, 1, source=type), codes), expected)
        if type in framework.unpacked:
            assert_same_bits(framework.get(lf.reduce(framework.put(host), op, 1)), expected)


@pytest.mark.parametrize("type", SUB_BYTE)
def test_packed_bytes(type: str) -> None:
    x = 3 * sample("f4", 4, 6, 13)
    for view in (x, x[..., :12], x.T, x.transpose(1, 0, 2), x[::-1, ::2, ::-3]):
        narrow, packed = lf.cast(view, type), lf.cast(view, type, packed=True)
        assert_same_bits(packed, pack(narrow, type))
        back = lf.cast(packed[::-1], type, source=type)[::-1]
        assert_same_bits(back[..., : view.shape[-1]], narrow)
        assert_same_bits(lf.cast(packed, source=type, out=np.empty(back.shape)), back.astype("f8"))
        assert_same_bits(lf.cast(view, type, out=np.zeros_like(packed, order="C")), packed)
        assert_same_bits(lf.cast(view, f"{type}_padded", packed=True), narrow.view("u1"))
    one = lf.cast(2.0, type, packed=True)
    assert one.shape == () and lf.cast(one, "f32", source=type) == 2


def test_pytorch_pairs() -> None:
    torch = pytest.importorskip("torch")
    x = torch.tensor([[0.5, -6, 1, 2], [3, 4, 0, -1.5]])
    pairs = lf.cast(x, torch.float4_e2m1fn_x2)
    assert pairs.dtype == torch.float4_e2m1fn_x2
    assert pairs.view(torch.uint8).tolist() == [[0xF1, 0x42], [0x65, 0xB0]]
    assert torch.equal(lf.cast(pairs[:, 1:], torch.float32), x[:, 2:])
    assert lf.cast(-x, out=pairs) is pairs and torch.equal(lf.cast(pairs, "f32"), -x)
    for _ in range(2):
        with pytest.raises(ValueError, match="x is packed along its last axis"):
            lf.cast(pairs.T, "f32")


@pytest.mark.parametrize("dtype", ["E4M3FN", "float8_e4m3fn", ml_dtypes.float8_e4m3fn], ids=repr)
def test_names(dtype: Any) -> None:
    assert lf.cast([1.1], dtype, "Toward Zero").dtype == FP8["e4m3fn"]
    assert type(lf.cast(1.1, dtype)) is ml_dtypes.float8_e4m3fn


def test_results_follow_the_order_of_the_input() -> None:
    x = sample("f4", 3, 4, 6)
    for view in (x, x.T, x.transpose(1, 2, 0), x[:, ::-2]):
        for type in ("bf16", "e2m1"):
            assert lf.cast(view, type).strides == view.astype(DTYPES[type]).strides
    assert lf.cast(x.transpose(1, 0, 2), "e2m1", packed=True).strides == (3, 12, 1)


def test_stochastic_bits_follow_the_index() -> None:
    x = sample("f4", 40, 50)
    whole = lf.cast(x, "e4m3fn", "stochastic", seed=3)
    assert_same_bits(lf.cast(np.asfortranarray(x), "e4m3fn", "stochastic", seed=3), whole)
    assert_same_bits(lf.cast(x[7:], "e4m3fn", "stochastic", seed=3, first_index=350), whole[7:])


def test_out_and_in_place() -> None:
    x = sample("f2", 5, 8)
    expected, out = lf.cast(x, "bf16"), x.view(DTYPES["bf16"])
    assert lf.cast(x, out=out) is out
    assert_same_bits(out, expected)


@pytest.mark.parametrize("type", ["e4m3fn", "e2m1"])
def test_narrow_arrays_are_not_copied(type: str) -> None:
    x, out = np.ones((1000, 1000), DTYPES[type]).T, np.empty((1000, 1000), DTYPES["e3m2"])
    lf.cast(x, out=out)
    tracemalloc.start()
    lf.cast(x, out=out)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10_000 and (out == 1).all()


def test_ml_dtypes_is_optional() -> None:
    code = """if True:
        import sys
        sys.modules["ml_dtypes"] = None
        import lanefold as lf
        codes = lf.cast([1.0, 2.0], "e4m3fn", packed=True)
        assert lf.cast(codes, "f32", source="e4m3fn").tolist() == [1, 2]
        assert lf.dequantize(lf.quantize([1.0, 2.0], "mxfp4", packed=True)).tolist() == [1, 2]
        lf.cast([1.0], "e2m1")"""
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    last = run.stderr.splitlines()[-1]
    assert last.startswith("TypeError: NumPy has float4_e2m1fn only with the package ml_dtypes")
    assert "packed=True" in last
