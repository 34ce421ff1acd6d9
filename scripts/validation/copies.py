"""Copies across the link."""

from validation.results import Figure, Results
from validation.run import MIB
from validation.simulator import Simulator


def pcie(simulator: Simulator) -> Results:
    program = "micro/copy_sizes 16384"
    rates = {("3", "8"): (6.62, 6.71), ("3", "16"): (12.99, 13.18), ("4", "16"): (25.99, 26.37)}
    runs = simulator.sweep([program], ["pcie.generation:pcie.lanes=3:8,3:16,4:16"], gpu="rtx2060")
    ways = {"from_device": "from the card", "to_device": "to the card"}
    for (generation, lanes), expected in rates.items():
        for (direction, way), rate in zip(ways.items(), expected):
            yield Figure(f"Gen {generation} ×{lanes}: 16 MiB {way}, GB/s",
                         runs[program, generation, lanes].copy_gbps(direction, 16 * MIB),
                         rate, rate, "pcie-model", 0.03)

    blocking_ns = runs[program, "3", "16"].blocking_write_ns()
    yield Figure("Gen 3 ×16: a blocking write of 16 MiB, GB/s", 16 * MIB / blocking_ns[16 * MIB],
                 12.2, 12.9, "real cards", 0, known_miss=0.02)
    yield Figure("Gen 4 ×16: a blocking write of 16 MiB, GB/s",
                 16 * MIB / runs[program, "4", "16"].blocking_write_ns()[16 * MIB], 24, 27,
                 "real cards", 0)
    yield Figure("Gen 3 ×16: a blocking write of 4 KiB, µs", blocking_ns[4096] / 1e3, 6, 7,
                 "gdrcopy")
    yield [("Blocking write on gen 3 ×16, KiB", *(f"{size // 1024:,}" for size in blocking_ns)),
           ("GB/s", *(f"{size / ns:.2f}" for size, ns in blocking_ns.items()))]
