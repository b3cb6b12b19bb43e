"""The files that ship with the product."""

from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).parent
ICON = FOLDER / "icon.svg"
ENTRY = FOLDER / "surrolab.desktop"
TICK = FOLDER / "tick.svg"


class Example(NamedTuple):
    title: str
    summary: str
    study: Path
    table: Path
    outputs: tuple[str, ...]
    fidelity: str = ""


class Guided(NamedTuple):
    title: str
    summary: str
    study: Path
    runs: int
    candidates: int


FISHERY = Guided(
    "An anchovy fishery, in five guided steps",
    "From 20 tied and categorical inputs to an optimal design, its runs, PLS and SI-VIP.",
    FOLDER / "examples" / "fishery.toml",
    790,
    6854,
)
PLUME = Example(
    "A pollutant plume reaching wells",
    "120 runs of MODFLOW 6, with 9 inputs and 4 outputs.",
    FOLDER / "examples" / "plume" / "plume.toml",
    FOLDER / "examples" / "plume" / "plume.csv",
    ("peak_near", "peak_side", "peak_far", "far_at_10_years"),
)
PATCHY = Example(
    "The same plume in a patchy aquifer",
    "A random field as an input, curves and a map as outputs, and a coarse and a fine grid.",
    FOLDER / "examples" / "patchy" / "patchy.toml",
    FOLDER / "examples" / "patchy" / "patchy.csv",
    ("near", "far", "plume"),
    "grid",
)
