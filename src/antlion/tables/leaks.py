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
        r"|(flow|session|conn|connection|event|packet|pkt|device|host|user|capture|stream|pcap|file)(id|uid|uuid|no|index)"
        r"|(tcp|udp)stream)"
    ),
    "address": (
        rf"(({_END})?(ip|ipv[46]|mac|eth)({_END})?(addr|address|host)?(int|num|dec)?|(ipv[46])?({_END})(addr|address)"
        r"|address|id(orig|resp)h)"
    ),
    "source port": rf"((l4|tcp|udp)?({_SOURCE})(port|prt|pt)(no|num|number)?|port(src|source)|idorigp)",
    "timestamp": (
        rf"(\w*timestamp\w*|ts|time|date|epoch|[sl]time|({_EDGE}|flowstart|flowend)(ts|date)"
        r"|(flow)?(start|end|first|last|stop|capture|event|arrival|frame|unix|epoch|date)time(epoch|relative)?"
        r"|\w*(first|last)seen(ms)?|flow(start|end)(milli|micro|nano)?seconds|(created|updated)at)"
    ),
}
_DESTINATION_PORT = re.compile(r"(l4|tcp|udp)?(dst|dest|destination|resp|server|target|ds?)(port|prt|pt)|idrespp")
_OTHER_LABEL = re.compile(r"labels?|(is_)?(attack|malicious)(_(cat|category|type|name|label))?")
_SURE_LABEL_WORDS = re.compile(r"label|attack|malicious|threat|anomal")
_LABEL_WORDS = re.compile(r"class|categor|(^|_)(sub_?)?(cat|type)$|target")
_MEASURE_WORDS = re.compile(r"byte|byts|(^|[_.])dur|rate|throughput|load|mem|disk|size|len($|gth|[_.])|ttl|weight")
_TRAFFIC_WORDS = re.compile(
    r"proto|service|state|flag|flgs|port|history|method|direction|pkt|packet|count|cnt|window|traffic_class|hop"
    r"|(^|[_.])(app|icmp|tcp|udp|mqtt|http|dns|arp|tls|ssl|coap|syn|ack|fin|rst|psh|urg|tos|dscp)"
)

_TEXT_FORMS = {
    "address": (
        r"^(\d{1,3}(\.\d{1,3}){3}([:/]\d+)?|([0-9a-f]{2}[:-]){5}[0-9a-f]{2}"
        r"|[0-9a-f:]*::[0-9a-f:.]*|\w+_([0-9a-f]{2}:){2}[0-9a-f]{2}|([0-9a-f]{1,4}:){7}[0-9a-f]{1,4})$"
    ),
    "timestamp": (
        r"^(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?[-/]\d\d?[-/]\d\d|\d\d\.\d\d\.\d\d"
        r"|\d\d?[- ](jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[- ]\d{2,4})([ t].*)?$|(^|\s)\d\d?:\d\d:\d\d"
    ),
}
_SPREADSHEET_DAYS = 36_526, 51_136  # 2000 to 2040
_UNIX_TIMES = 0.9e9, 2.1e9  # 1998 to 2036
_FEWEST_ROWS = 20
"""Below this, any column may look like a counter or a label by chance."""


def leak_by_name(name: str, layout: Layout) -> str | None:
    for pattern, reason in layout.leaks.items():
        if re.fullmatch(pattern, key(name)):
            return reason
    if key(name) in layout.labels or is_label_name(name):
        return RESTATES_LABEL
    return next((reason for reason, pattern in _BY_NAME.items() if re.fullmatch(pattern, _letters(name))), None)


def is_label_name(name: str) -> bool:
    """Whether a column of this name can only be a label."""
    return bool(_OTHER_LABEL.fullmatch(key(name)))


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", re.sub(r"\.\d+$", "", key(name)))


