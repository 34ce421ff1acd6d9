"""Draws simulated against measured time, as SVG.

The axes are fixed, so that one part's points can be replaced while the others' stay.
"""

from collections.abc import Iterator, Sequence
from math import log10
from pathlib import Path

from validation import page
from validation.cards import NAMES
from validation.results import Timing

TICKS = {10: "10 µs", 100: "100 µs", 1_000: "1 ms", 10_000: "10 ms", 100_000: "100 ms"}
# Okabe and Ito's colours, which the colour-blind can tell apart.
COLOURS = dict(zip(NAMES, ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#000000"), strict=True))
LEFT, TOP, SIDE = 80, 20, 400
RIGHT, BOTTOM = LEFT + SIDE, TOP + SIDE


def along(microseconds: float) -> float:
    """Pixels from the origin. A time beyond the axes lies on their edge."""
    share = log10(microseconds / min(TICKS)) / log10(max(TICKS) / min(TICKS))
    return SIDE * min(max(share, 0), 1)


def text(x: float, y: float, words: str, anchor: str = "middle") -> str:
    return f'<text x="{x:g}" y="{y:g}" text-anchor="{anchor}">{words}</text>'


def dot(x: float, y: float, card: str, title: str) -> str:
    return (f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3.5" fill="{COLOURS[card]}" fill-opacity="0.75">'
            f"<title>{title}</title></circle>")


def frame() -> Iterator[str]:
    yield '<rect width="100%" height="100%" fill="white"/>'
    for time, label in TICKS.items():
        x, y = LEFT + along(time), BOTTOM - along(time)
        yield f'<path d="M{x:g} {TOP}V{BOTTOM}M{LEFT} {y:g}H{RIGHT}" stroke="#ddd"/>'
        yield text(x, BOTTOM + 20, label)
        yield text(LEFT - 8, y + 4, label, "end")
    yield f'<path d="M{LEFT} {BOTTOM}L{RIGHT} {TOP}" stroke="#777"/>'
    yield text(LEFT + SIDE / 2, BOTTOM + 44, "Time measured on the real card (log scale)")
    upright = text(-(TOP + SIDE / 2), 18, "Time simulated by Heddle (log scale)")
    yield f'<g transform="rotate(-90)">{upright}</g>'


def legend() -> Iterator[str]:
    x, y = RIGHT + 24, TOP + 10
    for card, name in NAMES.items():
        yield dot(x, y, card, name)
        yield text(x + 12, y + 4, name, "start")
        y += 22
    yield f'<path d="M{x - 6} {y + 6}l12 -12" stroke="#777"/>'
    yield text(x + 12, y + 4, "Equal times", "start")


def dots(timings: Sequence[Timing]) -> str:
    return "".join(dot(LEFT + along(each.measured_us), BOTTOM - along(each.model_us), each.card,
                       f"{each.what}: {each.error():+z.0%}") + "\n" for each in timings)


def update(file: Path, part: str, timings: Sequence[Timing]) -> None:
    """Replaces one part's points."""
    parts = page.sections(file.read_text()) if file.exists() else {}
    parts[part] = dots(timings)
    page.write(file, "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{RIGHT + 130}" height="{BOTTOM + 56}" '
        'font-family="sans-serif" font-size="13">', *frame(), *legend(),
        *(f"<!-- {name} -->\n{parts[name]}<!-- /{name} -->" for name in sorted(parts)),
        "</svg>\n"]))
