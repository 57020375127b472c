"""Checks and times each primitive of the kit beside its CUB twin. See bench/README.md."""

import argparse
import ctypes
import dataclasses
import re
import statistics
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from bench.kit.driver import Driver, Kernel

BYTES = 256 << 20  # streamed through a kernel that applies its primitive once
CACHED_BYTES = 4 << 20  # what repeated loads and stores touch
CHECKED_TILES, ROUNDS, REPEATS, TARGET = 64, 32, 5, 0.95


class Job(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_void_p) for name in ("input", "output")),
        *((name, ctypes.c_uint32) for name in ("rounds", "tile_mask", "count")),
    )


def power_below(value: int) -> int:
    return 1 << value.bit_length() - 1


class Shape:
    """An item type, a block and a row, as in u32_256x8, with an input for them."""

    def __init__(self, name: str, driver: Driver, buffers: list[ctypes.c_void_p]) -> None:
        bits, self.threads, each = map(int, re.findall(r"\d+", name))
        self.name, self.driver, self.buffers = name, driver, buffers
        self.tile = self.threads * each
        self.tile_bytes = self.tile * bits // 8
        noise = np.random.default_rng(1).bytes(BYTES // 16)
        # Floats are whole and small, so that a sum is the same in any order.
        items = np.frombuffer(noise, f"{'i' if name[0] == 'f' else 'u'}{bits // 8}")
        if name[0] == "f":
            items = (items >> bits - 12).astype(f"f{bits // 8}")
        driver.upload(buffers[0], np.tile(items, 16))

    def job(self, rounds: int, tiles: int) -> Job:
        return Job(*self.buffers, rounds, tiles - 1, self.tile * 7 // 8 + 1)

    def result(self, kernel: Kernel) -> bytes:
        size = CHECKED_TILES * self.tile_bytes
        self.driver.zero(self.buffers[1], size)
        self.driver.launch(kernel, CHECKED_TILES, self.threads, self.job(1, CHECKED_TILES))
        return self.driver.download(self.buffers[1], size)

    def times(self, kernels: dict[str, Kernel], rounds: int) -> dict[str, float]:
        blocks = power_below(BYTES // self.tile_bytes)
        job = self.job(1, blocks)
        if rounds > 1:
            blocks, job = (
                blocks // 4,
                self.job(rounds, power_below(CACHED_BYTES // self.tile_bytes)),
            )
        samples = [
            [self.driver.time(kernel, blocks, self.threads, job) for kernel in kernels.values()]
            for _ in range(REPEATS)
        ]
        return dict(zip(kernels, map(statistics.median, zip(*samples, strict=True)), strict=True))


@dataclasses.dataclass
class Row:
    shape: str
    primitive: str
    alone: dict[str, float]  # each build's speed over that of CUB's fastest way
    streaming: dict[str, float]
    shared_bytes: tuple[int, int]  # the kit's, and that way's
    registers: tuple[int, int]
    way: str
    faults: list[str]

    def __str__(self) -> str:
        ratios = "  ".join(f"{self.alone[b]:5.2f} {self.streaming[b]:4.2f}" for b in self.alone)
        sizes = "{:5}/{:<5} {:3}/{:<3}".format(*self.shared_bytes, *self.registers)
        notes = " ".join([self.way, *self.faults])
        return f"{self.shape:11}{self.primitive:31}{ratios}  {sizes} {notes}"


def compare(shape: Shape, name: str, ours: dict[str, Kernel], ways: dict[str, Kernel]) -> Row:
    expected = shape.result(next(iter(ways.values())))
    faults = [f"WRONG({b})" for b, kernel in ours.items() if shape.result(kernel) != expected]
    faults += [f"SPILLS({b})" for b, kernel in ours.items() if kernel.local_bytes]
    alone, streaming = (shape.times(ours | ways, rounds) for rounds in (ROUNDS, 1))
    ratios = [{b: min(t[w] for w in ways) / t[b] for b in ours} for t in (alone, streaming)]
    way = min(ways, key=alone.__getitem__)
    kit, cub = ours["kit"], ways[way]
    if kit.shared_bytes > cub.shared_bytes:
        faults.append("LARGER")
    if min(ratio["kit"] for ratio in ratios) < TARGET:
        faults.append("SLOWER")
    sizes = (kit.shared_bytes, cub.shared_bytes), (kit.registers, cub.registers)
    return Row(shape.name, name, ratios[0], ratios[1], *sizes, way.partition("__")[2], faults)


def measure(driver: Driver, folder: Path, pattern: str, once: bool) -> Iterator[Row]:
    buffers = [driver.allocate(BYTES) for _ in range(2)]
    for twin in sorted(folder.glob("*.cub.cubin")):
        shape = Shape(twin.name.split(".")[0], driver, buffers)
        files = sorted(folder.glob(f"{shape.name}.*.cubin"))
        builds = {file.suffixes[0][1:]: driver.load(file) for file in files}
        cub = builds.pop("cub")
        for name in sorted(builds["kit"]):
            if not re.search(pattern, f"{shape.name} {name}"):
                continue
            ours = {build: kernels[name] for build, kernels in builds.items()}
            ways = {way: kernel for way, kernel in cub.items() if way.split("__")[0] == name}
            if once:
                shape.result(ours["kit"])
            elif ways:
                yield compare(shape, name, ours, ways)


def summarise(rows: list[Row]) -> None:
    print("\nFor each primitive and build, alone: the least and the geometric mean")
    for name in sorted({row.primitive for row in rows}):
        own = [row.alone for row in rows if row.primitive == name]
        columns = ([ratios[build] for ratios in own] for build in own[0])
        print(
            f"{name:32}", *(f"{min(c):5.2f} {statistics.geometric_mean(c):5.2f}  " for c in columns)
        )
    print(f"\n{sum(not row.faults for row in rows)} of {len(rows)} meet every target")
    print(*(row for row in rows if row.faults), sep="\n")


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m bench.kit", description=__doc__)
    parser.add_argument("folder", type=Path, help="where the target bench_kit put its cubins")
    parser.add_argument("pattern", nargs="?", default="", help="of 'u32_256x8 scan' and the like")
    parser.add_argument("--once", action="store_true", help="launch each once, for a profiler")
    options = parser.parse_intermixed_args()
    driver = Driver()
    print(driver.model())
    print("For each build, the speed over CUB's alone and streaming; shared bytes; registers")
    rows = []
    for row in measure(driver, options.folder, options.pattern, options.once):
        print(row, flush=True)
        rows.append(row)
    if rows:
        summarise(rows)
    return any("WRONG" in fault for row in rows for fault in row.faults)


sys.exit(main())
