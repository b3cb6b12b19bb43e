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


PLUME = Example(
    "A pollutant plume reaching wells",
    "200 runs of a groundwater model, with 12 inputs and 5 outputs.",
    FOLDER / "examples" / "plume.csv",
    ("peak_near", "peak_side", "peak_far", "arrival_far", "exposure_far"),
)
