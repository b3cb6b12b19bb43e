"""The plugins: who provides which, what went wrong with any, and a switch for each provider."""

from PySide6.QtCore import QUrl, Signal
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QCheckBox, QFrame, QGridLayout, QWidget

from surrolab.core import wording
from surrolab.core.extension import registry
from surrolab.desktop_app.widgets.basics import (
    button,
    column,
    holding,
    label,
    row,
    scrolling,
    styled,
)


class PluginsPage(QWidget):
    changed = Signal()
    closed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.headline = label(wrap=True)
        self.switches: dict[str, QCheckBox] = {}
        self._cards = scrolling(QWidget())
        self.back, self.look_again = button("Done", "primary"), button("Look again")
        show_folder = button("Open the folder")
        self.back.clicked.connect(self.closed)
        self.look_again.clicked.connect(self._look_again)
        show_folder.clicked.connect(self._show_folder)
        place = label(
            f"A plugin is an installed package, or one .py file in {registry.folder()}",
            "quiet",
            wrap=True,
        )
        buttons = row(show_folder, self.look_again, None, self.back)
        content = holding(
            column(label("Plugins", "title"), self.headline, place, self._cards, buttons, margin=20)
        )
        content.setFixedWidth(900)
        self.setLayout(row(None, content, None))
        self._refresh()

    def _show_folder(self) -> None:
        registry.folder().mkdir(parents=True, exist_ok=True)
        QDesktopServices.openUrl(QUrl.fromLocalFile(registry.folder()))

    def _look_again(self) -> None:
        registry.look_again()
        self._refresh()
        self.changed.emit()

    def _switch(self, name: str, on: bool) -> None:
        try:
            registry.switch(name, on=on)
        finally:  # the box goes back if the choice could not be kept
            self._look_again()

    def _refresh(self) -> None:
        providers, self.switches = registry.providers(), {}
        self._cards.takeWidget().deleteLater()
        self._cards.setWidget(
            holding(column(*map(self._card, [*providers[1:], providers[0]]), None))
        )
        working = wording.count(sum(len(each.plugins) for each in providers), "plugin")
        faulty = [each.name for each in providers if each.problems]
        self.headline.setText(
            f"{working} in use."
            + f" Something is wrong in {wording.listing(faulty)}." * bool(faulty)
        )

    def _card(self, provider: registry.Provider) -> QFrame:
        is_built_in = provider.name == registry.BUILT_IN
        switch = self.switches[provider.name] = QCheckBox(
            provider.name.replace("&", "&&") + " (built in)" * is_built_in
        )
        switch.setChecked(provider.is_on)
        switch.setEnabled(not is_built_in)
        switch.toggled.connect(lambda on: self._switch(provider.name, on))
        grid = QGridLayout()
        grid.setContentsMargins(22, 0, 0, 0)
        for at, width in enumerate((70, 150, 1)):
            grid.setColumnMinimumWidth(at, width)
        grid.setColumnStretch(2, 1)
        for at, plugin in enumerate(provider.plugins):
            options = f" Options: {', '.join(plugin.model_fields)}." * bool(plugin.model_fields)
            cells = (
                label(plugin.kind, "quiet"),
                label(plugin.name),
                label(plugin.summary() + options, "quiet", wrap=True),
            )
            for position, cell in enumerate(cells):
                grid.addWidget(cell, at, position)
        problems = (
            label(text[0].upper() + text[1:], "problem", wrap=True) for text in provider.problems
        )
        card = styled(QFrame(), "card")
        card.setLayout(column(switch, grid, *problems, margin=12))
        return card
