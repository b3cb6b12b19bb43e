"""A project as a Python script that repeats its steps."""

import keyword
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from surrolab.core import wording
from surrolab.core.inputs.study_file import as_mapping
from surrolab.core.model.estimator import Estimator
from surrolab.core.options import changes
from surrolab.core.project.project import Project
from surrolab.core.project.steps import SensitivityStep, ValidationStep
from surrolab.core.project.store import Step
from surrolab.core.runs.quantities import brief
from surrolab.core.version import VERSION

_OWN_NAMES = (
    "sl",
    "Path",
    "PROJECT",
    "print",
    "X",
    "y",
    "level",
    "noise",
    "finest",
    "name",
    "validation",
    "indices",
)


def source(project: Project, target: Path) -> str:
    """Steps that have never been computed are left out, but for those that a report adds."""
    place = Path(os.path.relpath(project.path.resolve(), target.resolve().parent)).as_posix()
    writer = _Writer(project)
    blocks = [
        f'"""Repeats a study of surrolab {VERSION}. Only its tables are read from the project."""',
        "from pathlib import Path",
        "import surrolab as sl",
        f"PROJECT = Path(__file__).parent / {place!r}",
        *("\n".join(writer.lines(id)) for id in list(project.steps)),
        "\n".join(writer.usual_analyses()),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _call(function: str, *arguments: str, **options: Any) -> str:
    parts = [*arguments, *(f"{name}={value!r}" for name, value in options.items())]
    if len(line := f"{function}({', '.join(parts)})") <= 80:
        return line
    return f"{function}(\n" + "".join(f"    {each},\n" for each in parts) + ")"


class _Writer:
    def __init__(self, project: Project) -> None:
        self._project, self._names = project, dict[int, str]()
        self._rows: dict[str, str] = {}  # of each model's runs in its table, as an expression
        self._fitted = 0  # the model whose runs are in X and y

    def lines(self, id: int) -> Iterator[str]:
        """Those of the steps that it reads come first."""
        step = self._project.steps[id]
        if id in self._names or step.origin is None:
            return
        wish = re.sub(r"\W+", "_", step.name, flags=re.ASCII).strip("_")
        wish = wish if wish.isidentifier() else f"{step.kind}_{wish}"
        self._names[id] = wording.unused(
            wish, {*self._names.values(), *_OWN_NAMES, *keyword.kwlist}
        )
        for read in step.reads.values():
            yield from self.lines(read)
        if step.kind in ("validation", "comparison"):
            yield from self._data(self._project.steps[step.reads["model"]], only_if_other=True)
        reads = {role: self._names.get(read) for role, read in step.reads.items()}
        options = self._project.options(id)
        yield from getattr(self, f"_{step.kind}")(self._names[id], step, options, **reads)

    def usual_analyses(self) -> Iterator[str]:
        """Of the latest model, where it lacks them."""
        project = self._project
        if not project.is_fitted:
            return
        fit = project.model()
        done = {
            e.kind for e in project.steps.values() if e.origin and e.reads.get("model") == fit.id
        }
        if "validation" not in done:
            yield from self._data(fit, only_if_other=True)
            yield from self._validated("validation", fit.id, ValidationStep())
        if "sensitivity" not in done:
            usual = SensitivityStep.usual(project.result(fit.id))
            study = self._names.get(fit.reads.get("study", 0), "")
            yield from self._sensitivity("indices", fit, usual, self._names[fit.id], study)

    def _table(self, name: str, step: Step, _: Any) -> Iterator[str]:
        yield f"{name} = {_call('sl.load_table', 'PROJECT', repr(step.name))}"

    def _study(self, name: str, step: Step, _: Any) -> Iterator[str]:
        study = as_mapping(self._project.result(step.id))
        yield f"{name} = {{"
        for section, content in study.items():
            if isinstance(content, dict):
                yield f"    {section!r}: {{"
                yield from (f"        {key!r}: {each!r}," for key, each in content.items())
                yield "    },"
            else:
                yield f"    {section!r}: {content!r},"
        yield "}"

    _inputs = _study

    def _design(
        self, name: str, _: Step, options: Any, inputs: str, **tables: str
    ) -> Iterator[str]:
        own = {key: value for key, value in changes(options).items() if key not in tables}
        given = (f"{role}={table}" for role, table in tables.items())
        yield f"{name} = {_call('sl.design', inputs, *given, **own)}"
        yield f"print({name}.finding)"

    def _data(self, model: Step, *, only_if_other: bool = False) -> Iterator[str]:
        if only_if_other and self._fitted == model.id:
            return
        self._fitted, table = model.id, self._names[model.reads["table"]]
        runs, options = self._project.result(model.id).runs, self._project.options(model.id)
        levels = {each.name: "category" for each in runs.inputs if each.levels}
        yield f"X = {_columns(table, runs.input_names)}" + f".astype({levels!r})" * bool(levels)
        yield f"y = {_columns(table, list(runs.outputs))}"
        if options.fidelity:
            yield f"level = {table}[{options.fidelity!r}]"
        if options.variances:
            yield f"noise = {table}[{list(options.variances)!r}]"

    def _more(self, model: int) -> list[str]:
        options = self._project.options(model)
        return ["level=level"] * bool(options.fidelity) + ["noise_variance=noise"] * bool(
            options.variances
        )

    def _model(self, name: str, step: Step, options: Any, table: str, **_: str) -> Iterator[str]:
        recipe, more = self._project.result(step.id).recipe, self._more(step.id)
        made = _call(f"sl.{Estimator.kind_for(recipe).__name__}", **changes(recipe))
        yield from self._data(step)
        self._rows[name] = f"{table}.index"
        if "level=level" in more and not recipe.takes_fidelities:
            frame = self._project.result(step.reads["table"]).frame
            row = int(self._project.result(step.id).runs.fidelity.argmax())
            finest = frame[options.fidelity].to_list()[row]
            yield f"finest = level == {finest!r}"
            self._rows[name] += f"[{table}[{options.fidelity!r}] == {finest!r}]"
            more[0] = "X[finest], y[finest]"
        else:
            more.insert(0, "X, y")
        yield f"{name} = {made}.fit({', '.join(more)})"

    def _validation(
        self, name: str, step: Step, options: Any, test: str = "", **_: str
    ) -> Iterator[str]:
        return self._validated(name, step.reads["model"], options, test)

    def _validated(self, name: str, id: int, options: Any, test: str = "") -> Iterator[str]:
        own, model = changes(options), self._names[id]
        own |= {"folds": "loo"} if own.pop("leave_one_out", False) else {}
        tested = [f"test=({test}, {test})"] * bool(test)
        more = self._more(id)
        yield f"{name} = {_call('sl.validate', model, 'X', 'y', *more, *tested, **own)}"
        yield f"print({name}.scores.to_string())"

    def _comparison(
        self, name: str, step: Step, options: Any, model: str, **_: str
    ) -> Iterator[str]:
        own = {key: value for key, value in changes(options).items() if key != "models"}
        models = f"[{', '.join([*map(repr, options.models), model])}]"
        level = (
            self._more(step.reads["model"])[:1]
            if self._project.options(step.reads["model"]).fidelity
            else []
        )
        yield f"{name} = {_call('sl.compare', 'X', 'y', models, *level, **own)}"
        yield f"print({name}.scores.to_string())"

    def _analysis(self, name: str, function: str, *arguments: str, **options: Any) -> Iterator[str]:
        yield f"{name} = {_call(f'sl.{function}', *filter(None, arguments), **options)}"
        yield f"print({name}.to_string())"

    def _parameters(self, name: str, _: Step, options: Any, model: str) -> Iterator[str]:
        return self._analysis(name, "parameters", model, **changes(options))

    def _suspects(self, name: str, _: Step, __: Any, model: str) -> Iterator[str]:
        found, printed = self._analysis(name, "suspects", model)
        renumbered = f'{name}["row"] = {self._rows[model]}[{name}["row"].astype(int) - 1] + 1'
        yield from (found, f"{renumbered}  # as in the project's table", printed)

    def _sensitivity(
        self, name: str, _: Step, options: Any, model: str, study: str = "", **__: str
    ) -> Iterator[str]:
        own = changes(options)
        if own.pop("pairs", False):
            yield from self._analysis(
                f"{name}_pairs", "sensitivity", model, study, by="pair", **own
            )
        yield from self._analysis(name, "sensitivity", model, study, **own)

    def _propagation(
        self, name: str, _: Step, options: Any, model: str, study: str = "", **__: str
    ) -> Iterator[str]:
        return self._analysis(name, "propagate", model, study, **changes(options))

    def _suggestion(
        self, name: str, _: Step, options: Any, model: str, study: str
    ) -> Iterator[str]:
        own = {key: e for key, e in changes(options).items() if key not in ("aim", "budget")}
        return self._analysis(name, "suggest", model, study, **own, **changes(options.aim))

    def _prediction(
        self, name: str, _: Step, options: Any, model: str, cases: str
    ) -> Iterator[str]:
        yield f"{name} = {model}.predict({cases})"
        yield f"{name}_low, {name}_high = {model}.predict_interval({cases}, {options.level})"
        yield f"print({name})"


def _columns(table: str, names: list[str]) -> str:
    """Those of a field are not listed one by one."""
    if (short := brief(names)) == names:
        return f"{table}[{names!r}]"
    return f"{table}[[name for name in {table} if name.rsplit('@', 1)[0] in {short!r}]]"