class LeakFinder:
    """Judges columns by their values, in rows that are in file order.

    `runs` numbers the stretches in which a counter could start again: one for each class of each file.
    """

    def __init__(self, runs: np.ndarray, labels: np.ndarray, classes: list[str], is_attack: np.ndarray) -> None:
        self._labels, self._is_attack = labels, is_attack
        self._class_words = {_letters(name) for name in classes if not name.isdigit()} | {"attack", "normal", "benign"}
        self._by_run = np.argsort(runs, kind="stable")
        self._runs = runs[self._by_run]

    def __call__(self, column: pl.Series) -> str | None:
        if _DESTINATION_PORT.fullmatch(_letters(column.name)):
            return None  # A scan makes it look like a counter.
        checks: list[Callable[[pl.Series], str | None]] = [_text_form] if column.dtype == pl.String else []
        # A table may be sorted by a size, and a rate may be near a billion.
        may_count = column.dtype != pl.String and not _MEASURE_WORDS.search(key(column.name))
        checks += [_unix_time, _calendar_number] if may_count else []
        if len(column) >= _FEWEST_ROWS:
            checks += [_unique_text] if column.dtype == pl.String else []
            checks += [self._rising, self._drifting, _serial_numbers] if may_count else []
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

    def _drifting(self, column: pl.Series) -> str | None:
        """A clock with much jitter still follows the file, from end to end and within each class."""
        if column.null_count() or column.n_unique() < max(len(column) / 2, 100):
            return None
        ranks, places = column.rank().to_numpy().astype(float), np.arange(len(column), dtype=float)
        if abs(np.corrcoef(ranks, places)[0, 1]) < 0.9:
            return None
        sizes = np.bincount(self._labels)[self._labels]
        within = [values - np.bincount(self._labels, values)[self._labels] / sizes for values in (ranks, places)]
        follows = abs(within[0] @ within[1]) > 0.7 * np.linalg.norm(within[0]) * np.linalg.norm(within[1])
        return "row counter or timestamp: it follows the order of the rows" if follows else None

    def _label_again(self, column: pl.Series) -> str | None:
        values, name = column.drop_nulls().unique(), key(column.name)
        if len(values) > len(column) / 4 or not len(values):
            return None
        is_text = column.dtype == pl.String
        sure = bool(_SURE_LABEL_WORDS.search(name)) or _letters(name) in self._class_words
        sure |= is_text and len(values) > 1 and self._class_words.issuperset(map(_letters, values))
        if not sure and (_TRAFFIC_WORDS.search(name) or _MEASURE_WORDS.search(name)):
            return None
        named = sure or bool(_LABEL_WORDS.search(name))
        # A measurement can separate the classes perfectly, but its values are not 0, 1, 2, ... as codes are.
        is_code = not is_text and np.array_equal(values.sort(), np.arange(len(values)) + (values.min() == 1))
        either_way = named or is_text or (is_code and len(values) <= 50)
        codes = column.rank("dense").fill_null(0).to_numpy()
        for labels in (self._labels, self._is_attack):
            shares = unexplained(labels, codes), unexplained(codes, labels)
            if (min if either_way else max)(shares) < (0.1 if named else 0.01):
                return RESTATES_LABEL
        return None


def unexplained(target: np.ndarray, given: np.ndarray) -> float:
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


def _calendar_number(column: pl.Series) -> str | None:
    """Dates written as 20240531, with or without a time, or as a spreadsheet's count of days."""
    values = column.drop_nulls().to_numpy().astype(float)
    if len(values) < _FEWEST_ROWS or not np.isfinite(values).all():
        return None
    for digits in (0, 4, 6):
        year, month = np.divmod(np.rint(values / 10**digits / 100), 100)
        if ((year >= 1998) & (year <= 2040) & (month >= 1) & (month <= 12)).all():
            return "timestamp: it holds dates as numbers"
    in_days = _SPREADSHEET_DAYS[0] < values.min() and values.max() < _SPREADSHEET_DAYS[1] and np.ptp(values) < 100
    return "timestamp: it holds a spreadsheet's dates" if in_days and (values % 1).any() else None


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
