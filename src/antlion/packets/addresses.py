"""Addresses as bits and as text. An IP address is two signed 64-bit halves; IPv4 is ::ffff:a.b.c.d."""

import socket
import struct
from collections.abc import Iterable
from functools import cache
from ipaddress import ip_network

import numpy as np
import polars as pl

from antlion.compiled import kernel
from antlion.errors import InputError
from antlion.packets.fields import IPV4_MAPPED


def ip_text(high: int, low: int) -> str:
    octets = struct.pack(">qq", high, low)
    return (
        socket.inet_ntoa(octets[12:]) if (high, low >> 32) == (0, 0xFFFF) else socket.inet_ntop(socket.AF_INET6, octets)
    )


def mac_text(mac: int) -> str:
    return int(mac).to_bytes(6).hex(":")


def mac_bits(text: str) -> int | None:
    parts = text.replace("-", ":").split(":")
    is_mac = len(parts) == 6 and all(len(part) == 2 and set(part.lower()) <= set("0123456789abcdef") for part in parts)
    return int("".join(parts), 16) if is_mac else None


def networks(texts: Iterable[str], place: str) -> np.ndarray:
    """For each address or CIDR block: its high and low halves, then its mask's."""
    rows = []
    for text in texts:
        try:
            network = ip_network(text.strip(), strict=False)
        except ValueError:
            raise InputError(f"{place}: {text!r} is not an address, or a block such as 192.168.1.0/24.") from None
        start, free = int(network.network_address), int(network.hostmask)
        start |= IPV4_MAPPED if network.version == 4 else 0
        rows.append(struct.unpack(">4q", start.to_bytes(16) + ((1 << 128) - 1 - free).to_bytes(16)))
    return np.array(rows, np.int64).reshape(-1, 4)


@kernel
def within(blocks: np.ndarray, high: int, low: int) -> bool:
    found = False
    for block in range(len(blocks)):
        found |= (high & blocks[block, 2] == blocks[block, 0]) & (low & blocks[block, 3] == blocks[block, 1])
    return found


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
