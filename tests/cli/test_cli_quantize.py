"""Quantising: the bytes, the report, what is chosen, and streaming."""

import contextlib
import json
import os
import pty
import subprocess
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
import pytest
from cli_support import (
    COMMAND,
    Array,
    assert_same_bits,
    compute,
    load_stored,
    on_every_device,
    pack,
    refused,
    run,
    sample,
    save,
    start,
)
from safetensors.numpy import load_file, save_file

OUT = "q.safetensors"
THREE_THREADS = os.environ | {"LANEFOLD_THREADS": "3"}


def quantize(path: str, typed: str) -> Any:
    arguments = "quantize", path, "--format", *typed.split(), "-o", OUT, "--json"
    return json.loads(run(*arguments, env=THREE_THREADS))


def compare_with_one_call(shape: str, dtype: str, typed: str, device: str = "cpu") -> None:
    """The profiler takes a tensor in one call, and dumps what goes in and comes out."""
    options = "-D", shape, "--dtype", dtype, "--device", "cpu", "-v", 0, "-o", 1, 3, 0
    run("profile", "quantize", "--format", *typed.split(), *options)
    quantize("dump_in.bin", f"{typed} --dtype {dtype} --shape {shape} --device {device}")
    dumps = sorted(Path().glob("dump_out*.bin"))
    assert [part[2] for part in load_stored(OUT).values()] == [d.read_bytes() for d in dumps]


# A piece has about 65,536 items, and a block is cut if it has eight times as many.
@pytest.mark.parametrize(
    ("shape", "dtype", "typed"),
    [
        ("300,768", "bf16", "mxfp4"),
        ("701,301", "f16", "mxfp4 --scale-rule up --rounding stochastic --seed 5 --first-index 9"),
        ("701,301", "f32", "mxfp6 --axis 0 --block 3"),
        ("200001", "f64", "mxfp6_e3m2 --rounding stochastic"),
        ("3,70001", "f32", "mxfp4"),
        ("2,70002", "f32", "int4 --block 7"),
        ("2,333,270", "bf16", "mxfp8 --axis 1 --layout tiled"),
        ("3,130,500", "f32", "nvfp4 --layout tiled"),
        ("2,540000", "f16", "nvfp4 --block row"),
        ("2,280000", "f32", "mxfp8_e5m2 --block tensor"),
        ("500,300", "bf16", "fp8"),
        ("1801,301", "f64", "int4 --rounding down"),
        ("11,70002", "f32", "nvfp4 --axis 0 --block 8 --rounding stochastic"),
        ("37,17001", "bf16", "mxfp6 --axis 0 --layout tiled"),
        ("2,600000", "f16", "int4 --block 550000"),
        ("500,300", "f32", "int8 --block row"),
        ("2,1800,300", "f16", "fp8_e4m3fnuz --block row --axis -2"),
        ("()", "f32", "nvfp4"),
        ("3,0", "f32", "int8 --block row"),
        ("0,5", "f32", "nvfp4 --layout tiled"),
    ],
)
def test_pieces_give_the_bytes_of_one_call(shape: str, dtype: str, typed: str) -> None:
    compare_with_one_call(shape, dtype, typed)
    restored = compute("dequantize", OUT, "--out-dtype", "f64")
    x = compute("cast", "dump_in.bin", "--dtype", dtype, "--shape", shape, "--to", "f64")
    assert restored.shape == x.shape and np.all(np.abs(restored - x) <= 2)


@on_every_device
def test_devices(device: str) -> None:
    compare_with_one_call("67,1001", "bf16", "nvfp4", device)
    assert_same_bits(compute("dequantize", OUT, "--device", device), compute("dequantize", OUT))


def int8_model(x: Array, axis: int | None) -> Array:
    scales = np.where(np.isinf(x), 0, np.abs(x)).max(axis, keepdims=True) / np.float32(127)
    scales[scales == 0] = 1
    return np.clip(np.rint(x / scales), -127, 127) * scales + np.float32(0)


