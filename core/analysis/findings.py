"""Reading a table of indices: its columns, and what they say in words."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import pandas as pd

from surrolab.core import wording
from surrolab.core.analysis import term_findings
from surrolab.core.analysis.doubt import NO_FINDING
from surrolab.core.arrays import Array
from surrolab.core.errors import InputError
from surrolab.core.extension.index import NEGLIGIBLE, without_bounds
from surrolab.core.runs.quantities import Quantity
from surrolab.core.runs.raster import span_of

STANDINGS = ("unsure", "matters", "can be fixed")  # by an index's standing: 0, 1 and −1


def index_names(rows: pd.DataFrame) -> list[str]:
    """The indices in a result, without their bounds. The last one orders the rows."""
    return without_bounds(rows.select_dtypes("number").columns)


def rows_of(table: pd.DataFrame, *, pairs: bool = False) -> pd.DataFrame:
    """Its rows for single inputs and groups, or those for pairs, each with their own columns."""
    is_pair = table["partner"].notna() if "partner" in table else pd.Series(False, table.index)
    rows = table[is_pair == pairs].reset_index(drop=True)
    if pairs and "partner" in rows:
        rows.insert(2, "partner", rows.pop("partner"))
    return rows.dropna(axis="columns", how="all") if len(rows) else rows


def of_quantities(table: pd.DataFrame) -> pd.DataFrame:
    """Without the rows for the places of fields."""
    return table[table["field"] == ""].drop(columns="field") if "field" in table else table


def by_place(
    table: pd.DataFrame, field: Quantity, outputs: Sequence[str]
) -> tuple[str, dict[str, Array]]:
    """The ranking index, and each input's over a field: the strongest input first."""
    whole = rows_of(table[table["output"] == field.name])
    rows, name = table[(table["field"] == field.name) & table["trusted"]], index_names(whole)[-1]
    grid = rows.pivot(index="output", columns="input", values=name)
    grid = grid.reindex(index=[outputs[at] for at in field.columns], columns=whole["input"])
    return name, {str(each): values.to_numpy(float) for each, values in grid.items()}


def scale_of(indices: Mapping[str, Array]) -> tuple[float, float]:
    """One for all of them: from 0 to 1 if they are shares."""
    low, high = span_of(*indices.values())
    return (0, 1) if low > -0.5 and high < 1.5 else (low, high)


def chosen_rows(table: pd.DataFrame, by: str | None) -> pd.DataFrame:
    """Of any method's result: those that it is usually read by, or else by input or by pair."""
    if term_findings.is_of_terms(table):
        return term_findings.at_level(table, by or "term")
    if by not in (None, "input", "pair"):
        raise InputError(f"by: should be 'input' or 'pair', not {by!r}.")
    if by == "pair" and "total" not in table:
        raise InputError("Pairs come from the methods sobol and si-vip.")
    return rows_of(table, pairs=by == "pair")


def readable(rows: pd.DataFrame) -> pd.DataFrame:
    """One output's indices as text, each with its interval."""
    shown = {"input": rows["input"] + (" × " + rows["partner"] if "partner" in rows else "")}
    for name in index_names(rows):
        text = "{:z.3f}".format if rows[name].abs().max() < 10 else wording.number
        shown[name] = rows[name].map(text)
        if f"{name}_low" in rows:
            low, high = (rows[f"{name}_{end}"].map(text) for end in ("low", "high"))
            shown[name] += " (" + low + " to " + high + ")"
        shown[name] = shown[name].where(rows[name].notna(), "")
    return pd.DataFrame(shown | {name: rows[name] for name in ("verdict", "law") if name in rows})


def finding(rows: pd.DataFrame) -> str:
    """One output's indices: what matters, what can be fixed, and what these runs leave open."""
    if not rows["trusted"].all():
        return NO_FINDING
    name = index_names(rows)[-1]
    unsure, matter, idle = (rows[rows["verdict"] == each] for each in STANDINGS)
    sentences = ["No input surely matters."]
    if len(matter):
        first, *others = matter["input"]
        value = wording.number(matter[name].iloc[0], 2)
        then = f", then {wording.listing(others, most=5)}" * bool(others)
        sentences = [f"{first} matters most ({name} {value}){then}."]
    if len(idle):
        sentences.append(f"{wording.listing(idle['input'], most=4)} can be fixed.")
    doubts = [
        f"whether {wording.listing(unsure['input'], most=4)} matter{'s' * (len(unsure) == 1)}"
    ]
    doubts = doubts * bool(len(unsure)) + _alike(matter, name)
    if doubts:
        sentences.append(f"These runs cannot tell {', nor '.join(doubts)}.")
    return " ".join(sentences)


def _alike(rows: pd.DataFrame, name: str) -> list[str]:
    """The first two in the ranking of which each lies in the other's interval."""
    if f"{name}_low" not in rows:
        return []
    records = rows.head(4).to_dict("records")
    for a, b in pairwise(records):
        if a[f"{name}_low"] <= b[name] and a[name] <= b[f"{name}_high"] and a[name] * b[name] > 0:
            return [f"{a['input']} and {b['input']} apart"]
    return []


def pair_finding(pairs: pd.DataFrame) -> str:
    if not pairs["trusted"].all():
        return NO_FINDING
    name = index_names(pairs)[-1]
    is_sure = (pairs.get(f"{name}_low", pairs[name]) > 0) & (pairs[name] >= NEGLIGIBLE)
    sure = pairs[is_sure].head(3).to_dict("records")
    named = [f"{e['input']} × {e['partner']} ({wording.number(e[name], 2)})" for e in sure]
    return f"These interact: {wording.listing(named)}." if named else "No pair surely interacts."


def overall_finding(table: pd.DataFrame) -> str:
    """The indices of all outputs, in a sentence or two."""
    trusted, sentences = table[table["trusted"]], []
    leaders = (
        trusted[trusted["verdict"] == "matters"].groupby("output", sort=False)["input"].first()
    )
    if leads := [
        f"{e} leads {wording.count(n, 'output')}" for e, n in leaders.value_counts().items()
    ]:
        sentences.append(f"{wording.listing(leads[:3])}.")
    is_idle = (trusted["verdict"] == "can be fixed").groupby(trusted["input"], sort=False).all()
    if is_idle.any():
        sentences.append(f"{wording.listing(is_idle.index[is_idle], most=4)} can be fixed for all.")
    if len(doubted := table.loc[~table["trusted"], "output"].unique()):
        sentences.append(f"No finding for {wording.listing(doubted)}: the model predicts poorly.")
    return " ".join(sentences) or "No input surely matters."
