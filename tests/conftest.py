import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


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
def surrolab(capsys, monkeypatch, tmp_path):
    """Runs a command in a scratch folder, and checks its exit status."""
    from surrolab.cli import main

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SURROLAB_DEBUG", "1")

    def run(*arguments, status=0):
        found = main([str(each) for each in arguments])
        printed = capsys.readouterr()
        assert found == status, printed.err
        return printed

    return run
