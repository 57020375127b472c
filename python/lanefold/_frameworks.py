"""How the arrays of each framework are read and made. The C module calls this at first use, and
afterwards for all but plain NumPy arrays and PyTorch tensors."""

import contextlib
import functools
import importlib
import math
import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from lanefold._types import EIGHT_BIT, SUB_BYTE, TYPES, check_type, stored_name, type_name

Shape = tuple[int, ...]


@contextlib.contextmanager
def allocating() -> Iterator[None]:
    """PyTorch and JAX report a lack of memory as a RuntimeError."""
    try:
        yield
    except RuntimeError as error:
        if "memory" in str(error).lower():
            raise MemoryError(str(error)) from error
        raise


class Framework:
    name: str

    def __str__(self) -> str:
        return self.name

    def export(self, x: Any, name: str, writable: bool) -> Any:
        """Memory that holds the values of x: a NumPy array, a DLPack capsule, or a tuple of
        address, device, type, shape and strides in items."""
        raise NotImplementedError

    def create(self, like: Any, shape: Shape, strides: Shape, type: str, zeroed: bool) -> Any:
        """A new array on the device of `like`. The strides are dense, in items, and a hint."""
        raise NotImplementedError

    def full(self, like: Any, shape: Shape, type: str, value: float) -> Any:
        """The same with every item set to a value that the type holds."""
        raise NotImplementedError

    def stream(self, device: int) -> int | None:
        """The current stream of a GPU. With None, a call waits until its results are written."""
        return None

    def carrier(self, type: str) -> str:
        """The type of the array that holds results in a storage format."""
        return "u8"

    def dtype(self, type: str) -> Any:
        name = TYPES[type.removesuffix("_padded")]
        if hasattr(np, name):
            return np.dtype(name)
        try:
            return np.dtype(getattr(importlib.import_module("ml_dtypes"), name))
        except (ImportError, AttributeError) as error:
            advice = "" if type == "bf16" else "; packed=True gives the codes as uint8"
            raise TypeError(
                f"{self} has {name} only with the package ml_dtypes, 0.5 or later{advice}"
            ) from error


class NumPy(Framework):
    """Also takes whatever NumPy can make an array of."""

    name = "NumPy"
    c_interface = importlib.import_module("numpy._core._multiarray_umath")._ARRAY_API

    def export(self, x: Any, name: str, writable: bool) -> Any:
        if isinstance(x, np.ndarray) and hasattr(x, "mask"):
            raise TypeError(f"{name} is a masked array; pass {name}.filled(...) or .compressed()")
        if writable and not isinstance(x, np.ndarray):
            raise TypeError(f"{name} must be an array, not {type(x).__name__}")
        x = np.asarray(x)
        check_type(x, name)
        if writable and not x.flags.writeable:
            raise ValueError(f"{name} is read-only")
        if x.dtype.isnative and x.flags.aligned:
            return x
        if writable:
            raise ValueError(f"{name} is {'misaligned' if x.dtype.isnative else 'byte-swapped'}")
        return x.astype(x.dtype.newbyteorder("="))

    def create(self, like: Any, shape: Shape, strides: Shape, type: str, zeroed: bool) -> Any:
        return np.zeros(shape, self.dtype(type))

    def full(self, like: Any, shape: Shape, type: str, value: float) -> Any:
        return np.full(shape, value, self.dtype(type))

    def carrier(self, type: str) -> str:
        return f"{type}_padded" if type in SUB_BYTE else type


