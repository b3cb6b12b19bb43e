"""The example, with MODFLOW 6 itself."""

import json
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import surrolab as sl
from surrolab.resources import PATCHY, PLUME

from support import needs

RUNS, OUTPUTS = sl.read_table(PLUME.table), list(PLUME.outputs)


@pytest.fixture(autouse=True)
def modflow(scratch):
    needs("mf6")


def test_the_table_holds_its_results():
    found = sl.run(PLUME.study, RUNS[:4])
    pd.testing.assert_frame_equal(found[OUTPUTS], RUNS[OUTPUTS][:4], rtol=1e-3)


def test_so_does_that_of_the_patchy_aquifer_whose_two_grids_agree():
    stored = sl.read_table(PATCHY.table).query("grid == 'fine'")[:1]
    found = sl.run(PATCHY.study, pd.concat([stored, stored.assign(grid="coarse")]))
    outputs = stored.loc[:, "near@60":].columns
    fine, coarse = found[outputs].to_numpy()
    assert fine == pytest.approx(stored[outputs].iloc[0], rel=0.006, abs=1e-5)
    assert 0.01 < np.linalg.norm(fine - coarse) / np.linalg.norm(fine) < 0.3


def test_with_no_recharge_or_pumping_it_follows_the_textbook_plume():
    """A mass released in uniform flow spreads as a Gaussian; the leak is a sum of such."""
    case = RUNS[:1].assign(recharge=0, pumping=0, dispersivity=20, transverse_ratio=0.2)
    p, days = case.iloc[0], np.arange(1.0, 7305)
    retardation = 1 + 1.7 * p.kd / p.porosity
    speed = p.conductivity * 2.4 / 585 / p.porosity / retardation
    along, across = 4 * 20 * speed * days, 4 * 4 * speed * days
    exponent = -((330 - speed * days) ** 2) / along - 30**2 / across
    pulse = np.exp(exponent - np.log(2) * days / 365.25 / p.half_life) / np.sqrt(along * across)
    pulse *= p.leak / (np.pi * p.porosity * retardation * 20)
    peak = np.convolve(pulse, np.ones(730)).max()
    assert sl.run(PLUME.study, case)["peak_far"][0] == pytest.approx(peak, rel=0.15)


def test_from_a_design_to_the_indices_by_the_readmes_commands(surrolab):
    readme = (Path(__file__).parents[2] / "README.md").read_text(encoding="utf-8")
    for line in readme.split("```sh\n")[2].partition("```")[0].splitlines():
        surrolab(*shlex.split(line, comments=True)[1:])
    indices = pd.DataFrame(json.loads(surrolab("sensitivity", "plume.surrolab", "--json").out))
    totals = indices.query("output == 'peak_far'").set_index("input")["total"]
    assert totals.idxmax() == "kd"
    # Concentrations are in proportion to the leak, whose own share follows from the mean and sd.
    y, spread = RUNS["peak_far"], (100 / 150) ** 2 / 12
    assert totals["leak"] == pytest.approx(
        spread / (1 + spread) * (y**2).mean() / y.var(), abs=0.05
    )
