"""Labels for extracted rows, from a table of addresses and time spans."""

import math
import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from os import PathLike

import numpy as np
import polars as pl

from antlion.errors import InputError
from antlion.packets.addresses import mac_bits, networks
from antlion.packets.fields import OTHER
from antlion.tables.names import key
from antlion.tables.reader import Reader, Wanted

_COLUMNS = {
    "address": ("address", "ip", "mac", "host"),
    "start": ("start", "start_time", "from"),
    "end": ("end", "end_time", "to", "stop"),
    "label": ("label", "class"),
}


@dataclass(frozen=True)
class Rule:
    address: int | np.ndarray | None
    """A MAC, a block of IP addresses, or anyone."""
    start: float
    end: float
    label: str

    def matches(self, packets: np.ndarray) -> np.ndarray:
        if self.address is None:
            return np.ones(len(packets), bool)
        if isinstance(self.address, int):
            return (packets["src_mac"] == self.address) | (packets["dst_mac"] == self.address)
        high, low, high_mask, low_mask = self.address
        ends = [
            (packets[f"{end}_high"] & high_mask == high) & (packets[f"{end}_low"] & low_mask == low)
            for end in ("src", "dst")
        ]
        return (ends[0] | ends[1]) & (packets["network"] != OTHER)


class Labeller:
    """The first rule whose address is at either end of a row, and whose span holds its time, gives its label."""

    def __init__(self, rules: str | PathLike[str] | None, otherwise: str | None) -> None:
        self._rules = [] if rules is None else _read_rules(rules)
        self._labels = pl.Series([*(rule.label for rule in self._rules), otherwise or "normal"])
        self._spans = np.array([(rule.start, rule.end) for rule in self._rules]).reshape(-1, 2)
        self._matched = np.zeros(len(self._labels), bool)

    def __call__(self, packets: np.ndarray) -> pl.Series:
        times, chosen = packets["time"] // 1000 / 1e6, np.full(len(packets), len(self._rules))
        current = (self._spans[:, 0] <= times.max(initial=0)) & (self._spans[:, 1] >= times.min(initial=np.inf))
        for number in np.flatnonzero(current)[::-1]:
            rule = self._rules[number]
            chosen[(times >= rule.start) & (times <= rule.end) & rule.matches(packets)] = number
        self._matched[chosen] = True
        return self._labels.gather(chosen)

    @property
    def unused(self) -> list[str]:
        return [rule.label for rule, matched in zip(self._rules, self._matched, strict=False) if not matched]


def _read_rules(path: str | PathLike[str]) -> list[Rule]:
    reader = Reader(path)
    spellings = {key(name): name for name in reader.columns}
    names = [next((spellings[name] for name in choices if name in spellings), None) for choices in _COLUMNS.values()]
    if None in names:
        raise InputError(f"{path} needs a header with the columns address, start, end and label.")
    table = reader.read(Wanted(verbatim=list(map(str, names))))
    rules = []
    for row, cells in enumerate(table.frame.iter_rows()):
        (address, start, end, label), place = ((cell or "").strip() for cell in cells), table.place(row)
        mac = mac_bits(address)
        who = None if address in ("", "*") else networks([address], place)[0] if mac is None else mac
        rule = Rule(who, _moment(start, -math.inf, place), _moment(end, math.inf, place), label)
        if not label or not rule.start <= rule.end:
            raise InputError(f"{place}: a rule needs a label, and must not end before it starts.")
        rules.append(rule)
    return rules


def _moment(text: str, blank: float, place: str) -> float:
    if not text:
        return blank
    # 20270115 is a date, 46402.34 is a spreadsheet's, and a number of thirteen digits is milliseconds.
    if re.fullmatch(r"(?!4\d{4}\b)(\d{1,7}|\d{9,10})([.,]\d*)?", text):
        return float(text.replace(",", "."))
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise InputError(f"{place}: {text!r} is neither Unix seconds nor a time like 2027-01-31 14:05:00.") from None
    if blank > 0 and len(text) <= 10:  # A day that ends a span is part of it.
        moment += timedelta(days=1, microseconds=-1)
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
