"""Times commands in turns. Usage: compile_time.py + NAME COMMAND... + NAME COMMAND..."""

import itertools
import statistics
import subprocess
import sys
import time

REPEATS = 7


def seconds(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True)
    return time.perf_counter() - start


groups = itertools.groupby(sys.argv[1:], lambda word: word == "+")
entries = [list(words) for is_plus, words in groups if not is_plus]
samples = [[seconds(entry[1:]) for entry in entries] for _ in range(REPEATS)]
for entry, times in zip(entries, zip(*samples, strict=True), strict=True):
    print(f"{entry[0]:20}{statistics.median(times):6.3f} s")
