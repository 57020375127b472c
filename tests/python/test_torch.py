"""PyTorch tensors whose memory is not all there is to them."""

import warnings
from typing import Any

import lanefold as lf
import numpy as np
import pytest

torch = pytest.importorskip("torch")


def test_gradients_are_never_lost() -> None:
    for x in (torch.ones(3, requires_grad=True), torch.nn.Parameter(torch.ones(3))):
        with pytest.raises(TypeError, match="x needs gradients"):
            lf.reduce(x)
        with pytest.raises(TypeError, match="out needs gradients"):
            lf.scan(torch.ones(3), out=x)
        with torch.no_grad():
            assert lf.reduce(x) == 3
    forward = torch.autograd.forward_ad
    with warnings.catch_warnings(action="ignore"), forward.dual_level():
        assert lf.reduce(torch.ones(3)) == 3
        with pytest.raises(TypeError, match="gradients"):
            lf.reduce(forward.make_dual(torch.ones(3), torch.ones(3)))


def test_autograd_learns_that_out_was_written() -> None:
    weight, x = torch.ones(3, requires_grad=True), torch.ones(3)
    loss = (weight * x).sum()
    lf.scan(x, out=x)
    with pytest.raises(RuntimeError, match="inplace"):
        loss.backward()


def test_inference_mode() -> None:
    with torch.inference_mode():
        x = torch.ones(3)
        assert lf.reduce(lf.scan(x, out=x)) == 6


def test_lazy_views_give_their_values() -> None:
    negated = torch.tensor([1 + 2j, 3 + 4j]).conj().imag
    assert negated.is_neg()
    assert lf.reduce(negated) == -6
    assert lf.reduce(torch._efficientzerotensor(5)) == 0
    assert lf.reduce(torch.ones(1).expand(4, 5)) == 20
    with pytest.raises(ValueError, match="lazy view"):
        lf.scan(torch.ones(2), out=negated)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("make", "error", "words"),
    [
        (lambda x: x.to(torch.complex64).conj(), TypeError, "complex64"),
        (lambda x: x.to(torch.float8_e4m3fn), TypeError, "e4m3fn"),
        (lambda x: x.to_sparse(), TypeError, "sparse"),
        (lambda x: x.to("meta"), ValueError, "meta"),
        (lambda x: torch.nested.nested_tensor([x, x[:2]]), TypeError, "nested"),
        (lambda x: torch.masked.masked_tensor(x, x > 0), TypeError, "MaskedTensor"),
        (lambda x: x.expand(*[1] * 12, 3), ValueError, "rank 13"),
        (lambda x: x[:1].expand(2**52), MemoryError, "memory"),
    ],
)
def test_tensors_that_are_refused(make: Any, error: type[Exception], words: str) -> None:
    x = make(torch.ones(3))
    with pytest.raises(error, match=words):
        lf.scan(x)


@pytest.mark.parametrize("transform", ["vmap", "functionalize"])
def test_transforms_are_refused(transform: str) -> None:
    with pytest.raises(TypeError, match="transform"):
        getattr(torch.func, transform)(lambda x: lf.reduce(x))(torch.ones(2, 3))


def test_results_are_ordinary_tensors() -> None:
    result = lf.scan(torch.ones(2, 3), dtype=torch.float64)
    assert result.is_contiguous() and result.dtype == torch.float64
    assert result.resize_(100).shape == (100,)
    with torch.device("meta"):
        assert lf.reduce(torch.ones(3, device="cpu")).device.type == "cpu"


def test_frameworks_mix_on_the_cpu() -> None:
    out = np.zeros(2, "f4")
    lf.reduce(torch.ones(5), offsets=[0, 2, 5], out=out)
    assert out.tolist() == [2, 3]
