"""The sections of a report that show a model's validation and its analyses."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from surrolab.core.analysis import extremes, findings, term_findings
from surrolab.core.analysis.statistics import readable as readable_answers
from surrolab.core.design import terms
from surrolab.core.model.field.scores import HeldField
from surrolab.core.model.scores import HeldOut, score_table
from surrolab.core.report import figures
from surrolab.core.report.document import Block, Figures, Text
from surrolab.core.report.dossier import Dossier
from surrolab.core.report.figures import Figure
from surrolab.core.runs.raster import span_of

_MOST_DRAWN = 40  # outputs
_MOST_BARS, _MOST_MAPS = 12, 4
_ALONG = "time or place"


def _notices(notices: Iterable[str]) -> Iterator[Text]:
    return (Text(each, "notice") for each in notices)


def validation(dossier: Dossier) -> Iterator[Block]:
    if not (model := dossier.result("model")):
        return
    check = dossier.result("validation")
    yield Text(
        f"The model is {model.recipe.name}. It was checked on runs that it had not seen "
        f"({check.scheme}). Q² is the share of their variation that it predicts, RMSE its usual "
        "error, and coverage the share of them inside its 95% intervals."
    )
    yield score_table(check.scores())
    yield from _notices(
        [*(e for e in model.notices if e not in model.runs.notices), *check.notices]
    )
    shown = list(check.by_name.items())[:_MOST_DRAWN]
    yield Figures(
        [
            e
            for name, held in shown
            if len(held.rows)
            for e in _checks(held, name, dossier.labelled(name))
        ]
    )
    yield pd.DataFrame(
        list(model.descriptions.items())[:_MOST_DRAWN], columns=["output", "its model"]
    )
    if (suspects := dossier.result("suspects")) and not suspects.frame.empty:
        yield Text(extremes.finding(suspects.frame, model.recipe, "the option robust"))
        yield extremes.readable(suspects.frame)
    if comparison := dossier.result("comparison"):
        yield Text("Beside other kinds of model", "h3")
        yield Text(f"Q² on the same {comparison.scheme}, with 95% intervals. {comparison.KEY}")
        yield comparison.readable()


def _checks(held: HeldOut | HeldField, name: str, label: str) -> list[Figure]:
    if isinstance(held, HeldOut):
        names = f"observed {label}", "predicted"
        return [figures.scatter(name, held.observed, held.forecast.mean, names, ~held.inside)]
    at, places = np.argsort(held.run_errors)[len(held.rows) // 2], held.field.places
    mean, _, low, high = (each[at] for each in held.forecast)
    both = {"predicted": mean, "observed": held.observed[at]}
    if held.field.is_map:
        scale = span_of(*both.values())
        return [
            figures.colour_map(f"{label}: a typical run, {n}", places, e, scale)
            for n, e in both.items()
        ]
    return [
        figures.curves(f"{name}: a typical run", places[:, 0], both, (_ALONG, label), (low, high))
    ]


def index_finding(dossier: Dossier, output: str) -> str:
    table = dossier.result("sensitivity").frame
    if (rows := table[table["output"] == output]).empty:
        return ""
    if term_findings.is_of_terms(table):
        return term_findings.finding(rows)
    return findings.finding(findings.rows_of(rows))


def overall_finding(dossier: Dossier) -> str:
    if (table := findings.of_quantities(dossier.result("sensitivity").frame)).empty:
        return "No output varies."
    if term_findings.is_of_terms(table):
        return term_findings.overall_finding(table)
    return findings.overall_finding(findings.rows_of(table))


def indices(dossier: Dossier) -> Iterator[Block]:
    if not (found := dossier.result("sensitivity")) or found.frame.empty:
        return
    table, runs = findings.of_quantities(found.frame), dossier.result("model").runs
    by_terms, fields = term_findings.is_of_terms(table), {each.name: each for each in runs.fields}
    method = dossier.entries["sensitivity"].options.method
    yield Text(
        f"{_about(table, method.summary())} Each comes with its 95% interval, if it has one."
    )
    yield from _notices(found.notices)
    for output in table["output"].unique()[:_MOST_DRAWN]:
        rows = table[table["output"] == output]
        if not (by_terms or rows["trusted"].all()):  # a notice has said so
            continue
        yield Text(output, "h3")
        yield Text(index_finding(dossier, output))
        if by_terms:
            inputs, own = (term_findings.at_level(rows, level) for level in ("input", "term"))
            own = own.assign(input=own["input"].map(terms.readable))
            share = [term_findings.share_in(rows)]
            yield Figures([_bars("By input", inputs, share), _bars("By term", own, share)])
            yield term_findings.readable(rows, "input")
            continue
        inputs, pairs = findings.rows_of(rows), findings.rows_of(rows, pairs=True)
        names = findings.index_names(inputs)
        drawn = [
            _bars(output, inputs, [e for e in names if f"{e}_low" in inputs or e == names[-1]])
        ]
        if field := fields.get(output):
            index, values = findings.by_place(found.frame, field, runs.outputs)
            if field.is_map:
                scale = findings.scale_of(values)
                first = list(values.items())[:_MOST_MAPS]
                drawn += [
                    figures.colour_map(f"{index} of {n}", field.places, e, scale) for n, e in first
                ]
            else:
                drawn.append(
                    figures.curves("By place", field.places[:, 0], values, (_ALONG, index))
                )
        yield Figures(drawn)
        yield findings.readable(inputs).drop(columns="law")
        if len(pairs):
            yield Text(findings.pair_finding(pairs))


def _about(table: pd.DataFrame, summary: str) -> str:
    if term_findings.is_of_terms(table):
        return f"{summary} {term_findings.CAVEAT}"
    if "total" in table:
        return (
            "An input's first index is the share of the output's variance that it explains alone. "
            "Its total index adds its interactions with others."
        )
    is_shapley = "shapley" in table
    return (
        "A Shapley effect is an input's fair share of the output's variance."
        if is_shapley
        else summary
    )


def _bars(title: str, rows: pd.DataFrame, names: list[str]) -> Figure:
    rows = rows.head(_MOST_BARS)
    series = {
        e: rows.reindex(columns=[e, f"{e}_low", f"{e}_high"]).to_numpy(float).T for e in names
    }
    return figures.bars(title, rows["input"].to_list(), series)


def propagation(dossier: Dossier) -> Iterator[Block]:
    if not (found := dossier.result("propagation")):
        return
    yield from _notices(found.notices)
    answers, curves = found.answers.frame, found.curves.frame
    for output in answers["output"].unique()[:_MOST_DRAWN]:
        share, value, low, high = (
            curves.loc[curves["output"] == output, ["share", "value", "low", "high"]].to_numpy().T
        )
        names = "share of the cases under it", dossier.labelled(output)
        yield Text(output, "h3")
        yield Text(found.finding(output))
        yield Figures(
            [
                figures.curves(
                    "Quantiles, with a 95% band", share, {output: value}, names, (low, high)
                )
            ]
        )
        yield readable_answers(answers[answers["output"] == output])
