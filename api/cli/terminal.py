"""Results go to standard output; progress and notices go to standard error."""

import json
import math
import signal
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import pandas as pd

from surrolab.core import wording
from surrolab.core.handle import Handle, Progress
from surrolab.core.runs.quantities import quantities_of


@contextmanager
def progress(*, in_a_log: bool = True) -> Iterator[Handle]:
    """A handle that draws a bar on a terminal, and names each activity in a log."""
    if not sys.stderr.isatty():
        yield Handle(
            lambda now: notify([f"{now.activity}…"] * (in_a_log and not now.done), prefix="")
        )
        return
    from rich import console, progress  # only a terminal needs it

    parts = (
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        progress.TimeRemainingColumn(),
    )
    with progress.Progress(
        "{task.description}", *parts, console=console.Console(stderr=True), transient=True
    ) as bar:
        task = bar.add_task("", total=None)

        def draw(now: Progress) -> None:
            if not now.done:
                bar.reset(task, total=now.total, description=now.activity)
            bar.update(task, completed=now.done)

        yield Handle(draw)


@contextmanager
def stopping_politely() -> Iterator[None]:
    """A batch job's time limit, or a terminal that closes, acts as Ctrl+C does. nohup is obeyed."""
    named = (getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name))
    fatal = [each for each in named if signal.getsignal(each) == signal.SIG_DFL]
    for each in fatal:
        signal.signal(each, signal.default_int_handler)
    try:
        yield
    finally:
        for each in fatal:
            signal.signal(each, signal.SIG_DFL)


def notify(notices: Iterable[str], prefix: str = "Note: ") -> None:
    for notice in notices:
        print(prefix + _printable(notice), file=sys.stderr)


def say(text: str = "") -> None:
    print(_printable(text))


def _printable(text: str) -> str:
    """A control character in a user's text must not drive the terminal."""
    return "".join(each if each.isprintable() else " " for each in text)


def print_json(table: pd.DataFrame) -> None:
    print(json.dumps(_plain(table.to_dict("records")), indent=2, ensure_ascii=False))


def nested(table: pd.DataFrame, outputs: Iterable[str]) -> pd.Series:
    """For each output, its rows as a list of records."""
    groups = {
        name: e.drop(columns="output").to_dict("records") for name, e in table.groupby("output")
    }
    return pd.Series([groups.get(name, []) for name in outputs])


def _plain(value: object) -> object:
    """pandas's own JSON rounds numbers, and Python's writes NaN, which is not JSON."""
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return None if isinstance(value, float) and not math.isfinite(value) else value


def print_record(table: pd.DataFrame) -> None:
    """Its one row, with a line for each column, and one for all those of a field."""
    [row], lines = table.to_numpy(object), []
    for each in quantities_of(list(table.columns)):
        own = row[each.columns]
        ends = [wording.number(e, 6) if isinstance(e, float) else e for e in (min(own), max(own))]
        lines.append(
            (
                each.name,
                f"{len(own):,} values, {ends[0]} to {ends[1]}" if each.is_field else ends[0],
            )
        )
    print_table(pd.DataFrame(lines, columns=["name", "value"]))


def print_table(table: pd.DataFrame) -> None:
    """Aligned columns, never cut or wrapped. Numbers get three significant digits."""
    aligned = []
    for name, column in table.items():
        cells = [str(name), *map(wording.number if column.dtype.kind == "f" else str, column)]
        width = max(map(len, cells))
        align = str.rjust if wording.are_figures(column.to_numpy()) else str.ljust
        aligned.append([align(cell, width) for cell in cells])
    for row in zip(*aligned, strict=True):
        say("  ".join(row).rstrip())