class Torch(Framework):
    name = "PyTorch"

    def __init__(self) -> None:
        self.torch = sys.modules["torch"]

    def short_cut(self) -> tuple[Any, ...]:
        """What torch.c keeps at hand."""
        torch = self.torch
        return (
            torch.Tensor,
            getattr(torch.Tensor, "__dlpack_c_exchange_api__", None),
            "requires_grad",
            torch.Tensor.is_neg,
            torch.autograd.forward_ad,
            "_current_level",
            # What compiled PyTorch programs allocate with, at a third of torch.empty's cost.
            getattr(torch._C._dynamo.guards, "_empty_strided_cpu", None),
            self.empty,
            torch.autograd.graph.increment_version,
        )

    def export(self, x: Any, name: str, writable: bool) -> Any:
        torch = self.torch
        if (x.requires_grad and torch.is_grad_enabled()) or self.has_tangent(x):
            raise TypeError(f"{name} needs gradients, which would be lost; pass {name}.detach()")
        if type(x).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__:
            raise TypeError(f"{name} is a {type(x).__name__}, whose memory is not its values")
        if x.layout != torch.strided or x.is_nested:
            raise TypeError(f"{name} is {'nested' if x.is_nested else x.layout}, not dense")
        if x.device.type not in ("cpu", "cuda"):
            raise ValueError(f"{name} is on {x.device}, where Lanefold does not run")
        if torch._C._functorch.is_functorch_wrapped_tensor(x):
            raise TypeError(f"{name} is inside a torch.func transform, and has no memory")
        check_type(x, name)
        if x.is_neg() or x._is_zerotensor():
            if writable:
                raise ValueError(f"{name} is a lazy view, whose memory is not its values")
            x = x.clone()
        if writable:
            torch.autograd.graph.increment_version(x)
        return torch.utils.dlpack.to_dlpack(x)

    def has_tangent(self, x: Any) -> bool:
        return self.torch.autograd.forward_ad.unpack_dual(x).tangent is not None

    def empty(self, like: Any, shape: Shape, strides: Shape, dtype: Any) -> Any:
        return self.torch.empty_strided(shape, strides, dtype=dtype, device=like.device)

    def create(self, like: Any, shape: Shape, strides: Shape, type: str, zeroed: bool) -> Any:
        with allocating():
            result = self.empty(like, shape, strides, self.dtype(type))
        if zeroed:  # few of PyTorch's kernels take the narrowest types
            (result.view(self.torch.uint8) if result.itemsize == 1 else result).zero_()
        return result

    def full(self, like: Any, shape: Shape, type: str, value: float) -> Any:
        return self.torch.full(shape, value, dtype=self.dtype(type), device=like.device)

    def stream(self, device: int) -> int:
        return int(self.torch.cuda.current_stream(device).cuda_stream)

    def carrier(self, type: str) -> str:
        if type == "e2m1" and hasattr(self.torch, "float4_e2m1fn_x2"):
            return "e2m1_x2"
        return type if type in EIGHT_BIT and hasattr(self.torch, TYPES[type]) else "u8"

    def dtype(self, type: str) -> Any:
        return getattr(self.torch, "float4_e2m1fn_x2" if type == "e2m1_x2" else TYPES[type])


