"""Writes reference.md from the declarations of the options. A test fails when it is out of date."""

from pathlib import Path

from surrolab.cli.flags import flag, walk
from surrolab.core.extension import KINDS
from surrolab.core.project import steps
from surrolab.core.runs.edits import Edits
from surrolab.core.runs.reading.options import ReadOptions

PAGE = Path(__file__).with_name("reference.md")
SECTIONS = {
    "Reading (`surrolab table`, `fit`, `predict`, `sl.read_table`)": ReadOptions,
    "Editing (`surrolab table`, `fit`)": Edits,
    "Fitting (`surrolab fit`, `sl.Kriging`)": steps.FitStep,
    "Validation (`surrolab fit`, `sl.validate`)": steps.ValidationStep,
    "Parameters (`surrolab fit --parameters`, `sl.parameters`)": steps.ParametersStep,
    "Sensitivity (`surrolab sensitivity`, `sl.sensitivity`)": steps.SensitivityStep,
    "Prediction (`surrolab predict`)": steps.PredictionStep,
}


def lines():
    yield "# Options\n"
    yield "Made by `python docs/make_reference.py`. In Python, a flag's dashes are underscores."
    for title, step in SECTIONS.items():
        yield f"\n## {title}\n\n| Flag | In the window | Default | Meaning |\n|---|---|---|---|"
        for _, option, owner in walk(step):
            default = "" if option.default in (None, ()) else f"`{option.default}`"
            meaning = f"With `{owner}`. {option.help}" if owner else option.help
            if len(option.choices) > 1:
                meaning += " " + ", ".join(f"`{each}`" for each in option.choices) + "."
            yield f"| `{flag(option.name)}` | {option.label} | {default} | {meaning} |"
    yield "\n## Built-in plugins\n\n| Kind | Name | Description |\n|---|---|---|"
    for kind in KINDS:
        for name, plugin in kind.variants().items():
            yield f"| {kind.kind} | `{name}` | {' '.join(plugin.__doc__.split())} |"


if __name__ == "__main__":
    PAGE.write_text("\n".join(lines()) + "\n", encoding="utf-8")
