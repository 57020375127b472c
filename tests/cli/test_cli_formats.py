"""The cast and math commands, and the storage formats in files and in print."""

import json
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from cli_support import (
    Array,
    assert_same_bits,
    compute,
    entry,
    load_stored,
    on_every_device,
    pack,
    refused,
    run,
    safetensors_bytes,
    sample,
    save,
    start,
    write,
)
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

# The type of ml_dtypes, the bits, and the name in safetensors.
FORMATS = {
    "e4m3fn": (ml_dtypes.float8_e4m3fn, 8, "F8_E4M3"),
    "e5m2": (ml_dtypes.float8_e5m2, 8, "F8_E5M2"),
    "e4m3fnuz": (ml_dtypes.float8_e4m3fnuz, 8, "F8_E4M3FNUZ"),
    "e5m2fnuz": (ml_dtypes.float8_e5m2fnuz, 8, "F8_E5M2FNUZ"),
    "e8m0": (ml_dtypes.float8_e8m0fnu, 8, "F8_E8M0"),
    "e2m3": (ml_dtypes.float6_e2m3fn, 6, "F6_E2M3"),
    "e3m2": (ml_dtypes.float6_e3m2fn, 6, "F6_E3M2"),
    "e2m1": (ml_dtypes.float4_e2m1fn, 4, "F4"),
    "i4": (ml_dtypes.int4, 4, "I8"),
    "u4": (ml_dtypes.uint4, 4, "U8"),
}
each_format = pytest.mark.parametrize("name", FORMATS)


def every_number(name: str) -> Array:
    kind, bits, _ = FORMATS[name]
    x = np.arange(2**bits).astype("u1").view(kind)
    return x[~np.isnan(x.astype("f4"))]


@each_format
def test_npy_as_numpy_saves_it(name: str) -> None:
    x = every_number(name)
    message = refused(1, "cast", save(x), "--to", "f32")
    assert "untyped bytes" in message and "--dtype" in message and name in message
    assert "does not fit" in refused(1, "cast", "in.npy", "--to", "f32", "--dtype", "f32")
    assert_same_bits(compute("cast", "in.npy", "--dtype", name, "--to", "f32"), x.astype("f4"))
    done = start("cast", save(x.astype("f4")), "--to", name, "-o", "out.npy")
    assert done.returncode == 0 and f"--dtype {name}" in done.stderr
    assert_same_bits(np.load("out.npy").view(x.dtype), x)


@each_format
def test_raw_is_packed(name: str) -> None:
    x, bits = np.resize(every_number(name), 257), FORMATS[name][1]
    run("cast", save(x.astype("f4")), "--to", name, "-o", "out.bin")
    assert Path("out.bin").read_bytes() == pack(x, bits)
    back = compute("cast", "out.bin", "--dtype", name, "--shape", 257, "--to", "f32")
    assert_same_bits(back, x.astype("f4"))
    if bits < 8:
        run("cast", "in.npy", "--to", f"{name}_padded", "-o", "out.bin")
        assert Path("out.bin").read_bytes() == x.tobytes()
        assert_same_bits(
            compute("cast", "out.bin", "--dtype", f"{name}_padded", "--to", "f32"), back
        )


@each_format
@pytest.mark.parametrize("shape", [(3, 100), (3, 99), (4, 99)])
def test_safetensors(name: str, shape: tuple[int, int]) -> None:
    _, bits, stored = FORMATS[name]
    x = np.resize(every_number(name), shape)
    done = start("cast", save(x), "--dtype", name, "--to", name, "-o", "out.safetensors:x")
    ragged = {"F4": shape[1] % 2, "F6": x.size % 4}.get(stored[:2])
    assert done.returncode == 0
    assert ("same values" in done.stderr) == bool(ragged or name in ("i4", "u4"))
    dtype, stored_shape, data = load_stored("out.safetensors")["x"]
    assert (dtype, stored_shape) == ("F8_E4M3" if ragged else stored, shape)
    assert dtype[0] != "F" or ragged or data == pack(x, bits)
    with safe_open("out.safetensors", "numpy") as file:
        assert file.keys() == ["x"]
    assert_same_bits(compute("cast", "out.safetensors", "--to", "f32"), x.astype("f4"))


def test_a_large_result_is_stored_in_another_type() -> None:
    x = np.resize(every_number("e2m3"), 600_001)
    assert_same_bits(compute("cast", save(x.astype("f4")), "--to", "e2m3").view(x.dtype), x)


@each_format
def test_values_are_printed_exactly(name: str) -> None:
    x = every_number(name).astype("f4")
    report = json.loads(run("cast", save(x), "--to", name, "--json"))["tensors"][0]["cast"]
    assert report["type"] == name
    assert_same_bits(np.array(report["values"], "f4"), x)


def test_codes_saved_as_u8() -> None:
    path = save(np.array([0x38, 0xC0], "u1"))
    assert run("cast", path, "--dtype", "e4m3fn", "--to", "f32") == "[ 1.0, -2.0]\n"
    assert "holds u8" in refused(2, "cast", path, "--dtype", "e2m1", "--to", "f32")


