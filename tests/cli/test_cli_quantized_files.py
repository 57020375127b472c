"""The format of quantised files, which people keep, and the safety of writing them."""

import json
import os
import resource
import struct
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
import pytest
from cli_support import (
    ROOT,
    assert_same_bits,
    compute,
    entry,
    load_stored,
    refused,
    run,
    safetensors_bytes,
    sample,
    save,
    split_safetensors,
    write,
)
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

IN, OUT, BACK = "in.safetensors", "q.safetensors", "back.safetensors"

# Each format, and a bound on its error for items of under 2.
SCHEMES = {
    "mxfp8": 0.25,
    "mxfp8_e5m2": 0.25,
    "mxfp6": 0.125,
    "mxfp6_e3m2": 0.25,
    "mxfp4": 0.5,
    "nvfp4": 0.4,
    "fp8": 0.08,
    "fp8_e5m2": 0.15,
    "fp8_e4m3fnuz": 0.08,
    "fp8_e5m2fnuz": 0.15,
    "int8": 0.016,
    "int4": 0.15,
}


@pytest.mark.parametrize("scheme", SCHEMES)
def test_round_trip(scheme: str) -> None:
    tensors = {
        "even": sample((3, 64)).astype(ml_dtypes.bfloat16),
        "odd": sample((3, 35), "f2"),
        "odd rows": sample((2, 4, 7), "f8"),
        "empty": sample((0, 3)),
        "bias": sample((5,)),
        "mask": sample((3, 3), "?"),
    }
    save_file(tensors, IN, metadata={"format": "pt"})
    run("quantize", IN, "--format", scheme, "-o", OUT)
    assert {x.dtype.name for x in load_file(OUT).values()} <= {"uint8", "int8", "float32", "bool"}
    with safe_open(OUT, "numpy") as file:
        metadata = file.metadata()
    assert (metadata["format"], metadata["lanefold.format_version"]) == ("pt", "1")
    assert json.loads(metadata["lanefold.quantized"]).keys() == tensors.keys() - {"bias", "mask"}
    assert run("dequantize", OUT, "-o", BACK) == ""
    assert list(load_stored(BACK)) == list(load_stored(IN))
    assert split_safetensors(BACK)[0]["__metadata__"] == {"format": "pt"}
    for name, x in load_file(BACK).items():
        assert (x.dtype, x.shape) == (tensors[name].dtype, tensors[name].shape)
        errors = np.abs(x.astype("f8") - tensors[name].astype("f8"))
        assert np.all(errors <= (0 if name in ("bias", "mask") else SCHEMES[scheme]))


def test_tensors_that_lanefold_cannot_read_pass_through() -> None:
    header = {
        "__metadata__": None,
        "eight": entry("F8_E4M3", [1, 3], 0, 3),
        "complex": entry("C64", [1], 3, 11),
        "deep": entry("F16", [1] * 13, 11, 13),
        "w": entry("F16", [1, 1], 13, 15),
    }
    write(IN, safetensors_bytes(header, bytes(range(13)) + b"\x00\x3c"))
    report = json.loads(run("quantize", IN, "--format", "mxfp4", "-o", OUT, "--json"))
    assert [row["quantized"] for row in report["tensors"]] == [False, False, False, True]
    assert split_safetensors(OUT)[0]["complex"]["data_offsets"][0] % 8 == 0
    run("dequantize", OUT, "-o", BACK)
    assert load_stored(BACK) == load_stored(IN)
    assert "__metadata__" not in split_safetensors(BACK)[0]


def test_no_name_is_lost() -> None:
    names = ["w", "w.values", "w.values_", "w.scales", "w.values.values", "", '"\\\u6743']
    save_file({name: np.full((2,) * (i % 2 + 1), 2.0**i) for i, name in enumerate(names, 1)}, IN)
    run("quantize", IN, "--format", "mxfp4", "-o", OUT)
    assert "w.values__" in load_file(OUT)
    run("dequantize", OUT, "-o", BACK)
    assert load_stored(BACK) == load_stored(IN)


