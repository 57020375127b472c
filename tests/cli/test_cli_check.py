"""lanefold check: what it reaches, and what it says when a result is wrong."""

import functools
import json
import os
import re
import shlex
import signal
import subprocess
from pathlib import Path
from typing import Any

import pytest
from cli_support import (
    BUILD,
    SANITIZED,
    build_library,
    device_names,
    flipping_bit,
    on_host_devices,
    refused,
    run,
    start,
)

BASIC = "--count", 0
CPU = "--device", "cpu"


def names_in(message: str) -> set[str]:
    """The choices that a message lists after "are"."""
    return set(re.findall(r"\w+", message.split(" are ")[1]))


@functools.cache
def basic_rows() -> list[dict[str, Any]]:
    report = json.loads(run("check", "ops", *CPU, *BASIC, "--json"))
    assert (report["device"], report["passed"], report["ops"]["failures"]) == ("cpu", True, [])
    rows: list[dict[str, Any]] = report["ops"]["operations"]
    assert sum(row["cases"] for row in rows) == report["ops"]["cases"]
    return rows


def reached_by(family: str) -> dict[str, set[str]]:
    """The types of each operation."""
    return {row["operation"]: set(row["types"]) for row in basic_rows() if row["family"] == family}


def type_names() -> set[str]:
    names = names_in(refused(2, "reduce", "in.npy", "--dtype", "none")) - {"and", "for", "storage"}
    assert len(names) >= 23
    return names


@pytest.mark.parametrize("family", ["reduce", "scan"])
def test_basic_cases_cross_every_operator_with_every_type(family: str) -> None:
    operators = names_in(refused(2, "reduce", "in.npy", "--op", "none"))
    assert len(operators) >= 16
    reached, types = reached_by(family), type_names()
    for op in operators:
        for name in types - reached.get(op, set()):
            why = refused(2, "profile", family, "-D", 4, "--dtype", name, "-O", op, *CPU)
            assert re.search(f'"{op}" takes|but not {op}$|does not take', why)  # no such call


def test_basic_cases_cast_every_type_to_every_other() -> None:
    types = type_names()
    types |= {f"{name}_padded" for name in ("e2m3", "e3m2", "e2m1", "i4", "u4")}
    assert reached_by("cast") == dict.fromkeys(types, types)


def test_basic_cases_have_every_function_and_scheme() -> None:
    functions = names_in(refused(2, "math", "none", "in.npy")) - {"and"}
    assert reached_by("math") == {key: {"f16", "bf16"} for key in functions}
    schemes = names_in(refused(2, "quantize", "in.npy", "--format", "none")) - {"and"}
    for family in "quantize", "dequantize":
        assert reached_by(family) == {key: {"f16", "bf16", "f32", "f64"} for key in schemes}


@pytest.mark.skipif("emu64" not in device_names(), reason="needs the emulator")
@pytest.mark.parametrize("device", ["emu32"] if SANITIZED else ["emu32", "emu64"])
def test_basic_cases_launch_every_kernel(device: str) -> None:
    # The library opens the emulator that lies beside it.
    for name in "liblanefold.so", "liblanefold_emulator_kernels.so":
        Path(name).symlink_to(BUILD / name)
    build_library("list_launches.c").rename("liblanefold_emulator.so")
    real = {"LD_LIBRARY_PATH": ".", "REAL_EMULATOR": str(BUILD / "liblanefold_emulator.so")}
    done = start("check", "--device", device, *BASIC, env=os.environ | real)
    assert done.returncode == 0, done.stdout
    lines = [line.split() for line in done.stderr.splitlines()]
    has, ran = ({(m, k) for word, m, k in lines if word == which} for which in ("has", "ran"))
    assert len(ran) > 200
    # Variance never takes the columns kernel, and only a HIP context starts with the self-test.
    empty = {(f"reduce_moments_{lane}", "reduce_columns") for lane in ("f32", "f64")}
    if device == "emu64":  # it has too little shared memory for the bucket sort
        empty |= {(m, k) for m, k in has if k.startswith("bucket_")}
    assert has - ran == empty | {("self_test_u32", "self_test")}


