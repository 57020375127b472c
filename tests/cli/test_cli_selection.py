"""lanefold topk, select and unique, nulls in reduce, and their profilers, against NumPy."""

import json
import shlex
from pathlib import Path

import numpy as np
import pytest
from cli_support import (
    Array,
    assert_same_bits,
    compute,
    compute_all,
    on_every_device,
    refused,
    run,
    sample,
    save,
    write,
)
from safetensors.numpy import save_file


def assert_results(got: dict[str, Array], **expected: Array) -> None:
    assert got.keys() == expected.keys()
    for name, each in expected.items():
        assert_same_bits(got[name], each)


@on_every_device
def test_topk(device: str) -> None:
    x = np.asfortranarray(sample((90, 3), "i2"))
    first = np.argsort(-x, 0, stable=True)[:4]
    got = compute_all("topk", save(x), "-k", 4, "--axis", 0, "--device", device)
    assert_results(got, values=np.take_along_axis(x, first, 0), indices=first)


def test_topk_options() -> None:
    path, offsets = save(np.array([7, 4, 2, 9, 3], "u1")), save(np.array([0, 2, 2, 5]), "o.npy")
    assert run("topk", path, "-k2").split() == ["values:", "[9,", "7]", "indices:", "[3,", "0]"]
    assert compute("topk", path, "--k", 2, "--smallest").tolist() == [2, 3]
    assert compute("topk", path, "-k", 2, "--kth").tolist() == 7
    options = "-k", 3, "--offsets", offsets, "--results", "indices", "--index-dtype", "i32"
    expected = np.array([[0, 1, -1], [-1, -1, -1], [3, 4, 2]], "i4")
    assert_same_bits(compute("topk", path, *options), expected)
    assert compute("topk", path, *options, "--kth").tolist() == [-1, -1, 2]


@on_every_device
def test_select(device: str) -> None:
    x, mask = sample((90, 3)), sample((90,), "?")
    options = "--results", "indices, values", "--device", device
    got = compute_all("select", save(x), "--mask", save(mask, "mask.npy"), *options)
    assert_results(got, values=x[mask], indices=np.flatnonzero(mask))


@pytest.mark.parametrize(
    ("typed", "kept"),
    [
        ("> 2", [3]),
        (">=2", [2, 3]),
        ("x < -1", [-2]),
        (" LE -2.0 ", [-2]),
        ("= +1", [1]),
        ("==1", [1]),
        ("<> 1", [-2, 2, 3]),
        ("!= 1", [-2, 2, 3]),
        ("gt 3", []),
    ],
)
def test_comparisons_as_people_type_them(typed: str, kept: list[int]) -> None:
    assert compute("select", save(np.array([1, -2, 2, 3], "i1")), "--where", typed).tolist() == kept


def test_other_columns_and_nulls() -> None:
    x, by, valid = sample((20,), "i4"), sample((20,), "f8"), np.arange(20) % 3 > 0
    options = save(x), "--where", "> 0.5", "--by", save(by, "by.npy")
    assert_same_bits(compute("select", *options), x[by > 0.5])
    bits = write("valid.bin", np.packbits(np.r_[[True] * 5, valid], bitorder="little").tobytes())
    for mask in [save(valid, "valid.npy")], [bits, "--bitmap", "--first-bit", 5]:
        assert_same_bits(compute("select", *options, "--valid", *mask), x[(by > 0.5) & valid])
        assert_same_bits(compute("select", "in.npy", "--mask", *mask), x[valid])
        assert compute("reduce", "in.npy", "--op", "mean", "--valid", *mask) == x[valid].mean()
    raw = write("x.bin", x.tobytes()), "--dtype", "i32", "--shape", "4,5", "--axis", 1
    got = compute("reduce", *raw, "--valid", write("valid.bin", valid.tobytes()))
    assert_same_bits(got, (x * valid).reshape(4, 5).sum(1))


@on_every_device
def test_unique(device: str) -> None:
    x = np.asfortranarray(sample((30, 7), "i1"))
    options = "--results", "values,indices,inverse,counts", "--device", device
    values, indices, inverse, counts = np.unique(x, True, True, True)
    got = compute_all("unique", save(x), *options)
    assert_results(got, values=values, indices=indices, inverse=inverse, counts=counts)


