"""Which kind of model predicts best, and whether more runs would help."""

from PySide6.QtWidgets import QWidget

from surrolab.core import wording
from surrolab.core.model.comparison.scores import Comparison
from surrolab.desktop_app import theme
from surrolab.desktop_app.pages.page import StudyPage
from surrolab.desktop_app.plots.points import Trail
from surrolab.desktop_app.plots.rows import Bars
from surrolab.desktop_app.study import Study
from surrolab.desktop_app.widgets.basics import halves, holding
from surrolab.desktop_app.widgets.panel import Panel
from surrolab.desktop_app.widgets.table import TableView

_TITLE = "Q², with 95% intervals"
_HELP = "On the same folds. The intervals show how much Q² depends on which runs were tested."
_STANDINGS = {"best": theme.GREEN, "as good": theme.BLUE, "worse": theme.GREY}


class ComparisonPage(StudyPage):
    kinds = ("comparison",)
    next_step = "see which inputs matter"

    def __init__(self, study: Study) -> None:
        self.overview, self.bars = Bars(_TITLE, _HELP), Bars(_TITLE, _HELP)
        self.learning = Trail("", "While it still rises, more runs would help.")
        self.table = TableView("Scores of the models")
        self._one = holding(halves(self.bars, self.learning))
        self._so_far: Comparison | None = None
        self._compared: int | None = None  # the step that it is of
        views: dict[str, QWidget] = {
            "All outputs": self.overview,
            "One output": self._one,
            "Table": self.table,
        }
        super().__init__(study, Panel("Options", "Compare"), views)
        self.panel.add_step(study, "comparison")
        self.panel.button.clicked.connect(lambda: self.compute("comparison"))
        self.overview.picked.connect(self._show_output)
        self.table.activated.connect(lambda index: self._show_output(index.row()))
        study.started.connect(lambda: self._on_snapshots([None]))
        study.worker.published.connect(self._on_snapshots)

    def _show_output(self, position: int) -> None:
        self.outputs.setCurrentIndex(position)
        self.turn_to(self._one)

    def _on_snapshots(self, snapshots: list[Comparison | None]) -> None:
        if self.study.running == "comparison":
            self._so_far, self._compared = snapshots[-1], self.study.id("comparison")
            self.schedule()

    def refresh(self) -> None:
        study, title = self.study, "Which model predicts best"
        is_running = study.running == "comparison"
        is_partial = is_running or (
            self._compared == study.id("comparison") and self.state() == "empty"
        )
        comparison: Comparison | None = self._so_far if is_partial else study.result("comparison")
        outputs = study.options("model").outputs
        self.panel.button.setEnabled(bool(outputs))
        self.tabs.setVisible(comparison is not None)
        self.next_button.setVisible(comparison is not None)
        if comparison is None:
            self.offer_outputs([])
            headline = "Press Compare to score each kind of model on the same folds."
            if study.is_waiting("comparison"):
                headline = "Every model is being fitted again without each fold."
            self.tell(title, headline if outputs else "Tick the outputs first.", shows=False)
            return

        has_several = len(outputs if is_partial else comparison.races) > 1
        self.offer_views({self.overview: has_several, self._one: True, self.table: True})
        output = self.offer_outputs(comparison.outputs, visible=self.view is self._one)
        headline = comparison.summary()
        if self.view is self.overview:
            self.overview.draw(comparison.by_output(), comparison.labels, "Q²", whole=1)
        elif self.view is self.table:
            self.table.show_frame(comparison.readable())
            headline += f" In the table, {comparison.KEY}"
        else:
            self._draw_one(comparison, output)
            title, headline = f"{title}: {output}", comparison.verdicts()[output]
        state = "So far" if is_running else "Stopped after"
        so_far = f"{state} {len(comparison.races)} of {wording.count(len(outputs), 'output')}."
        self.tell(title, headline, [*[so_far] * is_partial, *comparison.notices])

    def _draw_one(self, comparison: Comparison, output: str) -> None:
        names = {"q2": "Q²", "q2_low": "Q²_low", "q2_high": "Q²_high"}
        scores, learning = (
            table[table["output"] == output].drop(columns="output").rename(columns=names)
            for table in (comparison.scores, comparison.learning)
        )
        colours = [_STANDINGS.get(each, theme.GREY) for each in scores["standing"]]
        self.bars.draw(scores, ["Q²"], "Q²", colours, _STANDINGS, whole=1)
        self.learning.setVisible(not learning.empty)
        if not learning.empty:
            self.learning.title.setText(f"Learning curve of {learning['model'].iloc[0]}")
            self.learning.draw(learning, "runs", "Q²")
