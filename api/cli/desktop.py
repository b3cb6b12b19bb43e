"""surrolab desktop"""

import re
import sys
from argparse import ArgumentParser, Namespace

from platformdirs import user_data_path

from surrolab.core.errors import InputError
from surrolab.resources import ENTRY, ICON


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("--remove", action="store_true", help="take it out of the menu again")


def run(arguments: Namespace) -> None:
    if sys.platform in ("win32", "darwin"):
        raise InputError("The entry is for Linux desktops. Here, make a shortcut to surrolab.")
    entry = user_data_path() / "applications" / ENTRY.name
    icon = user_data_path() / "icons" / "hicolor" / "scalable" / "apps" / "surrolab.svg"
    text = ENTRY.read_text(encoding="utf-8").replace(
        "Exec=surrolab", f"Exec={_quoted(sys.executable)} -m surrolab"
    )
    try:
        for file, content in ((icon, ICON.read_bytes()), (entry, text.encode())):
            if arguments.remove:
                file.unlink(missing_ok=True)
            else:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content)
    except OSError as error:
        raise InputError(f"Cannot write {error.filename}: {error.strerror}.") from None
    print(f"{'Removed' if arguments.remove else 'Wrote'} {entry}.", file=sys.stderr)


def _quoted(path: str) -> str:
    """By the Desktop Entry Specification: as an argument, and then once more as a value."""
    argument = re.sub(r'["`$\\]', r"\\\g<0>", path)
    return '"' + argument.replace("\\", "\\\\").replace("%", "%%") + '"'
