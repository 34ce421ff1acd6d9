"""Turns results into Markdown, and puts generated text into the manual's files."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from validation.results import Figure, Result, Table

SECTION = re.compile(r"(<!-- (\w+) -->\n)(.*?)(<!-- /\2 -->)", re.DOTALL)


def markdown(table: Table) -> str:
    heading, *rows = ("| " + " | ".join(row) + " |\n" for row in table)
    return heading + "|---" * len(table[0]) + "|\n" + "".join(rows)


def tables(results: Sequence[Result]) -> str:
    """The figures come first, in a table of their own."""
    found = [result for result in results if isinstance(result, list)]
    if rows := [result.row() for result in results if isinstance(result, Figure)]:
        found.insert(0, [("Measure", "Model", "Reference", "Source", "Error", "Allowed", "Met"),
                         *rows])
    return "\n" + "".join(markdown(table) + "\n" for table in found)


def sections(text: str) -> dict[str, str]:
    """What stands between <!-- PART --> and <!-- /PART -->, by part."""
    return {found[2]: found[3] for found in SECTION.finditer(text)}


def replace_sections(file: Path, texts: Mapping[str, str]) -> None:
    write(file, SECTION.sub(lambda found: found[1] + texts.get(found[2], found[3]) + found[4],
                            file.read_text()))


def write(file: Path, text: str) -> None:
    draft = file.with_suffix(".new")
    draft.write_text(text)
    draft.replace(file)
