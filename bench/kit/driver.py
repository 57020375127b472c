"""As much of the CUDA driver as it takes to run and time the kernels of a cubin."""

import ctypes
import dataclasses
from ctypes import byref, c_char_p, c_float, c_int, c_size_t, c_uint, c_void_p
from pathlib import Path
from typing import Any

import numpy as np

SHARED_BYTES, LOCAL_BYTES, REGISTERS = 1, 3, 4  # of CUfunction_attribute


@dataclasses.dataclass
class Kernel:
    handle: c_void_p
    shared_bytes: int
    local_bytes: int
    registers: int


class Driver:
    def __init__(self) -> None:
        self.library = ctypes.CDLL("libcuda.so.1")
        self.call("cuInit", 0)
        self.call("cuCtxSetCurrent", self.get(c_void_p, "cuDevicePrimaryCtxRetain", 0))
        self.events = [self.get(c_void_p, "cuEventCreate", 0) for _ in range(2)]

    def call(self, name: str, *arguments: Any) -> None:
        if status := getattr(self.library, name)(*arguments):
            raise RuntimeError(f"{name} failed with status {status}")

    def get(self, kind: Any, name: str, *arguments: Any) -> Any:
        """Calls a function whose first argument is its result."""
        result = kind()
        self.call(name, byref(result), *arguments)
        return result

    def model(self) -> str:
        name = ctypes.create_string_buffer(128)
        self.call("cuDeviceGetName", name, len(name), 0)
        return name.value.decode()

    def load(self, cubin: Path) -> dict[str, Kernel]:
        module = self.get(c_void_p, "cuModuleLoadData", cubin.read_bytes())
        count = self.get(c_uint, "cuModuleGetFunctionCount", module)
        handles = (c_void_p * count.value)()
        self.call("cuModuleEnumerateFunctions", handles, count, module)
        kernels = {}
        for handle in map(c_void_p, handles):
            self.call("cuFuncLoad", handle)
            facts = (
                self.get(c_int, "cuFuncGetAttribute", fact, handle).value
                for fact in (SHARED_BYTES, LOCAL_BYTES, REGISTERS)
            )
            name = self.get(c_char_p, "cuFuncGetName", handle).value.decode()
            kernels[name] = Kernel(handle, *facts)
        return kernels

    def allocate(self, size: int) -> c_void_p:
        return self.get(c_void_p, "cuMemAlloc_v2", c_size_t(size))

    def zero(self, memory: c_void_p, size: int) -> None:
        self.call("cuMemsetD8_v2", memory, 0, c_size_t(size))

    def upload(self, memory: c_void_p, array: np.ndarray) -> None:
        self.call("cuMemcpyHtoD_v2", memory, c_void_p(array.ctypes.data), c_size_t(array.nbytes))

    def download(self, memory: c_void_p, size: int) -> bytes:
        buffer = ctypes.create_string_buffer(size)
        self.call("cuMemcpyDtoH_v2", buffer, memory, c_size_t(size))
        return buffer.raw

    def launch(self, kernel: Kernel, blocks: int, threads: int, job: ctypes.Structure) -> None:
        arguments = (c_void_p * 1)(ctypes.addressof(job))
        shape = (blocks, 1, 1, threads, 1, 1)
        self.call("cuLaunchKernel", kernel.handle, *shape, 0, None, arguments, None)

    def time(self, kernel: Kernel, blocks: int, threads: int, job: ctypes.Structure) -> float:
        """Microseconds for one launch, queued behind another so that the host is not timed."""
        for event in self.events:
            self.launch(kernel, blocks, threads, job)
            self.call("cuEventRecord", event, None)
        self.call("cuEventSynchronize", self.events[1])
        return self.get(c_float, "cuEventElapsedTime", *self.events).value * 1000
