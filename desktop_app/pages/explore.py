"""The model, live: every output follows as an input is dragged."""

from typing import Any

import numpy as np
import pandas as pd
from PySide6.QtWidgets import QWidget

from surrolab.core import wording
from surrolab.core.analysis.doubt import Trust
from surrolab.core.analysis.exploring import Curve, Explorer
from surrolab.core.analysis.optimum import GoalOptions, best
from surrolab.core.arrays import Array
from surrolab.core.handle import Handle
from surrolab.core.model.predictor import Forecast
from surrolab.core.runs.quantities import Quantity
from surrolab.core.runs.raster import span_of
from surrolab.core.runs.writer import to_csv
from surrolab.desktop_app.pages.page import StudyPage
from surrolab.desktop_app.plots.contours import Contours
from surrolab.desktop_app.plots.field import FieldPlot
from surrolab.desktop_app.plots.profiles import Profiles, Track
from surrolab.desktop_app.study import Study
from surrolab.desktop_app.widgets.basics import button, column, combo, copy, holding, refill, row
from surrolab.desktop_app.widgets.panel import Panel
from surrolab.desktop_app.widgets.table import TableView
from surrolab.desktop_app.worker import Worker

_POLL = 2  # milliseconds


class ExplorePage(StudyPage):
    kinds = ()
    next_step = "write the report"

    def __init__(self, study: Study) -> None:
        self.profiles, self.effects, self.contours = Profiles(), Profiles(), Contours()
        self.profiles.title.setText("Through the current point, with 95% intervals")
        self.effects.title.setText("Mean over the other inputs, and its 10% to 90% range")
        self.across, self.up, self.shown = map(combo, ("Across", "Up", "What is mapped"))
        self.shown.addItems(["prediction", "error"])
        for at, each in enumerate((self.across, self.up, self.shown)):
            self.contours.header.insertWidget(2 + at, each)
        self.table, self.copy = TableView("The outputs at the current point"), button("Copy")
        views: dict[str, QWidget] = {
            "Profiles": self.profiles,
            "Main effects": self.effects,
            "Map": self.contours,
        }
        panel = Panel("Find the inputs that…", "Find", holding(column(self.table)))
        super().__init__(study, panel, views)
        self.field, self.doubt = (
            FieldPlot("Click a place, to see what moves it.") for _ in range(2)
        )
        self._fields = holding(row(self.field, self.doubt))
        self._fields.hide()
        self.centre.insertWidget(3, self._fields, 1)
        self._places: dict[str, int] = {}  # the one that is followed, in each field
        self._scales: dict[str, tuple[float, float]] = {}
        self.copy.setToolTip("Copy the current point, with its outputs")
        self.panel.footer.insertWidget(0, self.copy)
        self._goal = GoalOptions()
        self.panel.add_form(self._goal).edited.connect(lambda goal: setattr(self, "_goal", goal))

        self._painter, self._finder = Worker(self, _POLL), Worker(self)
        self.explorer: Explorer | None = None
        self._basis: tuple[object, ...] = ()
        self._drawn: tuple[object, ...] = ()
        self._notices: list[str] = []
        self._found: list[str] = []  # about the current point, if it was searched for
        self._effects: dict[int, dict[int, Curve]] = {}
        self.point: Array = np.empty(0)
        self._mapped: list[int] = []  # the two inputs of the map that is drawn

        for profiles in (self.profiles, self.effects):
            profiles.moved.connect(self._move)
        for plot in (self.field, self.doubt):
            plot.picked.connect(self._follow)
        self.contours.picked.connect(self._move_on_the_map)
        for each in (self.across, self.up, self.shown):
            each.currentIndexChanged.connect(self.schedule)
        self.table.clicked.connect(lambda index: self.outputs.setCurrentIndex(index.row()))
        self.panel.button.clicked.connect(self._find)
        self.copy.clicked.connect(self._copy)
        self._finder.busy_changed.connect(self.schedule)
        self._painter.failed.connect(self.schedule)
        for worker in (self._painter, self._finder):
            worker.failed.connect(study.worker.failed)

    @classmethod
    def state_in(cls, study: Study) -> str:
        return "empty"

    def _move(self, at: int, value: float) -> None:
        assert self.explorer is not None
        self.point, self._found = self.explorer.region.towards(self.point, at, value), []
        self.schedule()

    def _move_on_the_map(self, cell: int) -> None:
        assert self.explorer is not None
        values = self.contours.data.iloc[[cell], :2].to_numpy().T
        x, is_allowed = self.explorer.region.moved_both(self.point, self._mapped, values)
        if is_allowed[0]:
            self.point, self._found = x[0], []
            self.schedule()

    def _follow(self, place: int) -> None:
        self._places[self.outputs.currentText()] = place
        self.schedule()

    def _output(self, quantity: Quantity) -> int:
        return int(quantity.columns[self._places.get(quantity.name, 0)])

    def _copy(self) -> None:
        if self.explorer:
            copy(to_csv(self.explorer.described(self.point), "\t"))

    def _find(self) -> None:
        def arrive(found: tuple[Array, list[str]]) -> None:
            if self.explorer is explorer:
                self.point, self._found = found

        if (explorer := self.explorer) and self.panel.commit():
            goal = self._goal
            self.study.requested.emit()
            self._finder.start("", lambda handle: best(explorer, goal, handle), arrive)

    def _prepare(self, model: Any, space: Any) -> None:
        """Off the window's thread, since a large model must first be factorised."""
        validation = (
            self.study.result("validation") if self.study.is_current("validation") else None
        )

        def work(_: Handle) -> tuple[Explorer, Array, list[str]]:
            explorer = Explorer(model, space)
            return explorer, explorer.region.centre, Trust.of(model, validation).notices("curves")

        def ready(made: tuple[Explorer, Array, list[str]]) -> None:
            self.explorer, self.point, self._notices = made
            runs, telling = model.runs, model.runs.telling(1)
            self._places = {e.name: int(np.isin(e.columns, telling).argmax()) for e in runs.fields}
            self._scales = {e.name: span_of(runs.values[:, e.columns]) for e in runs.fields}
            names = [model.runs.input_names[at] for at in made[0].region.free]
            refill(self.across, names)
            refill(self.up, [*names[1:], names[0]])
            self.schedule()

        self._basis, self.explorer, self._effects, self._drawn, self._found = (
            (model, space),
            None,
            {},
            (),
            [],
        )
        self._painter.start("", work, ready)

    @property
    def _plane(self) -> list[int]:
        assert self.explorer is not None
        return [
            self.explorer.surrogate.runs.input_names.index(e.currentText())
            for e in (self.across, self.up)
        ]

    def refresh(self) -> None:
        model, space = self.study.result("model"), self.study.attached("sensitivity", "study")
        if model and not (self._basis and self._basis[0] is model and self._basis[1] is space):
            self._prepare(model, space)
        explorer = self.explorer if model else None
        self.panel.button.setEnabled(bool(explorer) and not self._finder.is_busy)
        if explorer is None:
            self.offer_outputs([])
            self._fields.hide()
            headline = "Getting ready." * self._painter.is_busy if model else "Fit a model first."
            self.tell("Explore the model", headline, shows=False)
            return
        self.offer_views(
            {self.profiles: True, self.effects: True, self.contours: len(explorer.region.free) > 1}
        )
        self.offer_outputs([each.name for each in model.runs.quantities])
        quantity = model.runs.quantities[self.outputs.currentIndex()]
        choices = (each.currentText() for each in (self.across, self.up, self.shown))
        wanted = self.view, self._output(quantity), self.point.tobytes(), *choices
        wanted += (self.study.status("model"), *self._found)
        if wanted != self._drawn and not self._painter.is_busy:
            self._drawn = wanted
            self._start(explorer, self.point, self._output(quantity))

    def _start(self, explorer: Explorer, point: Array, output: int) -> None:
        """One frame. The next is begun when it is drawn, from wherever the point then is."""
        view, plane, effects = self.view, self._plane, self._effects

        def compute(handle: Handle) -> Any:
            if view is self.effects:
                return effects.get(output) or explorer.main_effects(output, handle)
            if view is self.contours:
                return plane[0] != plane[1] and explorer.plane(point, plane[0], plane[1], output)
            return explorer.curves(point, output)

        def show(found: tuple[Any, Forecast]) -> None:
            if view is self.effects:
                effects[output] = found[0]
            if view is self.contours:
                self._mapped = plane
                self.contours.view.setVisible(bool(found[0]))
            self._show(explorer, view, point, output, *found)
            self.schedule()

        self._painter.start("", lambda handle: (compute(handle), explorer.at(point)), show)

    def _show(
        self, explorer: Explorer, view: QWidget, point: Array, output: int, drawn: Any, at: Forecast
    ) -> None:
        runs, label = explorer.surrogate.runs, self.study.labelled
        tracks = [Track(label(each.name), each.levels) for each in runs.inputs]
        name = label(runs.outputs[output])
        if isinstance(view, Profiles):
            y, means = runs.sample(output).y, np.concatenate([each.mean for each in drawn.values()])
            low, high = np.nanmin([y.min(), *means]), np.nanmax([y.max(), *means])
            view.draw(tracks, drawn, point, _rounded_out(low, high))
        elif drawn:
            *steps, forecast = drawn
            is_error, plane = self.shown.currentText() == "error", self._mapped
            z, title = (forecast.sd, f"sd of {name}") if is_error else (forecast.mean, name)
            made = runs.sample(output).x[:, plane]
            self.contours.draw(
                [tracks[each] for each in plane], steps, z, title, made, point[plane]
            )
        followed = list(map(self._output, runs.quantities))
        chosen = next(n for n, each in enumerate(runs.quantities) if output in each.columns)
        self._show_field(runs.quantities[chosen], at)
        mean, low, high = ([*map(wording.number, e[followed])] for e in (at.mean, at.low, at.high))
        names = [runs.outputs[each] for each in followed]
        intervals = [f"{a} to {b}" for a, b in zip(low, high, strict=True)]
        self.table.show_frame(
            pd.DataFrame({"output": names, "here": mean, "95% interval": intervals})
        )
        self.table.showColumn(2)
        if self.table.horizontalHeader().length() > self.table.viewport().width():
            self.table.hideColumn(2)  # the headline has the interval of the row that is clicked
        headline = f"At this point it is {mean[chosen]} ({intervals[chosen]})."
        headline += " Drag an input to move it." if drawn else " Choose two different inputs."
        notices = [*(self._found or explorer.cautions(point)), *self._notices]
        if self.study.status("model") == "stale":
            notices.insert(
                0, "The model is out of date: something has changed since it was fitted."
            )
        self.tell(f"What moves {name}", headline, notices)

    def _show_field(self, field: Quantity, at: Forecast) -> None:
        """On the scale of the runs, which holds still during a drag."""
        self._fields.setVisible(field.is_field)
        self.doubt.setVisible(field.is_map)
        if field.is_field:
            name, (mean, sd, low, high) = (
                self.study.labelled(field.name),
                np.array(at)[:, field.columns],
            )
            how: dict[str, Any] = {
                "scale": self._scales[field.name],
                "marked": self._places[field.name],
            }
            title = name if field.is_map else f"{name}, with its 95% band"
            self.field.draw(title, field.places, {name: mean}, name, band=(low, high), **how)
            if field.is_map:
                self.doubt.draw("Its standard deviation", field.places, {"sd": sd})


def _rounded_out(low: float, high: float) -> tuple[float, float]:
    """So that the scale reads well, and holds still during a drag."""
    if low == high:
        return low, high + 1
    step = 10 ** np.floor(np.log10(high - low)) / 2
    return np.floor(low / step) * step + 0.0, np.ceil(high / step) * step + 0.0
