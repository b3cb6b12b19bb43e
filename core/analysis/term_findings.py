"""Reading a table of indices by term: its rows at each level, and what they say in words."""

from functools import partial
from typing import Literal

import pandas as pd

from surrolab.core import wording
from surrolab.core.design import terms
from surrolab.core.errors import InputError
from surrolab.core.model.scores import DOUBTFUL, grade, q2_text

Level = Literal["term", "input", "pair"]

CAVEAT = (
    "The shares describe this design, not the inputs' own laws, and an idle input that is tied to "
    "an active one gets some."
)


def is_of_terms(table: pd.DataFrame) -> bool:
    return "level" in table


def share_in(table: pd.DataFrame) -> str:
    """The name of the index that ranks the rows."""
    return str(at_level(table, "input").columns[2])


def at_level(table: pd.DataFrame, level: str) -> pd.DataFrame:
    """Its rows, with the columns that mean something there."""
    if level not in ("term", "input", "pair"):
        raise InputError(f"by: should be 'term', 'input' or 'pair', not {level!r}.")
    rows = table[table["level"] == level].drop(columns="level").reset_index(drop=True)
    if "partner" in rows:
        rows.insert(2, "partner", rows.pop("partner"))
    return rows.dropna(axis="columns", how="all") if len(rows) else rows


def finding(rows: pd.DataFrame) -> str:
    """One output's indices in a few sentences, beside its Q²."""
    share, found, inputs = share_in(rows), at_level(rows, "term"), at_level(rows, "input")
    if grade(found["q2"][0]) in DOUBTFUL:
        return f"No finding: the model has only Q² {q2_text(found['q2'][0])} on unseen runs."
    sentence = f"{inputs['input'][0]} matters most ({inputs[share][0]:.0f}% with its interactions)"
    if also := inputs["input"][1:][inputs[share][1:] >= 5].to_list():
        sentence += f", then {wording.listing(also, most=5)}"
    return (
        f"{sentence}. The leading term is {terms.readable(found['input'][0])} "
        f"({found[share][0]:.0f}%). The model has Q² {q2_text(found['q2'][0])} on unseen runs."
    )


def overall_finding(table: pd.DataFrame) -> str:
    leaders = at_level(table, "input").groupby("output", sort=False).first()
    leads = (
        ("No finding for" if grade(each["q2"]) in DOUBTFUL else f"{each['input']} leads")
        + f" {output} (Q² {q2_text(each['q2'])})"
        for output, each in leaders.iterrows()
    )
    return f"{wording.listing(leads, most=4)}."


def readable(rows: pd.DataFrame, level: Level, most: int | None = None) -> pd.DataFrame:
    """As text, each index with its interval. `most` letters are allowed for a term."""
    rows = at_level(rows, level).drop(columns=["output", "q2"])
    shown = {
        level: rows.pop("input").map(partial(terms.readable, most=most) if level == "term" else str)
    }
    table = pd.DataFrame(shown)
    if "partner" in rows:
        table[level] += " × " + rows.pop("partner")
    for name in (each for each in rows.columns if not each.endswith(("_low", "_high"))):
        table[name] = rows[name].map("{:z.2f}".format, na_action="ignore")
        if f"{name}_low" in rows:
            low, high = (rows[f"{name}_{end}"].map("{:z.2f}".format) for end in ("low", "high"))
            table[name] += " (" + low + " to " + high + ")"
    return table.fillna("")
