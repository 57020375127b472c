"""Help, info, and arguments as people type them."""

import json
import os
import re
import shlex

import pytest
from cli_support import ROOT, device_names, refused, run, sample, save, start

OPERATIONS = ["reduce", "scan", "sort", "topk", "select", "unique", "histogram"]
OPERATIONS += ["cast", "math", "quantize", "dequantize"]
COMMANDS = ["info", *OPERATIONS, *(f"profile {name}" for name in OPERATIONS)]


@pytest.mark.parametrize("command", ["", "profile", *COMMANDS])
def test_help(command: str) -> None:
    text = run(*command.split(), "--help")
    assert text.startswith(f"Usage: lanefold {command}")
    assert text == run("help", *command.split())
    assert max(map(len, text.splitlines())) <= 100


@pytest.mark.parametrize("command", COMMANDS)
def test_the_manual_has_every_option(command: str) -> None:
    manual = "".join(page.read_text() for page in ROOT.glob("docs/cli*.md"))
    options = set(re.findall(r"--\w[\w-]*", run(*command.split(), "--help")))
    assert options <= set(re.findall(r"--\w[\w-]*", manual))


def test_no_command_is_wrong_usage() -> None:
    done = start()
    assert (done.returncode, done.stdout, done.stderr) == (2, "", run("--help"))


def test_info() -> None:
    report, text = json.loads(run("info", "--json")), run("info")
    assert run("--version") == f"lanefold {report['version']}\n"
    assert report["devices"][0]["name"] == "cpu"
    for device in report["devices"]:
        assert device["units"] > 0 and device["name"] in text
    for missing in report["unavailable"]:
        assert missing["reason"] in text


def test_a_missing_device_is_a_failure() -> None:
    assert "cuda:99" not in device_names()
    message = refused(1, "reduce", save(sample((3,))), "--device", "cuda:99")
    assert "driver" in message


@pytest.mark.parametrize(
    ("items", "threads", "isa", "wants_gpu"),
    [
        (1000, 1, "baseline", False),
        (2**31, 16, "baseline", False),
        (2**31, 1, "baseline", True),
        (2**31, 1, "avx2", False),
    ],
)
def test_auto_starts_a_driver_only_if_a_gpu_would_win(
    items: int, threads: int, isa: str, wants_gpu: bool
) -> None:
    if start("info", env={**os.environ, "LANEFOLD_ISA": isa}).stdout.count(f" {isa} ") == 0:
        pytest.skip(f"no {isa} here")
    with open("sparse", "wb") as file:
        file.truncate(items)
    traced = {**os.environ, "LD_DEBUG": "libs", "LANEFOLD_THREADS": str(threads), "TMPDIR": "."}
    traced["LANEFOLD_ISA"] = isa
    # The wrong axis stops the scan once its device is chosen.
    done = start("scan", "sparse", "--dtype", "u8", "--op", "max", "--axis", 1, env=traced)
    assert "axis 1" in done.stderr
    assert ("libcuda" in done.stderr) == wants_gpu