@pytest.mark.parametrize(("typed", "axis"), [("int8", None), ("int8 --block row --axis 0", 0)])
@pytest.mark.parametrize("special", [0, -np.inf, np.nan])
def test_scales_that_span_pieces(typed: str, axis: int | None, special: float) -> None:
    x = sample((1800, 300)) / 1000
    x[:400], x[:, 7], x[-1, 5], x[500, 3] = 0, 0, 0.5, special
    quantize(save(x), typed)
    np.testing.assert_array_equal(compute("dequantize", OUT), int8_model(x, axis), strict=True)


def test_nvfp4_without_a_tensor_scale() -> None:
    x = np.array([[12, -3]], "f4")
    quantize(save(x), "nvfp4 --tensor-scale none")
    assert [part[2] for part in load_stored(OUT).values()] == [b"\xb7", b"\x40"]
    assert_same_bits(compute("dequantize", OUT), x)


def test_the_tensor_scale_ignores_what_is_not_finite() -> None:
    x = sample((1800, 300))
    x[:400], x[500, :2], x[501, 0] = np.nan, (np.inf, np.nan), -21
    quantize(save(x), "nvfp4")
    assert load_file(OUT)["array.tensor_scale"] == np.float32(21) / np.float32(2688)


@pytest.mark.parametrize(("order", "size"), [("C", 1), ("F", 1), ("C", 1e-30), ("C", 1e30)])
def test_mxfp4_and_its_report(order: Any, size: float) -> None:
    x = np.random.default_rng(3).standard_normal((700, 192), "f4") * size
    row = quantize(save(np.asarray(x, ">f4", order)), "mxfp4")["tensors"][0]
    blocks = x.reshape(700, 6, 32)
    scales = 2 ** (np.floor(np.log2(np.abs(blocks).max(2, keepdims=True))) - 2)
    values = np.clip(blocks / scales, -6, 6).astype(ml_dtypes.float4_e2m1fn)
    stored = load_stored(OUT)
    assert stored["array.values"] == ("U8", (700, 96), pack(values, 4))
    assert stored["array.scales"] == (
        "U8",
        (700, 6),
        pack(scales.astype(ml_dtypes.float8_e8m0fnu), 8),
    )
    errors = values.astype("f8") * scales - blocks
    assert row["clipped"] == (np.abs(blocks) > 6 * scales).sum() > 0
    assert row["max_error"] == pytest.approx(np.abs(errors).max(), rel=1e-5, abs=0)
    assert row["rms_error"] == pytest.approx(np.sqrt((errors**2).mean()), rel=1e-5, abs=0)
    assert row["relative_error"] == pytest.approx(row["rms_error"] / x.std(dtype="f8"), rel=1e-3)
    assert (row["nans"], row["bytes_before"], row["bytes_after"]) == (0, x.nbytes, 700 * 102)


@pytest.mark.parametrize(
    "typed", ["mxfp4 --scale-rule up", "mxfp6 --scale-rule up", "fp8 --block 5", "int8 --block 5"]
)
def test_scales_that_never_clip(typed: str) -> None:
    assert quantize(save(sample((40, 500)) * 1e30), typed)["total"]["clipped"] == 0


@pytest.mark.parametrize("axis", [0, 1])
def test_the_report_of_nvfp4_from_bf16(axis: int) -> None:
    x = sample((35, 57)).astype(ml_dtypes.bfloat16)
    row = quantize(save(x), f"nvfp4 --dtype bf16 --axis {axis}")["tensors"][0]
    stored, wide = load_file(OUT), x.astype("f8")
    scales = stored["array.scales"].view(ml_dtypes.float8_e4m3fn).astype("f8").repeat(16, axis)
    limits = 6 * scales[:35, :57] * stored["array.tensor_scale"]
    assert row["clipped"] == (np.abs(wide) > limits * 1.000001).sum() > 0
    errors = compute("dequantize", OUT, "--out-dtype", "f32") - wide
    assert row["rms_error"] == pytest.approx(np.sqrt((errors**2).mean()), rel=1e-5)


