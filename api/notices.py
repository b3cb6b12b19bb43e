"""How a result's notices reach a Python user."""

import pandas as pd

from surrolab.core.errors import warn
from surrolab.core.runs.table import Table


def shown(table: Table) -> pd.DataFrame:
    """As warnings at the user's own line, and in the frame's `attrs`."""
    warn(table.notices, depth=2)
    table.frame.attrs["notices"] = list(table.notices)
    return table.frame
