"""lanefold sort and its profiler, against NumPy."""

import json
from pathlib import Path

import numpy as np
import pytest
from cli_support import assert_same_bits, compute, on_every_device, refused, run, sample, save
from safetensors.numpy import load_file, save_file


@on_every_device
def test_keys_and_indices(device: str) -> None:
    x = np.asfortranarray(sample((700, 3), "i2"))
    options = save(x), "--axis", 0, "--device", device
    assert_same_bits(compute("sort", *options), np.sort(x, 0))
    indices = compute("sort", *options, "--argsort", "--descending", "--index-dtype", "i32")
    assert_same_bits(indices, np.argsort(-x, 0, stable=True).astype("i4"))


def test_printing_puts_nans_last() -> None:
    path = save(np.array([-np.nan, 0.0, 2, -0.0, -np.inf], "f4"))
    assert run("sort", path).split() == ["[-inf,", "0.0,", "-0.0,", "2.0,", "nan]"]
    [tensor] = json.loads(run("sort", path, "--argsort", "--json"))["tensors"]
    assert tensor["argsort"]["values"] == [4, 1, 3, 2, 0]


def test_segments_and_bits() -> None:
    path, offsets = save(np.array([7, 4, 2, 9, 3], "u1")), save(np.array([0, 2, 2, 5]), "o.npy")
    assert compute("sort", path, "--offsets", offsets).tolist() == [4, 7, 2, 3, 9]
    assert compute("sort", path, "--offsets", offsets, "--argsort").tolist() == [1, 0, 2, 4, 3]
    assert compute("sort", path, "--bits", "0,2").tolist() == [4, 9, 2, 7, 3]


def test_values_and_several_results() -> None:
    keys, values = sample((50,), "i1"), sample((50, 3))
    order = np.argsort(keys, stable=True)
    save_file({"keys": keys, "values": values}, "in.safetensors")
    options = "in.safetensors:keys", "--values", "in.safetensors:values"
    assert_same_bits(compute("sort", *options), values[order])
    run("sort", *options, "--with-keys", "-o", "out.safetensors")
    results = load_file("out.safetensors")
    assert_same_bits(results["keys.sorted"], keys[order])
    assert_same_bits(results["keys.values"], values[order])


@on_every_device
@pytest.mark.parametrize("options", ["--argsort --half -R 0", "--dtype u64 --values f32"])
def test_profile(device: str, options: str) -> None:
    arguments = "-D", "5,3000", *options.split(), "--with-keys", "--device", device, "--json", 3, 0
    report = json.loads(run("profile", "sort", *arguments))
    assert report["verified"] and len(report["results"]) == 2


@pytest.mark.parametrize(
    ("status", "options", "words"),
    [
        (2, "--bits 3", "not two numbers"),
        (2, "--bits 8,8", "--bits"),
        (2, "--argsort --index-dtype u8", "i32 or i64"),
        (2, "--index-dtype i32", "needs --argsort"),
        (2, "--argsort --values in.npy", "choose one"),
        (1, "--bits 0,8", "integer keys"),
        (1, "--axis 1", "axis 1"),
        (1, "--values other.npy", "must start with the keys' (4)"),
        (1, "--offsets other.npy", "offsets[0] is 1"),
    ],
)
def test_refusals(status: int, options: str, words: str) -> None:
    save(np.array([1, 4]), "other.npy")
    assert words in refused(status, "sort", save(sample((4,))), *options.split(), "-o", "out.npy")
    assert not Path("out.npy").exists()
