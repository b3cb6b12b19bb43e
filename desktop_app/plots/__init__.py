"""The plots. Each can be hovered, copied and saved."""

import PySide6  # noqa: F401  (pyqtgraph takes the Qt binding that is already imported)
