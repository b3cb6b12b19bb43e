"""The blocks that a report is made of, and their HTML. Here all text is escaped."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import pandas as pd

from surrolab.core import wording
from surrolab.core.report.figures import Figure, escaped

STYLE = """
h1 { font-size: 22pt; margin-bottom: 2px; }
h2 { font-size: 15pt; color: #0067a3; margin-top: 26px; margin-bottom: 6px; }
h3 { font-size: 11pt; margin-top: 16px; margin-bottom: 2px; }
p { margin-top: 5px; margin-bottom: 5px; }
.quiet { color: #616a75; }
.notice { background-color: #fbf2dc; }
table { border-collapse: collapse; font-size: 9pt; margin-top: 6px; margin-bottom: 8px; }
th { color: #616a75; font-weight: normal; }
th, td { border-bottom: 1px solid #cdd2d8; padding: 3px 8px; }
"""
_FOR_BROWSERS = """
body { font: 11pt/1.45 system-ui, sans-serif; color: #1c2127; background: #fff; }
main { max-width: 720px; margin: 2em auto; padding: 0 1em; overflow-wrap: break-word; }
.notice { padding: 4px 8px; border-radius: 4px; }
.figures { display: flex; flex-wrap: wrap; gap: 14px 30px; margin: 10px 0; }
.table { overflow-x: auto; }
svg, tr { break-inside: avoid; }
h2, h3 { break-after: avoid; }
"""


class Text(NamedTuple):
    text: str
    role: Literal["h1", "h2", "h3", "plain", "quiet", "notice"] = "plain"


class Figures(NamedTuple):
    figures: Sequence[Figure]


Block = Text | Figures | pd.DataFrame


def html_of(block: Block) -> str:
    if isinstance(block, Figures):
        return f'<div class="figures">{"".join(each.svg for each in block.figures)}</div>'
    if isinstance(block, pd.DataFrame):
        return _table(block)
    tag, style = (block.role, "") if block.role.startswith("h") else ("p", f' class="{block.role}"')
    return f"<{tag}{style}>{escaped(block.text)}</{tag}>"


def _table(table: pd.DataFrame) -> str:
    sides = ["right" if column.dtype.kind in "iuf" else "left" for _, column in table.items()]

    def row(tag: str, cells: Sequence[object]) -> str:
        texts = (wording.number(each) if isinstance(each, float) else each for each in cells)
        parts = (
            f'<{tag} align="{side}">{escaped(e)}</{tag}>'
            for side, e in zip(sides, texts, strict=True)
        )
        return f"<tr>{''.join(parts)}</tr>"

    body = "\n".join(row("td", each) for each in table.itertuples(index=False))
    return f'<div class="table"><table><thead>{row("th", list(table))}</thead>{body}</table></div>'


def page(title: str, blocks: Sequence[Block]) -> str:
    """It loads nothing and runs nothing."""
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escaped(title)}</title>\n<style>{STYLE}{_FOR_BROWSERS}</style>\n</head>\n"
        "<body>\n<main>\n" + "\n".join(map(html_of, blocks)) + "\n</main>\n</body>\n</html>\n"
    )
