import os
import sys
from pathlib import Path

import pytest

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # JAX shares the GPU with others
sys.path.insert(0, str(Path(__file__).parents[2]))  # for the package bench, and its model

from . import frameworks


@pytest.fixture(params=frameworks.ALL)
def framework(request: pytest.FixtureRequest) -> frameworks.Framework:
    return frameworks.ALL[request.param]()
