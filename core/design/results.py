"""Results that were computed elsewhere, put beside the runs of their design."""

import pandas as pd

from surrolab.core.design.plan import Plan
from surrolab.core.errors import InputError
from surrolab.core.runs import columns
from surrolab.core.runs.joining import join
from surrolab.core.runs.roles import likely_inputs
from surrolab.core.runs.table import Table


def with_results(plan: Plan, results: Table, existing: Table | None) -> tuple[Table, list[str]]:
    """All the runs, after those that existed, and the names of the outputs."""
    design = plan.runs.frame
    try:
        frame, added = join(design, results.frame)
    except InputError as error:
        if not all(columns.pair(plan.varied, results.names)):
            raise InputError(f"The results do not fit the design. {error}") from None
        # They hold their own inputs, so it does no harm that these are not the design's.
        frame = _spelt_as(design, results.frame)
        added = [name for name in frame.columns if name not in design]
    if not (added := likely_inputs(Table.of(frame[added]), ())[0]):
        raise InputError("The results have no column that the design lacks.")
    units = frame.attrs.get("units", {})
    if existing is not None:
        frame = pd.concat([_spelt_as(frame, existing.kept), frame], ignore_index=True)
    frame.attrs["units"] = units
    return Table.of(frame), added


def _spelt_as(model: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    names = columns.pair(list(table.columns), list(model.columns))
    spellings = {own: name for own, name in zip(table.columns, names, strict=True) if name}
    return table.rename(columns=spellings)
