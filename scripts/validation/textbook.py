"""Sixteen textbook kernels, at their measured sizes."""

from validation.agreement import mean_error_percent, worst
from validation.cards import NAMES, Choice, run_kernels
from validation.results import Results, Table, Timing, at_most
from validation.simulator import Simulator

MEAN_ERROR_PERCENT = {"rtx2060": 12, "rtx3070ti": 15}
WORST_ERROR_PERCENT = 35
KNOWN_WORST_MISS = {"rtx3070ti": 0.55}


def textbook(simulator: Simulator, choice: Choice) -> Results:
    for card, allowed in MEAN_ERROR_PERCENT.items():
        timings = []
        table: Table = [(NAMES[card], "Model, µs", "Card, µs", "Error", "Registers",
                         "Warp instructions", "Bound by")]
        for row, run in run_kernels(simulator, choice, "textbook", card):
            timing = Timing(row["kernel"], card, run.printed("time"), float(row[f"{card}_us"]))
            launch = run.kernels[-1]
            timings.append(timing)
            table.append((f"`{timing.what}`", *timing.cells(), str(launch["registers"]),
                          f"{launch['warp_instructions']:,}", run.bound(launch["name"])))
        if not timings:
            continue
        yield at_most(f"{NAMES[card]}: mean absolute error of {len(timings)} kernels, %",
                      mean_error_percent(timings), allowed)
        yield at_most(f"{NAMES[card]}: largest error (`{worst(timings).what}`), %",
                      100 * abs(worst(timings).error()), WORST_ERROR_PERCENT,
                      KNOWN_WORST_MISS.get(card, 0))
        yield table
        yield from timings
