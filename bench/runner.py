"""Measures the machine, and one case at a time, on one device."""

import contextlib
import dataclasses
import functools
import math
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from bench import clib, contenders, data, timing
from bench.case import SMALL_ITEMS, Case, Result
from bench.contenders import Contender, LanefoldCall, PythonCall

PROBE_FRACTION = 64


@dataclasses.dataclass
class Machine:
    description: str = ""
    copy_rate: float = math.nan  # bytes read and written, a second
    empty_launch: float = math.nan
    first_call: float = math.nan


class Runner:
    def __init__(self, device: str, cases: Sequence[Case], builds: list[Path], peers: bool) -> None:
        self.device, self.with_peers = device, peers
        self.cuda = device.startswith("cuda")
        self.memory = device if self.cuda else "cpu"
        self.clock = timing.StreamClock(device) if self.cuda else timing.HostClock()
        self.builds = {str(directory): clib.Library(directory) for directory in builds}
        self.pool_items = {c.type: c.items for c in sorted(cases, key=lambda c: c.items)}
        self.cleanup = contextlib.ExitStack()

    def inputs(self, case: Case) -> tuple[Tensor, Tensor | None]:
        items = max(case.items, self.pool_items.get(case.type, 0))
        return case.inputs(data.pool(case.type, items, self.memory))

    def native(
        self,
        library: clib.Library,
        case: Case,
        x: Tensor,
        offsets: Tensor | None,
        outputs: list[Tensor],
    ) -> LanefoldCall:
        context = library.context(self.device, self.clock.stream)
        self.cleanup.callback(library.c.lf_context_destroy, context)
        return LanefoldCall(library, context, case.c_call(x, offsets, outputs), outputs)

    def first_call(self, case: Case) -> float:
        """From creating a context to having the result. PyTorch has started the driver by then."""
        ones = torch.ones(case.items, dtype=data.dtype(case.type), device=self.memory)
        x, offsets = case.inputs(ones)
        outputs = case.outputs(x, offsets)
        contenders.helper("loop")
        x.cpu()
        with self.cleanup:
            start = time.perf_counter()
            call = self.native(clib.LIBRARY, case, x, offsets, outputs)
            call.run(1)
            call.check(clib.LIBRARY.c.lf_synchronize(call.context))
            return time.perf_counter() - start

    def machine(self) -> Machine:
        size = 1 << (30 if self.cuda else 28)
        source, target = torch.ones(2, size // 4, dtype=torch.int32, device=self.memory)
        copies = {"torch": PythonCall(target.copy_, source)}
        if self.cuda:
            text = f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}"
            self.clock.time(copies["torch"], 100)  # brings the clocks up
        else:
            text = f"{self.device}, NumPy {np.__version__}, PyTorch {torch.__version__}"
            copies["numpy"] = PythonCall(lambda x: np.copyto(target.numpy(), x), source.numpy())
        machine = Machine(text, 2 * size / min(timing.measure(self.clock, copies).values()))
        if self.cuda:
            machine.empty_launch = timing.measure(self.clock, {"": self.empty_launch})[""]
            machine.description += f", {contenders.cub_version()}"
        return machine

    @functools.cached_property
    def empty_launch(self) -> Contender:
        return contenders.empty_launch(self.clock.stream)

    def peers(self, case: Case, x: Tensor, offsets: Tensor | None) -> dict[str, Contender]:
        found: dict[str, Contender] = case.more_peers(x, offsets, self.clock.stream)
        if function := case.torch_peer(offsets):
            found["torch"] = PythonCall(function, case.torch_input(x))
        if not self.cuda:
            second = offsets.long() if case.segments else offsets
            if function := case.numpy_peer(None if second is None else data.to_numpy(second)):
                found["numpy"] = PythonCall(function, case.numpy_input(x))
        elif "cub" not in found:
            outputs = case.outputs(x, offsets)
            types = f"{case.type} {data.NAMES[outputs[0].dtype]}"
            name = f"{case.family} {case.op} {types} {case.arrangement}"
            if address := contenders.find_cub("cub", name):
                found["cub"] = contenders.CubCall(address, x, offsets, outputs, self.clock.stream)
        return found

    def objection(self, case: Case, peer: Contender, alone: bool) -> str | None:
        """Why a peer cannot take part. One call of some would last a minute, and cannot be stopped,
        so a slice of the input goes first, if it is the only one."""
        if not isinstance(peer, PythonCall):
            return None
        longest = max(case.shape)
        part = max(2, longest // PROBE_FRACTION) if alone else longest
        probe = PythonCall(
            peer.function, peer.x[(slice(None),) * case.shape.index(longest) + (slice(part),)]
        )
        try:
            probe.run(1)
        except (RuntimeError, TypeError) as error:
            return str(error).partition("\n")[0]
        seconds = self.clock.time(probe, 1) * longest / part
        return f"would take about {seconds:.1f} s" if seconds > self.clock.patience else None

    def run(self, case: Case, machine: Machine) -> Result:
        x, offsets = self.inputs(case)
        outputs = case.outputs(x, offsets)
        result = Result(case)
        with self.cleanup:
            native = self.native(clib.LIBRARY, case, x, offsets, outputs)
            ours: dict[str, Contender] = {"": native}
            if self.device == "cpu":  # through Python, as the peers are; the other shows scratch
                native.run(1)
                function = case.python_call(None if offsets is None else data.to_numpy(offsets))
                ours[""] = PythonCall(function, data.to_numpy(x))
            for name, library in self.builds.items():
                ours[f"{name}: "] = self.native(library, case, x, offsets, outputs)
            peers = self.peers(case, x, offsets) if self.with_peers else {}
            objections = {n: self.objection(case, p, offsets is None) for n, p in peers.items()}
            result.left_out = {name: why for name, why in objections.items() if why}
            peers = {name: peer for name, peer in peers.items() if name not in result.left_out}
            floor = {"empty": self.empty_launch} if self.cuda and case.items <= SMALL_ITEMS else {}
            seconds = timing.measure(self.clock, ours | peers | floor)

            check = case.checker(x, offsets)
            faults = [label + f for label, call in ours.items() if (f := check(call.results()))]
            result.failure = "; ".join(faults)
            result.inexact = [name for name, peer in peers.items() if check(peer.results())]
            result.scratch_bytes = native.scratch_bytes()
        result.seconds = seconds[""]
        result.builds = {name: seconds[f"{name}: "] for name in self.builds}
        result.peers = {name: seconds[name] for name in peers}
        result.over_empty_launch = result.seconds - seconds.get("empty", math.nan)
        moved = sum(t.nbytes for t in (*[x] * case.reads, offsets, *outputs) if t is not None)
        result.share = moved / result.seconds / machine.copy_rate
        segments = offsets.numel() - 1 if case.segments else 0
        result.scratch_bound = case.scratch_bound(x, outputs) + 8 * segments + (4 << 20)
        return result
