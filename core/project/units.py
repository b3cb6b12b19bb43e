"""The unit of a column or a field, wherever a project states it."""

from surrolab.core.inputs.space import Space
from surrolab.core.model.surrogate import Surrogate
from surrolab.core.runs.table import Table


def unit_of(name: str, table: Table | None, study: Space | None, model: Surrogate | None) -> str:
    firsts = {e.name: model.runs.outputs[e.columns[0]] for e in model.runs.fields} if model else {}
    own = table.units.get(firsts.get(name, name), "") if table else ""
    return own or (study.as_given[name].unit if study and name in study.as_given else "")
