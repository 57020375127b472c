"""NumPy arrays of unusual kinds, and threads."""

import multiprocessing
import pickle
import subprocess
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import lanefold as lf
import ml_dtypes
import numpy as np
import pytest

from .support import TYPES, assert_same_bits, sample


def misaligned(x: np.ndarray) -> np.ndarray:
    records = np.zeros(x.shape, [("pad", "u1"), ("value", x.dtype)])
    records["value"] = x
    return records["value"]


def read_only(x: np.ndarray) -> np.ndarray:
    return np.frombuffer(x.tobytes(), x.dtype).reshape(x.shape)


def swapped(x: np.ndarray) -> np.ndarray:
    return x.byteswap().view(x.dtype.newbyteorder())


@pytest.mark.parametrize("dtype", TYPES, ids=str)
def test_any_storage_reads_as_the_plain_array(dtype: np.dtype, tmp_path: Path) -> None:
    x = sample(dtype, 7, 9)
    x.tofile(tmp_path / "items")
    mapped = np.memmap(tmp_path / "items", dtype, "r", shape=x.shape)
    for other in (read_only(x), swapped(x), misaligned(x), mapped, pickle.loads(pickle.dumps(x))):
        assert_same_bits(lf.reduce(other, "max", 0), lf.reduce(x, "max", 0))
        assert_same_bits(lf.scan(other), lf.scan(x))


@pytest.mark.parametrize(
    ("make", "words"),
    [(read_only, "read-only"), (swapped, "byte-swapped"), (misaligned, "misaligned")],
)
def test_storage_that_cannot_be_written(make: Any, words: str) -> None:
    with pytest.raises(ValueError, match=f"out is {words}"):
        lf.scan(np.ones(4), out=make(np.zeros(4)))


def test_what_numpy_can_make_an_array_of() -> None:
    assert_same_bits(lf.reduce([[1, 2], [3, 4]], axes=0), np.array([4, 6]))
    assert_same_bits(lf.reduce(np.float32(2.5)), np.float32(2.5))
    assert_same_bits(lf.reduce(memoryview(b"\1\2")), np.uint64(3))
    assert_same_bits(lf.reduce(np.array([1, 2], np.longlong), "max"), np.int64(2))


def test_what_would_be_misread_is_refused() -> None:
    with pytest.raises(TypeError, match="masked"):
        lf.reduce(np.ma.array([1, 2], mask=[0, 1]))
    with pytest.raises(TypeError, match="float8_e4m3;"):
        lf.reduce(np.ones(4, ml_dtypes.float8_e4m3))


def test_results_are_ordinary() -> None:
    x = np.ones((3, 4, 5), "f4")
    assert type(lf.reduce(x)) is np.float32
    assert lf.reduce(x, keepdims=True).shape == (1, 1, 1)
    for result in (lf.scan(x), lf.reduce(x, axes=1), lf.scan(np.broadcast_to(x[:1], x.shape))):
        assert result.flags.c_contiguous and result.flags.owndata and result.flags.writeable
    assert lf.scan(x.T).flags.f_contiguous
    assert lf.reduce(x.T, axes=1).flags.f_contiguous


def test_out() -> None:
    x, table = np.arange(6).reshape(2, 3), np.zeros((3, 2), "i2")
    column = table[::-1, 1]
    assert lf.reduce(x, "sum", 0, out=column) is column
    assert table.tolist() == [[0, 7], [0, 5], [0, 3]]
    assert lf.scan(x, out=x) is x
    assert x.tolist() == [[0, 1, 3], [3, 7, 12]]


def test_the_input_is_not_copied() -> None:
    x = read_only(np.ones((1000, 1000), "f4")).T[::2]
    lf.reduce(x)
    tracemalloc.start()
    assert lf.reduce(x) == x.size
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10_000


def test_importing_loads_no_framework() -> None:
    code = "import lanefold, sys; assert not {'numpy', 'torch', 'jax'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_threads_that_come_and_go() -> None:
    inputs = [sample("f4", 100_000 + i) for i in range(16)]
    for _ in range(3):
        with ThreadPoolExecutor(4) as pool:
            for x, sums in zip(inputs, pool.map(lf.scan, inputs), strict=True):
                assert_same_bits(sums, lf.scan(x))


def test_a_long_call_lets_other_threads_run() -> None:
    x, go, seen = np.ones(4_000_000), threading.Event(), []
    other = threading.Thread(target=lambda: seen.append(go.wait()))
    interval = sys.getswitchinterval()
    lf.reduce(x[:1])
    sys.setswitchinterval(100)  # so that this thread never gives up the GIL unasked
    try:
        other.start()
        go.set()
        assert any(lf.reduce(x) and seen for _ in range(500))
    finally:
        sys.setswitchinterval(interval)
        other.join()


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_can_go_on() -> None:
    x = np.ones(4_000_000)
    assert lf.reduce(x) == x.size
    child = multiprocessing.get_context("fork").Process(
        target=lambda: sys.exit(int(lf.reduce(x) != x.size))
    )
    child.start()
    child.join(20)
    child.kill()
    assert child.exitcode == 0
