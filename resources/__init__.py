"""The files that ship with the product."""

from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).parent
ICON = FOLDER / "icon.svg"
TICK = FOLDER / "tick.svg"


class Example(NamedTuple):
    title: str
    summary: str
    table: Path
    outputs: tuple[str, ...]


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
    "200 runs of a groundwater model, with 12 inputs and 5 outputs.",
    FOLDER / "examples" / "plume.csv",
    ("peak_near", "peak_side", "peak_far", "arrival_far", "exposure_far"),
)