class CuPy(Framework):
    name = "CuPy"

    def __init__(self) -> None:
        self.cupy = sys.modules["cupy"]

    def export(self, x: Any, name: str, writable: bool) -> Any:
        """Not through DLPack, for which CuPy divides negative strides as unsigned numbers."""
        check_type(x, name)
        if any(stride % x.itemsize for stride in x.strides):
            raise ValueError(f"{name} is misaligned: its strides are {x.strides} bytes")
        device = f"{'hip' if self.cupy.cuda.runtime.is_hip else 'cuda'}:{x.device.id}"
        strides = tuple(stride // x.itemsize for stride in x.strides)
        return x.data.ptr, device, stored_name(x.dtype), x.shape, strides

    def create(self, like: Any, shape: Shape, strides: Shape, type: str, zeroed: bool) -> Any:
        dtype = self.dtype(type)
        with self.cupy.cuda.Device(like.device.id):
            items = (self.cupy.zeros if zeroed else self.cupy.empty)(math.prod(shape), dtype)
            steps = tuple(stride * dtype.itemsize for stride in strides)
            if len(shape) <= 1 or items.size == 0:
                return items.reshape(shape)
            return self.cupy.ndarray(shape, dtype, items.data, steps)

    def full(self, like: Any, shape: Shape, type: str, value: float) -> Any:
        item = np.array(value, self.dtype(type))
        bits = item.view(f"u{item.itemsize}")[()]
        with self.cupy.cuda.Device(like.device.id):
            return self.cupy.full(shape, bits, bits.dtype).view(item.dtype)

    def stream(self, device: int) -> int:
        return int(self.cupy.cuda.get_current_stream(device).ptr)


class Jax(Framework):
    """JAX shows no stream, so a call waits for its inputs and then for its results. A result is
    written before anything else has seen the array."""

    name = "JAX"

    def __init__(self) -> None:
        self.jax = sys.modules["jax"]

    def export(self, x: Any, name: str, writable: bool) -> Any:
        if isinstance(x, self.jax.core.Tracer):
            raise TypeError(f"{name} is being traced by a JAX transform, and has no memory")
        if writable:
            raise TypeError(f"{name} is a JAX array, which cannot be written")
        if x.is_deleted():
            raise ValueError(f"{name} has been deleted or donated")
        if len(x.devices()) != 1:
            raise ValueError(f"{name} is spread over {len(x.devices())} devices")
        if self.jax.dtypes.issubdtype(x.dtype, self.jax.dtypes.extended):
            raise TypeError(f"{name} has type {x.dtype}, which holds no numbers")
        check_type(x, name)
        x.block_until_ready()
        return self.describe(x) if type_name(x.dtype) in ("int4", "uint4") else x.__dlpack__()

    def describe(self, x: Any) -> tuple[Any, ...]:
        """For the packed integers, which JAX does not pass through DLPack."""
        kind, index = x.__dlpack_device__()
        device = {"kDLCUDA": f"cuda:{index}", "kDLROCM": f"hip:{index}"}.get(kind.name, "cpu")
        order = x.format.layout.major_to_minor
        inner = (order[order.index(axis) + 1 :] for axis in range(x.ndim))
        strides = tuple(math.prod(x.shape[axis] for axis in axes) for axes in inner)
        return x.unsafe_buffer_pointer(), device, type_name(x.dtype), x.shape, strides

    def create(self, like: Any, shape: Shape, strides: Shape, type: str, zeroed: bool) -> Any:
        (device,) = like.devices()
        with allocating(), self.jax.enable_x64(True):
            return jax_zeros(device)(shape, self.dtype(type)).block_until_ready()

    def full(self, like: Any, shape: Shape, type: str, value: float) -> Any:
        (device,) = like.devices()
        return self.jax.device_put(np.full(shape, value, self.dtype(type)), device)

    def carrier(self, type: str) -> str:
        """JAX packs its 4-bit types itself, and has no 6-bit ones."""
        return type if type in (*EIGHT_BIT, "e2m1", "i4", "u4") else "u8"


@functools.cache
def jax_zeros(device: Any) -> Callable[[Shape, Any], Any]:
    """The output of a compiled function has memory of its own, which a constant may not."""
    jax = sys.modules["jax"]
    zeros: Callable[[Shape, Any], Any] = jax.jit(
        lambda shape, dtype: jax.numpy.zeros(shape, dtype),
        static_argnums=(0, 1),
        out_shardings=jax.sharding.SingleDeviceSharding(device),
    )
    return zeros


_instances: dict[type[Framework], Framework] = {}


@functools.cache
def framework_of(array_class: type) -> Framework:
    """Imports no framework: whoever has one of its arrays has done that."""
    found: type[Framework] = NumPy
    packages = {base.__module__.partition(".")[0] for base in array_class.__mro__}
    if "torch" in packages and issubclass(array_class, sys.modules["torch"].Tensor):
        found = Torch
    elif "cupy" in packages and issubclass(array_class, sys.modules["cupy"].ndarray):
        found = CuPy
    elif packages & {"jax", "jaxlib"} and hasattr(array_class, "aval"):
        found = Jax
    return _instances.setdefault(found, found())
