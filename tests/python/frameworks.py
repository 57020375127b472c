"""Moving arrays between NumPy and each framework. Asking for one that is absent skips the test."""

import dataclasses
import functools
from collections.abc import Callable, Collection
from typing import Any

import numpy as np
import pytest

from .support import FP8

EIGHT_BIT = (*FP8, "e8m0")


@dataclasses.dataclass
class Framework:
    put: Callable[[np.ndarray], Any]
    get: Callable[[Any], np.ndarray]  # gives PyTorch's pairs of e2m1 as bytes
    unpacked: Collection[str] = ()  # the storage formats whose results have the shape of the items


@functools.cache
def has_gpu() -> bool:
    return bool(pytest.importorskip("torch").cuda.is_available())


def on_gpu(module: str) -> Any:
    if not has_gpu():
        pytest.skip("there is no GPU")
    return pytest.importorskip(module)


def pytorch(device: str) -> Framework:
    torch = on_gpu("torch") if device == "cuda" else pytest.importorskip("torch")

    def put(x: np.ndarray) -> Any:
        bits = torch.from_numpy(x.view(f"i{x.itemsize}").copy())
        return bits.to(device).view(getattr(torch, x.dtype.name))

    def get(x: Any) -> np.ndarray:
        name = str(x.dtype).removeprefix("torch.")
        bits = x.view(getattr(torch, f"int{8 * x.itemsize}")).cpu().numpy()
        return bits.view("u1" if name == "float4_e2m1fn_x2" else name)

    return Framework(put, get, EIGHT_BIT)


def cupy() -> Framework:
    module = on_gpu("cupy")
    return Framework(module.asarray, module.asnumpy)


def jax(platform: str) -> Framework:
    module = on_gpu("jax") if platform == "gpu" else pytest.importorskip("jax")
    try:
        device = module.devices(platform)[0]
    except RuntimeError as error:
        pytest.skip(str(error))

    def put(x: np.ndarray) -> Any:
        with module.enable_x64(True):
            return module.device_put(x, device)

    return Framework(put, np.asarray, (*EIGHT_BIT, "e2m1", "i4", "u4"))


ALL: dict[str, Callable[[], Framework]] = {
    "torch-cpu": lambda: pytorch("cpu"),
    "torch-gpu": lambda: pytorch("cuda"),
    "jax-cpu": lambda: jax("cpu"),
    "jax-gpu": lambda: jax("gpu"),
    "cupy-gpu": cupy,
}


def fetch(framework: Framework, result: Any, like: Any) -> np.ndarray:
    assert (type(result), result.device) == (type(like), like.device)
    return framework.get(result)
