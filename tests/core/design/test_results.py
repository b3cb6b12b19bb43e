"""Results in batches, beside their design."""

import numpy as np
import pandas as pd
import pytest

import surrolab as sl
from surrolab.core.design.planning import DesignOptions, make_plan
from surrolab.core.design.results import progress_in, with_results
from surrolab.core.inputs.study_file import as_space
from surrolab.core.runs.table import Table


def planned(runs, **method):
    options = DesignOptions(runs=runs, method={"name": "optimal", **method})
    return make_plan(
        options, as_space({"a": {"low": 0, "high": 1}, "g": 9.81}), None, None, sl.Handle()
    )


def added(plan, earlier=None, **columns):
    return with_results(plan, Table.of(pd.DataFrame(columns)), earlier)[0]


def test_a_batch_is_placed_only_where_that_is_sure():
    plan = planned(10)
    a = plan.runs.frame["a"].to_numpy()
    for first in (0, 1):
        table = added(plan, run=first + np.arange(3, 6), a=a[3:6].round(4), y=a[3:6])
        assert table.frame["y"].equals(table.frame["a"])
    with pytest.raises(sl.InputError, match="from 0 or from 1"):
        added(plan, run=[3, 4, 5], g=9.81, y=a[3:6])
    with pytest.raises(sl.InputError, match="10 rows and the outputs 5"):
        added(plan, row=range(5), y=a[5:])


def test_corrections_and_strangers_are_told():
    plan = planned(4)
    first = added(plan, y=[1.0, 2, 3, 4])
    second = added(plan, first, y=[1.0, 7, np.nan, 4])
    assert second.frame["y"].to_list() == [1, 7, 3, 4]
    assert second.notices == ("These results replace earlier ones for 1 run.",)
    assert "no runs of the design: 1 row" in added(plan, first, a=[0.25], y=[9.0]).notices[0]


def test_replicates_are_counted_one_by_one():
    plan = planned(12, repeats=True)
    a = plan.runs.frame["a"]
    some = added(plan, a=a[:8], y=np.arange(8.0))
    assert progress_in(plan, some).waiting.sum() == 4
    every = added(plan, some, a=a[8:], y=np.arange(8.0, 12))
    assert not progress_in(plan, every).waiting.any()
    both = added(plan, every, z=np.arange(12.0)).frame
    assert both["y"].to_list() == both["z"].to_list() == list(range(12))
