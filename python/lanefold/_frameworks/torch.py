import sys
from typing import Any

from lanefold._frameworks.base import Framework, Shape, allocating
from lanefold._types import EIGHT_BIT, TYPES, check_type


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

    def part(self, x: Any, start: int, stop: int, copy: bool) -> Any:
        with allocating():
            return x[start:stop].clone() if copy else x[start:stop]

    def stream(self, device: int) -> int:
        return int(self.torch.cuda.current_stream(device).cuda_stream)

    def carrier(self, type: str) -> str:
        if type == "e2m1" and hasattr(self.torch, "float4_e2m1fn_x2"):
            return "e2m1_x2"
        return type if type in EIGHT_BIT and hasattr(self.torch, TYPES[type]) else "u8"

    def dtype(self, type: str) -> Any:
        return getattr(self.torch, "float4_e2m1fn_x2" if type == "e2m1_x2" else TYPES[type])
