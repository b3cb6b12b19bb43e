"""Sets up surrolab in .venv, with nothing but Python, and starts it.

python start.py              open the example
python start.py test         run the tests; further arguments go to pytest
python start.py ARGUMENTS    the same as `surrolab ARGUMENTS`
"""

import ctypes
import hashlib
import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

# What Qt's wheels expect of the system, and the Debian or Ubuntu package that has it.
QT_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
}


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def succeeds(*command: object) -> bool:
    return subprocess.call([str(part) for part in command], stdout=sys.stderr) == 0


def loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def install_system_packages(packages: "list[str]") -> None:
    if not packages:
        return
    say(f"Installing system packages: {' '.join(packages)}")
    apt = ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    needed = ["apt-get"]
    if os.geteuid() != 0:
        apt, needed = ["sudo", *apt], ["sudo", *needed]
    if all(map(shutil.which, needed)):
        succeeds(*apt, "update")
        if succeeds(*apt, "install", "-y", "--no-install-recommends", *packages):
            return
    say("They could not be installed. Ask for them, or for their like, if what follows fails.")


def install_product(extras: str) -> None:
    """Does nothing, and needs no network, once it has been done for this pyproject.toml."""
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()[:16]
    stamp = VENV / f"installed-{wanted}{extras}"
    if any(each.name.startswith(stamp.name) for each in VENV.glob("installed-*")):
        return
    say("Setting up .venv; the first time takes a minute or two.")
    if sys.platform == "linux" and not importlib.util.find_spec("ensurepip"):
        install_system_packages([f"python3.{sys.version_info.minor}-venv"])
    pip = (PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check")
    if not (
        succeeds(sys.executable, "-m", "venv", VENV) and succeeds(*pip, "-e", f"{ROOT}{extras}")
    ):
        sys.exit("The set-up failed: see above. It needs to reach a Python package index.")
    for old in VENV.glob("installed-*"):
        old.unlink()
    stamp.touch()


def main(arguments: "list[str]") -> int:
    if sys.version_info < (3, 11):  # noqa: UP036  (this file is what an older Python meets first)
        sys.exit("surrolab needs Python 3.11 or later.")
    is_test = arguments[:1] == ["test"]
    has_display = any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")))
    if sys.platform == "linux" and (is_test or has_display):
        install_system_packages([name for file, name in QT_LIBRARIES.items() if not loads(file)])
    install_product("[test]" if is_test else "")
    if is_test:
        return subprocess.call([PYTHON, "-m", "pytest", *arguments[1:]], cwd=ROOT)
    return subprocess.call([PYTHON, "-m", "surrolab", *(arguments or ["example"])])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(1)
