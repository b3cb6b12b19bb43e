"""The status bar: the work under way with its Stop button, and where the project is kept."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QProgressBar, QStatusBar

from surrolab.core.handle import Progress
from surrolab.desktop_app.widgets.basics import button, holding, label, named, row, tip
from surrolab.desktop_app.worker import Worker


class StatusBar(QStatusBar):
    def __init__(self, *workers: Worker) -> None:
        """It shows the first of the workers that is busy."""
        super().__init__(sizeGripEnabled=False)
        self.activity, self._count, self.place = label(), label(style="quiet"), label(style="quiet")
        self._bar = named(QProgressBar(textVisible=False), "Progress")
        self._bar.setFixedSize(180, 10)
        self.stop = button("Stop")
        self._workers = workers
        self.stop.clicked.connect(self._stop)
        self._work = holding(row(self.activity, self._bar, self._count, self.stop))
        self.addWidget(self._work)
        self.addPermanentWidget(self.place)
        self.setContentsMargins(8, 0, 8, 0)
        self.setMinimumHeight(self.stop.sizeHint().height() + 8)
        self._work.hide()
        for worker in workers:
            worker.busy_changed.connect(lambda: self._work.setVisible(bool(self._shown())))
            worker.progressed.connect(partial(self._show_progress, worker))

    def _shown(self) -> Worker | None:
        return next((worker for worker in self._workers if worker.is_busy), None)

    def _stop(self) -> None:
        if worker := self._shown():
            worker.stop()

    def _show_progress(self, worker: Worker, now: Progress) -> None:
        if worker is not self._shown():
            return
        is_counted = now.total > 1
        self.activity.setText(now.activity)
        self._bar.setRange(0, now.total if is_counted else 0)
        self._bar.setValue(now.done)
        self._count.setText(f"{now.done} of {now.total}" if is_counted else "")

    def show_place(self, project: Path | None, *, is_unnamed: bool) -> None:
        text = "All saved. File > Save as gives it a name" if is_unnamed else "All saved"
        self.place.setText(text if project else "")
        self.place.setToolTip(tip(str(project)) if project else "")
