"""Link layers. Each decoder checks that bytes exist before it reads them."""

from typing import Any

import numpy as np

from antlion.compiled import kernel
from antlion.packets.octets import big, little

ETHERNET = 1
_LOOPBACK, _RAW, _WIFI, _OPENBSD_LOOPBACK, _COOKED, _RADIOTAP, _COOKED_2 = 0, 101, 105, 108, 113, 127, 276
_OTHER_RAW = 12, 14, 228, 229

TYPE_IPV4, TYPE_ARP, TYPE_IPV6 = 0x0800, 0x0806, 0x86DD
_VLAN_TAGS = 0x8100, 0x88A8, 0x9100
_PPPOE = 0x8864
_SNAP = 0xAAAA03000000

UNKNOWN_LINK, TOO_SHORT, WIFI_NOT_DATA, WIFI_ENCRYPTED, WIFI_PACKED = -1, -2, -3, -4, -5
SKIP_REASONS = {
    TOO_SHORT: "too short for a link header",
    WIFI_NOT_DATA: "802.11 frame with no data",
    WIFI_ENCRYPTED: "encrypted 802.11 frame",
    WIFI_PACKED: "aggregated or fragmented 802.11 frame",
}


@kernel
def decode_link(data: np.ndarray, link: int, packet: Any) -> int:
    """Fill in the MACs, VLAN and ethertype. Returns where the network layer starts, or why the frame is skipped."""
    at = _decode_header(data, link, packet)
    if at < 0:
        return at
    while packet.ethertype in _VLAN_TAGS and at + 4 <= len(data):
        if packet.vlan < 0:
            packet.vlan = big(data, at, 2) & 0xFFF
        packet.ethertype = big(data, at + 2, 2)
        at += 4
    if packet.ethertype == _PPPOE and at + 8 <= len(data) and big(data, at + 6, 2) in (0x21, 0x57):
        packet.ethertype = TYPE_IPV4 if data[at + 7] == 0x21 else TYPE_IPV6
        return at + 8
    if packet.ethertype <= 1500:  # A length: IEEE 802.3, or a frame that starts with LLC.
        snap = at + 8 <= len(data) and big(data, at, 6) == _SNAP
        packet.ethertype = big(data, at + 6, 2) if snap else 0
        return at + 8 if snap else at
    return at


@kernel
def _decode_header(data: np.ndarray, link: int, packet: Any) -> int:
    size = len(data)
    if link == ETHERNET:
        if size < 14:
            return TOO_SHORT
        packet.dst_mac, packet.src_mac, packet.ethertype = big(data, 0, 6), big(data, 6, 6), big(data, 12, 2)
        return 14
    if link == _COOKED or link == _COOKED_2:  # noqa: SIM109
        header, type_at, length_at, address_at = (16, 14, 5, 6) if link == _COOKED else (20, 0, 11, 12)
        if size < header:
            return TOO_SHORT
        if data[length_at] == 6:
            packet.src_mac = big(data, address_at, 6)
        packet.ethertype = big(data, type_at, 2)
        return header
    if link == _RAW or link in _OTHER_RAW:
        if size < 1:
            return TOO_SHORT
        packet.ethertype = TYPE_IPV6 if data[0] >> 4 == 6 else TYPE_IPV4
        return 0
    if link in (_LOOPBACK, _OPENBSD_LOOPBACK):
        if size < 4:
            return TOO_SHORT
        family = np.int64(data[0] | data[3])  # In the byte order of the machine that captured.
        packet.ethertype = TYPE_IPV4 if family == 2 else TYPE_IPV6 if family in (10, 23, 24, 28, 30) else 0
        if big(data, 2, 2) > 1500:  # Some systems write an ethertype instead.
            packet.ethertype = big(data, 2, 2)
        return 4
    if link == _WIFI:
        return _decode_wifi(data, 0, False, packet)
    if link == _RADIOTAP:
        return _decode_wifi(data, little(data, 2, 2), _radiotap_pads(data), packet) if size >= 8 else TOO_SHORT
    return UNKNOWN_LINK


@kernel
def _radiotap_pads(data: np.ndarray) -> bool:
    """Whether the 802.11 header is padded to four bytes. The flags follow the presence words and the timer."""
    at = 8
    while data[at - 1] & 0x80 and at + 4 <= len(data):
        at += 4
    if data[4] & 1:
        at = (at + 7) // 8 * 8 + 8
    return data[4] & 2 != 0 and at < len(data) and data[at] & 0x20 != 0


@kernel
def _decode_wifi(data: np.ndarray, at: int, padded: bool, packet: Any) -> int:
    if at + 2 > len(data):
        return TOO_SHORT
    kind, control = data[at], data[at + 1]
    if kind & 0x4F != 0x08:
        return WIFI_NOT_DATA
    if control & 0x40:
        return WIFI_ENCRYPTED
    to_network, from_network, quality = control & 1 != 0, control & 2 != 0, kind & 0x80 != 0
    addresses = 30 if to_network and from_network else 24
    header = addresses + (2 if quality else 0) + (4 if quality and control & 0x80 else 0)
    header = (header + 3) // 4 * 4 if padded else header
    if at + header > len(data):
        return TOO_SHORT
    if data[at + 22] & 0xF or (quality and data[at + addresses] & 0x80):
        return WIFI_PACKED
    packet.dst_mac = big(data, at + (16 if to_network else 4), 6)
    packet.src_mac = big(data, at + ((24 if to_network else 16) if from_network else 10), 6)
    return at + header
