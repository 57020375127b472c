"""lf.quantize and lf.dequantize against the model, and lf.Quantized."""

import dataclasses
import json
import pickle
import subprocess
from pathlib import Path
from typing import Any

import lanefold as lf
import numpy as np
import pytest

from bench.model import formats, schemes
from bench.model.schemes import SCHEMES

from .frameworks import Framework, fetch, on_gpu
from .support import (
    BUILD,
    DTYPES,
    ROOT,
    STORAGE,
    assert_same_bits,
    codes_of,
    from_codes,
    pack,
    sample,
)


def weights(type: str, *shape: int) -> np.ndarray:
    """Rows of very different sizes, one of them all zeros."""
    x = sample("f4", *shape) * np.exp2(np.round(4 * sample("f4", *shape[:-1], 1)).clip(-20, 12))
    x[1] = 0
    return x.astype(DTYPES[type])


def model(
    x: np.ndarray, name: str, axis: int = -1, block: Any = None, **options: Any
) -> tuple[lf.Quantized, np.ndarray]:
    """Also gives the scale of each item."""
    scheme, items = SCHEMES[name], x.astype("f4")
    block, length = block or scheme.block, x.shape[axis]
    step = block if isinstance(block, int) else length
    sizes = np.where(np.isinf(items), 0, np.abs(items))
    whole = schemes.tensor_scale(np.nanmax(sizes)) if scheme.has_tensor_scale else np.float32(1)
    starts = np.arange(0, length, step)
    amax = sizes.max() if block == "tensor" else np.maximum.reduceat(sizes, starts, axis)
    scales = schemes.scale_codes(scheme, amax, options.get("scale_rule", "floor"), whole)
    each = schemes.scale_values(scheme, scales, whole)
    each = each if block == "tensor" else each.take(np.arange(length) // step, axis)
    index = options.get("first_index", 0) + np.arange(x.size).reshape(x.shape)
    random = formats.random_fractions(options.get("seed", 0), index)
    values = schemes.value_codes(
        scheme, items, each, options.get("rounding", "nearest_even"), random
    )
    parts = from_codes(values, scheme.values), from_codes(scales, scheme.scales)
    second = whole if scheme.has_tensor_scale else None
    return lf.Quantized(*parts, name, x.shape, axis, block, tensor_scale=second), each


def assert_same_parts(got: lf.Quantized, expected: lf.Quantized) -> None:
    assert_same_bits(got.scales, expected.scales)
    assert_same_bits(got.values, expected.values)
    for field in ("tensor_scale", "shape", "axis", "block", "layout"):
        assert getattr(got, field) == getattr(expected, field)


def check(x: np.ndarray, name: str, **options: Any) -> None:
    (expected, each), scheme = model(x, name, **options), SCHEMES[name]
    got = lf.quantize(x, name, **options)
    assert_same_parts(got, expected)
    packed = lf.quantize(x, name, packed=True, **options)
    if scheme.values in STORAGE:
        assert_same_bits(packed.values, pack(expected.values, scheme.values))
    for type in ("f32", "bf16"):
        codes = schemes.product_codes(scheme, type, codes_of(expected.values), each)
        for q in (got, packed, expected):
            assert_same_bits(lf.dequantize(q, type), from_codes(codes, type))


@pytest.mark.parametrize("type", ["f32", "f16", "bf16", "f64"])
@pytest.mark.parametrize("name", SCHEMES)
def test_every_scheme(name: str, type: str) -> None:
    check(weights(type, 9, 256), name)
    check(weights(type, 5, 3, 71), name)


@pytest.mark.parametrize("name", ["mxfp8", "mxfp6", "mxfp4", "nvfp4", "fp8", "int8", "int4"])
def test_axes_blocks_and_roundings(name: str) -> None:
    x = weights("f32", 37, 6, 45)
    blocks = (None, 7, "row", "tensor") if SCHEMES[name].scales == "f32" else (None, 7)
    for view in (x, x.T, x[::-1, :, ::2]):
        for axis in (0, -2, 2):
            for block in blocks:
                check(view, name, axis=axis, block=block)
        for rounding in formats.ROUNDINGS:
            check(view, name, rounding=rounding, seed=2**63 + 1, first_index=77)
    if SCHEMES[name].scales == "e8m0":
        check(x, name, scale_rule="up")


@pytest.mark.parametrize("name", SCHEMES)
def test_special_values(name: str) -> None:
    x = weights("f32", 6, 64)
    x[0, 3], x[2, 40], x[3, 0], x[4], x[5, :32] = np.inf, np.nan, -np.inf, 1e-44, -0.0
    check(x, name, block=32)
    zeros = lf.quantize(np.zeros(40, "f4"), name)
    assert np.isfinite(zeros.scales.astype("f4")).all() and not lf.dequantize(zeros).any()
    assert lf.dequantize(lf.quantize(np.ones((0, 5), "f4"), name)).shape == (0, 5)


def test_a_block_worked_by_hand() -> None:
    q = lf.quantize(np.float32([28, -5, 1, 3]), "mxfp4")
    assert (q.scales.astype("f4").tolist(), q.block) == ([4], 32)
    assert lf.dequantize(q).tolist() == [24, -4, 0, 4]
    q = lf.quantize(np.float32([28, -5, 1, 3]), "MXFP4", scale_rule="up")
    assert (q.scheme, lf.dequantize(q).tolist()) == ("mxfp4", [32, -4, 0, 4])


@pytest.mark.parametrize("name", ["mxfp8", "nvfp4"])
def test_tiled_scales(name: str) -> None:
    x = weights("bf16", 2, 70, 170)
    plain, tiled = lf.quantize(x, name), lf.quantize(x, name, layout="tiled")
    matrix = plain.scales.reshape(140, -1)
    expected = np.zeros(schemes.tiled_shape(*matrix.shape), "u1")
    expected.flat[schemes.tiled_place(*np.indices(matrix.shape), matrix.shape[1])] = matrix.view(
        "u1"
    )
    assert_same_bits(tiled.scales, expected.view(matrix.dtype))
    assert_same_bits(lf.dequantize(tiled), lf.dequantize(plain))


@pytest.mark.parametrize("shape", [(128, 128), (2, 16), (300, 170), (129, 1000)])
@pytest.mark.parametrize("name", ["mxfp8", "nvfp4"])
def test_tiled_scales_lie_as_pytorch_gives_them_to_cublas(
    name: str, shape: tuple[int, int]
) -> None:
    peer = pytest.importorskip("torch.testing._internal.common_quantized")
    torch, x = pytest.importorskip("torch"), weights("bf16", *shape)
    plain, tiled = lf.quantize(x, name), lf.quantize(x, name, layout="tiled")
    expected = peer.to_blocked(torch.from_numpy(plain.scales.view("u1")))
    np.testing.assert_array_equal(tiled.scales.view("u1").ravel(), expected.numpy())


def test_given_scales() -> None:
    x = weights("f32", 8, 64)
    for name in ("mxfp4", "nvfp4", "int8"):
        old = lf.quantize(x, name)
        q = lf.quantize(3 * x, name, scales=old.scales, tensor_scale=old.tensor_scale)
        assert q.scales is old.scales and q.tensor_scale is old.tensor_scale
        expected = schemes.value_codes(SCHEMES[name], 3 * x, model(x, name)[1])
        np.testing.assert_array_equal(codes_of(q.values), expected)
    assert_same_bits(
        lf.quantize(x, "fp8", scales=0.5).values, lf.cast(2 * x, "e4m3fn", saturate=True)
    )


@pytest.mark.parametrize("name", ["mxfp8", "mxfp6", "mxfp4", "nvfp4", "fp8", "int4"])
def test_every_framework(framework: Framework, name: str) -> None:
    host, scheme = weights("bf16", 130, 75), SCHEMES[name]
    x = framework.put(host)
    given = {"nvfp4": {"tensor_scale": 0.3, "layout": "tiled"}, "fp8": {"scales": 0.3}}
    for options in ({}, {"axis": 0, "block": 16}, given.get(name, {"packed": True})):
        q, expected = lf.quantize(x, name, **options), lf.quantize(host, name, **options)
        values = expected.values
        if scheme.values not in framework.unpacked and "packed" not in options:
            values = pack(values, scheme.values)
        assert_same_bits(fetch(framework, q.values, x), values)
        np.testing.assert_array_equal(
            codes_of(fetch(framework, q.scales, x)), codes_of(expected.scales)
        )
        assert_same_bits(fetch(framework, lf.dequantize(q), x), lf.dequantize(expected))


def test_out() -> None:
    x = weights("f32", 4, 33)
    for packed in (False, True):
        q, out = lf.quantize(x, "nvfp4", packed=packed), np.empty((4, 33), "f2")
        assert lf.quantize(5 * x, "nvfp4", out=q) is q
        assert_same_parts(q, lf.quantize(5 * x, "nvfp4", packed=packed))
        assert lf.dequantize(q, out=out) is out
        assert_same_bits(out, lf.dequantize(q, np.float16))


def test_stored_parts(tmp_path: Path) -> None:
    q = lf.quantize(weights("f32", 4, 64), "nvfp4", packed=True)
    np.savez(tmp_path / "parts", q.values, q.scales)
    with np.load(tmp_path / "parts.npz") as parts:
        built = lf.Quantized(*parts.values(), "nvfp4", tensor_scale=float(q.tensor_scale))
    for other in (built, dataclasses.replace(built, shape=[4, 64]), pickle.loads(pickle.dumps(q))):
        assert_same_bits(lf.dequantize(other), lf.dequantize(q))


@pytest.mark.parametrize("name", ["mxfp4", "mxfp6", "nvfp4", "int4", "fp8"])
@pytest.mark.parametrize("columns", [64, 35])
def test_the_manual_reads_what_the_command_writes(
    name: str, columns: int, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    safetensors, x = pytest.importorskip("safetensors"), weights("f32", 3, columns)
    monkeypatch.chdir(tmp_path)
    pytest.importorskip("safetensors.numpy").save_file({"weight": x}, "in.safetensors")
    command = ["quantize", "in.safetensors", "--format", name, "-o", "out.safetensors"]
    subprocess.run([BUILD / "lanefold", *command, "--device", "cpu"], check=True)
    examples = (ROOT / "docs/python.md").read_text().split("```python")
    scope = {"json": json, "safetensors": safetensors, "lf": lf}
    exec(next(text for text in examples if "safe_open" in text).partition("```")[0], scope)
    assert_same_bits(scope["weight"], lf.dequantize(lf.quantize(x, name)))


def test_a_graph_replays() -> None:
    torch = on_gpu("torch")
    x, graph = torch.ones(300, 200, dtype=torch.bfloat16, device="cuda"), torch.cuda.CUDAGraph()

    def work(x: Any) -> Any:
        y = lf.dequantize(lf.quantize(lf.math("mul", x, 3), "nvfp4"))
        return lf.cast(lf.dequantize(lf.quantize(y, "fp8", scales=0.1)), "f16")

    with torch.cuda.graph(graph):
        result = work(x)
    x.normal_()
    graph.replay()
    assert torch.equal(result.cpu(), work(x.cpu()))
