"""Addresses as bits and as text. An IP address is two signed 64-bit halves; IPv4 is ::ffff:a.b.c.d."""

import socket
import struct
from collections.abc import Iterable
from ipaddress import ip_network

import numpy as np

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
