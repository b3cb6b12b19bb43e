"""Which simulators this user has agreed to run. A project cannot vouch for itself."""

from contextlib import suppress
from pathlib import Path

from surrolab.core.digests import digest
from surrolab.core.home import home
from surrolab.core.options import Options


def _note(simulator: Options) -> Path:
    return home() / "agreed" / digest(simulator.model_dump(mode="json", exclude_defaults=True))


def is_agreed(simulator: Options) -> bool:
    return _note(simulator).exists()


def agree(simulator: Options) -> None:
    with suppress(OSError):  # then the user is asked again
        _note(simulator).parent.mkdir(parents=True, exist_ok=True)
        _note(simulator).touch()
