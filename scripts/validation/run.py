"""Reads figures off a finished run."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

MIB = 1 << 20

Launch = dict[str, Any]


@dataclass(frozen=True)
class Run:
    """One program's statistics, and what it printed."""

    kernels: list[Launch]
    transfers: list[dict[str, Any]]
    profiles: list[dict[str, Any]]
    peaks: dict[str, float]
    output: str

    @staticmethod
    def read(folder: Path) -> "Run":
        file = json.loads((folder / "stats.json").read_text())
        return Run(file["kernels"], file["transfers"], file["profiles"], file["peaks"],
                   (folder / "output.txt").read_text())

    def printed(self, label: str) -> float:
        """The number on the line `LABEL: NUMBER UNIT`."""
        number, = re.findall(rf"^{label}: (\S+) ", self.output, re.MULTILINE)
        return float(number)

    def bound(self, kernel: str) -> str:
        return next(str(each["bound"]) for each in self.profiles if each["name"] == kernel)

    def launches(self, kernel: str) -> list[Launch]:
        return [launch for launch in self.kernels if launch["name"] == kernel]

    def cycles(self) -> int:
        return sum(launch["cycles"] for launch in self.kernels)

    def step(self, kernel: str, steps: int) -> float:
        """Cycles for each of the steps that the last launch took beyond the one before."""
        shorter, longer = self.launches(kernel)[-2:]
        return float(longer["cycles"] - shorter["cycles"]) / steps

    def gbps(self, kernel: str, useful_bytes: int) -> float:
        return useful_bytes / float(self.launches(kernel)[-1]["ns"])

    def copy_gbps(self, direction: str, size: int) -> float:
        return next(size / float(copy["ns"]) for copy in self.transfers
                    if (copy["direction"], copy["bytes"]) == (direction, size))

    def blocking_write_ns(self) -> dict[int, float]:
        """By size. Each size is written twice, and timed from one start to the next."""
        uploads = [copy for copy in self.transfers if copy["direction"] == "to_device"]
        return {first["bytes"]: second["start_ns"] - first["start_ns"]
                for first, second in zip(uploads[::2], uploads[1::2])}
