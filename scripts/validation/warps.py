"""What resident warps and their schedulers earn."""

from itertools import pairwise
from math import inf
from statistics import geometric_mean

from validation.results import Figure, Results, Table
from validation.simulator import Simulator

POLICIES = ["lrr", "two-level", "oldest", "gto", "ccws"]


def little(simulator: Simulator) -> Results:
    program, warps = "micro/resident_warps 128", [1, 2, 4, 8, 16, 32, 64, 128]
    runs = simulator.sweep([program], ["sm.warps=" + ",".join(map(str, warps))],
                           ["sm.count=1", "sm.groups=128", "sm.registers=131072", "l1.kb=0"])
    # A line comes from L2 in 4 flits, and its first use is an integer instruction.
    laws = (("Multiply-adds", "multiply_adds", 1024, 4, 2.0),
            ("Lines from L2", "line_loads", 128, 230 + 3 + 4, 1 / 4))
    table: Table = [("A cycle, with resident warps", *map(str, warps))]
    for what, kernel, steps, latency, peak in laws:
        model = [128 * steps / runs[program, str(count)].launches(kernel)[-1]["cycles"]
                 for count in warps]
        law = [min(count / latency, peak) for count in warps]
        table += [(what, *(f"{rate:.3g}" for rate in model)),
                  (f"min(warps / {latency}, {peak:g})", *(f"{rate:.3g}" for rate in law))]
        points = [Figure(f"{what} a cycle, at the worst point ({count} warps)", rate, expected,
                         expected, "Little's law")
                  for count, rate, expected in zip(warps, model, law)]
        yield max(points, key=lambda point: abs(point.error()))
    yield table


def thrashing(simulator: Simulator) -> Results:
    sizes, limits = ["16", "32", "48", "80"], ["1", "2", "3", "4", "5"]
    program = "row_reuse"
    points = [f"{policy}:2" for policy in POLICIES] + [f"swl:{limit}" for limit in limits]
    runs = simulator.sweep([program], ["sm.scheduler:swl.warps=" + ",".join(points),
                                       "l1.kb=" + ",".join(sizes)])
    best = {size: min(limits, key=lambda limit: runs[program, "swl", limit, size].cycles())
            for size in sizes}
    rows = {policy: [runs[program, policy, "2", size] for size in sizes] for policy in POLICIES}
    rows["swl"] = [runs[program, "swl", best[size], size] for size in sizes]
    yield [("`row_reuse`: cycles (L1 hit rate)", *(f"{size} KiB of L1" for size in sizes)),
           *((f"`{policy}`", *(f"{run.cycles():,} ({run.kernels[0]['l1_hit_rate']:.0%})"
                               for run in row)) for policy, row in rows.items()),
           ("Its best `swl.warps`", *best.values())]

    for faster, slower in (("swl", "gto"), ("ccws", "gto"), ("gto", "lrr")):
        speedup = geometric_mean(slow.cycles() / fast.cycles()
                                 for fast, slow in zip(rows[faster], rows[slower]))
        yield Figure(f"`row_reuse`: speed of `{faster}` over `{slower}`, geometric mean", speedup,
                     1.05, inf, "Rogers et al., the order", 0)
    rises = [int(larger) - int(smaller) for smaller, larger in pairwise(best.values())]
    yield Figure("Rise of the best limit with L1, if it never falls",
                 sum(rises) if min(rises) >= 0 else 0, 1, inf, "Rogers et al., the order", 0)


def insensitive(simulator: Simulator) -> Results:
    # A scheduler has 8 warps, so a limit of 8 is none.
    points = [*((policy, "8") for policy in POLICIES), ("swl", "1")]
    kinds = {"vecadd 262144": "streaming", "bounce": "compute-bound", "blackscholes": "mixed"}
    runs = simulator.sweep(kinds, ["sm.scheduler:swl.warps=" + ",".join(map(":".join, points))])
    table: Table = [("Cycles", *(f"`{policy}`" for policy in POLICIES), "`swl`, 1 warp")]
    for program, kind in kinds.items():
        *loose, tight = cycles = [runs[program, *point].cycles() for point in points]
        table.append((f"`{program}`, {kind}", *(f"{each:,}" for each in cycles)))
        if kind != "mixed":
            yield Figure(f"Slowest policy over fastest, {kind}", max(loose) / min(loose), -inf,
                         1.05, "Rogers et al., the order", 0,
                         known_miss=0.08 if kind == "compute-bound" else 0)
            yield Figure(f"`swl` with 1 warp over the slowest, {kind}", tight / max(loose), 1, inf,
                         "Little's law", 0)
    yield table
