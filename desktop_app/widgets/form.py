"""Forms, made from the declaration of the options: a plugin gets its own with no Qt code."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QObject, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QFocusEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFormLayout,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QWidget,
)

from surrolab.core.options import Choice, Declared, OptionError, Options
from surrolab.core.project.step_options import StepOptions
from surrolab.desktop_app.study import Study
from surrolab.desktop_app.widgets.basics import combo, label, tip


class LinesEdit(QPlainTextEdit):
    editingFinished = Signal()

    def __init__(self) -> None:
        super().__init__(tabChangesFocus=True)
        self.setFixedHeight(3 * self.fontMetrics().height() + 10)

    def text(self) -> str:
        return self.toPlainText()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.editingFinished.emit()


Editor = QCheckBox | QComboBox | QLineEdit | LinesEdit


@dataclass
class _Field:
    declared: Declared
    editor: Editor
    problem: QLabel
    layout: QFormLayout
    variants: dict[str, list["_Field"]]  # the fields of each alternative
    absent: Choice | None = None  # a stored choice whose plugin is missing

    @property
    def chosen(self) -> list["_Field"]:
        is_combo = isinstance(self.editor, QComboBox)
        return self.variants.get(self.editor.property("currentText"), []) if is_combo else []

    def value(self) -> Any:
        match self.editor:
            case QCheckBox():
                return self.editor.isChecked()
            case QComboBox():
                name = self.editor.currentText()
                if not self.variants:
                    return self.declared.meant_by(name)
                return (
                    {"name": name, **_values(self.chosen)} if name in self.variants else self.absent
                )
        return self.declared.meant_by(self.editor.text().strip())

    def show(self, value: Any) -> None:
        with QSignalBlocker(self.editor):
            match self.editor:
                case QCheckBox():
                    self.editor.setChecked(bool(value))
                case QComboBox():
                    self.editor.removeItem(len(self.declared.choices))
                    self.editor.setCurrentText(value.name if self.variants else str(value))
                    if self.variants and type(value) not in self.declared.variants.values():
                        self.absent = value
                        self.editor.addItem(f"{value.name} (missing)")
                        self.editor.setCurrentIndex(self.editor.count() - 1)
                case LinesEdit():
                    self.editor.setPlainText("\n".join(value))
                case QLineEdit():
                    items = value if isinstance(value, tuple | list) else [value]
                    self.editor.setText(", ".join(str(item) for item in items if item is not None))
        for field in self.chosen:
            field.show(getattr(value, field.declared.name))

    def arrange(self, *, visible: bool) -> None:
        has_no_choice = isinstance(self.editor, QComboBox) and self.editor.count() == 1
        self.layout.setRowVisible(self.editor, visible and not has_no_choice)
        self.layout.setRowVisible(self.problem, visible and bool(self.problem.text()))
        for fields in self.variants.values():
            for field in fields:
                field.arrange(visible=visible and fields is self.chosen)

    def mark(self, reason: str) -> None:
        if reason != self.problem.text():
            self.problem.setText(reason)
            self.editor.setProperty("wrong", bool(reason))
            self.editor.style().polish(self.editor)


def _values(fields: list[_Field]) -> dict[str, Any]:
    return {field.declared.name: field.value() for field in fields}


def _in_use(fields: list[_Field]) -> Iterator[_Field]:
    for field in fields:
        yield field
        yield from _in_use(field.chosen)


class Form(QObject):
    """Edits some options. A wrong value is marked where it was typed, and not kept."""

    edited = Signal(object, str)  # the new options, and the label of the one that changed

    def __init__(
        self, options: Options, usual: QFormLayout, expert: QFormLayout, skip: Collection[str] = ()
    ) -> None:
        super().__init__(usual)
        self._options, self._layouts = options, (usual, expert)
        self._fields = [self._add(each) for each in options.declared() if each.name not in skip]
        self._fill()

    def _add(self, declared: Declared) -> _Field:
        layout, editor = self._layouts[declared.expert], _editor(declared)
        editor.setObjectName(declared.name)
        editor.setAccessibleName(declared.label)
        editor.setToolTip(tip(declared.help))
        if isinstance(editor, QCheckBox):
            layout.addRow(editor)
            editor.toggled.connect(lambda: self.commit(declared.label))
        else:
            caption = label(declared.label)
            caption.setToolTip(editor.toolTip())
            layout.addRow(caption, editor)
            edited = (
                editor.currentIndexChanged
                if isinstance(editor, QComboBox)
                else editor.editingFinished
            )
            edited.connect(lambda: self.commit(declared.label))
        problem = label(style="problem", wrap=True)
        layout.addRow(problem)
        variants = {
            name: [self._add(each) for each in variant.declared()]
            for name, variant in declared.variants.items()
        }
        field = _Field(declared, editor, problem, layout, variants)
        field.show(declared.type.choose(declared.default) if variants else declared.default)
        return field

    def commit(self, what: str = "options") -> QWidget | None:
        """Keep what was typed. If something is wrong, returns the editor that holds it."""
        try:
            options = self._options.parse(dict(self._options) | _values(self._fields))
        except OptionError as error:
            return self._mark(error)
        self._mark(None)
        if options != self._options:
            self._options = options
            self.edited.emit(options, what)
        return None

    def _mark(self, error: OptionError | None) -> QWidget | None:
        fields = list(_in_use(self._fields))
        at_fault = None
        if error:
            named = [field for field in fields if field.declared.name in error.path]
            at_fault = (named or fields)[-1]
        for field in fields:
            reason = error.reason if error and field is at_fault else ""
            field.mark(reason[:1].upper() + reason[1:])
        for field in self._fields:
            field.arrange(visible=True)
        return at_fault.editor if at_fault else None

    def show(self, options: Options, *, afresh: bool = False) -> None:
        """Only if they changed elsewhere, so that half-typed text survives a result."""
        if afresh or options != self._options:
            self._options = options
            self._fill()

    def hint(self, automatic: Mapping[str, str]) -> None:
        """Say what the options that are left automatic came to."""
        for field in self._fields:
            if isinstance(field.editor, QLineEdit):
                field.editor.setPlaceholderText(automatic.get(field.declared.name, "automatic"))

    def _fill(self) -> None:
        for field in self._fields:
            field.show(getattr(self._options, field.declared.name))
        self._mark(None)


class StepForm(QObject):
    """Keeps a form and the options of the shown step alike."""

    def __init__(self, form: Form, study: Study, kind: str) -> None:
        super().__init__(form)
        self._form, self._study, self._kind = form, study, kind
        self._owner = self._shown_owner()
        form.edited.connect(self._on_edited)
        study.changed.connect(self._on_changed)

    def _on_edited(self, options: StepOptions, what: str) -> None:
        self._study.edit(self._kind, options, f"change {what.lower()}")

    def _on_changed(self) -> None:
        before, self._owner = self._owner, self._shown_owner()
        self._form.show(self._study.options(self._kind), afresh=before != self._owner)

    def _shown_owner(self) -> int | None:
        return self._study.id(self._kind if self._kind in ("design", "simulator") else "model")


def _editor(declared: Declared) -> Editor:
    if declared.type is bool:
        return QCheckBox(declared.label.replace("&", "&&"))
    if declared.has_lines:
        return LinesEdit()
    if not declared.choices:
        return QLineEdit(placeholderText=declared.unset)
    box = combo(declared.label)
    box.addItems(declared.choices)
    for at, variant in enumerate(declared.variants.values()):
        box.setItemData(at, tip(variant.summary()), Qt.ItemDataRole.ToolTipRole)
    return box
