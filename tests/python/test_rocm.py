"""Arrays of a ROCm framework: a stand-in for CuPy, on the double of the HIP runtime. The work is
done in a process of its own, which runs this file."""

import ctypes
import json
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import lanefold as lf
import numpy as np
import pytest

BUILD = Path(os.environ.get("LANEFOLD_BUILD", Path(__file__).parents[2] / "build"))
DOUBLE = BUILD / "tests/hip/libamdhip64.so"


@pytest.mark.parametrize("failing", ["", "hipHostMalloc:1", "hipMemsetAsync:1"])
def test_a_call_is_queued_on_the_frameworks_stream(failing: str) -> None:
    if not DOUBLE.exists():
        pytest.skip("the build has no double of the HIP runtime")
    info = subprocess.run([BUILD / "lanefold", "info", "--json"], capture_output=True, check=True)
    if "gfx942" not in json.loads(info.stdout)["targets"]:
        pytest.skip("the build has no code for gfx942")
    settings = {**os.environ, "HIP_DOUBLE_DEVICES": "gfx1030,gfx942", "HIP_DOUBLE_FAIL": failing}
    subprocess.run([sys.executable, __file__], env=settings, check=True, timeout=120)


def main() -> None:
    hip = ctypes.CDLL(str(DOUBLE))  # as a framework loads its own copy, from no searched path
    stream = ctypes.c_void_p()
    assert hip.hipStreamCreateWithFlags(ctypes.byref(stream), 1) == 0

    class Array:
        """The double's device memory is the host's, so `values` shows what has run so far."""

        __module__ = "cupy"
        device = SimpleNamespace(id=1)

        def __init__(self, values: np.ndarray) -> None:
            memory = ctypes.c_void_p()
            assert hip.hipMalloc(ctypes.byref(memory), ctypes.c_size_t(values.nbytes)) == 0
            self.data = SimpleNamespace(ptr=memory.value)
            buffer = (ctypes.c_char * values.nbytes).from_address(self.data.ptr)
            self.values = np.frombuffer(buffer, values.dtype)
            self.values[:] = values

        def __getattr__(self, name: str) -> Any:
            return getattr(self.values, name)

    cuda = SimpleNamespace(
        runtime=SimpleNamespace(is_hip=True),
        get_current_stream=lambda device: SimpleNamespace(ptr=stream.value),
    )
    sys.modules["cupy"] = SimpleNamespace(ndarray=Array, cuda=cuda)

    values = np.arange(50_000)
    x, out = Array(values), Array(np.zeros_like(values))
    if os.environ["HIP_DOUBLE_FAIL"] == "hipMemsetAsync:1":  # a refusal is for good
        for _ in range(2):
            with pytest.raises(lf.Error, match="hip:1 failed its self-test"):
                lf.scan(x, "sum", out=out)
        return
    if os.environ["HIP_DOUBLE_FAIL"] == "hipHostMalloc:1":  # and a lack of memory is not
        with pytest.raises(MemoryError, match="hip:1 failed its self-test"):
            lf.scan(x, "sum", out=out)
    assert lf.scan(x, "sum", out=out) is out
    assert hip.hipStreamSynchronize(None) == 0 and not out.values.any()
    assert hip.hipStreamSynchronize(stream) == 0
    np.testing.assert_array_equal(out.values, values.cumsum())

    with pytest.raises(ValueError, match="is on hip:1"):
        lf.scan(x.values, "sum")


if __name__ == "__main__":
    main()
