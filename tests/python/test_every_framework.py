"""The device-wide algorithms on every kind of array, with answers from NumPy alone."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import lanefold as lf
import numpy as np
import pytest

from .frameworks import Framework, fetch, on_gpu
from .support import ROOT, assert_same_bits, order, sample

LENGTH, HEAD = 6000, 4000
X, MASK = sample("f4", LENGTH), sample(bool, LENGTH)
KEYS = np.sort(sample("i2", LENGTH) // 200)
PLACES = sample("u2", LENGTH).astype("i8") % LENGTH
DISTINCT, STARTS, LENGTHS = np.unique(KEYS, return_index=True, return_counts=True)
HOST = {
    "x": X,
    "table": X.reshape(60, -1),
    "mask": MASK,
    "bits": np.packbits(MASK, bitorder="little"),
    "keys": KEYS,
    "places": PLACES,
    "distinct": DISTINCT,
    "lengths": LENGTHS,
    "starts": STARTS,
    "edges": np.array([-1, 0, 0.5, 9]),
    "head": np.array(HEAD, "i4"),
}


def padded(x: np.ndarray, length: int = LENGTH) -> np.ndarray:
    return np.r_[x, np.zeros(length - len(x), x.dtype)]


def put_at(values: Any) -> np.ndarray:
    result = X.copy()
    np.put(result, PLACES, values)
    return result


def query(a: SimpleNamespace) -> Any:
    """Filter, sort and group-by, with every count left on the device."""
    keys, count = lf.select(a.keys, (">", 0), by=a.x, wait=False)
    values, _ = lf.select(a.places, (">", 0), by=a.x, wait=False)
    return lf.reduce_by_key(*lf.sort_pairs(keys, values, count=count), count=count, wait=False)


def answer_to_query() -> tuple[Any, ...]:
    keys, starts = np.unique(KEYS[X > 0], return_index=True)
    return padded(keys), padded(np.add.reduceat(PLACES[X > 0], starts)), len(keys)


BEST = order(X, 0, True)[:50]
CASES: dict[str, tuple[Callable[[SimpleNamespace], Any], Any]] = {
    "sort": (lambda a: lf.sort(a.table.T, None), np.sort(X)),
    "reduce": (lambda a: lf.reduce(a.places, valid=lf.Bitmap(a.bits)), PLACES[MASK].sum()),
    "topk": (lambda a: lf.topk(a.x, 50), (X[BEST], BEST)),
    "kth": (lambda a: lf.kth(a.x, 50, largest=True), (X[BEST[-1]], BEST[-1])),
    "select": (lambda a: lf.select(a.x, a.mask, return_index=True), (X[MASK], *MASK.nonzero())),
    "select few": (lambda a: lf.select(a.places, ("<", 5)), PLACES[PLACES < 5]),
    "select none": (lambda a: lf.select(a.x, (">", 99)), X[:0]),
    "select some": (lambda a: lf.select(a.x, a.mask, count=a.head), X[:HEAD][MASK[:HEAD]]),
    "partition": (lambda a: lf.partition(a.places, a.mask), (PLACES[MASK], PLACES[~MASK])),
    "flatnonzero": (lambda a: lf.flatnonzero(a.mask), np.flatnonzero(MASK)),
    "argwhere": (lambda a: lf.argwhere(a.table), np.argwhere(HOST["table"])),
    "find_first": (lambda a: lf.find_first(a.x, (">", 3)), np.argmax(X > 3)),
    "unique": (lambda a: lf.unique(a.keys, True, True, True), np.unique(KEYS, True, True, True)),
    "unique_neighbours": (lambda a: lf.unique_neighbours(a.keys), DISTINCT),
    "unique_by_key": (lambda a: lf.unique_by_key(a.keys, a.x), (DISTINCT, X[STARTS])),
    "run_length_encode": (lambda a: lf.run_length_encode(a.keys), (DISTINCT, LENGTHS)),
    "run_length_decode": (lambda a: lf.run_length_decode(a.distinct, a.lengths), KEYS),
    "diff": (lambda a: lf.diff(a.x, count=a.head), padded(np.diff(X[:HEAD]), LENGTH - 1)),
    "reduce_by_key": (
        lambda a: lf.reduce_by_key(a.keys, a.x, "max"),
        (DISTINCT, np.maximum.reduceat(X, STARTS)),
    ),
    "scan_by_key": (
        lambda a: lf.scan_by_key(a.keys, a.places),
        np.concatenate([run.cumsum() for run in np.split(PLACES, STARTS[1:])]),
    ),
    "histogram": (lambda a: lf.histogram(a.x, 20, (-2, 2)), np.histogram(X, 20, (-2, 2))[0]),
    "histogram of all": (lambda a: lf.histogram(a.keys, 16), np.histogram(KEYS, 16)[0]),
    "histogram by edges": (lambda a: lf.histogram(a.x, a.edges), np.histogram(X, HOST["edges"])[0]),
    "bincount": (lambda a: lf.bincount(a.places), np.bincount(PLACES)),
    "gather": (lambda a: lf.gather(a.x, a.places), X[PLACES]),
    "scatter": (lambda a: lf.scatter(a.x, a.places, a.x), put_at(X)),
    "scatter a number": (lambda a: lf.scatter(a.x, a.places, 0.1), put_at(0.1)),
    "scatter_reduce": (
        lambda a: lf.scatter_reduce(a.places, a.places, 1),
        PLACES + np.bincount(PLACES, minlength=LENGTH),
    ),
    "copy_ranges": (
        lambda a: lf.copy_ranges(a.x, a.starts, a.lengths, a.starts, length=LENGTH + 9),
        padded(X, LENGTH + 9),
    ),
    "merge": (
        lambda a: lf.merge(a.keys, a.distinct, first_count=a.head),
        padded(np.sort(np.r_[KEYS[:HEAD], DISTINCT]), LENGTH + len(DISTINCT)),
    ),
    "merge_pairs": (
        lambda a: lf.merge_pairs(a.distinct, a.starts, a.distinct, a.lengths),
        (DISTINCT.repeat(2), np.c_[STARTS, LENGTHS].ravel()),
    ),
    "searchsorted": (lambda a: lf.searchsorted(a.keys, a.distinct), STARTS),
    "search for a number": (lambda a: lf.searchsorted(a.keys, -3), np.searchsorted(KEYS, -3)),
    "query": (query, answer_to_query()),
}


def as_tuple(results: Any) -> tuple[Any, ...]:
    return results if isinstance(results, tuple) else (results,)


@pytest.mark.parametrize("name", CASES)
def test_numpy(name: str) -> None:
    call, expected = CASES[name]
    for got, wanted in zip(
        as_tuple(call(SimpleNamespace(**HOST))), as_tuple(expected), strict=True
    ):
        assert_same_bits(got, wanted)


@pytest.mark.parametrize("name", CASES)
def test_other_frameworks(framework: Framework, name: str) -> None:
    arrays = SimpleNamespace(**{key: framework.put(value) for key, value in HOST.items()})
    call, expected = CASES[name]
    for got, wanted in zip(as_tuple(call(arrays)), as_tuple(expected), strict=True):
        assert_same_bits(fetch(framework, got, arrays.x), wanted)


def test_a_query_that_never_waits_can_be_captured() -> None:
    torch = on_gpu("torch")
    arrays = SimpleNamespace(**{key: torch.tensor(x, device="cuda") for key, x in HOST.items()})
    arrays.x.neg_()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        results = query(arrays)
    graph.replay()
    arrays.x.neg_()
    graph.replay()
    for got, wanted in zip(results, answer_to_query(), strict=True):
        assert_same_bits(got.cpu().numpy(), wanted)


def test_an_out_that_is_too_small_is_reported_by_a_call_that_waits() -> None:
    torch = on_gpu("torch")
    x = torch.arange(1, 78, device="cuda")
    with pytest.raises(lf.Error, match="77"):
        lf.unique(x, out=torch.empty_like(x[:5]))
    assert len(lf.unique(x)) == 77


def test_the_query_in_the_manual() -> None:
    examples = (ROOT / "docs/python-algorithms.md").read_text().split("```python")
    scope = {"lf": lf, "all_shops": np.array([4, 1, 4, 2]), "all_cents": np.r_[600, 500, 700, 9]}
    exec(examples[1].partition("```")[0], scope)
    got = [scope[name].tolist() for name in ("names", "totals", "groups")]
    assert got == [[1, 4, 0, 0], [500, 1300, 0, 0], 2]
