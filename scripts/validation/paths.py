"""Where things lie."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("HEDDLE_BUILD", ROOT / "build")).resolve()
HEDDLE = BUILD / "bin/heddle"
PROGRAMS = BUILD / "benchmarks"
CARD_SOURCES = ROOT / "sw/benchmarks/cards"
PAGE = ROOT / "docs/validation.md"
PLOT = ROOT / "docs/validation.svg"
