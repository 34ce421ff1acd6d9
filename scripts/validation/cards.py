"""The real cards, their measurements, and which of those to compare with."""

import csv
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from validation.paths import CARD_SOURCES
from validation.run import Run
from validation.simulator import Simulator

Row = dict[str, str]

NAMES = {"rtx2060": "RTX 2060", "rtx3070ti": "RTX 3070 Ti", "rtx2080ti": "RTX 2080 Ti",
         "rtx3090": "RTX 3090", "g80": "G80"}
# The preset has the base clock, and the card was measured at its boost clock.
SETTINGS = {"rtx2060": ["sm.clock_mhz=1680"]}


def measured(program: str) -> list[Row]:
    with open(CARD_SOURCES / "measured" / f"{program}.csv", newline="") as table:
        return list(csv.DictReader(table))


def run_on(simulator: Simulator, card: str, commands: Sequence[str]) -> list[Run]:
    """Runs programs that the simulator has compiled."""
    runs = simulator.sweep(commands, [], SETTINGS.get(card, []), card, simulator.scratch)
    return [runs[command,] for command in commands]


@dataclass(frozen=True)
class Choice:
    """Where a list is empty, all are chosen."""

    cards: Sequence[str]
    kernels: Sequence[str]
    rows: Sequence[str]  # of the convolution: numbers from 1, "odd" or "even"
    waves: int

    def cards_among(self, cards: Iterable[str]) -> list[str]:
        return [card for card in cards if not self.cards or card in self.cards]

    def kernels_of(self, program: str) -> list[Row]:
        return [row for row in measured(program)
                if not self.kernels or row["kernel"] in self.kernels]

    def has_row(self, number: int) -> bool:
        return not self.rows or str(number) in self.rows or parity(number) in self.rows


def parity(number: int) -> str:
    return "odd" if number % 2 else "even"


def run_kernels(simulator: Simulator, choice: Choice, program: str,
                card: str) -> list[tuple[Row, Run]]:
    """Each chosen kernel of a program: its measurements, and its run."""
    rows = choice.kernels_of(program)
    if not rows or not choice.cards_among([card]):
        return []
    if not (simulator.scratch / program).exists():
        simulator.compile(f"{program}.cu", {program: []})
    return list(zip(rows, run_on(simulator, card, [f"{program} {row['kernel']}" for row in rows])))
