"""The variants of a tuned convolution, each timed on a strip of its image."""

from collections.abc import Sequence

from validation.agreement import mean_error_percent, rank_correlation, worst
from validation.cards import NAMES, Choice, Row, measured, parity, run_on
from validation.results import Results, Table, Timing, at_least, at_most
from validation.run import Run
from validation.simulator import Simulator

MACROS = ("block_x", "block_y", "tile_x", "tile_y", "ldg")
RANK_CORRELATION = {"rtx2080ti": 0.9, "rtx3090": 0.8}
MEAN_ERROR_PERCENT = {"rtx2080ti": 15}
KNOWN_RANK_MISS = {"rtx2080ti": -0.09}
COUNTED_CARD = "rtx2080ti"


def shape(row: Row) -> Sequence[str]:
    return f"{row['block_x']}×{row['block_y']}", f"{row['tile_x']}×{row['tile_y']}"


def counters(row: Row, run: Run) -> Sequence[str]:
    """The strip's counts, scaled to the image, each beside the real card's."""
    strip = run.kernels[-1]
    scale = run.printed("image") / strip["groups"][0]

    def millions(model: int, card: str) -> str:
        return f"{model * scale / 1e6:.0f} / {int(card) / 1e6:.0f}"

    spills = (strip["stack_bytes"], int(row["local_load_sectors"]))
    return (f"{strip['registers']} / {row['registers']}",
            " / ".join("yes" if amount else "no" for amount in spills),
            millions(strip["warp_instructions"], row["warp_instructions"]),
            millions(strip["counters"]["shared.passes"], row["shared_load_passes"]))


def verdicts(card: str, timings: Sequence[Timing]) -> Results:
    variants = f"{len(timings)} variants"
    if card in MEAN_ERROR_PERCENT:
        yield at_most(f"{NAMES[card]}: mean absolute error of {variants}, %",
                      mean_error_percent(timings), MEAN_ERROR_PERCENT[card])
    if len(timings) > 1:
        yield at_least(f"{NAMES[card]}: rank correlation of {variants}", rank_correlation(timings),
                       RANK_CORRELATION[card], KNOWN_RANK_MISS.get(card, 0))


def halves(timings: dict[str, dict[int, Timing]]) -> Table:
    table: Table = [("Card", "Rows", "Mean absolute error", "Largest error", "Rank correlation")]
    for card, by_row in timings.items():
        for half in ("odd", "even"):
            if some := [each for number, each in by_row.items() if parity(number) == half]:
                table.append((NAMES[card], f"{len(some)} {half}",
                              f"{mean_error_percent(some):.1f}%",
                              f"{worst(some).error():+z.0%} ({worst(some).what})",
                              f"{rank_correlation(some):.2f}" if len(some) > 1 else ""))
    return table


def convolution(simulator: Simulator, choice: Choice) -> Results:
    cards = choice.cards_among(RANK_CORRELATION)
    if not cards:
        return
    rows = {number: row for number, row in enumerate(measured("convolution"), 1)
            if choice.has_row(number)}
    variants = {f"convolution_{number}": [f"-D{macro.upper()}={row[macro]}" for macro in MACROS]
                for number, row in rows.items()}
    simulator.compile("convolution.cu", variants)
    commands = [f"{program} {choice.waves}" for program in variants]
    runs = {card: dict(zip(rows, run_on(simulator, card, commands))) for card in cards}
    timings = {card: {number: Timing(f"row {number}", card, runs[card][number].printed("time"),
                                     float(row[f"{card}_us"])) for number, row in rows.items()}
               for card in cards}

    for card in cards:
        yield from verdicts(card, list(timings[card].values()))
        yield from timings[card].values()
    yield halves(timings)
    yield [("Row", "Block", "Tile", *(heading for card in cards for heading in
                                      (f"{NAMES[card]}: model, µs", "Card, µs", "Error"))),
           *((str(number), *shape(row), *(cell for card in cards
                                          for cell in timings[card][number].cells()))
             for number, row in rows.items())]
    if COUNTED_CARD in cards:
        yield [(f"Row: model / {NAMES[COUNTED_CARD]}", "Registers", "Spills",
                "Warp instructions, millions", "Shared passes, millions"),
               *((str(number), *counters(row, runs[COUNTED_CARD][number]))
                 for number, row in rows.items())]
