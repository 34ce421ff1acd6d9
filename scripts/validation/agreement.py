"""How well simulated times agree with measured ones."""

from collections.abc import Sequence
from math import nan
from statistics import StatisticsError, correlation, fmean

from validation.results import Timing


def mean_error_percent(timings: Sequence[Timing]) -> float:
    return 100 * fmean(abs(timing.error()) for timing in timings)


def worst(timings: Sequence[Timing]) -> Timing:
    return max(timings, key=lambda timing: abs(timing.error()))


def ranks(values: Sequence[float]) -> list[float]:
    """Equal values share the mean of their places."""
    order = sorted(values)
    return [order.index(value) + (order.count(value) - 1) / 2 for value in values]


def rank_correlation(timings: Sequence[Timing]) -> float:
    """Spearman's. It is not a number where there is no order, as with one timing."""
    try:
        return correlation(ranks([timing.model_us for timing in timings]),
                           ranks([timing.measured_us for timing in timings]))
    except StatisticsError:
        return nan
