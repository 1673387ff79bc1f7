"""Kinds of chart, each drawn on matplotlib axes from plain numbers."""

from collections.abc import Mapping, Sequence
from itertools import cycle, product
from typing import Any

import numpy as np

from antlion.errors import printable

Points = Sequence[Sequence[float]] | np.ndarray
# Okabe and Ito's colours, which colour-blind readers tell apart. Dashes and marks do so in print.
_COLOURS = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333"
_DASHES, _MARKS = ("-", "--", ":", "-."), "os^Dv<>PX"
_MOST_NUMBERED = 12


def legend_height(names: Sequence[Any] | Mapping[str, Any]) -> float:
    """Of a chart with a legend of these names below it."""
    return 3.0 + 0.19 * (len(names) > 1) * -(-len(names) // 2)


def lines(axes: Any, series: Mapping[str, Points], x: str, y: str, names: Sequence[str] = (), **style: Any) -> None:
    """`names` are all that the page has, so that each keeps its colour from chart to chart."""
    looks = dict(zip(names or series, zip(cycle(product(_DASHES, _COLOURS)), cycle(_MARKS)), strict=False))
    drawn = []
    for name, points in series.items():
        (dashes, colour), mark = looks[name]
        own = {"linestyle": dashes, "linewidth": 1.4} | style | ({"marker": mark} if "markersize" in style else {})
        drawn += axes.plot(*np.array(points, float).reshape(-1, 2).T, color=colour, **own)
    axes.set(xlabel=x, ylabel=y)
    axes.grid(alpha=0.25)
    if axes.dataLim.width > 2:
        axes.locator_params("x", integer=True, nbins=6)
    if len(series) > 1:
        axes.figure.legend(drawn, [_short(name, 30) for name in series], loc="outside lower center", ncols=2)


def boxes(axes: Any, values: Mapping[str, Sequence[float]], x: str) -> None:
    """A box for each name, first at the top, with every value as a dot."""
    places = np.arange(len(values), 0, -1)
    axes.boxplot(
        list(values.values()),
        positions=places,
        orientation="horizontal",
        showfliers=False,
        widths=0.6,
        medianprops={"color": _COLOURS[1]},
    )
    for place, own in zip(places, values.values(), strict=True):
        axes.plot(own, place + np.linspace(-0.18, 0.18, len(own)), ".", color=_COLOURS[0], alpha=0.6, markersize=4)
    axes.set_yticks(places, list(map(_short, values)))
    axes.set_xlabel(x)
    axes.locator_params("x", nbins=5)
    axes.grid(axis="x", alpha=0.25)


def confusion(axes: Any, classes: Sequence[str], counts: Points) -> None:
    cells = np.array(counts)
    shares = cells / np.maximum(cells.sum(axis=1, keepdims=True), 1)
    axes.pcolormesh(shares, cmap="Blues", vmin=0, vmax=1, rasterized=len(cells) > 2 * _MOST_NUMBERED)
    size, step = min(9, 65 / min(len(cells), _MOST_NUMBERED)), -(-len(cells) // 30)
    places, labels = np.arange(0, len(cells), step) + 0.5, [_short(name, 16) for name in classes[::step]]
    axes.set_xticks(places, labels, rotation=40, ha="right", rotation_mode="anchor", fontsize=size + 1)
    axes.set_yticks(places, labels, fontsize=size + 1)
    axes.set(xlabel="predicted", ylabel="true", ylim=(len(cells), 0))
    for row, column in zip(*np.nonzero(cells * (len(cells) <= _MOST_NUMBERED)), strict=True):
        colour = "white" if shares[row, column] > 0.55 else "black"
        axes.text(column + 0.5, row + 0.5, str(cells[row, column]), ha="center", va="center", color=colour, size=size)


def _short(name: str, most: int = 26) -> str:
    text = printable(name)
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"