def test_runs_and_printing() -> None:
    path = save(np.array([3, 3, -0.0, 0, np.nan, np.nan, 3], "f4"))
    assert run("unique", path).split() == ["[-0.0,", "3.0,", "nan]"]
    assert compute("unique", path, "--results", "inverse").tolist() == [1, 1, 0, 0, 2, 2, 1]
    report = run("unique", path, "--neighbours", "--results", "counts,values", "--json")
    [tensor] = json.loads(report)["tensors"]
    assert tensor["counts"] == {"type": "i64", "shape": [4], "values": [2, 2, 2, 1]}
    assert tensor["values"]["values"] == [3, 0, "nan", 3]


def test_every_tensor_gets_its_own_length() -> None:
    tensors = {"a": sample((50, 2), "i1"), "empty": sample((0,)), "one": sample(())}
    save_file(tensors, "in.safetensors")
    got = compute_all("unique", "in.safetensors")
    assert_results(got, **{name: np.unique(x) for name, x in tensors.items()})
    report = run("select", "in.safetensors", "--where", ">0", "-o", "o.safetensors", "--json")
    shapes = {each["name"]: each["values"]["shape"] for each in json.loads(report)["tensors"]}
    assert shapes == {name: [(x > 0).sum()] for name, x in tensors.items()}


@on_every_device
@pytest.mark.parametrize(
    "typed",
    [
        "topk -k 5 -R 1 --half",
        "select --results values,indices",
        "unique --dtype u8 --results values,counts",
        "histogram --edges -1,0,2.5",
    ],
)
def test_profile(device: str, typed: str) -> None:
    arguments = *typed.split(), "-D", "3,200", "--device", device, "--json", 3, 0
    assert json.loads(run("profile", *arguments))["verified"]


def test_the_profiler_counts_only_what_is_kept() -> None:
    arguments = "select", "-D", 1000, "--where", "> 4", "--device", "cpu", "--json", "-o", 1, 3, 0
    report = json.loads(run("profile", *arguments))
    x, kept = np.fromfile("dump_in.bin", "f4"), np.fromfile("dump_out.bin", "f4")
    assert_same_bits(kept, x[x > 4])
    assert (report["results"][0]["shape"], report["bytes"]) == ([len(kept)], 4000 + kept.nbytes)


@pytest.mark.parametrize(
    ("status", "typed", "words"),
    [
        (2, "topk", "as in -k 10"),
        (2, "topk -k -1", '"-1"'),
        (2, "topk -k 1,000", '"1,000"'),
        (2, "topk -k 0 --kth", "counts from 1"),
        (2, "topk -k 1 --results index", '"index" is not one of values indices'),
        (2, "topk -k 1 --results values,indices", "write a .safetensors file"),
        (1, "topk -k 5", "k is 5"),
        (1, "topk -k 1 --axis 1", "axis 1"),
        (1, "topk -k 9000000000000000000 --offsets other.npy", "overflow"),
        (2, "select", "needs --mask"),
        (2, "select --mask in.npy --where '>0'", "choose one"),
        (2, "select --mask in.npy --by in.npy", "--by needs --where"),
        (2, "select --where 5", "does not start with one of"),
        (2, "select --where '> 0,5'", '"0,5" is not one number'),
        (2, "select --where '>0' --bitmap", "none is given"),
        (2, "reduce --valid in.npy --first-bit 3", "needs --bitmap"),
        (1, "select --where '> 0.5'", "0.5 is not a whole number"),
        (1, "select --where '> 128'", "i8"),
        (1, "select --mask other.npy", "i64"),
        (2, "select --mask flags.txt", "named as text"),
        (1, "reduce --valid other.npy", "valid"),
        (2, "unique --neighbours --results inverse", "neither indices nor an inverse"),
    ],
)
def test_refusals(status: int, typed: str, words: str) -> None:
    save(np.array([0, 4]), "other.npy")
    assert words in refused(status, *shlex.split(typed), save(sample((4,), "i1")), "-o", "out.npy")
    assert not Path("out.npy").exists()
