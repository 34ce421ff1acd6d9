#!/usr/bin/env python3
"""Derives the coefficients of the single-precision functions, and prints them lowest first."""

import struct
from collections.abc import Callable
from math import asin, atan, cos, erf, erfc, exp, expm1, log, log1p, log2, pi, sin, sinh, sqrt, tanh

Curve = Callable[[float], float]
POINTS = 120


def to_float(value: float) -> float:
    return float(struct.unpack("f", struct.pack("f", value))[0])


def dot(first: list[float], second: list[float]) -> float:
    return sum(a * b for a, b in zip(first, second))


def project(columns: list[list[float]], goal: list[float]) -> tuple[float, list[float]]:
    """The last column's factor in the least-squares fit, and what that fit leaves of the goal."""
    while columns:
        first, *others = columns
        *factors, factor = (dot(first, each) / dot(first, first) for each in [*others, goal])
        columns = [[a - f * b for a, b in zip(each, first)] for f, each in zip(factors, others)]
        goal = [a - factor * b for a, b in zip(goal, first)]
    return factor, goal


def fit(name: str, terms: int, low: float, high: float, exact: Curve, lead: Curve, scale: Curve,
        variable: Curve) -> None:
    """Finds the P for which lead + scale P(variable) has the least worst error relative to exact.

    This is Lawson's method: least squares, with more weight each time where the error is large.
    Coefficients are rounded one by one, so that the later ones make up for it.
    """
    xs = [low + (high - low) * sin(pi / 2 * (i + 0.5) / POINTS) ** 2 for i in range(POINTS)]
    columns = [[scale(x) * variable(x) ** k / exact(x) for x in xs] for k in range(terms)]
    goal = [1 - lead(x) / exact(x) for x in xs]
    weights = [1.0] * POINTS
    coefficients = []
    while columns:
        for _ in range(10):
            *weighted, target = ([w * a for w, a in zip(weights, each)]
                                 for each in [*reversed(columns), goal])
            factor, errors = project(weighted, target)
            weights = [sqrt(abs(w * error)) for w, error in zip(weights, errors)]
            largest = max(weights)
            weights = [w / largest + 1e-6 for w in weights]
        coefficients.append(to_float(factor))
        goal = [a - coefficients[-1] * b for a, b in zip(goal, columns.pop(0))]
    print(f"{name}, within 2^{log2(max(abs(error) for error in goal)):.1f}:",
          ", ".join(f"{each:.9g}f" for each in coefficients))


def same(x: float) -> float:
    return x


def square(x: float) -> float:
    return x * x


def fit_odd(name: str, terms: int, high: float, exact: Curve, slope: float = 1) -> None:
    fit(name, terms, 0, high, exact, lambda x: slope * x, lambda x: x**3, square)


def erfc_numerator(t: float) -> float:
    """(x + 1/2) exp(x^2) erfc(x), at t = x / (x + 2)."""
    x = 2 * t / (1 - t)
    if x < 25:
        return (x + 0.5) * exp(x * x) * erfc(x)
    u = 1 / (2 * x * x)
    return (x + 0.5) * (1 - u * (1 - 3 * u * (1 - 5 * u * (1 - 7 * u)))) / (x * sqrt(pi))


def main() -> None:
    fit("expm1", 6, -0.41, 0.41, expm1, same, square, same)
    fit("log", 9, sqrt(0.5) - 1, sqrt(2) - 1, log1p, same, square, same)
    fit_odd("pow", 4, 3 - sqrt(8), lambda s: log2((1 + s) / (1 - s)), 2 / log(2))
    fit_odd("sin", 3, 0.79, sin)
    fit("cos", 4, 0, 0.79, cos, lambda _: 1, square, square)
    fit("sinpi", 4, 0, 0.25, lambda x: sin(pi * x), lambda x: to_float(pi) * x, same, square)
    fit("cospi", 4, 0, 0.25, lambda x: cos(pi * x), lambda _: 1, square, square)
    fit_odd("asin", 6, 0.57, asin)
    fit_odd("atan", 8, 1, atan)
    fit_odd("sinh", 3, 1, sinh)
    fit_odd("tanh", 5, 0.6, tanh)
    fit("erf below 1", 7, 0, 1, erf, same, same, square)
    # An error in the exponent counts as much as erfc is large.
    fit("erf above 1", 7, 1, 4, lambda x: 1 / erfc(x), lambda x: 1 / erfc(x) - log2(erfc(x)),
        lambda _: 1, lambda x: x - 1)
    fit("erfc", 11, 0, 1, erfc_numerator, lambda _: 0.5, same, lambda t: t - 0.5)


if __name__ == "__main__":
    main()
