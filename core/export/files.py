"""Writing what is exported."""

from pathlib import Path

from surrolab.core.errors import InputError
from surrolab.core.export import as_c, as_python, script
from surrolab.core.export.translation import translate
from surrolab.core.model.surrogate import Surrogate
from surrolab.core.project.project import Project
from surrolab.core.runs.writer import write_whole


def write_model(surrogate: Surrogate, path: Path) -> None:
    if not (language := {".py": as_python, ".c": as_c}.get(path.suffix.lower())):
        raise InputError(f"A model is exported as Python or C: end {path.name} in .py or .c.")
    write_whole(path, language.source(translate(surrogate)).encode())


def write_script(project: Project, path: Path) -> list[str]:
    """Gives notices."""
    if path.suffix.lower() != ".py" or path.stem == "surrolab":
        raise InputError(
            f"A script's name ends in .py, and is not surrolab.py, unlike {path.name}."
        )
    write_whole(path, script.source(project, path).encode())
    return ["Some steps are out of date, so the script may give other results."] * bool(
        project.stale()
    )
