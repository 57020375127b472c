"""Reads an AMD code object with LLVM's tools: its kernels, their metadata and their control flow.

Of the instructions it keeps only those that the rules look at.
"""

import re
import subprocess
from bisect import bisect_left
from dataclasses import dataclass, field
from enum import Flag, auto
from functools import cache
from pathlib import Path


class Kind(Flag):
    NONE = 0
    SHARED = auto()  # may read or write shared memory
    SHARED_WAIT = auto()  # until none of those is outstanding
    DIRECT = auto()  # loads from global memory straight into shared memory
    LOAD_WAIT = auto()  # until no load is outstanding
    STORE = auto()  # may write global memory
    STORE_WAIT = auto()  # until no store is outstanding, from gfx10 on
    ARRIVE = auto()  # s_barrier is both of these, and gfx12 has an instruction for each
    DEPART = auto()
    BRANCH = auto()  # may go to its target
    JUMP = auto()  # goes there
    END = auto()
    CALL = auto()
    FUSED_NARROWING = auto()


PATTERNS = [
    (Kind.SHARED, r"ds_(?!b?permute|swizzle|nop)|flat_"),  # a flat address may be a shared one
    (Kind.SHARED_WAIT, r"s_waitcnt .*lgkmcnt\(0\)|s_wait_dscnt 0x0$"),
    (Kind.SHARED_WAIT, r"s_wait_(load|store)cnt_dscnt 0x(0|\w+00)$"),  # dscnt is the low byte
    (Kind.DIRECT, r"(global|buffer)_load.*[_ ]lds"),
    (Kind.LOAD_WAIT, r"s_waitcnt .*vmcnt\(0\)"),
    (Kind.STORE, r"(global|flat)_store"),
    (Kind.STORE_WAIT, r"s_waitcnt_vscnt null, 0x0$|s_wait_storecnt 0x0$"),
    (Kind.STORE_WAIT, r"s_wait_storecnt_dscnt 0x\w\w?$"),
    (Kind.ARRIVE, r"s_barrier(_signal|$)"),
    (Kind.DEPART, r"s_barrier(_wait|$)"),
    (Kind.BRANCH, r"s_cbranch"),
    (Kind.JUMP, r"s_branch"),
    (Kind.END, r"s_endpgm"),
    (Kind.CALL, r"s_(swappc|setpc|call)"),
    (Kind.FUSED_NARROWING, r"v_(fma|mad)_mix(lo|hi)"),
]

# A quick first sieve. The groups are the instruction, its name and its address.
LINE = re.compile(
    r"\n\t(((?:ds|flat|global|buffer)_\w+|v_\w\w\w_mix\w+"
    r"|s_(?:wait|barrier|c?branch|endpgm|swappc|setpc|call)\w*)[^/]*)// (\w+):"
)
FUNCTION = re.compile(r"^\w+ <(.+)>:$", re.MULTILINE)

# A branch of more than 128 KB adds its distance to the address that follows s_getpc.
LONG_JUMP = re.compile(
    r"s_getpc_b64 .*// (\w+):.*\n"
    r"(?:\ts_(?:sext|wait|delay|nop).*\n)*\ts_add(?:_co)?_u32 \w+, \w+, (\S+?) *//.*\n"
    r"(?:\ts_(?:add|wait|delay|nop).*\n)+\ts_setpc_b64 .*// (\w+):"
)


@dataclass(slots=True)
class Instruction:
    address: int
    text: str
    kind: Kind
    following: list[int] = field(default_factory=list)  # indices of those that may run next

    def __str__(self) -> str:
        return f"{self.text.split()[0]} at {self.address:#x}"


@dataclass
class CodeObject:
    target: str
    kernels: dict[str, dict[str, str]]  # the metadata of each
    functions: dict[str, list[Instruction]]  # kernels too


@cache
def kind_of(text: str) -> Kind:
    found = Kind.NONE
    for kind, pattern in PATTERNS:
        if re.match(pattern, text):
            found |= kind
    return found


def signed(text: str, bits: int) -> int:
    half = 1 << bits - 1
    return (int(text, 0) + half) % (2 * half) - half


def read_function(listing: str) -> list[Instruction]:
    long_jumps = {
        int(jump, 16): int(base, 16) + 4 + signed(distance, 32)
        for base, distance, jump in LONG_JUMP.findall(listing)
    }
    code = []
    for text, name, address in LINE.findall(listing):
        text = text.rstrip()
        if kind := kind_of(text if name.startswith("s_wait") or " lds" in text else name):
            code.append(Instruction(int(address, 16), text, kind))
    addresses = [instruction.address for instruction in code]
    goes, stops = Kind.BRANCH | Kind.JUMP, Kind.JUMP | Kind.END
    for index, each in enumerate(code):
        if each.address in long_jumps:
            each.kind = Kind.JUMP
            each.following.append(bisect_left(addresses, long_jumps[each.address]))
        elif each.kind in goes:
            target = each.address + 4 + 4 * signed(each.text.split()[1], 16)
            each.following.append(bisect_left(addresses, target))
        if each.kind not in stops and index + 1 < len(code):
            each.following.append(index + 1)
    return code


def read_kernels(notes: str) -> dict[str, dict[str, str]]:
    entries = re.split(r"^  - (?=\.)", notes, flags=re.MULTILINE)[1:]
    kernels = [dict(re.findall(r"^(?:    )?\.(\w+): +(\S+)", e, re.MULTILINE)) for e in entries]
    return {kernel["name"]: kernel for kernel in kernels}


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


@cache
def llvm_tool(clang: str, name: str) -> str:
    return output_of(clang, f"-print-prog-name=llvm-{name}").strip()


def read_code_object(clang: str, path: Path) -> CodeObject:
    notes = output_of(llvm_tool(clang, "readelf"), "--notes", path)
    target = re.search(r"amdhsa\.target: +'?amdgcn-amd-amdhsa--([\w-]+)", notes)
    _, *parts = FUNCTION.split(output_of(llvm_tool(clang, "objdump"), "--disassemble", path))
    functions = dict(zip(parts[::2], map(read_function, parts[1::2]), strict=True))
    return CodeObject(target[1] if target else "no AMD GPU", read_kernels(notes), functions)