@pytest.mark.parametrize(
    "typed",
    [
        '--axes "0, 2"',
        "--axes 2,0",
        "--axes -1,0",
        "--axes=-3,-1",
        '--axes "(0, 2)"',
        '--axis " [0 2] "',
        "--axes 0,2, --op SUM",
        "--axes 0,+2 --dtype float32 --device CPU",
        "--axes 0,2 --nan Propagate --device AUTO",
    ],
)
def test_lists_as_people_type_them(typed: str) -> None:
    path = save(sample((2, 3, 4)))
    assert run("reduce", *shlex.split(typed), path) == run("reduce", path, "--axes", "0,2")


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("reduce in.npy --axes 0,0", "axis 0 is listed twice"),
        ("reduce in.npy --axes 0,x", '"x"'),
        ("reduce in.npy --axes 0.5", '"0.5"'),
        ("reduce in.npy --axes 4294967296", '"4294967296"'),
        ('reduce in.npy --axes ""', "--axes is empty"),
        ("reduce in.npy --axes 0, 2", '"2" is one argument too many'),
        ("reduce in.npy --axes 0 --axes 1", "given twice"),
        ("reduce in.npy --axes 0 --axis 1", "given twice"),
        ("reduce in.npy --axes", "--axes needs a value"),
        ("reduce in.npy --keepdims=1", "--keepdims takes no value"),
        ("reduce in.npy --frobnicate", "--frobnicate is not an option"),
        ("reduce in.npy -z", "-z is not an option"),
        ("reduce in.npy --op median", '"median" is not an operator'),
        ("reduce in.npy --op sum,max", "one pass"),
        ("reduce in.npy --op min,max,sum", "or a pair"),
        ("reduce in.npy --ddof 1", "only var and std"),
        ("reduce in.npy --alpha 0,5", '"0,5"'),
        ("reduce in.npy --nan skip", '"skip"'),
        ("reduce in.npy --dtype f33", '"f33" is not a type'),
        ("reduce in.npy --device tpu", '"tpu" is not a device'),
        ("reduce in.npy --shape -1,-1", '"-1"'),
        ("reduce", "missing"),
        ("scan in.npy --op mean", "not mean"),
        ("scan in.npy --axis 0,1", '"0,1"'),
        ("scan in.npy --initial one", '"one"'),
        ("cast in.npy", "--to"),
        ("cast in.npy --to fp5", '"fp5" is not a type'),
        ("cast in.npy --to mxfp4", "lanefold quantize"),
        ("cast in.npy --to f16 --out-dtype f32", "second type"),
        ("cast in.npy --to f16 --rounding away", '"away" is not a rounding'),
        ("cast in.npy --to f16 --seed 1", "needs --rounding stochastic"),
        ("cast in.npy --to f16 --rounding stochastic --seed -1", '"-1"'),
        ("math erf in.npy", '"erf" is not a function'),
        ("math add in.npy", "takes 2 inputs, not 1"),
        ("math add in.npy -1", "after --"),
        ("quantize in.npy", "--format"),
        ("quantize in.npy --format q4_0", "mxfp4, nvfp4"),
        ("quantize in.npy --format mxfp4 --rounding odd", '"odd" is not a rounding'),
        ("quantize in.npy --format mxfp4 --block 0", '"0"'),
        ("quantize in.npy --format fp8 --block 128x128", "one length, row or tensor"),
        ("quantize in.npy --format fp8 --scale-rule up", "e8m0 scales"),
        ("quantize in.npy --format int8 --layout tiled", "tiled layout"),
        ("quantize in.npy --format mxfp4 --tensor-scale 2", "for nvfp4"),
        ("quantize in.npy --format nvfp4 --tensor-scale 0,5", '"0,5"'),
        ("dequantize in.npy --out-dtype i8", '"i8"'),
        ("profile math -D 4", "-O tanh"),
        ("sum in.npy", '"sum" is not a command'),
        ("profile info", '"info" is not a command'),
        ("profile reduce", "-D"),
        ("profile reduce -D 4,,8", 'item 2 of "4,,8" is empty'),
        ("profile reduce -D 4,-8", '"-8"'),
        ("profile reduce -D 1,000,000", "not thousands"),
        ("profile reduce -D 4294967296,4294967296", "overflows"),
        ("profile reduce -D 1,1,1,1,1,1,1,1,1,1,1,1,1", "more than 12"),
        ("profile reduce -D 4,8 -R 2", "axis 2"),
        ("profile reduce -D 4,8 -R 0 1", '"1" stands alone'),
        ("profile reduce -D 4 -O 8", '"8"'),
        ("profile reduce -D 4 -I 1", "min, max and absmax"),
        ("profile reduce -D 4 -S 2", "alpha,beta"),
        ("profile reduce -D 4 -S 0.5,0 --int8", "whole numbers"),
        ("profile reduce -D 4 --half --double", "second type"),
        ("profile scan -D 4 -R 1", "axis 1"),
    ],
)
def test_wrong_usage(typed: str, cause: str) -> None:
    assert cause in refused(2, *shlex.split(typed))


@pytest.mark.parametrize(
    ("typed", "cause"),
    [("--axes 2", "axis 2"), ("--axes 1,-1", "listed twice"), ("--op xor", "takes integers")],
)
def test_options_that_do_not_fit_the_file(typed: str, cause: str) -> None:
    assert cause in refused(1, "reduce", save(sample((2, 3))), *typed.split())
