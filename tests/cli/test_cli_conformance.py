"""lanefold check formats and math: what they choose, and what they report."""

import json
import os
import platform
import pty
import shlex
from pathlib import Path
from typing import Any

import pytest
from cli_support import (
    SANITIZED,
    build_library,
    device_names,
    on_every_device,
    refused,
    run,
    start,
)

CPU = "--device", "cpu"
ONE_CAST = "--from", "f16", "--to", "e2m1", "--rounding", "nearest_even", "--saturate", 0

long_run = pytest.mark.skipif(SANITIZED, reason="takes minutes under the sanitizers")


def report(*arguments: object, **options: Any) -> Any:
    return json.loads(start("check", *arguments, "--json", **options).stdout)


def with_wrong_rounding() -> dict[str, str]:
    return os.environ | {"LD_PRELOAD": f"./{build_library('wrong_cast.c').name}"}


@on_every_device
def test_one_cast_in_each_form(device: str) -> None:
    lines = run("check", *ONE_CAST, "--device", device).splitlines()
    assert lines[0].startswith(f"{device}, ")
    assert [line.split() for line in lines[2:6]] == [
        ["cast", "by", "inputs", "different", "failed", "worst", "ULP"],
        ["f16", "to", "e2m1", "nearest_even", "lf_cast", "65536", "0", "0", "0"],
        ["f16", "to", "e2m1_padded", "nearest_even", "lf_cast", "65536", "0", "0", "0"],
        ["f16", "to", "e2m1_padded", "nearest_even", "lf_convert", "65536", "0", "0", "0"],
    ]
    assert lines[-1].startswith(f"PASSED: {device} passed 3 of 3 checks of formats")


@on_every_device
def test_each_lane_gets_every_input(device: str) -> None:
    found = report("--function", "TANH", "--from", "bfloat16", "--device", device)
    assert found["passed"] and "ops" not in found and "formats" not in found
    rows = found["math"]["checks"]
    assert [(row["name"], row["inputs"]) for row in rows] == [
        ("lf_math", 65536),
        ("lf_half_apply", 65536),
        ("lf_pair_apply", 131072),
    ]
    assert [lane["inputs"] for lane in rows[2]["lanes"]] == [65536, 65536]


@long_run
def test_a_plain_check_runs_all_and_reaches_every_cast() -> None:
    found = report(*CPU)
    assert found["passed"] and found["ops"]["cases"] > 0
    casts = {
        (row["from"], row["to"], row["rounding"], row["saturate"])
        for row in found["formats"]["checks"]
        if row["name"] == "lf_cast"
    }
    assert len(casts) == 28 * 28 * 5 * 2
    assert len({(row["function"], row["from"]) for row in found["math"]["checks"]}) == 46 * 2


def test_many_checks_are_summed_up() -> None:
    arguments = "check", "formats", "--from", "i8", "--name", "lf_cast", *CPU
    assert run(*arguments).splitlines()[3].split() == ["i8", "280", str(280 * 8192), "0", "0", "0"]
    assert run(*arguments, "--verbose").count(" lf_cast ") == 280


@long_run
@pytest.mark.parametrize(
    "choice",
    [
        "--from f32 --to e4m3fn --rounding stochastic --saturate 0 --name lf_cast",
        "--from f16 --function add --name lf_pair_apply",
    ],
)
def test_a_full_run_tries_every_input(choice: str) -> None:
    found = report("--full", *choice.split(), *CPU)
    [row] = found.get("formats", found.get("math"))["checks"]
    assert found["passed"] and {lane["inputs"] for lane in row.get("lanes", [row])} == {2**32}


