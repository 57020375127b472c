"""The C interface through ctypes, for any build of the library."""

import ctypes
from ctypes import POINTER, byref, c_char_p, c_int32, c_int64, c_size_t, c_uint64, c_void_p
from pathlib import Path
from typing import Any

import lanefold
from torch import Tensor

from bench import data

BUILD = Path(lanefold.__file__).resolve().parents[2]


class Device(ctypes.Structure):
    _fields_ = (("kind", c_int32), ("index", c_int32))


class View(ctypes.Structure):
    """lf_tensor"""

    _fields_ = (
        ("data", c_void_p),
        ("device", Device),
        ("rank", c_int32),
        ("type", c_int32),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
    )


class ContextOptions(ctypes.Structure):
    _fields_ = (("size", c_size_t), ("stream", c_void_p))


class Library:
    def __init__(self, directory: Path) -> None:
        self.c = ctypes.CDLL(str(directory.resolve() / "liblanefold.so"))
        self.c.lf_last_error.restype = self.c.lf_type_name.restype = c_char_p
        self.c.lf_context_scratch_bytes.restype = c_size_t

    def check(self, status: int) -> None:
        if status:
            raise RuntimeError(self.c.lf_last_error().decode(errors="replace"))

    def parse(self, what: str, text: str, result: Any) -> Any:
        self.check(getattr(self.c, f"lf_{what}_parse")(text.encode(), byref(result)))
        return result

    def context(self, device: str, stream: int) -> c_void_p:
        context, options = c_void_p(), ContextOptions(ctypes.sizeof(ContextOptions), stream)
        place = self.parse("device", device, Device())
        self.check(self.c.lf_context_create(place, byref(options), byref(context)))
        return context


LIBRARY = Library(BUILD)


def constant(kind: str, name: str) -> int:
    return int(LIBRARY.parse(kind, name, c_int32()).value)


def operator(name: str) -> int:
    return constant("operator", name)


def result_type(op: str, type: str) -> str:
    result, given = c_int32(), LIBRARY.parse("type", type, c_int32())
    LIBRARY.check(LIBRARY.c.lf_result_type(operator(op), given, byref(result)))
    return str(LIBRARY.c.lf_type_name(result).decode())


def view(x: Tensor | None, type: str = "") -> Any:
    """A pointer to an lf_tensor, or a null one. It does not keep x alive. A storage format must be
    named."""
    if x is None:
        return POINTER(View)()
    shape, strides = list(x.shape), list(x.stride())
    if data.is_packed(type):
        shape[-1] = shape[-1] * 8 // data.stored_bits(type)
        strides = [stride * 8 // data.stored_bits(type) for stride in strides[:-1]] + [1]
    return ctypes.pointer(
        View(
            x.data_ptr(),
            LIBRARY.parse("device", str(x.device), Device()),
            x.dim(),
            constant("type", type or data.NAMES[x.dtype]),
            (c_int64 * x.dim())(*shape),
            (c_int64 * x.dim())(*strides),
        )
    )
