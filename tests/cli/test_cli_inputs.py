"""Files as tools save them, and files that are wrong."""

import json
import os
import resource
import struct
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from cli_support import (
    COMMAND,
    assert_matches,
    compute,
    entry,
    npy_bytes,
    on_host_devices,
    refused,
    run,
    safetensors_bytes,
    sample,
    save,
    start,
    write,
)
from safetensors.numpy import save_file

TYPES = ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8"]


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("dtype", TYPES)
def test_npy_types(dtype: str, order: str) -> None:
    x = sample((5, 67), dtype)
    path = save(x.astype(x.dtype.newbyteorder(order)))
    assert_matches(compute("reduce", path, "--op", "max", "--axes", 0), x.max(0))


def test_threads_share_a_large_byte_swap() -> None:
    x = np.arange(1_500_001, dtype=">i4")
    run("scan", save(x), "-o", "out.npy", env={**os.environ, "LANEFOLD_THREADS": "3"})
    assert_matches(np.load("out.npy"), x.cumsum())


@pytest.mark.parametrize("version", [1, 2, 3])
def test_npy_versions(version: int) -> None:
    x = sample((3, 4))
    with open("in.npy", "wb") as file:
        np.lib.format.write_array(file, x, (version, 0))
    assert_matches(compute("reduce", "in.npy", "--axes", 0), x.sum(0))


@on_host_devices
@pytest.mark.parametrize("shape", [(), (0,), (0, 3), (3, 0), (1,) * 11 + (2,)])
def test_odd_shapes(device: str, shape: tuple[int, ...]) -> None:
    x = sample(shape)
    assert_matches(compute("reduce", save(x), "--device", device), x.sum())
    assert_matches(compute("scan", save(x), "--device", device), x.cumsum(-1).reshape(shape))


def test_an_index_in_fortran_order_counts_by_rows() -> None:
    x = np.asfortranarray(sample((5, 7)))
    assert_matches(compute("reduce", save(x), "--op", "argmax"), x.argmax())


def test_npy_from_other_writers() -> None:
    header = '{"shape":(2L,1L),"fortran_order":False,"descr":"=i4"}  '
    assert (10 + len(header)) % 4 != 0
    assert run("reduce", write("old", npy_bytes(header, struct.pack("<2i", 3, 4)))) == "7\n"


def test_bf16_saved_by_numpy() -> None:
    path = save(np.array([1.5, 2], ml_dtypes.bfloat16))
    assert "--dtype bf16" in refused(1, "reduce", path)
    assert run("reduce", path, "--dtype", "bf16") == "3.5\n"


def test_a_second_array_is_mentioned() -> None:
    done = start("reduce", write("two.npy", 2 * Path(save(np.arange(4))).read_bytes()))
    assert (done.returncode, done.stdout) == (0, "6\n")
    assert "after its first array" in done.stderr


@pytest.mark.parametrize("shape", ["3,4", "3x4", "(3, 4)", "-1,4", "[3 4]"])
def test_raw(shape: str) -> None:
    x = sample((3, 4))
    path = write("in.bin", x.tobytes())
    result = compute("reduce", path, "--dtype", "float32", "--shape", shape, "--axes", 0)
    assert_matches(result, x.sum(0))


def test_raw_must_fill_its_file() -> None:
    path = write("in.bin", bytes([1] * 10))
    assert run("reduce", path, "--dtype", "u8") == "10\n"
    assert "has 10 bytes" in refused(1, "reduce", path, "--dtype", "f32")
    assert "(3, 4) take 12" in refused(1, "reduce", path, "--dtype", "u8", "--shape", "3,4")
    assert "--dtype" in refused(1, "reduce", path)
    assert "text" in refused(1, "reduce", write("in.csv", b"1,2\n"), "--dtype", "f32")
    assert run("reduce", write("empty.bin", b""), "--dtype", "f32") == "0.0\n"


def test_raw_options_cannot_contradict_a_header() -> None:
    path = save(np.ones((2, 3), "f4"))
    assert run("reduce", path, "--dtype", "float32", "--shape", "2,-1") == "6.0\n"
    assert "--out-dtype" in refused(2, "reduce", path, "--dtype", "f64")
    assert "(2, 3)" in refused(2, "reduce", path, "--shape", "3,2")


@on_host_devices
def test_every_tensor_gets_a_row(device: str) -> None:
    tensors = {dtype: sample((4, 3), dtype) for dtype in TYPES}
    tensors["bf16"] = sample((9,)).astype(ml_dtypes.bfloat16)
    save_file(tensors, "no-suffix", metadata={"format": "pt"})
    rows = run("reduce", "no-suffix", "--op", "max", "--device", device).splitlines()
    assert rows[0].split() == ["tensor", "type", "shape", "max"]
    values = {row.split()[0]: json.loads(row.split()[-1]) for row in rows[1:]}
    assert values.keys() == tensors.keys()
    for name, x in tensors.items():
        assert x.dtype.type(values[name]) == x.max()


def test_one_tensor_by_name() -> None:
    save_file({"dense/kernel:0": np.arange(4), "b": np.arange(3)}, "a:b.safetensors")
    assert run("reduce", "a:b.safetensors:dense/kernel:0") == "6\n"
    assert 'no tensor named "c"' in refused(1, "reduce", "a:b.safetensors:c")
    assert "no named tensors" in refused(1, "reduce", save(np.arange(3)) + ":c")
    listed = json.loads(run("info", "a:b.safetensors", "--json"))["tensors"]
    assert {"name": "b", "type": "i64", "shape": [3]} in listed


