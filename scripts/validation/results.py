"""What a part yields: figures that must be met, tables that explain them, and points to plot."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import inf

Table = list[Sequence[str]]


@dataclass(frozen=True)
class Figure:
    """A value of the model, which must lie within `tolerance` of the range `low` to `high`."""

    what: str
    model: float
    low: float
    high: float
    source: str
    tolerance: float = 0.1
    known_miss: float = 0  # an error up to this is still a miss, but one that the page explains

    def error(self) -> float:
        nearest = min(max(self.model, self.low), self.high)
        if nearest == self.model:
            return 0
        return self.model / nearest - 1 if nearest != 0 else inf

    def is_met(self) -> bool:
        return abs(self.error()) <= self.tolerance

    def is_known_miss(self) -> bool:
        return min(0, self.known_miss) <= self.error() <= max(0, self.known_miss)

    def reference(self) -> str:
        if self.high == inf:
            return f"at least {self.low:.4g}"
        if self.low == -inf:
            return f"at most {self.high:.4g}"
        return f"{self.low:.4g}" if self.low == self.high else f"{self.low:.4g} to {self.high:.4g}"

    def row(self) -> Sequence[str]:
        return (self.what, f"{self.model:.4g}", self.reference(), self.source,
                "" if self.error() == inf else f"{self.error():+z.1%}", f"{self.tolerance:.0%}",
                "yes" if self.is_met() else "**no**")


@dataclass(frozen=True)
class Timing:
    """One program's time on a preset, and on the card that the preset is named after."""

    what: str
    card: str
    model_us: float
    measured_us: float

    def error(self) -> float:
        return self.model_us / self.measured_us - 1

    def cells(self) -> Sequence[str]:
        return f"{self.model_us:,.1f}", f"{self.measured_us:,.1f}", f"{self.error():+z.0%}"


Result = Figure | Table | Timing
Results = Iterator[Result]


def at_least(what: str, model: float, low: float, known_miss: float = 0) -> Figure:
    return Figure(what, model, low, inf, "this project's aim", 0, known_miss)


def at_most(what: str, model: float, high: float, known_miss: float = 0) -> Figure:
    return Figure(what, model, -inf, high, "this project's aim", 0, known_miss)