@on_host_devices
def test_the_table(device: str) -> None:
    lines = run("check", "--device", device, "--count", 60, "--match", "scan xor").splitlines()
    assert lines[0].startswith(f"{device}, ") and lines[0].endswith("seed 1")
    assert [line.split() for line in lines[2:4]] == [
        ["family", "operation", "types", "cases", "failed"],
        ["scan", "xor", "9", "39", "0"],
    ]
    assert lines[-1] == f"PASSED: {device} gave the reference's bits in 39 of 39 cases"


def test_the_seed_and_the_name_determine_a_case() -> None:
    def describe(*options: object) -> list[str]:
        return start("check", *CPU, "--verbose", *options).stderr.splitlines()

    [alone] = describe("--case", "reduce:small:5", "--seed", 7)
    assert alone in describe("--count", 40, "--seed", 7, "--match", "reduce max ")
    assert [alone] != describe("--case", "reduce:small:5", "--seed", 8)


def check_spoiled(at: object, *options: object) -> subprocess.CompletedProcess[str]:
    return start("check", *CPU, *BASIC, "--match", "scan", *options, env=flipping_bit(at))


def test_a_wrong_bit_fails_and_can_be_repeated() -> None:
    done = check_spoiled(0, "--seed", 5, "--json")
    report = json.loads(done.stdout)
    assert (done.returncode, report["passed"], report["ops"]["stopped"]) == (1, False, True)
    failures = report["ops"]["failures"]
    assert len(failures) == sum(row["failed"] for row in report["ops"]["operations"]) == 12
    first = failures[0]
    assert all(text in done.stderr for text in first.values())
    bits = re.match(r"output\[0\] is \S+ \((\w+)\) and should be \S+ \((\w+)\)", first["problem"])
    assert bits and int(bits[1], 16) ^ int(bits[2], 16) == 1

    _, *again = shlex.split(first["repeat"])
    assert "PASSED" in run(*again)
    done = start(*again, env=flipping_bit(0))
    assert done.returncode == 1 and "FAILED: cpu was wrong in 1 of 1 cases\n" in done.stdout
    assert first["problem"] in done.stderr and first["call"] in done.stderr


# The case is a scan of f32 of shape (300, 20).
@pytest.mark.parametrize(
    ("at", "problem"),
    [
        (4 * 47, "output[2,7] is"),
        (-1, "the sentinel at output-1 is"),
        (4 * 6000, "the sentinel at output+6000 is"),
        ("fail", "input is null"),
    ],
)
def test_a_failure_names_its_place(at: object, problem: str) -> None:
    done = check_spoiled(at, "--case", "scan:basic:91")
    assert done.returncode == 1
    assert done.stderr.startswith(f"lanefold: {problem}")


# The case is a cast to 2,501 packed items of 6 bits, whose last byte is partly a sentinel.
@pytest.mark.parametrize(
    ("at", "problem"),
    [(1, "output[1] is"), (1875, "output[2500] is"), (1876, "the sentinel at output+2501 is")],
)
def test_a_failure_names_a_packed_item(at: int, problem: str) -> None:
    done = start("check", *CPU, "--case", "cast:basic:19", env=flipping_bit(at, "cast"))
    assert done.returncode == 1
    assert done.stderr.startswith(f"lanefold: {problem}")


def test_a_crash_names_the_case() -> None:
    done = check_spoiled("abort", "--case", "scan:basic:3")
    assert done.returncode == -signal.SIGABRT
    assert "died in scan:basic:3 on cpu" in done.stderr and "--case scan:basic:3" in done.stderr


@pytest.mark.parametrize(
    ("status", "arguments", "words"),
    [
        (2, "nothing", '"nothing" is not something to check'),
        (2, "--count -1", "--count"),
        (2, "--seed x", "--seed"),
        (2, "--device tpu", "is not a device"),
        (2, "--case reduce:small", "is not a case"),
        (2, "--case fold:small:1", "is not a case"),
        (2, "--case scan:basic:100000", "is not a case"),
        (2, "--case scan:small:99999999999999999999", "is not a case"),
        (1, "--device cuda:99", ""),
        (1, "--device cpu --count 0 --match nothing", "no case"),
    ],
)
def test_refusals(status: int, arguments: str, words: str) -> None:
    assert words in refused(status, "check", *arguments.split())
