# ruff: noqa: F403
from lanefold._stubs import Array
from lanefold._stubs.diff import *
from lanefold._stubs.formats import *
from lanefold._stubs.gather import *
from lanefold._stubs.histogram import *
from lanefold._stubs.keyed import *
from lanefold._stubs.merge import *
from lanefold._stubs.reduce import *
from lanefold._stubs.select import *
from lanefold._stubs.sort import *
from lanefold._stubs.topk import *
from lanefold._stubs.unique import *

__version__: str

class Error(RuntimeError): ...

def synchronize(like: Array, /) -> None: ...
