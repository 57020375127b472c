"""No test runs the AMD code, so this reads it. docs/testing.md gives the reason for each rule.

Usage: check.py CLANG DIRECTORY

Takes every file under the directory that is named <module>.<gfx target>.
"""

import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from code_object import Instruction, Kind, read_code_object

SHARED_BYTES = 64 << 10  # gfx950 has more, but one source serves every target

# No path may lead from the first kind of instruction to the second without passing the third.
ORDERS = [
    (Kind.SHARED, Kind.ARRIVE, Kind.SHARED_WAIT, "{} is not waited for before {}"),
    (Kind.DIRECT, Kind.ARRIVE, Kind.LOAD_WAIT, "{} is not waited for before {}"),
    (Kind.ARRIVE, Kind.SHARED | Kind.ARRIVE | Kind.END, Kind.DEPART, "{} is still open at {}"),
]
# Where a block's waves may run on two compute units, each with a cache of its own.
STORE_ORDER = (Kind.STORE, Kind.ARRIVE, Kind.STORE_WAIT, "{} is not waited for before {}")


def target_of(path: Path) -> str:
    return path.suffix[1:]


def wave_size_of(target: str) -> int:
    """The LF_WAVE_SIZE that the source is compiled with."""
    return 64 if target.startswith("gfx9") else 32


def find_path(
    code: list[Instruction], start: Kind, goal: Kind, stop: Kind
) -> tuple[Instruction, Instruction] | None:
    """The ends of a path from a `start` to a `goal` that has no `stop` on it."""
    seen = set()
    pending = [(each, each) for each in code if start in each.kind and stop not in each.kind]
    while pending:
        origin, last = pending.pop()
        for index in last.following:
            if index in seen or stop in code[index].kind:
                continue
            if code[index].kind & goal:
                return origin, code[index]
            seen.add(index)
            pending.append((origin, code[index]))
    return None


def code_faults(kernel: dict[str, str], code: list[Instruction]) -> Iterator[str]:
    for kind, words in (Kind.CALL, "calls with"), (Kind.FUSED_NARROWING, "narrows with"):
        if found := next((each for each in code if kind in each.kind), None):
            yield f"{words} {found}"
    two_caches = kernel.get("workgroup_processor_mode") == "1"
    for start, goal, stop, words in ORDERS + [STORE_ORDER] * two_caches:
        if ends := find_path(code, start, goal, stop):
            yield words.format(*ends)


def metadata_faults(kernel: dict[str, str], target: str) -> Iterator[str]:
    if scratch := int(kernel["private_segment_fixed_size"]):
        yield f"uses {scratch} bytes of scratch"
    if spilled := int(kernel["vgpr_spill_count"]):
        yield f"spills {spilled} VGPRs"
    if kernel["uses_dynamic_stack"] != "false":
        yield "has a dynamic stack"
    if (shared := int(kernel["group_segment_fixed_size"])) > SHARED_BYTES:
        yield f"has {shared} bytes of shared memory, over the limit of {SHARED_BYTES}"
    if (lanes := int(kernel["wavefront_size"])) != wave_size_of(target):
        yield f"has waves of {lanes}, not {wave_size_of(target)}"


def check_file(clang: str, path: Path) -> tuple[set[str], list[str]]:
    """The names of the file's kernels, and its faults."""
    module = read_code_object(clang, path)
    faults = [] if module.kernels else ["holds no kernel"]
    if module.target != target_of(path):
        faults.append(f"was built for {module.target}")
    for name, kernel in module.kernels.items():
        found = [*metadata_faults(kernel, module.target)]
        found += code_faults(kernel, module.functions[name])
        faults += [f"{name}: {fault}" for fault in found]
    return set(module.kernels), faults


def check_files(clang: str, paths: list[Path]) -> dict[Path, list[str]]:
    with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = dict(zip(paths, pool.map(partial(check_file, clang), paths), strict=True))
    # Targets of one wave size compile the same source, so they should hold the same kernels.
    siblings = {path: (path.with_suffix(""), wave_size_of(target_of(path))) for path in paths}
    expected: dict[tuple[Path, int], set[str]] = defaultdict(set)
    for path, (kernels, _) in results.items():
        expected[siblings[path]] |= kernels
    return {
        path: faults
        + [f"{name}: is missing" for name in sorted(expected[siblings[path]] - kernels)]
        for path, (kernels, faults) in results.items()
    }


def main(clang: str, directory: str) -> int:
    candidates = sorted(Path(directory).rglob("*.gfx*"))
    paths = [p for p in candidates if re.fullmatch(r"gfx[0-9a-z-]+", target_of(p)) and p.is_file()]
    faulty = {path: faults for path, faults in check_files(clang, paths).items() if faults}
    for path, faults in faulty.items():
        for fault in faults:
            print(f"{path}: {fault}")
    print(f"{len(faulty)} of {len(paths)} code objects have faults")
    return int(bool(faulty) or not paths)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