def test_nans_and_infinities_are_reported() -> None:
    x = np.ones((2, 64), "f4")
    x[0, :2], x[1, 0] = np.nan, -np.inf
    done = start("quantize", save(x), "--format", "mxfp8")
    assert done.returncode == 0 and "30 finite items" in done.stderr
    assert done.stdout.splitlines()[1].split()[-5:] == ["0.000%", "0", "0", "1", "2"]
    assert os.listdir() == ["in.npy"]


def save_model() -> str:
    tensors = {"a.weight": sample((4, 32)), "a.bias": sample((32,)), "b[0],x": sample((2, 2), "f2")}
    save_file(tensors | {"ids": sample((2, 3), "i8"), "step": sample(())}, "in.safetensors")
    return "in.safetensors"


@pytest.mark.parametrize(
    ("options", "chosen"),
    [
        ([], {"a.weight", "b[0],x"}),
        (["--include", "*"], {"a.weight", "a.bias", "b[0],x", "step"}),
        (["--include", " a.* , step,", "--exclude", "*.weight"], {"a.bias", "step"}),
        (["--include", "b[0],x", "--include", "a.bias"], {"b[0],x", "a.bias"}),
        (["--include", "a.bias\t\r\n\r\nstep\r"], {"a.bias", "step"}),
        (["--exclude", "*"], set()),
    ],
)
def test_what_is_quantised(options: list[str], chosen: set[str]) -> None:
    done = start("quantize", save_model(), "--format", "mxfp4", *options, "-o", OUT)
    assert done.returncode == 0 and ("no tensor" in done.stderr) == (not chosen)
    before, after = load_stored("in.safetensors"), load_stored(OUT)
    rows = {row.split()[0]: row for row in done.stdout.splitlines()[1:6]}
    for name in before:
        assert ("kept: " not in rows[name]) == (name in chosen) == (f"{name}.values" in after)
        assert after.get(name) == (None if name in chosen else before[name])


def test_choices_that_do_not_fit() -> None:
    arguments = "--format", "mxfp4", "-o", OUT
    assert '"bias" matches no' in refused(
        1, "quantize", save_model(), *arguments, "--exclude", "bias"
    )
    assert "not i64" in refused(1, "quantize", "in.safetensors:ids", *arguments)
    assert "a.weight: axis 2" in refused(1, "quantize", "in.safetensors", *arguments, "--axis", 2)
    assert os.listdir() == ["in.safetensors"]


def test_given_scales() -> None:
    x = sample((3, 8))
    given = save(np.array([0.5, 0.125, 0.01]), "scales.npy")
    report = quantize(save(x), f"int8 --block row --scales {given}")
    quotients = x / np.load(given).astype("f4")[:, None]
    assert_same_bits(
        load_file(OUT)["array.values"], np.rint(quotients).clip(-127, 127).astype("i1")
    )
    assert report["total"]["clipped"] == (np.abs(quotients) > 127).sum() > 0
    assert "shape (3, 2)" in refused(
        1, "quantize", "in.npy", "--format", "int8", "--block", 4, "--scales", given
    )


def test_scales_from_an_earlier_run() -> None:
    quantize(save_model(), "nvfp4 --layout tiled --tensor-scale 0.25")
    os.rename(OUT, "first.safetensors")
    quantize("in.safetensors", "nvfp4 --layout tiled --scales first.safetensors")
    assert Path(OUT).read_bytes() == Path("first.safetensors").read_bytes()
    assert load_file(OUT)["a.weight.tensor_scale"] == 0.25
    options = "--format", "nvfp4", "--include", "a.bias", "--scales", OUT
    assert 'no scales for "a.bias"' in refused(1, "quantize", "in.safetensors", *options)


