"""A run that is to be made, one that has been, and where those are kept."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

TRIAL = "trial"  # how the key of a trial run starts, which joins no table

Inputs = dict[str, float | str]
Reading = dict[str, float] | str  # numbers, by what their names end in; or why there are none


@dataclass(frozen=True)
class Run:
    key: str
    inputs: Inputs
    folder: str = ""
    seconds: float = 0.0
    fault: str = ""  # of its processes; the readings may find others
    is_timed_out: bool = False
    readings: dict[str, Reading] = field(default_factory=dict)  # by the digest of each rule


@dataclass(frozen=True)
class Order:
    key: str  # the same for the same inputs and the same simulator
    inputs: Inputs
    folder: Path  # to be made; if it is taken, a name like it

    def ended(self, folder: Path, seconds: float, fault: str) -> Run:
        return Run(self.key, self.inputs, str(folder), seconds, fault)

    def timed_out(self, folder: Path, limit: float) -> Run:
        fault = f"it timed out after {limit:g} s"
        return Run(self.key, self.inputs, str(folder), limit, fault, is_timed_out=True)


class Ledger(Protocol):
    """Safe to use from any thread."""

    @property
    def run_folders(self) -> Path:
        """Where new runs get their folders."""

    def versions(self) -> dict[str, int]:
        """How many runs each version of the simulator has made."""

    def runs(self, version: str) -> dict[str, Run]:
        """By their keys, the oldest first."""

    def keep_runs(self, version: str, runs: Iterable[Run]) -> None:
        """They are on disk when this returns."""
