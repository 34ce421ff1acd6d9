"""The command line."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from validation.cards import NAMES, measured
from validation.paths import PROGRAMS


def parse(description: str | None, parts: Sequence[str]) -> argparse.Namespace:
    kernels = [row["kernel"] for program in ("textbook", "sgemm", "reduction")
               for row in measured(program)]
    rows = ["odd", "even", *(str(number + 1) for number in range(len(measured("convolution"))))]

    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts,
                        help="what to measure (default: all)")
    parser.add_argument("--jobs", type=int, metavar="N", default=2,
                        help="simulations at once (default: 2)")
    parser.add_argument("--keep", type=Path, metavar="FOLDER",
                        help="keep each run's statistics, as FOLDER/CARD/PROGRAM.json")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE",
                        help="change a parameter in every run; may be repeated")
    parser.add_argument("--update", action="store_true",
                        help="also write the tables and the plot of docs/validation.md")
    real = parser.add_argument_group("in the parts textbook, convolution, sgemm and reduction")
    real.add_argument("--cards", nargs="+", choices=NAMES, default=[], help="only these cards")
    real.add_argument("--kernels", nargs="+", choices=kernels, default=[], metavar="KERNEL",
                      help="only these kernels, by their names in the tables")
    real.add_argument("--rows", nargs="+", choices=rows, default=[], metavar="ROW",
                      help="only these variants of the convolution: odd, even, or numbers from 1")
    real.add_argument("--waves", type=int, metavar="N", default=2,
                      help="waves of blocks in the convolution's strip (default: 2)")

    options = parser.parse_args()
    if options.update and (options.set or options.cards or options.kernels or options.rows):
        parser.error("--update takes whole parts as they are: no --set, --cards, --kernels, --rows")
    if options.jobs < 1 or options.waves < 2:
        parser.error("--jobs must be at least 1, and --waves at least 2")
    if not (PROGRAMS / "list.txt").exists():
        parser.error("nothing is built yet; run scripts/setup")
    return options
