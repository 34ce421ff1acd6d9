"""Runs the heddle command from a test. CMake's heddle_python_test names the build folder."""

import json
import os
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

BUILD = Path(os.environ["HEDDLE_BUILD"])
SOURCE = Path(__file__).resolve().parents[2]
HEDDLE = BUILD / "bin/heddle"
EXAMPLES = SOURCE / "sw/examples/launch"
# Debian's own, which has its modules, able to open Heddle's libraries in a sanitized build too.
PYTHON = ["env", "LD_PRELOAD=" + os.environ.get("HEDDLE_SANITIZER_LIBRARIES", ""),
          "/usr/bin/python3"]


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("what the test waits for never happened")
        time.sleep(0.01)


class CommandTest(unittest.TestCase):
    """Each test runs in a new folder, whose name has a space in it."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="heddle test ")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name, text):
        (self.folder / name).write_bytes(text.encode())
        return name

    def heddle(self, *words, status=0, **more):
        result = subprocess.run(
            [HEDDLE, *words], cwd=self.folder, capture_output=True, text=True, timeout=300, **more
        )
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def refusal(self, *words):
        return self.heddle(*words, status=2).stderr

    def simulate(self, *words, status=0):
        """Returns the statistics and standard error of `heddle run`."""
        result = self.heddle("run", "--stats", "stats.json", *words, status=status)
        return json.loads((self.folder / "stats.json").read_text()), result.stderr

    def launch_file(self, source, arguments, grid="global = 64\nlocal = 64", file="kernel.cl"):
        self.write(file, source)
        return self.write("launch.toml", f'file = "{file}"\n{grid}\n[arguments]\n{arguments}\n')
