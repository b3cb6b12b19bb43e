"""The manual's examples run, and its reference is current."""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest

import surrolab as sl
from surrolab.resources import PLUME

from support import needs

ROOT = Path(__file__).parents[1]


def blocks(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


@pytest.fixture(autouse=True)
def example_files(surrolab):
    shutil.copy(PLUME.table, "runs.csv")
    shutil.copy(PLUME.table.with_suffix(".toml"), "study.toml")


def test_the_guide(surrolab):
    for line in (blocks("guide.md", "sh")[0] + blocks("tables.md", "sh")[0]).splitlines():
        surrolab(*shlex.split(line)[1:])
    assert len(sl.read_table("predicted.csv")["peak_far_high"]) == 120
    exec(blocks("guide.md", "python")[0], names := {})
    assert names["check"].q2 > 0.95


def test_the_comparison():
    exec(blocks("comparison.md", "python")[0], names := {})
    assert names["result"].scores["standing"][0] == "worse"


def test_the_study_file():
    Path("study.toml").write_text(blocks("studies.md", "toml")[0], encoding="utf-8")
    exec(blocks("studies.md", "python")[0], names := {})
    assert names["runs"].eval("sand + silt + clay").to_numpy() == pytest.approx(1)


def test_the_designs(surrolab):
    for line in blocks("designs.md", "sh")[0].splitlines():
        surrolab(*shlex.split(line)[1:])
    assert len(sl.read_table("more.csv")) == 20
    exec(blocks("designs.md", "python")[0], names := {})
    assert names["rows"].tolist() == [0, 10, 20]


def test_the_five_steps(surrolab):
    for line in blocks("pls.md", "sh")[0].splitlines():
        printed = surrolab(*shlex.split(line)[1:])
    assert "biomass: mortality matters most" in printed.out
    exec(blocks("pls.md", "python")[0], names := {})
    assert names["model"].descriptions_["biomass"].endswith("of 599 terms.")


def test_the_analyses(surrolab):
    printed = [
        surrolab(*shlex.split(e)[1:]) for e in blocks("sensitivity.md", "sh")[0].splitlines()
    ]
    assert "These interact: conductivity × kd" in printed[2].out
    printed = [surrolab(*shlex.split(e)[1:]) for e in blocks("answers.md", "sh")[0].splitlines()]
    assert "P(peak_far > 0.4) is" in printed[1].out
    exec(blocks("answers.md", "python")[0], names := {})
    assert names["best"]["peak_near"] > 0.999


def test_the_simulator(surrolab):
    needs("ngspice")
    Path("filter.toml").write_text(blocks("simulators.md", "toml")[0], encoding="utf-8")
    Path("filter.cir").write_text(blocks("simulators.md", "spice")[0], encoding="utf-8")
    for line in (blocks("simulators.md", "sh")[0] + blocks("adaptive.md", "sh")[0]).splitlines():
        surrolab(*shlex.split(line, comments=True)[1:])
    exec(blocks("simulators.md", "python")[0], names := {})
    assert names["runs"].eval("2 * 3.14159 * r * c * cutoff").to_numpy() == pytest.approx(1, 1e-3)
    exec(blocks("adaptive.md", "python")[0], names := {})
    assert names["found"].table["y"].min() == pytest.approx(-1, abs=1e-3)


def test_fields_and_fidelities(surrolab):
    for line in blocks("fields.md", "sh")[0].splitlines():
        printed = surrolab(*shlex.split(line)[1:])
    assert "far: conductivity matters most" in printed.out
    exec(blocks("fields.md", "python")[0], names := {})
    assert names["low"].shape == (3, 100)
    Path("study.toml").write_text(blocks("fields.md", "toml")[0])
    assert list(sl.read_space("study.toml").fields) == ["k"]
    exec(blocks("helped.md", "python")[0], names := {})
    assert names["fused"].helped_["y"]
    assert names["related"].helped_["fine"]


def test_sharing(surrolab):
    for line in blocks("sharing.md", "sh")[0].splitlines():
        surrolab(*shlex.split(line)[1:])
    exec(blocks("sharing.md", "python")[0], {})
    again = runpy.run_path("again.py")
    assert runpy.run_path("model.py")["predict"](again["X"]) == pytest.approx(
        again["y"]["peak_far"], abs=0.01
    )


def test_the_plugin(surrolab, add_plugin):
    add_plugin("cauchy.py", blocks("plugins.md", "python")[0])
    flags = "--outputs peak_near --study study.toml --kernel cauchy --tail 2"
    assert "peak_near  0.9" in surrolab("fit", "runs.csv", *flags.split()).out
    exec("\n".join(blocks("plugins.md", "python")), {"__name__": __name__})


def test_the_reference_is_current():
    maker = runpy.run_path(str(ROOT / "docs" / "make_reference.py"))
    assert maker["PAGE"].read_text(encoding="utf-8") == "\n".join(maker["lines"]()) + "\n"


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for target in re.findall(r"\]\(([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
