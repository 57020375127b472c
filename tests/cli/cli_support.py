"""Runs the lanefold command, and makes and reads its files."""

import functools
import json
import os
import shutil
import struct
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from numpy.typing import NDArray
from safetensors.numpy import load_file

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("LANEFOLD_BUILD", ROOT / "build")).resolve()
CACHE = BUILD / "CMakeCache.txt"
SANITIZED = CACHE.exists() and "LANEFOLD_SANITIZE:BOOL=ON" in CACHE.read_text()
COMMAND = BUILD / "lanefold"

Array = NDArray[Any]


def start(*arguments: object, **options: Any) -> subprocess.CompletedProcess[str]:
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": 600, **options}
    return subprocess.run([COMMAND, *map(str, arguments)], encoding="utf-8", **options)


def run(*arguments: object, **options: Any) -> str:
    """The standard output of a command that must succeed."""
    done = start(*arguments, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def refused(status: int, *arguments: object, **options: Any) -> str:
    """The message of a command that must fail and print no result."""
    done = start(*arguments, **options)
    assert done.returncode == status, done.stderr
    assert done.stderr.startswith("lanefold: ")
    assert not done.stdout
    return done.stderr


def build_library(source: str) -> Path:
    """Compiles a file of this folder into the current one."""
    compiler = next(filter(None, map(shutil.which, ["cc", "clang-22", "clang"])))
    library = Path(source).with_suffix(".so").resolve()
    flags = ["-shared", "-fPIC", "-D_GNU_SOURCE", f"-I{ROOT}/include"]
    subprocess.run([compiler, *flags, Path(__file__).with_name(source), "-o", library], check=True)
    return library


def flipping_bit(at: object, family: str = "scan") -> dict[str, str]:
    """An environment in which scans, or else casts, go wrong; see flip_bit.c."""
    library = build_library("flip_bit.c")
    return os.environ | {"LD_PRELOAD": f"./{library.name}", f"FLIP_{family.upper()}_AT": str(at)}


@functools.cache
def device_names() -> list[str]:
    return [device["name"] for device in json.loads(run("info", "--json"))["devices"]]


def is_gpu(name: str) -> bool:
    return ":" in name


# Starting a GPU's driver takes about a second, so most cases leave GPUs out.
on_every_device = pytest.mark.parametrize("device", device_names())
on_host_devices = pytest.mark.parametrize("device", [d for d in device_names() if not is_gpu(d)])


def save(array: Array, name: str = "in.npy") -> str:
    np.save(name, array)
    return name


def compute(*arguments: object) -> Array:
    run(*arguments, "-o", "out.npy")
    return np.load("out.npy")


def compute_all(*arguments: object) -> dict[str, Array]:
    run(*arguments, "-o", "out.safetensors")
    return load_file("out.safetensors")


def sample(shape: tuple[int, ...], dtype: str = "f4") -> Array:
    generator = np.random.default_rng(7)
    if np.dtype(dtype).kind == "f":
        return generator.uniform(-2, 2, shape).astype(dtype)
    if np.dtype(dtype).kind == "b":
        return generator.random(shape) < 0.5
    return generator.integers(-100, 100, shape).astype(dtype)


def assert_matches(actual: Array, expected: Any) -> None:
    """The same type and shape; integers exactly, and floats to their type's rounding."""
    expected = np.asarray(expected)
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    if expected.dtype.kind == "f":
        tolerance = {2: 2e-3, 4: 1e-4, 8: 1e-12}[expected.itemsize]
        np.testing.assert_allclose(actual, expected, rtol=tolerance, atol=tolerance)
    else:
        np.testing.assert_array_equal(actual, expected)


def npy_bytes(header: str, data: bytes = b"") -> bytes:
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header.encode() + data


def safetensors_bytes(header: object, data: bytes = b"") -> bytes:
    text = header if isinstance(header, bytes) else json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text + data


def entry(dtype: str, shape: object, begin: object, end: object) -> dict[str, object]:
    return {"dtype": dtype, "shape": shape, "data_offsets": [begin, end]}


def write(name: str, content: bytes) -> str:
    Path(name).write_bytes(content)
    return name


def assert_same_bits(actual: Array, expected: Array) -> None:
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    assert actual.tobytes() == expected.tobytes()


def pack(items: Array, bits: int) -> bytes:
    """Items of a byte each, in row-major order, with only their low bits and no gaps."""
    codes = np.frombuffer(items.tobytes(), "u1").reshape(-1, 1)
    kept = np.unpackbits(codes, axis=1, count=bits, bitorder="little")
    return np.packbits(kept, bitorder="little").tobytes()


def split_safetensors(path: str) -> tuple[dict[str, Any], bytes]:
    content = Path(path).read_bytes()
    end = 8 + struct.unpack_from("<Q", content)[0]
    return json.loads(content[8:end]), content[end:]


def load_stored(path: str) -> dict[str, tuple[str, tuple[int, ...], bytes]]:
    """The dtype, shape and bytes of each tensor of a safetensors file, in the header's order."""
    header, data = split_safetensors(path)
    header.pop("__metadata__", None)
    return {
        name: (item["dtype"], tuple(item["shape"]), data[slice(*item["data_offsets"])])
        for name, item in header.items()
    }
