"""What all pages share: the answer first, then the evidence, then the next step."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

from PySide6.QtCore import QEvent, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSplitter, QStackedWidget, QTabBar, QWidget

from surrolab.desktop_app.driver import Driver
from surrolab.desktop_app.study import Study
from surrolab.desktop_app.widgets.basics import (
    Notices,
    button,
    column,
    combo,
    holding,
    label,
    named,
    refill,
    row,
    tip,
)
from surrolab.desktop_app.widgets.panel import Panel
from surrolab.desktop_app.widgets.table import TableView


class Page(QWidget):
    """It draws itself only while it is in sight, and once for any burst of changes."""

    next_step: ClassVar[str] = ""

    def __init__(self, panel: Panel, views: Mapping[str, QWidget]) -> None:
        super().__init__()
        self.panel = panel
        self.title, self.headline = label(style="title", wrap=True), label(wrap=True)
        self.notices = Notices()
        self.tabs = named(QTabBar(drawBase=False, expanding=False), "Views")
        self._views = QStackedWidget()
        for name, view in views.items():
            self.tabs.addTab(name)
            self._views.addWidget(view)
        self.outputs = combo("Output shown", 14)

        self.next_button = button(f"Next: {self.next_step} →", "link")

        self.toolbar = row(self.tabs, None, self.outputs)
        self.centre = centre = column(
            column(self.title, self.headline, spacing=4),
            self.notices,
            self.toolbar,
            self._views,
            self.next_button,
            margin=14,
        )
        policy = self._views.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self._views.setSizePolicy(policy)
        centre.setStretchFactor(self._views, 1)
        halves = QSplitter(childrenCollapsible=False)
        halves.addWidget(holding(centre))
        halves.addWidget(panel)
        halves.setStretchFactor(0, 1)
        halves.setSizes([1, panel.minimumWidth()])
        self.setLayout(row(halves))
        self.tabs.setVisible(len(views) > 1)
        self.next_button.setVisible(bool(self.next_step))
        self.outputs.hide()

        self._redraw = QTimer(self, singleShot=True, interval=0)
        self._redraw.timeout.connect(self._refresh_if_visible)
        for signal in (self.tabs.currentChanged, self.outputs.currentIndexChanged):
            signal.connect(self.schedule)

    def schedule(self) -> None:
        self._redraw.start()

    def _refresh_if_visible(self) -> None:
        if self.isVisible():
            self._views.setCurrentIndex(self.tabs.currentIndex())
            self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh_if_visible()

    def refresh(self) -> None:
        raise NotImplementedError

    @property
    def view(self) -> QWidget:
        return self._views.widget(self.tabs.currentIndex())  # type: ignore[return-value]

    def turn_to(self, view: QWidget) -> None:
        self._offer(view, is_offered=True)
        self.tabs.setCurrentIndex(self._views.indexOf(view))

    def _offer(self, view: QWidget, *, is_offered: bool) -> None:
        # Qt forgets that the tabs need laying out if one is set to what it already is.
        if self.tabs.isTabVisible(at := self._views.indexOf(view)) != is_offered:
            self.tabs.setTabVisible(at, is_offered)
            self.tabs.updateGeometry()

    def offer_views(self, offered: Mapping[QWidget, bool]) -> None:
        """Show the tabs of these views or not. If the current one goes, turn to the first."""
        if not offered[self.view]:
            self.turn_to(next(view for view, is_offered in offered.items() if is_offered))
        for view, is_offered in offered.items():
            self._offer(view, is_offered=is_offered)
        self.tabs.setVisible(sum(offered.values()) > 1)
        self._views.setCurrentIndex(self.tabs.currentIndex())

    def show_all_digits(self, all_digits: bool) -> None:
        for table in self.findChildren(TableView):
            table.show_all_digits(all_digits)

    def offer_outputs(self, names: Sequence[str], *, visible: bool = True) -> str:
        """Fill the list of outputs, and return the one that is chosen."""
        if list(names) != [self.outputs.itemText(at) for at in range(self.outputs.count())]:
            refill(self.outputs, names)
        self.outputs.setToolTip(tip(self.outputs.currentText()))
        self.outputs.setVisible(visible and len(names) > 1)
        return self.outputs.currentText()

    def tell(
        self, title: str, headline: str, notices: Sequence[str] = (), *, shows: bool = True
    ) -> None:
        """`shows`: whether there is anything to see under the text."""
        self.title.setText(title)
        self.headline.setText(headline)
        self.notices.tell(notices)
        self._views.setVisible(shows)


class StudyPage(Page):
    kinds: ClassVar[tuple[str, ...]]  # the steps that it shows
    needs_runs: ClassVar[bool] = True
    computes_on_sight: ClassVar[bool] = False

    def __init__(self, study: Study, panel: Panel, views: Mapping[str, QWidget]) -> None:
        super().__init__(panel, views)
        self.study = study
        study.changed.connect(self.schedule)

    @classmethod
    def state_in(cls, study: Study) -> str:
        if study.running in cls.kinds:
            return "running"
        states = ["fresh", *map(study.status, cls.kinds)]
        return "stale" if "stale" in states else states[-1]

    def state(self) -> str:
        return self.state_in(self.study)

    def takes(self, pasted: str) -> bool:
        """Whether it has put some pasted text into its own cells."""
        return False

    def takes_files(self, paths: Sequence[Path]) -> bool:
        """Whether it has a use of its own for files that are dropped on it."""
        return False

    def wanted_table(self) -> tuple[str, str] | None:
        """The step and the role that a table dropped here is for, if it is not new runs."""
        return None

    def receive(self, kind: str, role: str, source: str, content: Any) -> None:
        """What was read from a file for one of its steps."""
        self.study.attach(kind, role, source, content)

    def showEvent(self, event: QShowEvent) -> None:
        if self.computes_on_sight and not event.spontaneous():
            self.complete(self.kinds[-1])
        super().showEvent(event)

    def compute(self, kind: str) -> None:
        """With the options as they are typed, if they are sound."""
        if self.panel.commit():
            self.study.update(kind)

    def complete(self, kind: str) -> None:
        """Compute a step that the user has come to see, if a command left it undone."""
        is_ready = self.study.status("model") == "fresh" and not self.study.worker.is_busy
        if is_ready and self.study.status(kind) == "empty":
            self.study.update(kind)

    def tell(
        self, title: str, headline: str, notices: Sequence[str] = (), *, shows: bool = True
    ) -> None:
        if shows and self.state() == "stale":
            stale = f"Out of date: something has changed since. Press {self.panel.button.text()}."
            notices = [stale, *notices]
        super().tell(title, headline, notices, shows=shows)


class DrivenPage(StudyPage):
    """One that shows the simulator's work."""

    needs_runs = False

    def __init__(
        self, study: Study, driver: Driver, panel: Panel, views: Mapping[str, QWidget]
    ) -> None:
        super().__init__(study, panel, views)
        self.driver = driver
        driver.changed.connect(self.schedule)

    def event(self, event: QEvent) -> bool:
        """Back from another page or program, where the simulator's files may have been edited."""
        if event.type() in (QEvent.Type.Show, QEvent.Type.WindowActivate) and self.isVisible():
            self.driver.look(afresh=True)
        return super().event(event)
