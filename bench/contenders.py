"""The things that can be timed: Python functions, and C functions in a native loop."""

import ctypes
import functools
import itertools
from collections.abc import Sequence
from ctypes import c_int64, c_size_t, c_uint64, c_void_p
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from bench import clib, data
from bench.case import Function

EMPTY_KERNEL = b".version 8.0\n.target sm_80\n.address_size 64\n.visible .entry empty() { ret; }\n"


class Contender:
    def run(self, calls: int) -> None:
        raise NotImplementedError

    def results(self) -> Sequence[Tensor]:
        """Of a call that came after the timed ones, or was the last of them."""
        raise NotImplementedError


class PythonCall(Contender):
    def __init__(self, function: Function, x: Any) -> None:
        self.function, self.x = function, x

    def run(self, calls: int) -> None:
        function, x = self.function, self.x
        self.latest = None
        for _ in itertools.repeat(None, calls - 1):
            function(x)
        self.latest = function(x)

    def results(self) -> Sequence[Tensor]:
        several = self.latest if isinstance(self.latest, tuple) else (self.latest,)
        return [data.to_torch(result) for result in several]


def helper_path(name: str) -> Path:
    return clib.BUILD / "bench" / f"libbench_{name}.so"


@functools.cache
def helper(name: str) -> ctypes.CDLL:
    return ctypes.CDLL(str(helper_path(name)))


class NativeCall(Contender):
    """The arguments are integers and ctypes pointers."""

    def __init__(self, function: Any, arguments: list[Any], outputs: Sequence[Tensor] = ()) -> None:
        self.function, self.arguments, self.outputs = function, arguments, outputs
        words = [a if isinstance(a, int) else ctypes.cast(a, c_void_p).value for a in arguments]
        self.words = (c_uint64 * 12)(*(word or 0 for word in words))
        self.repeat = helper("loop").bench_repeat

    def check(self, status: int) -> None:
        if status:
            raise RuntimeError(f"CUDA error {status}")

    def run(self, calls: int) -> None:
        self.check(self.repeat(self.function, self.words, c_int64(calls)))

    def results(self) -> Sequence[Tensor]:
        for output in self.outputs:
            data.signed(output).fill_(85)
        self.run(1)
        return self.outputs


class LanefoldCall(NativeCall):
    """Has a context of its own, so that its scratch is this case's alone."""

    def __init__(
        self, library: clib.Library, context: c_void_p, call: tuple[str, list[Any]], outputs: Any
    ) -> None:
        self.library, self.context = library, context
        super().__init__(getattr(library.c, call[0]), [context, *call[1]], outputs)

    def check(self, status: int) -> None:
        self.library.check(status)

    def results(self) -> Sequence[Tensor]:
        outputs = super().results()
        self.check(self.library.c.lf_synchronize(self.context))
        return outputs

    def scratch_bytes(self) -> int:
        return int(self.library.c.lf_context_scratch_bytes(self.context))


class CubCall(NativeCall):
    def __init__(
        self,
        function: int,
        x: Tensor,
        offsets: Tensor | None,
        outputs: list[Tensor],
        stream: int,
        values: Tensor | None = None,
    ) -> None:
        self.offsets = offsets  # keeps them alive
        segments = outputs[0].numel() if offsets is None else offsets.numel() - 1
        pointers = [0 if t is None else t.data_ptr() for t in (x, outputs[0], outputs[-1], offsets)]
        rest = x.numel(), segments, stream, 0 if values is None else values.data_ptr()
        problem = (c_uint64 * 8)(*pointers, *rest)
        size = ctypes.pointer(c_size_t())
        NativeCall(c_void_p(function), [0, size, problem]).run(1)
        self.scratch = x.new_empty(size[0] + 256, dtype=torch.uint8)
        super().__init__(c_void_p(function), [self.scratch.data_ptr(), size, problem], outputs)


def cub_version() -> str:
    for library in "cub", "cub_sort":
        if helper_path(library).exists():
            cub = helper(library).bench_cub_version()
            return f"CUB {cub // 100000}.{cub // 100 % 1000}.{cub % 100}"
    return "no CUB (build the target bench_cub)"


def find_cub(library: str, name: str) -> int | None:
    """The address of CUB's function of that name, if it has one and is built."""
    if not helper_path(library).exists():
        return None
    find = helper(library).bench_cub_find
    find.restype = c_void_p
    address: int | None = find(name.encode())
    return address


def empty_launch(stream: int) -> NativeCall:
    """The thread must have a current CUDA context."""
    driver = ctypes.CDLL("libcuda.so.1")
    module, kernel = c_void_p(), c_void_p()
    status = driver.cuModuleLoadData(ctypes.byref(module), EMPTY_KERNEL)
    status = status or driver.cuModuleGetFunction(ctypes.byref(kernel), module, b"empty")
    launch = NativeCall(driver.cuLaunchKernel, [kernel, 1, 1, 1, 32, 1, 1, 0, stream, 0, 0])
    launch.check(status)
    return launch
