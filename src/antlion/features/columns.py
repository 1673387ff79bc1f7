"""Addresses as columns of text. The sensor needs none, and starts sooner without polars."""

from functools import cache

import numpy as np
import polars as pl

from antlion.packets.addresses import ip_text
from antlion.packets.fields import OTHER


def address(packets: np.ndarray, end: str) -> pl.Series:
    return ip_column(packets[f"{end}_high"], packets[f"{end}_low"], packets["network"] != OTHER)


def ip_column(high: np.ndarray, low: np.ndarray, present: np.ndarray | None = None) -> pl.Series:
    halves = _halves("{}.{}")
    text = halves.gather(low >> 16 & 0xFFFF) + "." + halves.gather(low & 0xFFFF)
    present = np.ones(len(low), bool) if present is None else present
    if len(rows := np.flatnonzero(present & ((high != 0) | (low >> 32 != 0xFFFF)))):
        text = text.scatter(rows, list(map(cache(ip_text), high[rows].tolist(), low[rows].tolist())))
    return where(present, text)


def mac_column(macs: np.ndarray) -> pl.Series:
    first, second, third = (_halves("{:02x}:{:02x}").gather(macs >> shift & 0xFFFF) for shift in (32, 16, 0))
    return where(macs >= 0, first + ":" + second + ":" + third)


def where(present: np.ndarray, values: pl.Series | np.ndarray) -> pl.Series:
    """Null in the other rows."""
    column = pl.Series(values)
    return column if present.all() else column.set(pl.Series(~present), None)


@cache
def _halves(form: str) -> pl.Series:
    return pl.Series([form.format(first, second) for first in range(256) for second in range(256)])
