"""What a family tells the harness about one of its cases, and what the harness measures."""

import dataclasses
import math
from collections.abc import Callable, Sequence
from random import Random
from typing import Any, ClassVar

from torch import Tensor

from bench import data

Shape = tuple[int, ...]
LARGE_BYTES = 256 << 20
SMALL_ITEMS = 1 << 17

# Takes the input, as an array of its own framework. Returns one result or a tuple of them.
Function = Callable[[Any], Any]
# Says what is wrong with a contender's results, if anything.
Checker = Callable[[Sequence[Tensor]], str | None]


@dataclasses.dataclass(frozen=True)
class Case:
    family: ClassVar[str]

    op: str  # a pair is joined by "+"
    type: str
    shape: Shape
    axes: Shape = ()  # none is all
    order: Shape = ()  # the axes from the outermost in memory; none is row-major
    segments: str = ""  # see data.offsets
    output: str = ""  # the result's type, where it is not the default
    drawn: bool = False

    @property
    def name(self) -> str:
        shape = "x".join(
            f"2^{n.bit_length() - 1}" if n >= 1024 and n.bit_count() == 1 else str(n)
            for n in self.shape
        )
        words = [self.family, *self.title, shape]
        words += ["axes=" + "".join(map(str, self.axes))] if self.axes else []
        words += ["order=" + "".join(map(str, self.order))] if self.order else []
        words += [f"segments={self.segments}"] if self.segments else []
        return " ".join(words + self.details + ["drawn"] * self.drawn)

    @property
    def title(self) -> list[str]:
        return [self.op, self.type]

    @property
    def details(self) -> list[str]:
        return []

    @property
    def reads(self) -> int:
        """How often the input must be read."""
        return 1

    @property
    def items(self) -> int:
        return math.prod(self.shape)

    @property
    def large(self) -> bool:
        return self.items >= large_items(self.type)

    @property
    def whole(self) -> bool:
        """One contiguous line."""
        return len(self.shape) == 1 and not self.segments

    @property
    def arrangement(self) -> str:
        """As native/cub.cu names it."""
        if self.segments or self.whole:
            return "segments" if self.segments else "whole"
        return "rows" if not self.order and self.axes == (len(self.shape) - 1,) else "axes"

    def inputs(self, pool: Tensor) -> tuple[Tensor, Tensor | None]:
        """The input, which is nearly always a view of `pool`, and the offsets or whatever else the
        family reads."""
        values = data.factors(pool[: self.items]) if self.op == "prod" else pool[: self.items]
        x = data.arrange(values, self.shape, self.order)
        return x, data.offsets(self.segments, self.items, str(x.device)) if self.segments else None

    def outputs(self, x: Tensor, offsets: Tensor | None) -> list[Tensor]:
        """New arrays for the results, laid out as the Python module would."""
        raise NotImplementedError

    def python_call(self, offsets: Any) -> Function:
        raise NotImplementedError

    def c_call(
        self, x: Tensor, offsets: Tensor | None, outputs: list[Tensor]
    ) -> tuple[str, list[Any]]:
        """A function of the C interface, and its arguments after the context."""
        raise NotImplementedError

    def numpy_input(self, x: Tensor) -> Any:
        return data.to_numpy(x)

    def torch_input(self, x: Tensor) -> Tensor:
        return data.signed(x)

    def numpy_peer(self, offsets: Any) -> Function | None:
        raise NotImplementedError

    def torch_peer(self, offsets: Tensor | None) -> Function | None:
        raise NotImplementedError

    def more_peers(self, x: Tensor, offsets: Tensor | None, stream: int) -> dict[str, Any]:
        """Contenders that the family makes itself."""
        return {}

    def scratch_bound(self, x: Tensor, outputs: Sequence[Tensor]) -> int:
        """The bytes that a call may use, beside 4 MiB and 8 for each segment."""
        return x.nbytes // 50

    def checker(self, x: Tensor, offsets: Tensor | None) -> Checker:
        """Uses nothing of Lanefold's."""
        raise NotImplementedError


@dataclasses.dataclass
class Result:
    case: Case
    failure: str = ""
    seconds: float = math.nan
    builds: dict[str, float] = dataclasses.field(default_factory=dict)
    peers: dict[str, float] = dataclasses.field(default_factory=dict)
    inexact: list[str] = dataclasses.field(default_factory=list)  # peers that fail the check
    left_out: dict[str, str] = dataclasses.field(default_factory=dict)  # peers, and why
    share: float = math.nan  # of the limit
    over_empty_launch: float = math.nan
    scratch_bytes: int = 0
    scratch_bound: int = 1

    def ratio(self, peer: str = "") -> float:
        """Lanefold's speed over a peer's, or over the fastest one's."""
        fastest = min(self.peers.values(), default=math.nan)
        return (self.peers.get(peer, math.nan) if peer else fastest) / self.seconds


@dataclasses.dataclass(frozen=True)
class Target:
    text: str
    applies: Callable[[Case], bool]
    figure: Callable[[Result], float]
    goal: float
    at_most: bool = False
    geometric_mean: bool = False  # otherwise the worst case counts


def share_target(text: str, applies: Callable[[Case], bool], goal: float) -> Target:
    return Target(
        f"{text}, share of the limit", lambda c: c.large and applies(c), lambda r: r.share, goal
    )


def launch_target(text: str, applies: Callable[[Case], bool]) -> Target:
    return Target(
        f"{text} of up to 2^17 items, us over an empty launch",
        lambda c: c.whole and c.items <= SMALL_ITEMS and applies(c),
        lambda r: r.over_empty_launch * 1e6,
        1,
        at_most=True,
    )


def large_items(*types: str) -> int:
    """The power of two with which an array of the widest type is large."""
    return 1 << (LARGE_BYTES * 8 // max(map(data.stored_bits, types)) - 1).bit_length()


def contiguous_sizes(gpu: bool) -> list[int]:
    return [1 << power for power in (10, 14, 17, 20, 24, 28 if gpu else 26)]


def segment_lengths(items: int) -> list[str]:
    return [*map(str, (4, 16, 64, 1024, 65536, items // 4)), "power"]


def segment_distributions(gpu: bool) -> list[tuple[Shape, str]]:
    items = 1 << (26 if gpu else 24)
    return [((items,), lengths) for lengths in segment_lengths(items)]


def odd_or_prime(random: Random, length: int) -> int:
    """Leaves a third of the lengths alone, makes a third odd, and a third prime."""
    kind = random.randrange(3)
    length |= kind > 0
    while kind == 2 and any(length % d == 0 for d in range(3, math.isqrt(length) + 1, 2)):
        length += 2
    return length


def draw_layout(random: Random, gpu: bool, *types: str) -> tuple[Shape, Shape]:
    """A shape and an order: 256 to 512 MiB for a GPU, and 1e3 to 1e8 items for the CPU."""
    items = large_items(*types) * random.uniform(1, 2) if gpu else 10 ** random.uniform(3, 8)
    rank = random.choice((1, 2, 2, 2, 3, 3, 3, 4, 4, 5))
    weights = sorted(random.expovariate(1) + 0.05 for _ in range(rank))
    shape: list[int] = []
    for weight in weights[:-1]:
        shape.append(odd_or_prime(random, max(2, round(items ** (weight / sum(weights))))))
    shape.append(odd_or_prime(random, max(2, math.ceil(items / math.prod(shape)))))
    random.shuffle(shape)
    order = list(range(len(shape)))
    if random.random() < 0.4:
        random.shuffle(order)
    return tuple(shape), () if order == sorted(order) else tuple(order)
