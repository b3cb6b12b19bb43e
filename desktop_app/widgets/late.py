"""A view that is built when it is first needed. Each plot takes 10 ms, and most are never seen."""

from collections.abc import Callable
from functools import cached_property
from typing import Generic, TypeVar

from PySide6.QtWidgets import QWidget

from surrolab.desktop_app.widgets.basics import column

View = TypeVar("View", bound=QWidget)


class Late(QWidget, Generic[View]):
    def __init__(self, build: Callable[[], View]) -> None:
        super().__init__()
        self._build = build

    @cached_property
    def built(self) -> View:
        self.setLayout(column(view := self._build()))
        return view
