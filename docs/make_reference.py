"""Writes reference.md from the declarations of the options. A test fails when it is out of date."""

from pathlib import Path

from surrolab.cli.flags import every_choice, flag, meaning, shared
from surrolab.core.analysis.optimum import GoalOptions
from surrolab.core.extension import KINDS
from surrolab.core.project import steps
from surrolab.core.runs.edits import Edits
from surrolab.core.runs.reading.options import ReadOptions
from surrolab.core.simulator.venues import RunOptions

PAGE = Path(__file__).with_name("reference.md")
SECTIONS = {
    "Designs (`surrolab design`, `sl.design`)": steps.DesignStep,
    "Running (`surrolab run`, `adapt`, `sl.run`)": RunOptions,
    "Next runs (`surrolab suggest`, `adapt`, `sl.suggest`, `sl.adapt`)": steps.SuggestionStep,
    "Reading (`surrolab table`, `fit`, `predict`, `sl.read_table`)": ReadOptions,
    "Editing (`surrolab table`, `fit`)": Edits,
    "Fitting (`surrolab fit`, `sl.Auto`, `sl.Kriging`, `sl.PLS`…)": steps.FitStep,
    "Validation (`surrolab fit`, `sl.validate`)": steps.ValidationStep,
    "Parameters (`surrolab fit --parameters`, `sl.parameters`)": steps.ParametersStep,
    "Comparison (`surrolab compare`, `sl.compare`)": steps.ComparisonStep,
    "Sensitivity (`surrolab sensitivity`, `sl.sensitivity`)": steps.SensitivityStep,
    "Uncertainty (`surrolab propagate`, `sl.propagate`)": steps.PropagationStep,
    "Optimum (`surrolab optimise`, `sl.optimise`)": GoalOptions,
    "Prediction (`surrolab predict`)": steps.PredictionStep,
}


def lines():
    yield "# Options\n"
    yield "Made by `python docs/make_reference.py`. In Python, a flag's dashes are underscores,"
    yield "and a plugin's options go with its name, as in"
    yield '`kernel={"name": "power-exponential", "power": 1}`.'
    for title, step in SECTIONS.items():
        yield f"\n## {title}\n\n| Flag | In the window | Default | Meaning |\n|---|---|---|---|"
        for places in shared(step):
            option = places[0].declared
            defaults = dict.fromkeys(each.declared.default for each in places)
            is_shown = len(defaults) > 1 or option.default not in (None, ())
            default = " or ".join(f"`{each}`" for each in defaults) * is_shown
            text = meaning(places, "`")
            if len(choices := every_choice(places)) > 1:
                text += " " + ", ".join(f"`{each}`" for each in choices) + "."
            yield f"| `{flag(option.name)}` | {option.label} | {default} | {text} |"
    yield "\n## Built-in plugins\n\n| Kind | Name | Description |\n|---|---|---|"
    for kind in KINDS:
        for name, plugin in kind.variants().items():
            yield f"| {kind.kind} | `{name}` | {' '.join(plugin.__doc__.split())} |"


if __name__ == "__main__":
    PAGE.write_text("\n".join(lines()) + "\n", encoding="utf-8")
