"""The chosen kernel, drawn as its parameters move."""

import numpy as np
import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSlider, QWidget

from surrolab.core.analysis.texture import texture
from surrolab.core.extension import Kernel
from surrolab.desktop_app.plots.points import Curve, Curves
from surrolab.desktop_app.plots.surface import Surface
from surrolab.desktop_app.widgets.basics import button, column, halves, holding, label, named, row

_STEPS = 100
_SHORTEST, _LONGEST = 0.02, 0.6  # length scales, in ranges of the input
_LIMIT = 3  # standard deviations


class KernelView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._kernel: Kernel | None = None
        self._is_product, self._seed = False, 0
        self.curve = Curve("Correlation", "How alike the output is at two points so far apart.")
        self.paths = Curves("Random paths", "Outputs that this kernel finds plausible.")
        self.surface = Surface("A random surface", "The same, over two inputs.")
        self.length, self.shape = _slider("Length scale", 65), _slider("Shape", 90)
        self._length_text, self._shape_text = label(), label()
        self.again = button("Draw others")
        for slider in (self.length, self.shape):
            slider.valueChanged.connect(self._redraw)
        self.again.clicked.connect(self._draw_others)

        grid = halves(holding(column(self.curve, self.paths)), self.surface, 4)
        for text in (self._length_text, self._shape_text):
            text.setMinimumWidth(self.fontMetrics().horizontalAdvance("Length scale 0.000"))
        controls = row(self._length_text, self.length, self._shape_text, self.shape, self.again)
        self.setLayout(column(controls, grid))

    def draw(self, kernel: Kernel, form: str) -> None:
        form = kernel.default_form if form == "auto" else form
        self._kernel, self._is_product = kernel, form == "product" or kernel.radial_up_to < 2
        self._redraw()

    def _draw_others(self) -> None:
        self._seed += 1
        self._redraw()

    def _redraw(self) -> None:
        if not (kernel := self._kernel):
            return
        length = _SHORTEST * (_LONGEST / _SHORTEST) ** (self.length.value() / _STEPS)
        self._length_text.setText(f"Length scale {length:.2f}")
        given = kernel.shape_values()[:1]
        for widget in (self._shape_text, self.shape):
            widget.setVisible(kernel.shape is not None and not len(given))
        if shape := kernel.shape:
            moved = shape.low + (shape.high - shape.low) * self.shape.value() / _STEPS
            self._shape_text.setText(f"{shape.field.capitalize()} {moved:.2f}")
            kernel = kernel.with_shape(given if len(given) else np.array([moved]))

        drawn = texture(kernel, length, product=self._is_product, seed=self._seed)
        x, y = "distance ÷ range of the input", "correlation"
        self.curve.draw(pd.DataFrame({x: drawn.x, y: drawn.correlation}), x, y)
        self.curve.canvas.setYRange(min(drawn.correlation.min(), 0), 1)
        paths = {f"path {number}": path for number, path in enumerate(drawn.paths, start=1)}
        self.paths.draw(pd.DataFrame({"input": drawn.x, **paths}), "output")
        self.paths.canvas.setYRange(-_LIMIT, _LIMIT)
        self.surface.draw(drawn.surface, "first input", "second input", _LIMIT)


def _slider(name: str, value: int) -> QSlider:
    slider = named(QSlider(Qt.Orientation.Horizontal), name)
    slider.setMaximum(_STEPS)
    slider.setValue(value)
    return slider
