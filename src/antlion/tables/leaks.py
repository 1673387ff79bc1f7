"""Columns that tell a model which row it is looking at, and not what the traffic did.

A column is never suspect merely because it predicts well.
"""

import re
from collections.abc import Callable

import numpy as np
import polars as pl

from antlion.tables.layouts import Layout
from antlion.tables.names import key

RESTATES_LABEL = "restates the label"

_SOURCE = "src|source|orig|client|s"
_END = f"{_SOURCE}|dst|dest|destination|resp|server|d|local|remote|host|device"
_EDGE = "start|end|first|last|stop|capture|event|arrival|flow|frame|packet|pkt|record|log|unix|epoch|date"
_BY_NAME = {
    "row counter or identifier": (
        r"(unnamed\d*|index(level\d)?|idx|no|nr|row|line|rownames|[ug]?u?id|seq|pkseqid|communityid"
        r"|(row|record|line|frame|sample|serial|seq|sequence)(id|no|nr|num|number|index)"
        r"|(flow|session|conn|connection|event|packet|pkt|device|host|user|capture|stream)(id|uid|uuid|no|index))"
    ),
    "address": (
        rf"(({_END})?(ip|ipv[46]|mac|eth)({_END})?(addr|address|host)?|(ipv[46])?({_END})(addr|address)"
        r"|address|id(orig|resp)h)"
    ),
    "source port": rf"((l4|tcp|udp)?({_SOURCE})port(no|num|number)?|port(src|source)|idorigp)",
    "timestamp": (
        rf"(\w*timestamp\w*|ts|time|date|epoch|[sl]time|({_EDGE}|flowstart|flowend)(ts|date)"
        r"|(flow)?(start|end|first|last|stop|capture|event|arrival|frame|unix|epoch|date)time(epoch|relative)?"
        r"|\w*(first|last)seen(ms)?|flow(start|end)(milli|micro|nano)?seconds|(created|updated)at)"
    ),
}
_LABEL_WORDS = re.compile(r"label|attack|class|categor|(^|_)(sub_?)?(cat|type)$|target|malicious|threat|anomal")
_TRAFFIC_WORDS = re.compile(r"proto|service|state|flag|flgs|port|history|method|direction|(^|_)app")

_TEXT_FORMS = {
    "address": (
        r"^(\d{1,3}(\.\d{1,3}){3}([:/]\d+)?|([0-9a-f]{2}[:-]){5}[0-9a-f]{2}"
        r"|[0-9a-f:]*::[0-9a-f:.]*|([0-9a-f]{1,4}:){7}[0-9a-f]{1,4})$"
    ),
    "timestamp": r"^(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{2,4})([ t].*)?$|(^|\s)\d\d?:\d\d:\d\d",
}
_UNIX_TIMES = 0.9e9, 2.1e9  # 1998 to 2036
_FEWEST_ROWS = 20
"""Below this, any column may look like a counter or a label by chance."""


def leak_by_name(name: str, layout: Layout) -> str | None:
    for pattern, reason in layout.leaks.items():
        if re.fullmatch(pattern, key(name)):
            return reason
    if key(name) in layout.labels:
        return RESTATES_LABEL
    letters = re.sub(r"[\W_]", "", re.sub(r"\.\d+$", "", key(name)))
    return next((reason for reason, pattern in _BY_NAME.items() if re.fullmatch(pattern, letters)), None)


