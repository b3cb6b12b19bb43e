"""How the outputs vary, and how likely they are to pass a limit."""

import numpy as np
import pandas as pd

from surrolab.core.analysis.propagation import Propagation
from surrolab.core.analysis.statistics import readable
from surrolab.core.runs.quantities import Quantity
from surrolab.desktop_app.pages.page import StudyPage
from surrolab.desktop_app.plots.field import FieldPlot
from surrolab.desktop_app.plots.points import Band, Curve
from surrolab.desktop_app.study import Study
from surrolab.desktop_app.widgets.basics import column, halves, holding
from surrolab.desktop_app.widgets.panel import Panel, laws_field
from surrolab.desktop_app.widgets.table import TableView

_BINS = 24


class UncertaintyPage(StudyPage):
    kinds = ("propagation",)
    computes_on_sight = True
    next_step = "explore the model"

    def __init__(self, study: Study) -> None:
        self.density = Curve("Density", "Where the output most often lies.")
        self.cumulative = Band(
            "Share of the cases under a value", "The band is the model's own 95% interval."
        )
        self.table = TableView("Statistics")
        both = column(holding(halves(self.density, self.cumulative)), self.table)
        both.setStretch(0, 3)
        both.setStretch(1, 2)
        self.mean, self.spread = (FieldPlot("By the model's predictions alone.") for _ in range(2))
        self._single, self._field = holding(both), holding(halves(self.mean, self.spread))
        views = {"One output": self._single, "By place": self._field}
        super().__init__(study, Panel("Options", "Propagate"), views)
        self.panel.add_file("Laws", laws_field(study, "propagation"))
        self.panel.add_step(study, "propagation")
        self.panel.button.clicked.connect(lambda: self.compute("propagation"))

    def refresh(self) -> None:
        study = self.study
        found: Propagation | None = study.result("propagation")
        self.panel.button.setEnabled(bool(study.options("model").outputs))
        self.next_button.setVisible(found is not None)
        if found is None:
            self.offer_outputs([])
            self.tabs.hide()
            headline = "Press Propagate." if study.result("model") else "Fit a model first."
            headline = "Working on it." if study.is_waiting("propagation") else headline
            self.tell("How the outputs vary", headline, shows=False)
            return
        answers, curves = found.answers.frame, found.curves.frame
        fields = study.result("model").runs.fields if study.is_current("propagation") else ()
        output = self.offer_outputs([*(each.name for each in fields), *answers["output"].unique()])
        field = study.field(output) if found.fields else None
        self.offer_views({self._single: not field, self._field: bool(field)})
        if field and found.fields:
            self._draw_field(field, found.fields.frame.set_index("output"))
            headline = "Choose one of its places in the list for intervals and probabilities."
            self.tell(f"How {output} varies", headline, found.notices)
            return
        curve, name = curves[curves["output"] == output], study.labelled(output)
        edges = np.linspace(curve["value"].min(), curve["value"].max(), _BINS + 1)
        shares = np.diff(np.interp(edges, curve["value"], curve["share"]))
        steps = {name: edges.repeat(2), "share of the cases": np.r_[0, shares.repeat(2), 0]}
        self.density.draw(pd.DataFrame(steps), *steps)
        self.cumulative.draw(
            curve.drop(columns=["output", "trusted"]).rename(columns={"value": name}), name, "share"
        )
        self.table.show_frame(readable(answers[answers["output"] == output]))
        self.tell(f"How {output} varies", found.finding(output), found.notices)

    def _draw_field(self, field: Quantity, table: pd.DataFrame) -> None:
        outputs, name = self.study.result("model").runs.outputs, self.study.labelled(field.name)
        rows = table.loc[[outputs[at] for at in field.columns]]
        series = {str(statistic): values.to_numpy() for statistic, values in rows.items()}
        self.spread.draw("Standard deviation", field.places, {"sd": series.pop("sd")}, name)
        self.mean.draw("Mean" if field.is_map else "Mean and quantiles", field.places, series, name)
