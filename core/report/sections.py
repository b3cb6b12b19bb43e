"""What a report says: the findings first, then what they rest on, and how to repeat them."""

import json
import platform
from collections.abc import Iterator
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd

from surrolab.core import wording
from surrolab.core.errors import InputError
from surrolab.core.handle import Handle
from surrolab.core.inputs.draft import Draft
from surrolab.core.model.surrogate import VERSIONS
from surrolab.core.report import evidence, figures
from surrolab.core.report.document import Block, Figures, Text, page
from surrolab.core.report.dossier import Dossier
from surrolab.core.runs.quantities import brief, quantities_of
from surrolab.core.runs.writer import write_whole

_FEW = 3  # outputs, which need no summary
_LONGEST = 400  # letters of a setting


def write_report(dossier: Dossier, path: Path, handle: Handle) -> None:
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(
            f"End {path.name} in .html. The window also writes PDF, as does a browser."
        )
    write_whole(path, page(dossier.title, blocks_of(dossier, handle)).encode())


def blocks_of(dossier: Dossier, handle: Handle) -> list[Block]:
    dossier, blocks = dossier.completed(handle), list[Block]()
    blocks += [Text(dossier.title, "h1"), Text(f"A study with surrolab, {date.today()}", "quiet")]
    sections = {
        "Findings": _findings,
        "Inputs": _inputs,
        "Design and runs": _runs,
        "How well the model predicts": evidence.validation,
        "Which inputs matter": evidence.indices,
        "How the outputs vary": evidence.propagation,
        "To repeat the study": _settings,
    }
    handle.begin("Writing the report", len(sections))
    for heading, section in sections.items():
        if own := list(section(dossier)):
            blocks += [Text(heading, "h2"), *own]
        handle.advance()
    return blocks


def _findings(dossier: Dossier) -> Iterator[Block]:
    if stale := [each.name for each in dossier.entries.values() if each.is_stale]:
        told = (
            f"Out of date: {wording.listing(stale)}. Something has changed since the results below."
        )
        yield Text(told, "notice")
    if not (model := dossier.result("model")):
        yield Text(f"{dossier.result('design').heading}. {dossier.result('design').finding}")
        return
    runs, held = model.runs, dossier.result("validation").by_name
    made = wording.count(model.runs_used, "run")
    inputs = wording.count(len(brief(runs.input_names)), "input")
    yield Text(
        f"From {made} of the simulator, a fast model was fitted that predicts "
        f"{wording.listing(held)} from {inputs}."
    )
    spread = dossier.result("propagation")
    if len(held) > _FEW:
        yield Text(" ".join(dossier.result("validation").summary()))
        yield Text(evidence.overall_finding(dossier))
    for name, each in held.items():
        yield Text(dossier.labelled(name), "h3")
        yield Text(f"{each.verdict} {evidence.index_finding(dossier, name)}")
        if spread and name in set(spread.answers.frame["output"]):
            yield Text(spread.finding(name))


def _inputs(dossier: Dossier) -> Iterator[Block]:
    model, study = dossier.result("model"), dossier.result("study")
    stated = study.as_given if study else {}
    rows = {name: {"unit": each.unit, "law": each.description} for name, each in stated.items()}
    for each in quantities_of(model.runs.input_names) if model else ():
        known, (low, high) = (
            model.runs.inputs[each.columns[0]],
            model.runs.ranges[:, each.columns[0]],
        )
        seen = (
            wording.listing(known.levels, 12)
            or f"{wording.number(low, 4)} to {wording.number(high, 4)}"
        )
        row = rows.setdefault(each.name, {"unit": dossier.unit(each.name), "law": "as in the runs"})
        row["in the runs"] = wording.count(len(each.columns), "term") if each.is_field else seen
    table = (
        pd.DataFrame.from_dict(rows, orient="index").fillna("").rename_axis("input").reset_index()
    )
    yield table.loc[:, (table != "").any()]
    if study and (rules := Draft.of(study).rules):
        yield pd.DataFrame(rules, columns=["rule", "definition"])


def _runs(dossier: Dossier) -> Iterator[Block]:
    model, plan = dossier.result("model"), dossier.result("design")
    if plan and model:  # else it stands under Findings
        yield Text(f"{plan.heading}. {plan.finding}")
    if simulator := dossier.entries.get("simulator"):
        yield Text(f"The project's simulator: {simulator.options.title}.")
    if model:
        table = dossier.entries["table"]
        yield Text(f"The table '{table.name}' has {wording.count(len(model.runs.x), 'row')}.")
        yield from (Text(each, "notice") for each in model.runs.notices)
        frame = pd.DataFrame(model.runs.x, columns=model.runs.input_names)
        names = [each.name for each in model.runs.inputs if not each.levels]
    else:
        frame, names = plan.runs.frame, [e for e in plan.varied if e not in plan.categorical]
    names = [name for name in names if np.ptp(frame[name].dropna())][:4]
    pairs = list(zip(names[::2], names[1::2], strict=False))
    yield Figures(
        [
            figures.scatter(
                f"The runs, by {a} and {b}",
                frame[a].to_numpy(float),
                frame[b].to_numpy(float),
                (dossier.labelled(a), dossier.labelled(b)),
            )
            for a, b in pairs
        ]
    )


def _settings(dossier: Dossier) -> Iterator[Block]:
    if model := dossier.result("model"):
        yield Text(f"The model was fitted by {model.versions}.")
    yield Text(
        f"This report was made by {VERSIONS}, pandas {pd.__version__} and Python "
        f"{platform.python_version()} on {platform.system()}. With the project file, "
        "surrolab export --script gives a Python script that repeats every step."
    )
    if any(each.is_stale for each in dossier.entries.values()):
        told = "These settings have changed since the results above, and will not give them again."
        yield Text(told, "notice")
    rows = []
    for kind, each in dossier.entries.items():
        options = each.options.model_dump(
            mode="json", exclude={"folder", "edited", "environment", "on"}
        )
        if kind == "model":
            options["outputs"] = list(dossier.result("validation").by_name)
            options["inputs"] = brief(model.runs.input_names)
            options["model"] = {"name": model.recipe.name} | model.recipe.model_dump(mode="json")
        if kind != "study" and (settings := ", ".join(_flat(options))):
            name = f"{kind}: {each.name}" if kind not in each.name else each.name
            rows.append((name, settings))
    yield pd.DataFrame(rows, columns=["step", "settings"])


def _flat(options: dict[str, object], above: str = "") -> Iterator[str]:
    for name, value in options.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{above}{name}.")
        elif value not in (None, "", []):
            text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            yield f"{(above + name).removesuffix('.name')} = {wording.shortened(text, _LONGEST)}"
