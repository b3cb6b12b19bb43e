import numpy as np
import pandas as pd
import pytest

import surrolab as sl
from surrolab.resources import PLUME
from surrolab.resources.examples import plume

RUNS = sl.read_table(PLUME.table)
SPACE = sl.read_space(PLUME.table.with_suffix(".toml"))


def test_the_table_holds_the_simulators_results():
    computed = plume.simulate(RUNS[list(SPACE.inputs)])
    pd.testing.assert_frame_equal(computed, RUNS[list(PLUME.outputs)], rtol=1e-5)


def test_the_plume_holds_the_mass_that_has_not_decayed():
    case = RUNS[list(SPACE.inputs)][:1]
    when = np.searchsorted(plume.YEARS[:, 0], 3)
    x, y = np.linspace(-150, 450, 41), np.linspace(-90, 90, 25)
    field = [[plume.concentration(case, a, b)[when, 0] for b in y] for a in x]
    p = case.iloc[0]
    dissolved = np.trapezoid(np.trapezoid(field, y), x) * p.porosity * p.thickness / 1000
    retardation = 1 + p.density * p.kd * plume.SORPTION[p.matrix] / p.porosity
    left = p.mass * 0.5 ** (plume.YEARS[when, 0] / p.half_life)
    assert dissolved * retardation == pytest.approx(left, rel=1e-3)


def test_the_surrogate_ranks_the_inputs_as_the_simulator_does():
    model = sl.Kriging().fit(RUNS[list(SPACE.inputs)], RUNS[["arrival_far"]])
    found, true = (
        sl.sensitivity(subject, SPACE, samples=samples)
        .query("output == 'arrival_far'")
        .set_index("input")["total"]
        for subject, samples in ((model, 4096), (plume.simulate, 512))
    )
    assert found.to_dict() == pytest.approx(true.to_dict(), abs=0.05)
