"""The benchmark harness times what it should, and notices wrong results."""

import json
import os
import subprocess
import sys
from pathlib import Path
from random import Random
from typing import Any

import pytest

from .support import ROOT

pytest.importorskip("torch")

from bench import clib, data, families, worker
from bench.case import Case, Result
from bench.families.reduce import Reduce
from bench.families.scan import Scan
from bench.items import Itemwise
from bench.runner import Machine


def small_cases() -> list[Case]:
    cases = []
    for family in families.load():
        random = Random(1)
        drawn = (family.draw(random, False) for _ in range(200))
        cases += [case for case in drawn if case.items < 30_000]
    segmented = [(family, type) for family in (Reduce, Scan) for type in ("i32", "f32")]
    return cases + [family("sum", type, (5000,), segments="16") for family, type in segmented]


@pytest.mark.parametrize("case", small_cases(), ids=lambda case: case.name)
def test_one_wrong_item_fails_the_check(case: Case) -> None:
    x, offsets = case.inputs(data.pool(case.type, 30_000, "cpu"))
    results = case.python_call(offsets)(x)
    results = list(map(data.to_torch, results if isinstance(results, tuple) else (results,)))
    check = case.checker(x, offsets)
    assert check(results) is None
    spoiled = [result for result in results if result.numel()][-1]
    last = data.signed(spoiled)[(-1,) * spoiled.dim()]
    if last.is_floating_point() and not isinstance(case, Itemwise):
        last.copy_(last.abs().nan_to_num(posinf=0) * -2 - 1)
    else:
        last.view(data.TYPES[f"i{8 * last.itemsize}"]).bitwise_xor_(1)
    assert "wrong" in str(check(results))


def test_drawn_gpu_cases_are_large() -> None:
    random = Random(0)
    assert all(family.draw(random, True).large for family in families.load() for _ in range(200))


@pytest.mark.filterwarnings("ignore:.*fork")
def test_failures_do_not_end_the_run() -> None:
    class Troubled:
        cuda = False

        def machine(self) -> Machine:
            return Machine()

        def first_call(self, case: Case) -> float:
            return 0

        def run(self, case: Case, machine: Machine) -> Result:
            if case.op == "exits":
                os._exit(3)
            if case.op == "raises":
                raise ValueError("no")
            return Result(case)

    cases = [Case(op, "f32", (1,)) for op in ("exits", "works", "raises", "works")]
    results = worker.run_all(worker.Job(Troubled, cases, timeout=20), cases)
    assert [r.failure for r in results] == ["the process ended with 3", "", "ValueError: no", ""]


def test_a_whole_run(tmp_path: Path) -> None:
    options = ["--device", "cpu", "--build", str(clib.BUILD), "--json", str(tmp_path / "run.json")]
    command = [sys.executable, "-m", "bench", *options, "sum f32 1000$"]
    paths = {"PYTHONPATH": str(clib.BUILD / "python")}
    run = subprocess.run(command, cwd=ROOT, env=os.environ | paths, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    assert "2 right, 0 failed" in run.stdout
    cases: list[Any] = json.loads((tmp_path / "run.json").read_text())["cases"]
    assert cases[0]["ratio"] <= cases[1]["ratio"]
    assert all(set(case["peers"]) == {"numpy", "torch"} and case["builds"] for case in cases)


def test_the_c_calls_of_every_family_are_right() -> None:
    command = [sys.executable, "-m", "bench", "--device", "cpu", "--build", str(clib.BUILD)]
    command += ["--count", "6", "--max-items", "2e4", "(cast|math|quantize).*drawn|quantize"]
    paths = {"PYTHONPATH": str(clib.BUILD / "python")}
    run = subprocess.run(command, cwd=ROOT, env=os.environ | paths, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    assert all(f"  {name} " in run.stdout for name in ("cast", "math", "quantize", "dequantize"))
