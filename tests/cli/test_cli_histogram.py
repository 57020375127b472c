"""lanefold histogram, against NumPy."""

import shlex
from pathlib import Path

import numpy as np
import pytest
from cli_support import (
    assert_same_bits,
    compute,
    compute_all,
    on_every_device,
    refused,
    sample,
    save,
)


@on_every_device
def test_a_range_from_the_data(device: str) -> None:
    x = sample((40, 9), "f8")
    got = compute_all("histogram", save(x), "--results", "counts,edges", "--device", device)
    for name, expected in zip(("counts", "edges"), np.histogram(x), strict=True):
        assert_same_bits(got[name], expected)


@pytest.mark.parametrize(
    ("x", "counts"),
    [([1, np.nan, 3, 3], [1, 2]), ([np.nan], [0, 0]), ([], [0, 0]), (7, [0, 1]), ([True], [0, 1])],
)
def test_ranges_from_odd_data(x: object, counts: list[int]) -> None:
    assert compute("histogram", save(np.array(x)), "--bins", 2).tolist() == counts


@pytest.mark.parametrize(
    "typed",
    [
        "--bins 4 --range -60,64",
        "--bins 4 --range '(-60.0, 64.0)'",
        "--bins=4 --range=-60:+64",
        "--bins 4 --range '-6e1 6.4e1'",
        "--edges -60,-29,2,33,64",
        "--edges '[-inf; -29; 2; 33; inf]'",
        "--edges '[\n  -60,\n  -29,\n  2,\n  33,\n  64\n]'",
        "--edges edges.npy",
    ],
)
def test_bins_as_people_type_them(typed: str) -> None:
    save(np.linspace(-60, 64, 5), "edges.npy")
    path = save(np.array([-60, -1, 10, 63], "i1"))
    assert compute("histogram", path, *shlex.split(typed)).tolist() == [1, 1, 1, 1]


@pytest.mark.parametrize(
    "saved",
    [
        b"-6.000000000000000000e+01\n-29\n2\n3.3e+01\n64\n",
        b"\xef\xbb\xbf-60\r\n-29\r\n2\r\n33\r\n64\r\n\r\n",
        b"-60,-29,2,33,64\n",
        b"-60\t-29\t2\t33\t64",
        b"[-60, -29, 2, 33, 64]",
    ],
)
def test_edges_as_people_save_them(saved: bytes) -> None:
    Path("edges.csv").write_bytes(saved)
    path = save(np.array([-60, -1, 10, 63], "i1"))
    assert compute("histogram", path, "--edges", "edges.csv").tolist() == [1, 1, 1, 1]


@pytest.mark.parametrize(
    ("status", "saved", "words"),
    [
        (1, b"", "is empty"),
        (1, "0\n1\n".encode("utf-16"), "not ASCII or UTF-8"),
        (2, b"edge\n0\n1\n", '"edge" is not a number'),
        (2, b"0,5\n1,5\n", '"edges.txt" is ambiguous'),
        (2, b"0\n2\n1\n", 'item 3 of "edges.txt"'),
    ],
)
def test_wrong_files_of_edges(status: int, saved: bytes, words: str) -> None:
    Path("edges.txt").write_bytes(saved)
    assert words in refused(status, "histogram", save(np.zeros(1)), "--edges", "edges.txt")


@pytest.mark.parametrize("dtype", ["f2", "f4"])
def test_edges_are_those_that_were_counted_by(dtype: str) -> None:
    x = (np.arange(11) / 10).astype(dtype)
    got = compute_all("histogram", save(x), "--range", "0,1", "--results", "counts,edges")
    assert_same_bits(got["edges"], x)
    assert_same_bits(got["counts"], np.histogram(x, got["edges"])[0])


def test_long_lists_and_large_integers() -> None:
    x, edges = sample((500,)), np.linspace(-2, 2, 33)
    got = compute("histogram", save(x), "--edges", edges.tolist())
    assert_same_bits(got, np.histogram(x, edges)[0])
    path = save(np.arange(5, dtype="u8") + np.uint64(2**64 - 5))
    ends = f"{2**64 - 5},{2**64 - 1}"
    assert compute("histogram", path, "--bins", 2, "--range", ends).tolist() == [2, 3]


def test_channels() -> None:
    x = sample((20, 10, 3), "u1")
    options = "--bincount", "--bins", 256, "--channel-axis", -1, "--out-dtype", "u32"
    expected = [np.bincount(x[..., channel].ravel(), minlength=256) for channel in range(3)]
    assert_same_bits(compute("histogram", save(x), *options), np.array(expected, "u4"))


@pytest.mark.parametrize(
    ("status", "typed", "words"),
    [
        (2, "--bins 0", "from 1 to 16777216"),
        (2, "--bins 0,1,2", "goes to --edges"),
        (2, "--range 0-10", "two numbers"),
        (2, "--range 0,5,1,5", "two numbers"),
        (2, "--range '0,5;1,5'", '"0,5" is not a number'),
        (2, "--range 1,000", "not thousands"),
        (2, "--range 2,1", "less than the one before"),
        (2, "--range 0,inf", "no finite width"),
        (2, "--edges 1", "two edges or more"),
        (2, "--edges 0,nan", '"nan" is not a number'),
        (2, "--edges n/a,1", '"n/a" is not a number'),
        (2, "--edges '0,1 2,5'", "ambiguous"),
        (1, "--edges missing.npy", "cannot open"),
        (2, "--edges 0,,1", "is empty"),
        (2, "--edges 0,1 --bins 3", "takes no --bins"),
        (2, "--edges 0,1 --results edges", "for equal bins"),
        (2, "--bincount", "needs --bins"),
        (2, "--out-dtype f32", "not f32"),
        (1, "--edges in.npy", "edges"),
        (1, "--bincount --bins 3", "f64"),
        (1, "--range 0,1 --channel-axis 1", "axis 1"),
        (1, "", "give --range"),
    ],
)
def test_refusals(status: int, typed: str, words: str) -> None:
    assert words in refused(status, "histogram", save(np.r_[np.inf, 1]), *shlex.split(typed))
