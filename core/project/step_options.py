"""What all kinds of step share."""

from typing import Any, ClassVar

from surrolab.core.options import Options, option


class StepOptions(Options):
    kind: ClassVar[str]
    result_type: ClassVar[type]

    def view(self, stored: Any) -> Any:
        """The result that readers get, from the one that is stored."""
        return stored


class Imported(StepOptions):
    """A step whose result came from outside, and is never computed again."""

    source: str = option("", "Source", "The name of the file that it came from.")