def test_one_tensor_by_its_original_name() -> None:
    save_file({"w": np.array([[1, -3]], "f2"), "b": np.arange(2)}, IN)
    run("quantize", IN, "--format", "mxfp4", "-o", OUT)
    assert run("dequantize", f"{OUT}:w") == "[[ 1.0, -3.0]]\n"
    assert run("dequantize", f"{OUT}:b") == "[0, 1]\n"
    assert_same_bits(compute("dequantize", f"{OUT}:b"), np.arange(2))
    assert_same_bits(compute("dequantize", f"{OUT}:w", "--out-dtype", "f64"), np.array([[1.0, -3]]))
    assert '"w.values"' in refused(1, "dequantize", f"{OUT}:w.values")
    run("quantize", f"{IN}:w", "--format", "int8", "-o", f"{OUT}:new")
    assert load_file(OUT).keys() == {"new.values", "new.scales"}


def test_the_manual_reads_a_file_without_lanefold() -> None:
    save_file({"wte.weight": sample((5, 64))}, IN)
    run("quantize", IN, "--format", "mxfp4", "-o", "out.safetensors")
    names: dict[str, Any] = {}
    exec(
        (ROOT / "docs/quantized-files.md").read_text().split("```python")[1].split("```")[0], names
    )
    assert_same_bits(names["weight"], compute("dequantize", "out.safetensors"))


# Version 1, byte by byte. Nothing here may change, since such files exist.
RECORD = """{
"mx": {"format": "mxfp4", "type": "f16", "shape": [1, 3], "axis": 1, "block": 2,
       "layout": "row_major", "value_type": "e2m1", "scale_type": "e8m0",
       "values": "0", "scales": "1", "scale_rule": "floor", "rounding": "nearest_even"},
"nv": {"format": "nvfp4", "type": "f32", "shape": [2, 2], "axis": 0, "block": 16,
       "layout": "tiled", "value_type": "e2m1", "scale_type": "e4m3fn",
       "values": "2", "scales": "3", "tensor_scale": "4", "a later remark": 1},
"six": {"format": "mxfp6", "type": "f64", "shape": [4], "axis": 0, "block": "row",
       "layout": "row_major", "value_type": "e2m3", "scale_type": "e8m0",
       "values": "5", "scales": "6"},
"int": {"format": "int8", "type": "bf16", "shape": [2], "axis": 0, "block": "tensor",
       "layout": "row_major", "value_type": "i8", "scale_type": "f32",
       "values": "7", "scales": "8"}}"""
PARTS = [
    ("U8", [2], b"\xa3\x07"),
    ("U8", [1, 2], b"\x80\x7e"),
    ("U8", [2, 1], b"\x21\xf4"),
    ("U8", [128, 4], b"\x38" + bytes(15) + b"\x40" + bytes(495)),
    ("F32", [], struct.pack("<f", 0.25)),
    ("U8", [3], b"\x48\x80\x7e"),
    ("U8", [1], b"\x7f"),
    ("I8", [2], b"\x03\x81"),
    ("F32", [], struct.pack("<f", 0.5)),
    ("U8", [1], b"\x09"),
]
RESTORED = {
    "mx": np.array([[3, -2, 3]], "f2"),
    "nv": np.array([[0.125, 0.5], [0.5, -3]], "f4"),
    "six": np.array([1, 0.125, -1, 7.5]),
    "int": np.array([1.5, -63.5], ml_dtypes.bfloat16),
    "9": np.array([9], "u1"),
}


def write_version_1(record: str | None = RECORD, version: str | None = "1") -> str:
    metadata = {"lanefold.format_version": version, "lanefold.quantized": record, "by": "hand"}
    header: dict[str, Any] = {"__metadata__": {k: v for k, v in metadata.items() if v is not None}}
    data = b""
    for index, (dtype, shape, content) in enumerate(PARTS):
        header[str(index)] = entry(dtype, shape, len(data), len(data) + len(content))
        data += content
    return write(OUT, safetensors_bytes(header, data))


def test_version_1_opens() -> None:
    run("dequantize", write_version_1(), "-o", BACK)
    restored = load_file(BACK)
    assert restored.keys() == RESTORED.keys()
    for name, x in RESTORED.items():
        assert_same_bits(restored[name], x)
    assert split_safetensors(BACK)[0]["__metadata__"] == {"by": "hand"}