@pytest.mark.parametrize("shift", range(8))
def test_unaligned_tensors(shift: int) -> None:
    header = {"a": entry("U8", [shift], 0, shift), "b": entry("F64", [2], shift, shift + 16)}
    content = safetensors_bytes(header, bytes(shift) + struct.pack("<2d", 1.5, 2))
    assert run("reduce", write("in.safetensors", content) + ":b") == "3.5\n"


def test_a_bad_tensor_spoils_only_its_own_row() -> None:
    header = {
        "eight": entry("F8_E3M4", [2], 0, 2),
        "empty": entry("U8", [0], 2, 2),
        "deep": entry("U8", [1] * 13, 2, 3),
        "good": entry("U8", [2], 3, 5),
    }
    path = write("in.safetensors", safetensors_bytes(header, bytes([1, 2, 3, 4, 5])))
    done = start("reduce", path, "--op", "max")
    assert done.returncode == 1
    assert "3 of the 4 tensors" in done.stderr
    _, eight, empty, deep, good = done.stdout.splitlines()
    assert "F8_E3M4" in eight and "is empty" in empty and "13 axes" in deep
    assert good.split()[-1] == "5"
    rows = json.loads(start("reduce", path, "--op", "max", "--json").stdout)["tensors"]
    assert ["error" in row for row in rows] == [True, True, True, False]
    assert "eight" in refused(1, "reduce", path, "-o", "out.safetensors")
    assert os.listdir() == [path]


def npy_with(descr: str = "'<f4'", shape: str = "(2,)") -> bytes:
    return npy_bytes(f"{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}}}", bytes(8))


def safetensors_with(shape: object, begin: object, end: object) -> bytes:
    return safetensors_bytes({"a": entry("F32", shape, begin, end)}, bytes(8))


BAD_FILES = [
    (".npy", b"", "is empty"),
    (".npy", b"1,2,3\n", "not a .npy file"),
    (".npy", b"\x93NUMPY\x04\x00" + bytes(8), "version 4.0"),
    (".npy", b"\x93NUMPY\x02\x00\xff\xff\xff\xff", "truncated"),
    (".npy", npy_with(shape="(3,)"), "needs 12 bytes, but only 8"),
    (".npy", npy_with(shape="(-2,)"), "expected a length"),
    (".npy", npy_with(shape=str((2**40, 2**40))), "overflows"),
    (".npy", npy_with(shape=str((10**30, 0))), "overflows"),
    (".npy", npy_with(shape=str((1,) * 13)), "more than 12 axes"),
    (".npy", npy_with("'<c8'"), "complex"),
    (".npy", npy_with("'|O'"), "pickled"),
    (".npy", npy_with("'<f16'"), "'<f16'"),
    (".npy", npy_with("''"), "does not take"),
    (".npy", npy_with("[('a', '<f4')]"), "structured"),
    (".npy", npy_bytes("{'descr': '<f4'}"), "lacks"),
    (".npy", npy_bytes("{'descr"), "expected a string"),
    (".npz", b"PK\x03\x04" + bytes(30), "zip archive"),
    (".safetensors", b"version https://git-lfs", "Git LFS pointer"),
    (".safetensors", b"<!DOCTYPE html>", "not a safetensors file"),
    (".safetensors", safetensors_bytes([]), "no JSON object"),
    (".safetensors", safetensors_bytes(b'{"a": 1, "a": 1}'), "duplicate"),
    (".safetensors", safetensors_bytes(b'{"a":' + b"[" * 100000), "depth"),
    (".safetensors", safetensors_bytes({"a": 1}), "needs a dtype"),
    (".safetensors", safetensors_with([2], 0, 2**63 - 1), "truncated"),
    (".safetensors", safetensors_with([2], -8, 0), "negative"),
    (".safetensors", safetensors_with([3], 0, 8), "do not match"),
    (".safetensors", safetensors_with([2.0], 0, 8), "no integer"),
    (".safetensors", safetensors_with([2**62, 4], 0, 0), "overflows"),
    (".safetensors", safetensors_with(2, 0, 8), "no list"),
]


@pytest.mark.parametrize(("suffix", "content", "cause"), BAD_FILES, ids=[b[2] for b in BAD_FILES])
def test_bad_files(suffix: str, content: bytes, cause: str) -> None:
    message = refused(1, "reduce", write("bad" + suffix, content))
    assert cause in message and "bad" + suffix in message


@pytest.mark.parametrize(
    ("name", "content"), [("a.npy", npy_with()), ("a.safetensors", safetensors_with([2], 0, 8))]
)
def test_every_truncation_is_refused(name: str, content: bytes) -> None:
    assert run("reduce", write(name, content)).endswith("0.0\n")
    for length in [*range(6, 14), *range(len(content) - 12, len(content))]:
        assert "truncated" in refused(1, "reduce", write(name, content[:length]))


def test_things_that_are_no_file() -> None:
    os.mkfifo("pipe")
    assert "is a pipe" in refused(1, "reduce", "pipe")
    assert "is a directory" in refused(1, "reduce", ".")
    assert "standard input" in refused(1, "reduce", "-")
    assert "No such file" in refused(1, "reduce", "missing.npy")


@pytest.mark.skipif(b"__asan_init" in COMMAND.read_bytes(), reason="ASan needs the address space")
@pytest.mark.parametrize("order", "<>")
def test_a_file_larger_than_memory(order: str) -> None:
    limit = 48 << 20
    x = np.lib.format.open_memmap("big.npy", "w+", order + "i8", (limit // 8 + 1,))
    x[0], x[-1] = 5, 6
    x.flush()
    options = {
        "preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_DATA, (limit, limit)),
        "env": {**os.environ, "TMPDIR": ".", "LANEFOLD_THREADS": "1"},
    }
    assert run("reduce", "big.npy", **options) == "11\n"
    assert run("scan", "big.npy", **options).split()[-2:] == ["5,", "11]"]
    assert os.listdir() == ["big.npy"]
