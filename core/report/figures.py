"""Vector figures, as SVG that needs no display to make. Browsers and Qt draw it alike."""

import html
import itertools
import math
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from surrolab.core import wording
from surrolab.core.arrays import Array, Mask
from surrolab.core.palette import BLUE, GREY, RED, SERIES
from surrolab.core.runs.raster import Raster

WIDTH = 340
_INK, _QUIET, _RULE = "#1c2127", "#616a75", "#cdd2d8"
_MOST_POINTS, _MOST_PIXELS, _SHADES = 1500, 70, 24
_VIRIDIS = np.array([[68, 1, 84], [59, 82, 139], [33, 145, 140], [94, 201, 98], [253, 231, 37]])


class Figure(NamedTuple):
    title: str
    svg: str
    height: int


def escaped(text: object) -> str:
    """For HTML and for XML, which allows no control character."""
    return html.escape(re.sub(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]", " ", str(text)))


class _Axis:
    def __init__(
        self, values: Sequence[Array], start: float, end: float, margin: float = 0.04
    ) -> None:
        known = (every := np.concatenate(values, axis=None))[np.isfinite(every)]
        low, high = (float(known.min()), float(known.max())) if len(known) else (0.0, 1.0)
        room = (high - low) * margin if high > low else abs(low) / 2 or 1
        self.low, self.high, self.start, self.end = low - room, high + room, start, end

    def at(self, values: Array | float) -> Any:
        return np.interp(values, (self.low, self.high), (self.start, self.end))

    def ticks(self) -> list[tuple[float, str]]:
        """At round numbers."""
        rough = (self.high - self.low) / 5
        unit = 10.0 ** math.floor(math.log10(rough))
        step = unit * next(each for each in (1, 2, 5, 10) if each * unit >= rough)
        counts = range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        return [(float(self.at(each * step)), f"{each * step:.12g}") for each in counts]


class _Sheet:
    def __init__(self, title: str, height: int = 270) -> None:
        self.title, self.height, self._parts = title, height, list[str]()
        self.text(0, 13, wording.shortened(title, 46), "start", _INK, 'font-weight="bold"')

    def add(self, tag: str, **attributes: object) -> None:
        shown = {
            n.replace("_", "-"): f"{e:.1f}" if isinstance(e, float) else e
            for n, e in attributes.items()
        }
        self._parts.append(f"<{tag} " + " ".join(f'{n}="{e}"' for n, e in shown.items()) + "/>")

    def text(
        self,
        x: float,
        y: float,
        text: str,
        anchor: str = "middle",
        ink: str = _QUIET,
        more: str = "",
    ) -> None:
        style = f'text-anchor="{anchor}" fill="{ink}" {more}'
        self._parts.append(f'<text x="{x:.1f}" y="{y:.1f}" {style}>{escaped(text)}</text>')

    def line(self, xs: Sequence[float], ys: Sequence[float], ink: str, **more: object) -> None:
        points = " ".join(f"{x:.1f},{y:.1f}" for x, y in zip(xs, ys, strict=True))
        self.add("polyline", points=points, fill="none", stroke=ink, **more)

    def legend(self, inks: Mapping[str, str]) -> None:
        x, y = 0.0, 29.0
        for name, ink in inks.items():
            short = wording.shortened(name, 26)
            x, y = (0, y + 13) if x + 6.6 * len(short) > WIDTH - 14 else (x, y)
            self.add("rect", x=x, y=y - 8, width=8, height=8, fill=ink)
            self.text(x + 11, y, short, "start")
            x += 24 + 6.6 * len(short)

    def frame(self, x: _Axis, y: _Axis | None, x_name: str, y_name: str = "") -> None:
        bottom = y.start if y else self.height - 36
        self.line([x.start, x.end], [bottom] * 2, _RULE)
        for place, text in x.ticks():
            self.line([place] * 2, [bottom, bottom + 3], _RULE)
            self.text(place, bottom + 15, text)
        self.text((x.start + x.end) / 2, bottom + 31, wording.shortened(x_name, 40))
        if y:
            self.line([x.start] * 2, [y.start, y.end], _RULE)
            for place, text in y.ticks():
                self.text(x.start - 4, place + 4, text, "end")
            middle, turned = -(y.start + y.end) / 2, 'transform="rotate(-90)"'
            self.text(middle, 10, wording.shortened(y_name, 28), more=turned)

    def figure(self) -> Figure:
        size = f'width="{WIDTH}" height="{self.height}" viewBox="0 0 {WIDTH} {self.height}"'
        font = 'font-family="sans-serif" font-size="11"'
        start = f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}>'
        return Figure(
            self.title,
            f"{start}<title>{escaped(self.title)}</title>{''.join(self._parts)}</svg>",
            self.height,
        )


