"""Compiles and runs programs with the heddle command."""

import csv
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from validation.paths import CARD_SOURCES, HEDDLE, PROGRAMS
from validation.run import Run


def heddle(words: Sequence[str]) -> None:
    command = [str(HEDDLE), *words]
    if subprocess.run(command, check=False).returncode != 0:
        sys.exit(f"failed: {shlex.join(command)}")


@dataclass(frozen=True)
class Simulator:
    jobs: int
    settings: Sequence[str]  # for every run, over a part's own
    scratch: Path
    keep: Path | None

    def compile(self, source: str, variants: Mapping[str, Sequence[str]]) -> None:
        """Makes a program in `scratch` for each name, with that name's options."""
        commands = [["cc", *options, str(CARD_SOURCES / source), "-o", str(self.scratch / name)]
                    for name, options in variants.items()]
        with ThreadPoolExecutor(self.jobs) as pool:
            list(pool.map(heddle, commands))

    def sweep(self, programs: Iterable[str], vary: Sequence[str], settings: Sequence[str] = (),
              gpu: str = "small", home: Path = PROGRAMS) -> dict[tuple[str, ...], Run]:
        """Runs are found by their program, followed by the value of each varied key."""
        keys = [key for axis in vary for key in axis.partition("=")[0].split(":")]
        named = {re.sub(r"\W", "_", program): program for program in programs}
        with tempfile.TemporaryDirectory() as folder:
            heddle(["sweep", "--quiet", "--out", folder, f"--jobs={self.jobs}",
                    f"--vary=gpu={gpu}", *(f"--vary={axis}" for axis in vary),
                    *(f"--set={setting}" for setting in (*settings, *self.settings)),
                    *(f"--program={name}={shlex.quote(str(home))}/{program}"
                      for name, program in named.items())])
            with open(Path(folder, "results.csv"), newline="") as table:
                points = {(named[row["program"]], *(row[key] for key in keys)):
                          Path(folder, "points", row["point"]) for row in csv.DictReader(table)}
            for key, point in points.items():
                self.keep_statistics(point, gpu, key)
            return {key: Run.read(point) for key, point in points.items()}

    def keep_statistics(self, point: Path, gpu: str, key: Sequence[str]) -> None:
        if self.keep is None:
            return
        (self.keep / gpu).mkdir(parents=True, exist_ok=True)
        name = re.sub(r"\W", "-", " ".join(key))
        shutil.copy(point / "stats.json", self.keep / gpu / f"{name}.json")

    def run(self, gpu: str, program: str) -> Run:
        return self.sweep([f"micro/{program}"], [], gpu=gpu)[f"micro/{program}",]
