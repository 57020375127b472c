"""The AMD driver, on the double of the HIP runtime in tests/hip."""

import json
import os
from typing import Any

import numpy as np
import pytest
from cli_support import BUILD, refused, run, sample, save, start

DOUBLE = BUILD / "tests/hip"
TARGETS = json.loads(run("info", "--json"))["targets"]
ROCM_6_3 = "60342134"

pytestmark = pytest.mark.skipif(
    not (DOUBLE / "libamdhip64.so").exists() or "gfx942" not in TARGETS,
    reason="the build has no double of the HIP runtime, or no code for it",
)


def double(**settings: str) -> dict[str, str]:
    named = {f"HIP_DOUBLE_{name.upper()}": value for name, value in settings.items()}
    return {**os.environ, "LD_LIBRARY_PATH": str(DOUBLE), "CUDA_VISIBLE_DEVICES": "", **named}


def survey(**settings: str) -> dict[str, Any]:
    """Each HIP device's entry, or the reason that it is not available."""
    report = json.loads(run("info", "--json", env=double(**settings)))
    found = {entry["name"]: entry for entry in report["devices"]}
    found |= {entry["name"]: entry["reason"] for entry in report["unavailable"]}
    return {name: entry for name, entry in found.items() if name.startswith("hip")}


def refusal(**settings: str) -> str:
    arguments = ("scan", save(sample((100_000,))), "--device", "hip:0", "-o", "out.npy")
    message = refused(1, *arguments, env=double(**settings))
    assert not os.path.exists("out.npy")
    return message


@pytest.mark.parametrize(
    ("device", "target", "wave_size"),
    [
        ("gfx90a:sramecc+:xnack+", "gfx90a", 64),
        ("gfx942:sramecc+:xnack-", "gfx942", 64),
        ("gfx950:sramecc-", "gfx950", 64),
        ("gfx1100", "gfx11-generic", 32),
        ("gfx1151", "gfx11-generic", 32),
        ("gfx1201", "gfx12-generic", 32),
    ],
)
def test_each_device_runs_its_own_code(device: str, target: str, wave_size: int) -> None:
    if target not in TARGETS or device in TARGETS:
        pytest.skip(f"the build would not choose {target}")
    entry = survey(devices=f"gfx942,{device}")["hip:1"]
    assert (entry["target"], entry["wave_size"]) == (target, wave_size)
    assert (entry["units"], entry["memory_bytes"]) == (4, 4 << 30)
    source = save(sample((300, 700)))
    for command in (("reduce", source, "--op", "var", "--axes", 0), ("scan", source, "--axis", 1)):
        run(*command, "--device", "cpu", "-o", "cpu.npy")
        settings = double(devices=f"gfx942,{device},gfx942", leaks="1")
        run(*command, "--device", "hip:1", "-o", "hip.npy", env=settings)
        assert np.load("hip.npy").tobytes() == np.load("cpu.npy").tobytes()


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"devices": ""}, "hipInit failed: no device"),
        ({"version": "60241134"}, "the HIP runtime is 6.2; Lanefold needs ROCm 6.3 or later"),
        ({"devices": "gfx1030"}, "add gfx1030 to LANEFOLD_TARGETS"),
        ({"devices": "gfx1250"}, "add gfx1250 to LANEFOLD_TARGETS"),
        ({"devices": "gfx1100", "version": ROCM_6_3}, "add gfx1100 to LANEFOLD_TARGETS"),
        ({"fault": "fast_clock"}, "ticks at 1000000 kHz"),
    ],
)
def test_an_unfit_machine_is_refused(settings: dict[str, str], words: str) -> None:
    assert words in refusal(**settings)
    (reason,) = survey(**settings).values()
    assert words in reason


def test_a_missing_device_is_refused() -> None:
    message = refused(1, "reduce", save(sample((3,))), "--device", "hip:1", env=double())
    assert "there is no hip:1; the driver sees 1 device" in message


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("wave", "the wave size"),
        ("shuffle", "shuffles"),
        ("ballot", "ballots"),
        ("barrier", "barriers"),
        ("shared_atomic", "atomics in shared memory"),
        ("device_atomic", "atomics in device memory"),
        ("torn_load", "the look-back"),
        ("early_arrival", "the last block to arrive"),
        ("host_store", "a store to the host"),
    ],
)
def test_the_self_test_names_a_fault(fault: str, words: str) -> None:
    assert f"hip:0 failed its self-test: {words} gave" in refusal(fault=fault)


def test_the_faulty_kernel_passes_without_a_fault() -> None:
    assert survey(fault="none")["hip:0"]["target"] == "gfx942"


@pytest.mark.parametrize(
    "function",
    [
        "hipRuntimeGetVersion",
        "hipInit",
        "hipGetDeviceCount",
        "hipGetDevicePropertiesR0600",
        "hipDeviceGetAttribute",
        "hipGetDevice",
        "hipStreamCreateWithFlags",
        "hipMalloc",
        "hipHostMalloc",
        "hipMemsetAsync",
        "hipMemcpyAsync",
        "hipModuleLoadData",
        "hipModuleGetFunction",
        "hipFuncGetAttribute",
        "hipModuleLaunchKernel",
        "hipStreamSynchronize",
        "hipStreamGetCaptureInfo",
    ],
)
def test_a_failed_call_is_named(function: str) -> None:
    assert f"{function} failed: " in refusal(fail=f"{function}:1")


@pytest.mark.parametrize(
    "function", ["hipMalloc", "hipHostMalloc", "hipModuleLoadData", "hipModuleLaunchKernel"]
)
def test_a_call_that_fails_after_the_self_test_is_named(function: str) -> None:
    message = refusal(fail=f"{function}:2")
    assert f"{function} failed: " in message and "self-test" not in message


def check_ops(**settings: str) -> tuple[int, str]:
    """The exit status, and the device that auto chose."""
    done = start(
        "check", "ops", "--count", 20, "--match", "scan xor", "--json", env=double(**settings)
    )
    return done.returncode, json.loads(done.stdout)["device"]


def test_auto_passes_over_a_refused_device() -> None:
    assert check_ops(devices="gfx1030,gfx942") == (0, "hip:1")
    assert check_ops(fault="shuffle") == (0, "cpu")


def test_check_finds_a_wrong_result() -> None:
    assert check_ops(fault="download") == (1, "hip:0")


@pytest.mark.parametrize("choice", ["--from f32 --to e5m2", "--function fma_sat --from f16"])
def test_the_checker_keeps_the_runtimes_rules(choice: str) -> None:
    settings = double(devices="gfx942,gfx942", leaks="1")
    assert "PASSED: hip:0" in run("check", *choice.split(), "--device", "hip:0", env=settings)