@on_every_device
def test_a_planted_rounding_fails(device: str) -> None:
    environment = with_wrong_rounding()
    done = start("check", *ONE_CAST, "--device", device, env=environment)
    assert done.returncode == 1
    assert "\n  0.2502 (0x3401) gives 0.0 (0x0), not 0.5 (0x1)\n" in done.stdout
    assert f"FAILED: {device} passed 1 of 3 checks" in done.stdout

    found = report(*ONE_CAST, "--device", device, env=environment)
    row = found["formats"]["checks"][0]
    assert (found["passed"], found["formats"]["failed"]) == (False, 2)
    assert (row["worst_ulps"], row["worst_absolute"], row["worst_relative"]) == (1, 2, 1)
    assert row["first_failures"][1] == {
        "inputs": [{"bits": "0xb401", "value": "-0.2502"}],
        "lane": 0,
        "got": {"bits": "0x8", "value": "-0.0"},
        "expected": {"bits": "0x9", "value": "-0.5"},
    }
    again = report(*shlex.split(row["repeat"])[2:], env=environment)
    assert again["formats"]["checks"][0] == row


@pytest.mark.parametrize(
    ("validator", "status"),
    [("ulp:1", 0), ("ULPS=0", 1), ("abs:2", 0), ("abs:1.5", 1), ("rel:1", 0), ("any-nan", 1)],
)
def test_validators(validator: str, status: int) -> None:
    done = start("check", *ONE_CAST, *CPU, "--validator", validator, env=with_wrong_rounding())
    assert done.returncode == status


def test_native_instructions_are_judged() -> None:
    found = report("--native", "--from", "f32", "--to", "f16", *CPU)["formats"]
    assert (found["native"], found["validator"], found["failed"]) == (True, "any-nan", 0)
    assert all(row["different"] > 0 for row in found["checks"])  # they keep a NaN's payload
    lanes = report(
        "--native", "--to", "f16", "--from", "f32", "--validator", "any-nan, exact", *CPU
    )
    failed = [lane["failed"] for lane in lanes["formats"]["checks"][0]["lanes"]]
    assert failed[0] == 0 and failed[1] > 0


@pytest.mark.skipif(
    platform.machine() != "x86_64" or "avx512_bf16" not in Path("/proc/cpuinfo").read_text(),
    reason="needs AVX512-BF16",
)
def test_an_instruction_that_flushes_subnormals_fails() -> None:
    done = start("check", "--native", "--name", "vcvtneps2bf16", *CPU)
    assert done.returncode == 1 and "(0x00008001) in lane 0 gives 0.0 (0x0000)" in done.stdout


@pytest.mark.skipif("emu32" not in device_names(), reason="needs the emulator")
def test_the_emulator_has_no_instructions() -> None:
    assert "no native instruction" in refused(1, "check", "--native", "--device", "emu32")


def test_progress_shows_on_a_terminal_alone() -> None:
    assert start("check", *ONE_CAST, *CPU).stderr == ""
    reader, terminal = pty.openpty()
    run("check", *ONE_CAST, *CPU, stderr=terminal)
    os.close(terminal)
    assert b"formats 100% [####" in os.read(reader, 1 << 16)
    os.close(reader)


@pytest.mark.parametrize(
    ("status", "arguments", "words"),
    [
        (2, "--to e4m3x", "is not a type"),
        (2, "--rounding odd", "--rounding"),
        (2, "--function erf", "--function"),
        (2, "--saturate 2", "--saturate"),
        (2, "--validator close", "is not a validator"),
        (2, "--validator ulp", "needs a tolerance"),
        (2, "--validator exact:1", "takes no tolerance"),
        (2, "--validator ulp:-1", "is negative"),
        (2, "--validator ulp:x", "--validator"),
        (2, "--validator exact,exact,exact", "has 3 validators"),
        (2, "ops --full", "--full is for formats and math"),
        (2, "math --to f16", "--to is for formats"),
        (2, "formats --count 3", "--count is for ops"),
        (2, "--rounding up --function exp", "--function is for math"),
        (1, "math --from f32 --device cpu", "choose nothing"),
        (1, "--name lf_sort --device cpu", "choose nothing"),
    ],
)
def test_refusals(status: int, arguments: str, words: str) -> None:
    assert words in refused(status, "check", *arguments.split())
