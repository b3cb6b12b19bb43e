"""The version, and the entry in the desktop's menu."""

import configparser
import shlex
import sys
from importlib.metadata import version

import pytest

import surrolab as sl


def test_the_version(surrolab, capsys):
    with pytest.raises(SystemExit):
        surrolab("--version")
    assert (
        capsys.readouterr().out
        == f"surrolab {version('surrolab')}\n"
        == f"surrolab {sl.__version__}\n"
    )


@pytest.mark.skipif(sys.platform != "linux", reason="an entry of freedesktop.org")
def test_the_entry_comes_and_goes(surrolab, scratch, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(scratch))
    monkeypatch.setattr(sys, "executable", "/opt/my tools/python")
    surrolab("desktop")
    (entry := configparser.RawConfigParser()).read(scratch / "applications" / "surrolab.desktop")
    assert shlex.split(entry["Desktop Entry"]["Exec"]) == [sys.executable, "-m", "surrolab", "%f"]
    assert len(list(scratch.rglob("surrolab.svg"))) == 1
    surrolab("desktop", "--remove")
    assert not list(scratch.rglob("surrolab.*"))
