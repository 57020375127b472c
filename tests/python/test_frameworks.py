"""Every framework, on every device, gets the results that NumPy's arrays get."""

import lanefold as lf
import numpy as np
import pytest

from . import frameworks
from .frameworks import Framework, fetch
from .support import TYPES, assert_close, assert_same_bits, sample


@pytest.mark.parametrize("dtype", TYPES, ids=str)
def test_every_type(framework: Framework, dtype: np.dtype) -> None:
    host = sample(dtype, 5, 1500)
    x = framework.put(host)
    for op in ("sum", "max", "argmin", "var"):
        assert_same_bits(fetch(framework, lf.reduce(x, op, 1), x), lf.reduce(host, op, 1))
    assert_same_bits(fetch(framework, lf.scan(x, "max"), x), lf.scan(host, "max"))
    assert_same_bits(framework.get(x), host)


def test_pairs_and_single_results(framework: Framework) -> None:
    host = sample("f4", 100_003)
    x = framework.put(host)
    results = [*lf.reduce(x, ("mean", "var")), lf.reduce(x), lf.reduce(x, "min")]
    for got, op in zip(results, ("mean", "var", "sum", "min"), strict=True):
        assert_same_bits(fetch(framework, got, x), lf.reduce(host, op))
    assert_close(framework.get(lf.scan(x)), host.astype("f8").cumsum(), host.dtype, 300)


def test_views(framework: Framework) -> None:
    host = sample("i4", 6, 40, 9)
    for view in (lambda x: x.swapaxes(0, 2), lambda x: x[1:, ::3, 2:], lambda x: x[:0]):
        x = view(framework.put(host))
        assert_same_bits(fetch(framework, lf.reduce(x, "sum", 1), x), view(host).sum(1))
        assert_same_bits(fetch(framework, lf.scan(x, "sum", 1), x), view(host).cumsum(1))


def test_offsets_and_counts(framework: Framework) -> None:
    x, offsets, count = (framework.put(np.int32(a)) for a in ([1, 2, 3, 4], [0, 1, 1, 4], [3]))
    assert framework.get(lf.reduce(x, offsets=offsets)).tolist() == [1, 0, 9]
    assert framework.get(lf.scan(x, offsets=offsets, initial=10)).tolist() == [11, 12, 15, 19]
    assert framework.get(lf.reduce(x, count=count)) == 6
    assert framework.get(lf.scan(x, count=count)).tolist() == [1, 3, 6, 0]


def test_bad_offsets_are_reported_once(framework: Framework) -> None:
    """On the CPU by the call itself, and on a GPU by the time that it has been waited for."""
    x, offsets = framework.put(np.ones(8, "f4")), framework.put(np.int32([0, 5, 3, 8]))
    with pytest.raises((ValueError, lf.Error), match=r"offsets\[1\]"):
        lf.reduce(x, offsets=offsets)
        lf.synchronize(x)
    assert framework.get(lf.reduce(x)) == 8
    lf.synchronize(x)


@pytest.mark.parametrize("name", ["torch-cpu", "torch-gpu", "cupy-gpu"])
def test_out(name: str) -> None:
    framework = frameworks.ALL[name]()
    x, out = framework.put(np.ones((2, 3), "f4")), framework.put(np.ones(3, "f8"))
    assert lf.reduce(x, "sum", 0, out=out, alpha=2, beta=3) is out
    assert framework.get(out).tolist() == [7, 7, 7]
    assert lf.scan(x, out=x) is x
    assert framework.get(x).tolist() == [[1, 2, 3]] * 2


def test_jax_arrays_that_are_refused() -> None:
    jax = pytest.importorskip("jax")
    x = jax.numpy.arange(4.0)
    with pytest.raises(TypeError, match="cannot be written"):
        lf.scan(x, out=x)
    for transform in (jax.jit, jax.grad, jax.vmap):
        with pytest.raises(TypeError, match="traced"):
            transform(lambda y: lf.reduce(y))(x)
    with pytest.raises(TypeError, match="key"):
        lf.reduce(jax.random.key(0))
    x.delete()
    with pytest.raises(ValueError, match="deleted"):
        lf.reduce(x)
