"""Runs clang-tidy on C files, with the flags of a configured build.

Usage: tidy.py BUILD FILE...

A file that is compiled many times is checked for the few variants that between them use each flag.
"""

import json
import os
import shlex
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PLAIN_FLAGS = ["-std=gnu23", "-D_GNU_SOURCE", f"-I{ROOT}/include"]
GPU_FLAGS = [*PLAIN_FLAGS, "-ffreestanding", "-nogpulib"]

# The build's own list has no GPU compile, so this file stands in for the vendor layers.
KIT_VARIANTS = [
    [*GPU_FLAGS, "--target=nvptx64-nvidia-cuda", "-march=sm_80"],
    [*GPU_FLAGS, "--target=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-DLF_WAVE_SIZE=64"],
]


def read_variants(build: Path) -> dict[Path, list[list[str]]]:
    variants = defaultdict(list, {ROOT / "tests/library/kit.c": KIT_VARIANTS})
    variants[ROOT / "tests/library/amd_code/planted.c"] = KIT_VARIANTS[1:]
    shape = ["-DITEM=u16", "-DTHREADS=96", "-DEACH=3"]
    variants[ROOT / "bench/kit/kit.c"] = [KIT_VARIANTS[0] + shape]
    variants[ROOT / "bench/kit/small.c"] = KIT_VARIANTS[:1]
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        flags = [word for word in words[1 : words.index("-o")] if "LF_EMULATOR_MODULE" not in word]
        variants[Path(entry["file"]).resolve()].append(flags)
    for file in (ROOT / "tests/kit/kernels").glob("*.c"):
        variants[file] = variants[file][:1]  # every shape has flags of its own
    # One is meant not to compile, and the other needs nvcc's output.
    variants[ROOT / "tests/kit/mistakes.c"] = variants[ROOT / "tests/kit/nvcc_module.c"] = []
    return variants


def cover(variants: list[list[str]]) -> list[list[str]]:
    unseen = {flag for flags in variants for flag in flags}
    chosen = []
    while unseen:
        chosen.append(max(variants, key=lambda flags: len(unseen.intersection(flags))))
        unseen.difference_update(chosen[-1])
    return chosen


def check(job: tuple[Path, list[str]]) -> bool:
    file, flags = job
    command = ["clang-tidy-22", "--quiet", str(file), "--", *flags]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0:
        print(shlex.join(command), done.stdout, done.stderr, sep="\n", flush=True)
    return done.returncode == 0


def main(build: str, *names: str) -> int:
    variants = read_variants(Path(build))
    files = [Path(name).resolve() for name in names]
    # Without ROCm's headers the build leaves out the double of its runtime.
    files = [file for file in files if file in variants or file.parent.name != "double"]
    jobs = [(file, flags) for file in files for flags in cover(variants.get(file, [PLAIN_FLAGS]))]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        failures = list(pool.map(check, jobs)).count(False)
    print(f"clang-tidy: {failures} of {len(jobs)} compiles have findings")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
