"""What can be said about a file when the reader cannot tell, and what the reader gives back."""

import codecs
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

import pandas as pd
from pydantic import AfterValidator, BeforeValidator

from surrolab.core.options import OptionError, Options, option

SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "spaces": " "}
DECIMALS = {"point": ".", "comma": ","}


def _by_name(names: dict[str, Any]) -> BeforeValidator:
    """Also takes the character itself."""
    return BeforeValidator(lambda given: next((n for n in names if names[n] == given), given))


def _known(encoding: str) -> str:
    try:
        return codecs.lookup(encoding).name
    except LookupError:
        raise OptionError(f"there is no encoding '{encoding}'.") from None


class ReadOptions(Options):
    separator: Annotated[
        Literal["auto", "comma", "semicolon", "tab", "bar", "spaces"], _by_name(SEPARATORS)
    ] = option("auto", "Separator", "What stands between two cells.")
    decimal: Annotated[Literal["auto", "point", "comma"], _by_name(DECIMALS)] = option(
        "auto", "Decimal mark", "The other mark then separates thousands."
    )
    header: Annotated[Literal["auto", "yes", "no"], _by_name({"yes": True, "no": False})] = option(
        "auto", "Header", "Whether the table starts with the names of its columns."
    )
    skip: int | None = option(None, "Lines to skip", "Lines above the table, to ignore.", ge=0)
    encoding: Annotated[str, AfterValidator(_known)] | None = option(
        None, "Encoding", "Such as cp1251 or shift_jis; UTF-8, UTF-16 and cp1252 are recognised."
    )
    sheet: Annotated[str, BeforeValidator(str)] | None = option(
        None, "Sheet", "Of a workbook: its name, or its number from 1."
    )


@dataclass(frozen=True)
class Reading:
    frame: pd.DataFrame  # with the units of its columns in attrs["units"]
    detected: dict[str, str]  # the value of each option that applies to this kind of file
    notices: list[str] = field(default_factory=list)
    sheets: list[str] = field(default_factory=list)

    @property
    def summary(self) -> str:
        return ", ".join(f"{name}: {value}" for name, value in self.detected.items())
