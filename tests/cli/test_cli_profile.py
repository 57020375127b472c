"""The profiler: its flags' meanings, its verdict and its arithmetic."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from cli_support import (
    assert_matches,
    flipping_bit,
    on_every_device,
    on_host_devices,
    refused,
    run,
    start,
)

UNTIMED = "3", "0"


def profile(typed: str, device: str = "cpu") -> Any:
    report = json.loads(run("profile", *typed.split(), "--device", device, "--json"))
    assert report["device"] == device
    return report


@on_every_device
def test_timing(device: str) -> None:
    report = profile("reduce -D 16,4,28,82 -R 0,1,2 -O 5 -S 2,0.5 --half", device)
    assert report["verified"]
    assert report["bytes"] == 2 * (16 * 4 * 28 * 82 + 2 * 82)
    rate = report["bytes"] / report["seconds"] / 1e9
    assert report["gb_per_second"] == pytest.approx(rate, rel=1e-4)
    assert report["share_of_limit"] == pytest.approx(rate / report["copy_gb_per_second"], rel=1e-4)


@on_every_device
def test_scan(device: str) -> None:
    assert profile("scan -D 5,3000 --reverse -o 1 2 0", device)["verified"]
    x = np.fromfile("dump_in.bin", "f4").reshape(5, 3000)
    assert set(x.flat) == set(range(-5, 5))
    assert Path("dump_out.bin").read_bytes() == x[:, ::-1].cumsum(1)[:, ::-1].tobytes()


@on_every_device
@pytest.mark.parametrize(
    ("typed", "moved"),
    [
        ("cast --half --to e2m3 --rounding stochastic", 2 * 315 + 237),
        ("cast --dtype e2m1 --to f32", 158 + 4 * 315),
        ("math -O fma --bf16", 8 * 315),
        ("math -O lt", 5 * 315),
        ("quantize --format nvfp4", 4 * 315 + 158 + 21 + 4),
        ("dequantize --format mxfp8 --half --axis 0", 315 + 45 + 2 * 315),
    ],
)
def test_conversions(device: str, typed: str, moved: int) -> None:
    report = profile(f"{typed} -D 7,45 3 0", device)
    assert report["verified"] and report["bytes"] == moved


def test_every_input_is_generated() -> None:
    profile("math -D 300 -O sub -o 1 3 0")
    a, b, result = (np.fromfile(f"dump_{name}.bin", "f2") for name in ("in", "in2", "out"))
    assert result.any() and b.any() and result.tobytes() == (a - b).tobytes()


def test_operator_numbers() -> None:
    names = [profile(f"reduce -D 9 -O {number} 3 0")["results"][0]["op"] for number in range(8)]
    assert names == ["sum", "prod", "min", "max", "absmax", "mean", "norm1", "norm2"]


@pytest.mark.parametrize(
    ("flags", "input_type", "result_type"),
    [
        ("", "f32", "f32"),
        ("--half -C 1 -W 1", "f16", "f32"),
        ("--bf16 -N 0", "bf16", "bf16"),
        ("--double -N 1", "f64", "f64"),
        ("--int8 -O norm2", "i8", "f64"),
        ("--int8 -C 2 -W 3", "i8", "i8"),
        ("--dtype bool", "bool", "i64"),
    ],
)
def test_types(flags: str, input_type: str, result_type: str) -> None:
    report = profile(f"reduce -D 7,9 -R 1 {flags} 3 0")
    assert report["verified"] and "seconds" not in report
    assert (report["input"]["type"], report["results"][0]["type"]) == (input_type, result_type)


@on_host_devices
def test_dumps(device: str) -> None:
    profile("reduce -D 6,50 -R 1 -O 4 -I 1 -S 2,0 --dumpout 1 3 0", device)
    magnitudes = np.abs(np.fromfile("dump_in.bin", "f4").reshape(6, 50))
    for suffix in ("", "_host"):
        assert_matches(np.fromfile(f"dump_out{suffix}.bin", "f4"), 2 * magnitudes.max(1))
        assert_matches(np.fromfile(f"dump_indices{suffix}.bin", "i8"), magnitudes.argmax(1))


@on_host_devices
def test_beta_reads_the_output(device: str) -> None:
    def result(scales: str) -> Any:
        assert profile(f"reduce -D 6,50 -R 1 -S {scales} -o 1 1 0", device)["verified"]
        return np.fromfile("dump_out.bin", "f4")

    earlier = result("0,1")
    assert earlier.all()
    assert_matches(result("2,3"), 100 + 3 * earlier)


def test_more_than_memory_is_refused() -> None:
    assert "memory" in refused(1, "profile", "reduce", "-D", 10**15)


def test_a_mismatch_fails() -> None:
    arguments = "profile", "scan", "-D", 100, "--device", "cpu", *UNTIMED
    assert "same bits" in run(*arguments)
    environment = flipping_bit(0)
    done = start(*arguments, env=environment)
    assert done.returncode == 1
    assert "item 0 of the sum" in done.stderr and "NO" in done.stdout
    assert "skipped" in run(*arguments, "-v", 0, env=environment)
