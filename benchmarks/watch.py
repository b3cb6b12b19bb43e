"""Timing the window."""

import time

from PySide6.QtCore import QEventLoop, Qt, QTimer

from surrolab.desktop_app.worker import Worker


class Watch:
    """Runs the event loop, and keeps the longest time for which it did not turn."""

    def __init__(self):
        self.restart()

    def restart(self):
        self.longest, self._last = 0.0, time.perf_counter()

    def until(self, is_done):
        loop, timer = QEventLoop(), QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)

        def turn():
            now = time.perf_counter()
            self.longest, self._last = max(self.longest, now - self._last), now
            if is_done():
                loop.quit()

        timer.timeout.connect(turn)
        timer.start()
        loop.exec()

    def until_idle(self, window):
        """Gives the time at which the work ended. A page that redraws may start more."""

        def is_idle():
            return not any(each.is_busy for each in window.findChildren(Worker))

        while True:
            self.until(is_idle)
            ended = time.perf_counter()
            self.until(lambda: not is_idle() or time.perf_counter() > ended + 0.1)  # noqa: B023
            if is_idle():
                return ended

    def pause(self, seconds):
        end = time.perf_counter() + seconds
        self.until(lambda: time.perf_counter() > end)