class LeakFinder:
    """Judges columns by their values, in rows that are in file order.

    `runs` numbers the stretches in which a counter could start again: one for each class of each file.
    """

    def __init__(self, runs: np.ndarray, labels: np.ndarray, is_attack: np.ndarray) -> None:
        self._labels, self._is_attack = labels, is_attack
        self._by_run = np.argsort(runs, kind="stable")
        self._runs = runs[self._by_run]

    def __call__(self, column: pl.Series) -> str | None:
        checks: list[Callable[[pl.Series], str | None]]
        checks = [_text_form] if column.dtype == pl.String else [_unix_time]
        if len(column) >= _FEWEST_ROWS:
            checks += [_unique_text] if column.dtype == pl.String else [self._rising, _serial_numbers]
            checks.append(self._label_again)
        return next(filter(None, (check(column) for check in checks)), None)

    def _rising(self, column: pl.Series) -> str | None:
        """A counter or a clock keeps its direction along the file, even within a class."""
        values = column.to_numpy()
        with np.errstate(invalid="ignore", over="ignore"):
            if np.mean(np.abs(np.diff(values)) == 1) > 0.9 and column.n_unique() > _FEWEST_ROWS:
                return "row counter"
            ordered = values[self._by_run]
            # Flows are often written as they end, so a clock may step back a little. Look further ahead too.
            for lag in (1, max(len(values) // 200, 1)):
                steps = (ordered[lag:] - ordered[:-lag])[self._runs[lag:] == self._runs[:-lag]]
                rises, falls = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
                moves = rises + falls
                if moves >= lag * (_FEWEST_ROWS - 2) and min(rises, falls) <= moves / 500:
                    return "row counter or timestamp: it follows the order of the rows"
        return None

    def _label_again(self, column: pl.Series) -> str | None:
        if column.n_unique() > len(column) / 4:
            return None
        name = key(column.name)
        if _TRAFFIC_WORDS.search(name) and not _LABEL_WORDS.search(name):
            return None
        codes = column.rank("dense").fill_null(0).to_numpy()
        named = bool(_LABEL_WORDS.search(name))
        # A measurement can separate the classes perfectly, but it does not take just one value for each.
        either_way = named or column.dtype == pl.String
        for labels in (self._labels, self._is_attack):
            unexplained = _unexplained(labels, codes), _unexplained(codes, labels)
            if (min if either_way else max)(unexplained) < (0.1 if named else 0.01):
                return RESTATES_LABEL
        return None


def _unexplained(target: np.ndarray, given: np.ndarray) -> float:
    """H(target | given) / H(target): 0 when `given` settles `target`."""
    spread = _entropy(target)
    joint = given.astype(np.int64) * (int(target.max()) + 1) + target
    return (_entropy(joint) - _entropy(given)) / spread if spread else 1.0


def _entropy(codes: np.ndarray) -> float:
    shares = np.unique(codes, return_counts=True)[1] / len(codes)
    return float(-(shares * np.log(shares)).sum())


def _text_form(column: pl.Series) -> str | None:
    cells = column.drop_nulls().filter(column.drop_nulls() != "0")
    for reason, pattern in _TEXT_FORMS.items():
        if cells.str.contains(pattern).sum() > 0.8 * len(cells):
            return reason
    return None


def _unique_text(column: pl.Series) -> str | None:
    cells = column.drop_nulls()
    unique = cells.n_unique()
    if unique >= _FEWEST_ROWS and unique > len(cells) / 2:
        return "identifier: text that is different in most rows"
    return None


def _serial_numbers(column: pl.Series) -> str | None:
    """Shuffled serial numbers lie next to one another but never repeat. Measurements that close do."""
    values = np.sort(column.to_numpy())
    gaps = np.diff(values[np.abs(values) < 2**24])
    adjacent = np.count_nonzero(gaps == 1)
    if adjacent >= _FEWEST_ROWS - 1 and np.count_nonzero(gaps < 1) <= adjacent // 20:
        return "identifier: whole numbers that lie close but do not repeat"
    return None


def _unix_time(column: pl.Series) -> str | None:
    """Unix times, in seconds down to nanoseconds, in all rows or as a spike above the column's other values."""
    values = column.to_numpy()
    values = values[np.isfinite(values) & (values != 0)]
    for unit in (1, 1e3, 1e6, 1e9):
        times = values[(values > _UNIX_TIMES[0] * unit) & (values < _UNIX_TIMES[1] * unit)]
        if len(times) < max(5, len(column) / 100):
            continue
        middle = np.median(times)
        same_years = np.count_nonzero(np.abs(times - middle) < 0.03 * middle)
        # A link speed or a cap is one round number; a moment is not.
        is_round = float(f"{middle:.3g}") == float(f"{middle:.7g}") and np.mean(times == middle) > 0.5
        spike = same_years > 0.8 * np.count_nonzero(values > 0.6 * middle)
        if not is_round and (spike or len(times) > 0.99 * len(values)):
            return "timestamp: it holds Unix times"
    return None