@pytest.mark.parametrize("suffix", ["npy", "bin"])
@pytest.mark.parametrize("typed", ["mxfp6 --axis 0", "nvfp4 --layout tiled", "int4 --block row"])
def test_bare_values_and_scales(typed: str, suffix: str) -> None:
    quantize(save(sample((301, 333))), typed)
    options = "--format", *typed.split()
    done = start(
        "quantize", "in.npy", *options, "-o", f"v.{suffix}", "--scales-output", f"s.{suffix}"
    )
    second = done.stderr.split()[-2:] if "nvfp4" in typed else []
    bare = *options, *second, "--shape", "301,333"
    expected = compute("dequantize", OUT)
    assert_same_bits(
        compute("dequantize", f"v.{suffix}", *bare, "--scales", f"s.{suffix}"), expected
    )
    parts = f"{OUT}:array.values", "--scales", f"{OUT}:array.scales"
    assert_same_bits(compute("dequantize", *parts, *bare), expected)


def test_bare_bytes_of_packed_values() -> None:
    values, scales = save(np.array([[0x21, 0xF7]], "u1")), save(np.array([128], "u1"), "s.npy")
    text = run("dequantize", values, "--format", "mxfp4", "--scales", scales)
    assert json.loads(text) == [[1, 2, 12, -12]]
    assert "--format and --scales" in refused(1, "dequantize", values)
    assert "--tensor-scale" in refused(
        2, "dequantize", values, "--format", "nvfp4", "--scales", scales
    )
    assert "--shape" in refused(
        1, "dequantize", values, "--format", "mxfp6", "--scales", scales, "--shape", 9
    )


def test_a_pipe_gets_the_pieces_in_order() -> None:
    quantize(save(sample((900, 500))), "mxfp8")
    arguments = [str(COMMAND), "dequantize", OUT, "-o", "/dev/stdout"]
    piped = subprocess.check_output(arguments, env=THREE_THREADS)
    assert piped == compute("dequantize", OUT).tobytes()


def test_a_terminal_gets_a_progress_bar() -> None:
    arguments = "quantize", save_model(), "--format", "mxfp4", "-o", OUT
    assert not start(*arguments).stderr
    ours, theirs = pty.openpty()
    assert "\r" not in run(*arguments, stderr=theirs)
    os.close(theirs)
    shown = b""
    with contextlib.suppress(OSError):
        while more := os.read(ours, 1000):
            shown += more
    os.close(ours)
    lines = shown.decode().split("\r")
    assert "  0% [ " in lines[1] and "100% [###" in lines[-3]
    assert lines[-2].isspace() and len(lines[-2]) >= len(lines[-3].rstrip())


def peak_memory(*arguments: object) -> int:
    """In bytes, as seen once the report, which is too long for its pipe, has begun."""
    command = [str(COMMAND), *map(str, arguments), "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=THREE_THREADS) as process:
        assert process.stdout and process.stdout.read(1)
        status = Path(f"/proc/{process.pid}/status").read_text()
        process.communicate()
    assert process.returncode == 0
    return int(status.split("VmHWM:")[1].split()[0]) << 10


@pytest.mark.skipif(b"__asan_init" in COMMAND.read_bytes(), reason="ASan keeps freed memory")
@pytest.mark.parametrize("typed", ["nvfp4", "mxfp4 --axis 0"])
def test_memory_stays_well_under_the_size_of_a_tensor(typed: str) -> None:
    big = np.ones((32, 2**19), "f8")
    save_file({"big": big} | {f"{i:0500}": big[0, :1] for i in range(300)}, "in.safetensors")
    assert (
        peak_memory("quantize", "in.safetensors", "--format", *typed.split(), "-o", OUT)
        < big.nbytes / 4
    )
    assert peak_memory("dequantize", OUT, "-o", "in.safetensors") < big.nbytes / 4
