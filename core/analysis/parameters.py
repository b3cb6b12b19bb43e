"""What a model has learned: its coefficients and length scales, with their intervals."""

import pandas as pd

from surrolab.core import wording
from surrolab.core.handle import Handle
from surrolab.core.model.auto.ensemble import Ensemble
from surrolab.core.model.fitting import for_each
from surrolab.core.model.guarded import Guarded
from surrolab.core.model.jobs import Part
from surrolab.core.model.kriging.inference import Estimate, Method, estimates
from surrolab.core.model.kriging.process import Process
from surrolab.core.model.large import Refined
from surrolab.core.model.pls.latent import Latent
from surrolab.core.model.regression import Regression
from surrolab.core.model.surrogate import Surrogate
from surrolab.core.options import Options, option
from surrolab.core.runs.table import Table


class ParameterOptions(Options):
    information: Method = option(
        "fisher",
        "Parameter intervals",
        "From the expected curvature of the likelihood (Fisher), or from the observed one, prior "
        "included (Laplace).",
        expert=True,
    )


def parameter_table(surrogate: Surrogate, options: ParameterOptions, handle: Handle) -> Table:
    def rows_of(part: Part) -> list[tuple[object, ...]]:
        predictor, name = part.model, part.name
        while isinstance(predictor, Guarded | Refined):
            predictor = predictor.inner
        found: list[Estimate] = []
        if isinstance(predictor, Process):
            found = estimates(predictor, options.information, 0.95, handle)
        elif isinstance(predictor, Ensemble):
            # Of the heaviest member. Its other parameters are not in the units of the output.
            every = estimates(predictor.members[0].process, options.information, 0.95, handle)
            found = [each for each in every if each.kind not in ("trend", "deviation")]
        elif isinstance(predictor, Regression):
            found = list(predictor.estimates(0.95))
        elif isinstance(predictor, Latent):
            found = list(predictor.estimates())
        return [(name, *each) for each in found]

    outputs = surrogate.parts
    handle.begin("Weighing the parameters", len(outputs))
    rows = [row for some in for_each(rows_of, outputs, surrogate.runs, handle) for row in some]
    return Table.of(pd.DataFrame(rows, columns=["output", *Estimate._fields]))


def readable(parameters: pd.DataFrame) -> pd.DataFrame:
    """With each interval in words."""
    low, high = (parameters[end].map(wording.number).astype(str) for end in ("low", "high"))
    interval = parameters["status"].where(parameters["status"] != "", low + " to " + high)
    interval = interval.replace(" to ", "")
    return parameters[["output", "kind", "name", "estimate"]].assign(**{"95% interval": interval})
