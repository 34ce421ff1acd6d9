"""Fast mode's estimates against timed mode."""

from math import inf
from statistics import fmean

from validation.paths import PROGRAMS
from validation.results import Figure, Results
from validation.simulator import Simulator


def fast(simulator: Simulator) -> Results:
    names = (PROGRAMS / "list.txt").read_text().split()[::3]
    cells: dict[str, list[str]] = {name: [] for name in names}
    for gpu in ("small", "rtx2060"):
        runs = simulator.sweep(names, ["mode=timed,fast"], gpu=gpu)
        ratios = {name: runs[name, "fast"].cycles() / runs[name, "timed"].cycles()
                  for name in names}
        for name, ratio in ratios.items():
            cells[name] += [f"{runs[name, 'timed'].cycles():,}", f"{ratio:.2f}"]
        yield Figure(f"`{gpu}`: mean absolute error of {len(names)} benchmarks, %",
                     100 * fmean(abs(ratio - 1) for ratio in ratios.values()), -inf, 25,
                     "timed mode", 0)
    yield [("Benchmark", "`small`: timed cycles", "Fast over timed", "`rtx2060`: timed cycles",
            "Fast over timed"), *((name, *row) for name, row in cells.items())]
