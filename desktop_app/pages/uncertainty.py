"""How the outputs vary, and how likely they are to pass a limit."""

import numpy as np
import pandas as pd

from surrolab.core.analysis.propagation import Propagation, readable
from surrolab.desktop_app.pages.page import StudyPage
from surrolab.desktop_app.plots.points import Band, Curve
from surrolab.desktop_app.study import Study
from surrolab.desktop_app.widgets.basics import column, halves, holding
from surrolab.desktop_app.widgets.panel import Panel, laws_field
from surrolab.desktop_app.widgets.table import TableView

_BINS = 24


class UncertaintyPage(StudyPage):
    stage = "Uncertainty"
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
        super().__init__(study, Panel("Options", "Propagate"), {"": holding(both)})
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
            headline = "Press Propagate." if study.result("model") else "Fit a model first."
            headline = "Working on it." if study.is_waiting("propagation") else headline
            self.tell("How the outputs vary", headline, shows=False)
            return
        answers, curves = found.answers.frame, found.curves.frame
        output = self.offer_outputs(list(answers["output"].unique()))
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
