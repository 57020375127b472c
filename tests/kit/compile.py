"""The examples in docs/kit.md compile with no warning, and mistakes.c fails where it says.

Usage: compile.py COMPILER FLAG...
"""

import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]


def run(command: list[str], source: Path, folder: Path) -> subprocess.CompletedProcess[str]:
    words = [*command, f"-I{ROOT}/include", str(source), "-o", str(folder / "output")]
    return subprocess.run(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def check_manual(command: list[str], folder: Path, is_cuda: bool) -> Iterator[str]:
    language = "c|cuda" if is_cuda else "c"
    page = (ROOT / "docs/kit.md").read_text()
    examples = re.findall(rf"^```(?:{language})\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    source = folder / "manual.c"
    source.write_text("".join(examples))
    done = run(command, source, folder)
    if not examples or done.returncode != 0 or done.stdout:
        yield f"the manual's {len(examples)} examples do not compile cleanly:\n{done.stdout}"


def expected_errors(source: Path, is_cuda: bool) -> dict[int, str]:
    expected, skipped = {}, False
    for number, line in enumerate(source.read_text().splitlines(), 1):
        if line in ("#ifndef __cplusplus", "#endif"):
            skipped = is_cuda and line != "#endif"
        if line.strip().startswith("// ") and not skipped:
            expected[number + 1] = line.strip().removeprefix("// ")
    return expected


def check_mistakes(command: list[str], folder: Path, is_cuda: bool) -> Iterator[str]:
    source = HERE / "mistakes.c"
    quiet = ["-w", "-Xcudafe=--error_limit=999"] if is_cuda else ["-w", "-ferror-limit=0"]
    output = run(command + quiet, source, folder).stdout
    errors: dict[int, str] = defaultdict(str)
    for line, text in re.findall(r"mistakes\.c[:(](\d+)[:\d)]+ error:? (.*)", output):
        errors[int(line)] += text.replace("\\'", "'") + "\n"
    for number, words in expected_errors(source, is_cuda).items():
        found = errors.pop(number, "none")
        if words not in found:
            yield f'line {number} should fail with "{words}", but its errors are: {found}'
    for number, found in errors.items():
        yield f"line {number} should compile, but its errors are: {found}"


def main(*command: str) -> int:
    is_cuda = "nvcc" in Path(command[0]).name
    with TemporaryDirectory() as folder:
        faults = [*check_manual([*command], Path(folder), is_cuda)]
        faults += check_mistakes([*command], Path(folder), is_cuda)
    print(*faults, f"{len(faults)} faults", sep="\n")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