def scatter(
    title: str, x: Array, y: Array, names: tuple[str, str], missed: Mask | None = None
) -> Figure:
    """With `missed`, it is of predictions against observations, about the diagonal."""
    sheet, is_check = _Sheet(title), missed is not None
    across = _Axis([x, y] if is_check else [x], 62, WIDTH - 10)
    up = _Axis([x, y] if is_check else [y], sheet.height - 36, 36)
    sheet.frame(across, up, *names)
    if is_check:
        sheet.line([across.start, across.end], [up.start, up.end], GREY, stroke_dasharray="4 3")
        sheet.legend(
            {"outside its 95% interval": RED} if missed is not None and missed.any() else {}
        )
    for at in np.flatnonzero(np.isfinite(x + y))[:: len(x) // _MOST_POINTS + 1]:
        ink = RED if missed is not None and missed[at] else BLUE
        sheet.add("circle", cx=across.at(x[at]), cy=up.at(y[at]), r=2.4, fill=ink, opacity=0.7)
    return sheet.figure()


def bars(title: str, names: Sequence[str], series: Mapping[str, Array]) -> Figure:
    """Each series has a row for its values, and two for the ends of their intervals, or NaN."""
    step = 6 + 9 * len(series)
    sheet = _Sheet(title, 76 + step * len(names))
    across = _Axis([*series.values(), np.zeros(1)], 120, WIDTH - 10)
    sheet.frame(across, None, "")
    sheet.legend(dict(zip(series, SERIES, strict=False)))
    for row, name in enumerate(wording.abbreviated(names, 18)):
        sheet.text(114, 38 + step * (row + 0.5), name, "end", _INK)
        for at, (ink, values) in enumerate(zip(SERIES, series.values(), strict=False)):
            top, (value, low, high) = 37.0 + step * row + 9 * at, values[:, row]
            left, right = sorted(across.at(np.array([0, np.nan_to_num(value)])))
            sheet.add("rect", x=left, y=top, width=right - left, height=8, fill=ink)
            if np.isfinite(low + high):
                sheet.line(list(across.at(np.array([low, high]))), [top + 4] * 2, _INK)
    return sheet.figure()


def curves(
    title: str,
    x: Array,
    series: Mapping[str, Array],
    names: tuple[str, str],
    band: Sequence[Array] = (),
) -> Figure:
    sheet, order = _Sheet(title), np.argsort(x, kind="stable")[:: len(x) // _MOST_POINTS + 1]
    across, up = _Axis([x], 62, WIDTH - 10), _Axis([*series.values(), *band], sheet.height - 36, 50)
    sheet.frame(across, up, *names)
    if len(band):
        known = order[np.isfinite(band[0] + band[1])[order]]
        around = zip(
            across.at(np.r_[x[known], x[known[::-1]]]),
            up.at(np.r_[band[0][known], band[1][known[::-1]]]),
            strict=True,
        )
        sheet.add(
            "polygon",
            points=" ".join(f"{a:.1f},{b:.1f}" for a, b in around),
            fill=BLUE,
            opacity=0.2,
        )
    for ink, y in zip(SERIES, series.values(), strict=False):
        for is_known, run in itertools.groupby(order, np.isfinite(y).__getitem__):
            if is_known and (rows := list(run)):
                sheet.line(list(across.at(x[rows])), list(up.at(y[rows])), ink, stroke_width=1.8)
    sheet.legend(dict(zip(series, SERIES, strict=False)) if len(series) > 1 else {})
    return sheet.figure()


def colour_map(title: str, places: Array, values: Array, scale: tuple[float, float]) -> Figure:
    raster = Raster.of(places)
    wide, tall = raster.high - raster.low
    sheet = _Sheet(title, 66 + round(230 * float(np.clip(tall / wide, 0.4, 1))))
    across, up = (
        _Axis([raster.low[:1], raster.high[:1]], 50, 280, 0),
        _Axis([raster.low[1:], raster.high[1:]], sheet.height - 36, 30, 0),
    )
    image = raster.image(values)
    image = image[
        np.ix_(
            *(
                ((np.arange(m) + 0.5) * n / m).astype(int)
                for n in image.shape
                for m in [min(n, _MOST_PIXELS)]
            )
        )
    ]
    shades = np.nan_to_num(np.interp(image, scale, (0, _SHADES - 1)).round(), nan=-1).astype(int)
    width, height = 230 / len(shades), (up.start - up.end) / shades.shape[1]
    for row, line in enumerate(shades.T, start=1):
        start = 0
        for shade, run in itertools.groupby(line):  # one rectangle for each run of a shade
            count = len(list(run))
            if shade >= 0:  # they overlap a little, or seams would show
                box = {"width": count * width + 0.4, "height": height + 0.4}
                sheet.add(
                    "rect",
                    x=50 + start * width,
                    y=up.start - row * height,
                    **box,
                    fill=_shade(shade),
                )
            start += count
    sheet.frame(across, up, "x", "y")
    step = (up.start - up.end) / _SHADES
    for shade in range(_SHADES):
        sheet.add(
            "rect",
            x=286,
            y=up.start - (shade + 1) * step,
            width=8,
            height=step + 0.4,
            fill=_shade(shade),
        )
    for value, y in zip(scale, (up.start, up.end + 8), strict=True):
        sheet.text(297, y, wording.number(value, 2), "start")
    return sheet.figure()


def _shade(number: int) -> str:
    stops = np.linspace(0, _SHADES - 1, len(_VIRIDIS))
    return "#" + "".join(f"{round(np.interp(number, stops, each)):02x}" for each in _VIRIDIS.T)
