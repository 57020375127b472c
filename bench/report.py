"""The table of results, and each target beside its figure."""

import dataclasses
import json
import math
import statistics
from collections.abc import Iterator, Sequence
from pathlib import Path

from bench.case import Case, Result, Target, share_target
from bench.runner import Machine

SCRATCH = Target(
    "scratch, share of its bound",
    lambda _: True,
    lambda r: r.scratch_bytes / r.scratch_bound,
    1,
    True,
)


def combines(case: Case) -> bool:
    return case.family in ("reduce", "scan")


# The targets that several families share.
TARGETS = {
    "cpu": [
        Target("reduce and scan, speed over the faster peer's", combines, Result.ratio, 0.95),
        Target(
            "the same on drawn cases",
            lambda c: combines(c) and c.drawn,
            Result.ratio,
            2,
            geometric_mean=True,
        ),
        share_target("reduce and scan of 256 MiB and more", combines, 0.8),
        Target(
            "1,000 items, speed over NumPy's",
            lambda c: c.shape == (1000,) and c.family != "sort",
            lambda r: r.ratio("numpy"),
            1,
        ),
        SCRATCH,
    ],
    "gpu": [SCRATCH],
}
FIRST_CALL_GOAL = 0.010


def number(value: float) -> str:
    """At least three figures, with no exponent."""
    if math.isnan(value):
        return "-"
    return f"{value:.{0 if value >= 100 else 1 if value >= 10 else 2 if value >= 1 else 3}f}"


def worst_first(result: Result) -> tuple[bool, bool, float]:
    return not result.failure, not result.peers, result.ratio() if result.peers else result.share


def table(results: Sequence[Result], builds: Sequence[str]) -> Iterator[str]:
    """Times are microseconds. A peer's name has a ~ if its results failed the check."""
    with_peers = any(result.peers for result in results)
    rows = [["us", *builds, *(["peer us", "peer", "ratio"] if with_peers else []), "share", "case"]]
    for result in sorted(results, key=worst_first):
        times = [result.seconds, *(result.builds.get(name, math.nan) for name in builds)]
        row = [number(seconds * 1e6) for seconds in times]
        if with_peers:
            best = min(result.peers, key=result.peers.__getitem__, default="-")
            row.append(number(result.peers.get(best, math.nan) * 1e6))
            row += ["~" * (best in result.inexact) + best, number(result.ratio())]
        row.append("-" if math.isnan(result.share) else f"{result.share:.0%}")
        rows.append(
            [*row, result.case.name + (f"  FAILED {result.failure}" if result.failure else "")]
        )
    widths = [max(len(row[column]) for row in rows) for column in range(len(rows[0]) - 1)]
    for row in rows:
        yield " ".join(map(str.rjust, row, widths)) + "  " + row[-1]


def verdict(text: str, figure: float, goal: float, at_most: bool) -> str:
    met = figure <= goal if at_most else figure >= goal
    bound = f"{'<=' if at_most else '>='} {goal:g}"
    return f"{'met   ' if met else 'MISSED'} {text}: {figure:.3g} ({bound})"


def judge(target: Target, results: Sequence[Result]) -> str:
    figures = {
        result.case.name: figure
        for result in results
        if not result.failure
        and target.applies(result.case)
        and not math.isnan(figure := target.figure(result))
    }
    if not figures:
        return f"-      {target.text}: not measured"
    if target.geometric_mean:
        mean = statistics.geometric_mean(figures.values())
        return (
            verdict(target.text, mean, target.goal, False) + f", geometric mean of {len(figures)}"
        )
    sign = -1 if target.at_most else 1
    worst = min(figures, key=lambda name: sign * figures[name])
    met = sum(sign * figure >= sign * target.goal for figure in figures.values())
    line = verdict(target.text, figures[worst], target.goal, target.at_most)
    return f"{line} at {worst}; {met} of {len(figures)} meet it"


def summary(
    machine: Machine, targets: Sequence[Target], results: Sequence[Result], gpu: bool
) -> Iterator[str]:
    launch = f", empty launch {number(machine.empty_launch * 1e6)} us" if gpu else ""
    yield f"{machine.description}; copy rate {number(machine.copy_rate / 1e9)} GB/s{launch}"
    if left_out := sum(len(result.left_out) for result in results):
        yield f"A peer was too slow or lacked the operation {left_out} times; --json says where."
    for target in targets:
        yield judge(target, results)
    if gpu and not math.isnan(machine.first_call):
        yield verdict("first call, ms", machine.first_call * 1e3, FIRST_CALL_GOAL * 1e3, True)


def write_json(path: Path, seed: int, machine: Machine, results: Sequence[Result]) -> None:
    """Times are seconds, and a figure that was not measured is null."""
    cases = [
        {"name": result.case.name, "ratio": result.ratio(), **dataclasses.asdict(result)}
        for result in sorted(results, key=worst_first)
    ]
    text = json.dumps({"seed": seed, "machine": dataclasses.asdict(machine), "cases": cases})
    path.write_text(json.dumps(json.loads(text, parse_constant=lambda _: None), indent=1) + "\n")
