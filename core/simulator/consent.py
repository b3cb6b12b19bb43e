"""Which simulators this user has agreed to run. A project cannot vouch for itself."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from surrolab.core.digests import digest
from surrolab.core.home import home
from surrolab.core.options import Options


def _note(simulator: Options) -> Path:
    return home() / "agreed" / digest(simulator.model_dump(mode="json", exclude_defaults=True))


def what_runs(simulator: Any) -> str:
    """All of its options that can make something run."""
    parts = {
        "Commands": simulator.command,
        "Python function": [simulator.function] * bool(simulator.function),
        "Environment": simulator.environment,
        "With the files of": [str(simulator.place(""))],
        "On": [f"{simulator.on.name} {simulator.on}"] * (simulator.on.name != "local"),
        **{
            f"The project's own {name}": text.splitlines()
            for name, text in simulator.edited.items()
        },
    }
    return "\n".join(
        f"{name}:\n    " + "\n    ".join(lines) for name, lines in parts.items() if lines
    )


def is_agreed(simulator: Options) -> bool:
    return _note(simulator).exists()


def agree(simulator: Options) -> None:
    with suppress(OSError):  # then the user is asked again
        _note(simulator).parent.mkdir(parents=True, exist_ok=True)
        _note(simulator).touch()