def test_other_versions_are_refused() -> None:
    message = refused(1, "dequantize", write_version_1("anything", "2"), "-o", BACK)
    assert "format version 2" in message and "later Lanefold" in message
    for version in [None, "", "0", "1.0", "one"]:
        assert "damaged metadata" in refused(1, "dequantize", write_version_1(version=version))
    assert "is missing" in refused(1, "dequantize", write_version_1(None))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (RECORD, "[]", "no JSON object"),
        ('"8"}}', '"8"}', "end of file"),
        ('"nv":', '"mx":', "duplicate"),
        ('"nv":', '"9":', "same name"),
        ('"mxfp4"', '"mxfp3"', '"mxfp3"'),
        ('"mxfp4"', '"mxfp6"', "value_type"),
        ('"type": "f16",', "", "type"),
        ('"f16"', '"i16"', "its type"),
        ("[1, 3]", "[1, 5]", "u8 of shape (3,)"),
        ("[1, 3]", "[1, -3]", "its shape"),
        ("[1, 3]", f"[{2**40}, {2**40}]", "its shape"),
        ('"axis": 1', f'"axis": {2**32}', "its axis"),
        ('"block": 2', '"block": 3', "u8 of shape (1, 1)"),
        ('"block": 2', '"block": -1', "its block"),
        ('"row",', '"column",', "its block"),
        ('"tiled"', '"twisted"', '"twisted"'),
        ('"values": "0"', '"values": "x"', "values is missing"),
        ('"tensor_scale": "4"', '"tensor_scale": 4', "tensor_scale is missing"),
        ('"scales": "8"', '"scales": "4"', "used twice"),
        ('"scales": "6"', '"scales": "6", "tensor_scale": "9"', "no tensor_scale"),
    ],
    ids=lambda text: text[:20],
)
def test_damaged_metadata(old: str, new: str, cause: str) -> None:
    assert RECORD.count(old) == 1
    message = refused(1, "dequantize", write_version_1(RECORD.replace(old, new)), "-o", BACK)
    assert "damaged metadata" in message and cause in message
    assert os.listdir() == [OUT]


def test_a_quantised_file_is_not_taken_for_a_model() -> None:
    for arguments in [("quantize", "--format", "int8"), ("cast", "--to", "f32"), ("scan",)]:
        assert "already quantised" in refused(1, *arguments, write_version_1(), "-o", BACK)
    run("cast", f"{OUT}:7", "--to", "f32", "-o", BACK)
    assert split_safetensors(BACK)[0]["__metadata__"] == {"by": "hand"}
    assert "not a file from lanefold quantize" in refused(1, "dequantize", BACK)
    assert "needs no option" in refused(2, "dequantize", OUT, "--format", "mxfp4")


def test_no_input_is_overwritten() -> None:
    save_file({"w": sample((2, 2))}, IN)
    os.symlink(IN, "link.safetensors")
    scales, before = save(np.ones(1, "f4")), Path(IN).read_bytes()
    arguments = "quantize", IN, "--format", "int8"
    assert "destroy" in refused(2, *arguments, "-o", "link.safetensors")
    assert "destroy" in refused(2, *arguments, "--scales", scales, "-o", scales)
    assert "destroy" in refused(2, "dequantize", write_version_1(), "-o", OUT)
    assert "--scales-output" in refused(2, *arguments, "-o", "v.npy")
    assert "the report" in refused(2, *arguments, "--scales-output", "/dev/stdout")
    assert "same file" in refused(2, *arguments, "-o", "v.npy", "--scales-output", "./v.npy")
    assert Path(IN).read_bytes() == before and len(os.listdir()) == 4


def test_a_failed_write_leaves_the_old_files() -> None:
    def limit_file_size() -> None:
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    arguments = "quantize", save(sample((900, 500))), "--format", "mxfp8"
    outputs = "-o", write(OUT, b"old"), "--scales-output", write("scales", b"old")
    message = refused(1, *arguments, *outputs, preexec_fn=limit_file_size)
    assert "too large" in message and message.count("\n") == 1
    assert Path(OUT).read_bytes() == Path("scales").read_bytes() == b"old"
    assert len(os.listdir()) == 3
