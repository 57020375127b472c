"""check.py must find each fault of planted.c on each target, and nothing else.

Usage: test_planted.py CLANG
"""

import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from check import check_file, check_files, wave_size_of
from code_object import read_code_object

HERE = Path(__file__).resolve().parent
CLANG = sys.argv.pop(1)

NO_WAIT = r"ds_(write|store)_b32 at \w+ is not waited for before s_barrier"
EVERYWHERE = {
    "no_wait": NO_WAIT,
    "wait_on_one_path": NO_WAIT,
    "no_wait_around_loop": NO_WAIT,
    "partial_wait": NO_WAIT,
    "no_wait_for_flat": "flat_store.* is not waited for",
    "scratch": r"uses \d+ bytes of scratch",
    "spill": r"spills \d+ VGPRs",
    "dynamic_stack": "has a dynamic stack",
    "call": "calls with s_swappc",
    "fused_narrowing": "narrows with v_fma_mixlo",
}
GFX9 = {**EVERYWHERE, "no_wait_for_direct_load": "global_load.* is not waited for"}
GFX11 = {**EVERYWHERE, "no_wait_for_global": "global_store.* is not waited for"}
FAULTS = {
    "gfx90a": GFX9,
    "gfx942": GFX9,
    "gfx950": {**GFX9, "too_much_shared": "has 65540 bytes of shared memory"},
    "gfx11-generic": GFX11,
    "gfx12-generic": {**GFX11, "open_barrier": "s_barrier_signal .* is still open at ds_load"},
}


class Planted(unittest.TestCase):
    def setUp(self) -> None:
        self.directory = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def build(self, target: str, *flags: str) -> Path:
        path = self.directory / f"planted.{target}"
        command = [CLANG, "-std=gnu23", "-O3", "-ffreestanding", "-nogpulib", "-fuse-ld=lld"]
        command += ["--target=amdgcn-amd-amdhsa", f"-mcpu={target}", f"-I{HERE.parents[2]}/include"]
        command += [f"-DLF_WAVE_SIZE={wave_size_of(target)}", *flags]
        subprocess.run([*command, HERE / "planted.c", "-o", path], check=True)
        return path

    def expect_planted_faults(self, target: str, *flags: str) -> Path:
        path = self.build(target, *flags)
        kernels, faults = check_file(CLANG, path)
        self.assertLessEqual({"sound", "sound_shuffle"}, kernels)
        self.assertEqual({fault.split(":")[0] for fault in faults}, set(FAULTS[target]))
        for name, pattern in FAULTS[target].items():
            self.assertRegex("\n".join(faults), re.compile(f"^{name}: {pattern}", re.MULTILINE))
        return path

    def test_each_fault_is_found(self) -> None:
        for target in FAULTS:
            with self.subTest(target):
                self.expect_planted_faults(target)

    def test_long_branches_are_followed_and_are_no_calls(self) -> None:
        for target in "gfx942", "gfx11-generic", "gfx12-generic":
            with self.subTest(target):
                path = self.expect_planted_faults(target, "-mllvm", "-amdgpu-s-branch-bits=6")
                code = read_code_object(CLANG, path).functions["no_wait_around_loop"]
                self.assertIn("s_setpc", " ".join(each.text for each in code))

    def test_a_wrong_wave_size(self) -> None:
        _, faults = check_file(CLANG, self.build("gfx11-generic", "-mwavefrontsize64"))
        self.assertIn("sound: has waves of 64, not 32", faults)

    def test_a_wrong_target(self) -> None:
        _, faults = check_file(CLANG, self.build("gfx942", "-mcpu=gfx90a"))
        self.assertIn("was built for gfx90a", faults)

    def test_kernels_that_one_target_lacks(self) -> None:
        lacking, whole = self.build("gfx11-generic"), self.build("gfx12-generic")
        self.assertIn("open_barrier: is missing", check_files(CLANG, [lacking, whole])[lacking])

    def test_every_kernel_dropped(self) -> None:
        path = self.build(
            "gfx11-generic", "-Xclang", "-target-feature", "-Xclang", "-fma-mix-insts"
        )
        self.assertIn("holds no kernel", check_file(CLANG, path)[1])

    def test_the_command_searches_folders_and_fails(self) -> None:
        command = [sys.executable, "-B", str(HERE / "check.py"), CLANG, str(self.directory)]
        self.assertEqual(subprocess.run(command, capture_output=True).returncode, 1)
        (self.directory / "deep").mkdir()
        self.build("gfx942").rename(self.directory / "deep/other.gfx942")
        (self.directory / "deep/other.gfx942.zst").touch()
        done = subprocess.run(command, capture_output=True, text=True)
        self.assertEqual(done.returncode, 1)
        self.assertIn("1 of 1 code objects have faults", done.stdout)


if __name__ == "__main__":
    unittest.main()
