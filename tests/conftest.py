import os
from pathlib import Path

import pytest
from hypothesis import settings

from surrolab.core.extension import registry

import support

os.environ["SURROLAB_HOME"] = str(Path(__file__).with_name("no-such-home"))  # while collecting
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(monkeypatch, tmp_path_factory):
    """No test sees the user's own settings or plugins."""
    monkeypatch.setenv("SURROLAB_HOME", str(folder := tmp_path_factory.mktemp("home")))
    return folder


@pytest.fixture
def add_plugin(home):
    """Puts a file in the user's plugin folder."""

    def add(name, source):
        registry.folder().mkdir(exist_ok=True)
        (registry.folder() / name).write_text(source, encoding="utf-8")
        registry.look_again()

    yield add
    registry.look_again()


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real tables, which belong to others and are kept beside the project."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        if os.environ.get("CI"):
            pytest.fail(f"{folder} is missing")
        pytest.skip(f"{folder} is missing")
    return folder


@pytest.fixture
def scratch(monkeypatch, tmp_path):
    """The current folder, for a simulator that notes its processes."""
    monkeypatch.chdir(tmp_path)
    yield tmp_path
    for process in support.alive():
        process.kill()


@pytest.fixture
def surrolab(capsys, monkeypatch, scratch):
    """Runs a command in a scratch folder, and checks its exit status."""
    from surrolab.cli import main

    monkeypatch.setenv("SURROLAB_DEBUG", "1")

    def run(*arguments, status=0):
        found = main([str(each) for each in arguments])
        printed = capsys.readouterr()
        assert found == status, printed.err
        return printed

    return run
