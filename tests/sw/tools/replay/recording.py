"""What the tests of --accesses, --series and heddle replay share."""

import csv
import json
import os
import signal
import subprocess
import time

from command import BUILD, HEDDLE, CommandTest

SCENES = BUILD / "tests/bin/scenes"
SOC_HELLO = BUILD / "share/heddle/soc/hello.elf"

COPY = """kernel void copy(global const float* in, global float* out) {
  out[get_global_id(0)] = in[2 * get_global_id(0)];
}"""

SCAN = """kernel void scan(volatile global uint* values, uint rounds) {
  for (uint round = 0; round != rounds; ++round) values[get_global_id(0)] += round;
}"""


class RecordingTest(CommandTest):
    def copy(self, threads=256, more=""):
        arguments = f"in = {{ count = {2 * threads} }}\nout = {{ count = {threads} }}"
        return self.launch_file(COPY, arguments, f"global = {threads}\nlocal = 64\n{more}")

    def scan(self, rounds):
        arguments = f"values = {{ count = 1024 }}\nrounds = {rounds}"
        return self.launch_file(SCAN, arguments, "global = 1024\nlocal = 64")

    def rows(self, name):
        with open(self.folder / name, newline="") as file:
            return list(csv.DictReader(file))

    def statistics(self, name="stats.json"):
        return json.loads((self.folder / name).read_text())

    def replay(self, *words, **more):
        self.heddle("replay", "--stats", "replay.json", *words, **more)
        return self.statistics("replay.json")

    def peak_kib(self, *words):
        """Of the largest process that the command starts."""
        # A sanitizer would hold on to what has been freed.
        options = os.environ.get("ASAN_OPTIONS", "") + ":quarantine_size_mb=0"
        process = subprocess.Popen([HEDDLE, *words], cwd=self.folder,
                                   env=os.environ | {"ASAN_OPTIONS": options})
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = status
        self.assertEqual(status, 0)
        return usage.ru_maxrss

    def interrupt(self, *options):
        """Runs an endless kernel until it has had a few checkpoints."""
        launch = self.scan(2**32 - 1)
        (self.folder / "tmp").mkdir()
        process = subprocess.Popen(
            [HEDDLE, "run", "-q", "--stats", "stats.json", *options, launch],
            cwd=self.folder,
            env={**os.environ, "TMPDIR": str(self.folder / "tmp")},
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self.addCleanup(process.kill)
        deadline = time.monotonic() + 120
        while not any(
            journal.read_text().count('"is":"running"') >= 2
            for journal in self.folder.glob("tmp/*/0/journal")
        ):
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(120), 130)
        return self.statistics()