def test_reduce_reads_a_model_in_fp8() -> None:
    header = {"a": entry("F8_E4M3", [2], 0, 2), "b": entry("F8_E5M2FNUZ", [2], 2, 4)}
    path = write("in.safetensors", safetensors_bytes(header, bytes([0x38, 0x7E, 0xC4, 0x40])))
    heading, *rows = run("reduce", path).splitlines()
    assert [row.split() for row in rows] == [
        ["a", "e4m3fn", "(2,)", "449.0"],
        ["b", "e5m2fnuz", "(2,)", "-1.0"],
    ]
    assert {row.index("(") for row in rows} == {heading.index("shape")}


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("--to e4m3fn", [1.5, -1.25, 448, "nan"]),
        ("--to float8_e4m3fn --saturate", [1.5, -1.25, 448, 448]),
        ("--out-dtype E5M2 --rounding up", [1.5, -1.25, 512, 1024]),
        ("--to i8", [2, -1, 127, 127]),
        ("--to i16 --rounding down", [1, -2, 450, 1000]),
        ("--to i4 --rounding Toward-Zero", [1, -1, 7, 7]),
    ],
)
def test_cast_options(typed: str, expected: list[object]) -> None:
    report = run("cast", save(np.array([1.5, -1.3, 450, 1000])), *typed.split(), "--json")
    assert json.loads(report)["tensors"][0]["cast"]["values"] == expected


def test_stochastic_rounding() -> None:
    x = np.full(4000, 2.25, "f4")
    options = "--to", "i8", "--rounding", "stochastic", "--seed"
    whole = compute("cast", save(x), *options, 2**64 - 1)
    assert set(whole) == {2, 3} and abs(whole.mean() - 2.25) < 0.03
    assert (compute("cast", "in.npy", *options, 1) != whole).any()
    tail = compute("cast", save(x[999:]), *options, 2**64 - 1, "--first-index", 999)
    assert_same_bits(tail, whole[999:])


@on_every_device
def test_cast_of_a_transposed_big_endian_file(device: str) -> None:
    x = sample((33, 35))
    run("cast", save(x.astype(">f4").T), "--to", "e2m1", "--device", device, "-o", "out.bin")
    assert Path("out.bin").read_bytes() == pack(x.T.astype(ml_dtypes.float4_e2m1fn), 4)


def test_cast_of_a_model() -> None:
    tensors = {"w": sample((3, 4)), "ids": np.arange(5000)}
    save_file(tensors, "in.safetensors", metadata={"format": "pt"})
    arguments = "cast", "in.safetensors", "--to", "f16", "-o", "out.safetensors"
    assert '"ids", become f16' in start(*arguments).stderr
    assert not start(*arguments, "--exclude", "ids").stderr
    result = load_file("out.safetensors")
    assert_same_bits(result["w"], tensors["w"].astype("f2"))
    assert_same_bits(result["ids"], tensors["ids"])


def test_cast_keeps_bf16_in_npy() -> None:
    x = sample((9,))
    result = compute("cast", save(x), "--to", "bf16")
    assert_same_bits(result.view(ml_dtypes.bfloat16), x.astype(ml_dtypes.bfloat16))


@on_every_device
def test_math_broadcasts_files_and_numbers(device: str) -> None:
    a, c = sample((5, 1), "f2"), sample((7,), "f2")
    result = compute(
        "math", "FMA", save(a), 0.75, save(c.astype(">f2"), "c.npy"), "--device", device
    )
    assert_same_bits(result, (a.astype("f8") * 0.75 + c).astype("f2"))


def test_math() -> None:
    x = sample((3, 40), "f2")
    assert_same_bits(compute("math", "tanh", save(x)), np.tanh(x.astype("f8")).astype("f2"))
    run("math", "lt", "in.npy", "-o", "out.npy", "--", -0.5)
    assert_same_bits(np.load("out.npy"), x < -0.5)
    raw = write("in.bin", x.tobytes())
    assert_same_bits(compute("math", "mul", raw, raw, "--dtype", "f16", "--shape", "3,40"), x * x)
    assert "out of the range of f16" in refused(1, "math", "add", "in.npy", 1e6)
    assert "do not broadcast" in refused(
        1, "math", "add", "in.npy", save(sample((41,), "f2"), "b.npy")
    )
    assert "f32" in refused(1, "math", "exp", save(sample((3,))))


def test_math_pairs_tensors_by_name() -> None:
    a, b = sample((4,), "f2"), sample((2, 3), "f2")
    save_file({"a": 3 * a, "b": 3 * b}, "tuned.safetensors")
    save_file({"b": b, "a": a, "c": a}, "base.safetensors")
    run("math", "sub", "tuned.safetensors", "base.safetensors", "-o", "out.safetensors")
    assert_same_bits(load_file("out.safetensors")["b"], 3 * b - b)
    reverse = "math", "sub", "base.safetensors", "tuned.safetensors", "-o"
    assert "base.safetensors:c: " in refused(1, *reverse, "out.safetensors")
    assert "destroy" in refused(2, *reverse, "tuned.safetensors")
