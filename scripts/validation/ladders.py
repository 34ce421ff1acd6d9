"""Two well-known series of tunings, in which each step must pay as it does on a real card."""

from itertools import pairwise

from validation.cards import NAMES, Choice, run_kernels
from validation.results import Results, Table, Timing, at_least, at_most
from validation.simulator import Simulator

# A step that gains less than this has not paid.
LEAST_GAIN = 1.01


def gains(speeds: dict[str, float], slow: str, fast: str, overall: float) -> Results:
    """Leaves out what the chosen kernels cannot show."""
    steps = {after: speeds[after] / speeds[before] for before, after in pairwise(speeds)}
    if steps:
        least = min(steps, key=lambda step: steps[step])
        yield at_least(f"Gain of the step that pays least (`{least}`)", steps[least], LEAST_GAIN)
    if slow in speeds and fast in speeds:
        yield at_least(f"Speed of `{fast}` over `{slow}`", speeds[fast] / speeds[slow], overall)


def sgemm(simulator: Simulator, choice: Choice) -> Results:
    best = "results_8x8_float4"
    gflops, stacks = {}, []
    table: Table = [("Step", "GFLOP/s", "Of the peak", "An A6000's GFLOP/s", "Registers",
                     "Stack, bytes", "Bound by")]
    for row, run in run_kernels(simulator, choice, "sgemm", "rtx2060"):
        step, launch = row["kernel"], run.kernels[-1]
        gflops[step] = run.printed("work") / run.printed("time") / 1e3
        share = gflops[step] / run.peaks["gflops"]
        stacks.append(launch["stack_bytes"])
        table.append((f"`{step}`", f"{gflops[step]:,.0f}", f"{share:.1%}",
                      f"{int(row['a6000_gflops']):,}", str(launch["registers"]),
                      str(launch["stack_bytes"]), run.bound(launch["name"])))
        if step == best:
            yield at_least(f"Share of the peak that `{best}` reaches, %", 100 * share, 55)
    if gflops:
        yield from gains(gflops, "coalesced", best, 4)
        yield at_most("Steps that spill", sum(stack > 0 for stack in stacks), 0)
        yield table


def reduction(simulator: Simulator, choice: Choice) -> Results:
    card, speeds = "g80", {}
    table: Table = [(NAMES[card], "Model, µs", "Card, µs", "Error", "Registers", "Bound by")]
    for row, run in run_kernels(simulator, choice, "reduction", card):
        timing = Timing(row["kernel"], card, run.printed("time"), float(row[f"{card}_us"]))
        launch = run.kernels[-1]
        speeds[timing.what] = 1 / timing.model_us
        table.append((f"`{timing.what}`", *timing.cells(), str(launch["registers"]),
                      run.bound(launch["name"])))
        yield timing
    if speeds:
        yield from gains(speeds, "divergent", "many_a_thread", 18)
        yield table
