"""From frames to fields. The bytes are hostile and numba checks no bounds, so every read follows a check."""

from typing import Any

import numpy as np
from numba import int64

from antlion.compiled import kernel
from antlion.packets.fields import ARP, ICMP, ICMPV6, IPV4, IPV4_MAPPED, IPV6, NO_MAC, SCTP, SECOND, TCP, UDP
from antlion.packets.links import TYPE_ARP, TYPE_IPV4, TYPE_IPV6, decode_link
from antlion.packets.octets import big

_HOP_BY_HOP, _ROUTING, _FRAGMENT, _AUTHENTICATION, _DESTINATION = 0, 43, 44, 51, 60
_LONGEST_STEP = 2 * 86_400 * SECOND
"""Every feature has faded by then."""


@kernel
def decode(data: np.ndarray, frames: np.ndarray, packets: np.ndarray, skips: np.ndarray) -> int:
    """Fill `packets`, which must be zeroed, and return how many. `skips` gets 0 or a reason for each frame."""
    count = 0
    for number in range(len(frames)):
        frame, packet = frames[number], packets[count]
        octets = data[frame.start : frame.start + frame.captured]
        packet.src_mac, packet.dst_mac, packet.vlan = NO_MAC, NO_MAC, -1
        at = decode_link(octets, frame.link, packet)
        skips[number] = min(at, 0)
        if at < 0:
            continue
        packet.time, packet.length = frame.time, max(frame.length, frame.captured)
        if packet.ethertype == TYPE_IPV4:
            _ipv4(octets, at, packet)
        elif packet.ethertype == TYPE_IPV6:
            _ipv6(octets, at, packet)
        elif packet.ethertype == TYPE_ARP:
            _arp(octets, at, packet)
        count += 1
    return count


@kernel
def set_clocks(packets: np.ndarray, state: np.ndarray) -> None:
    """The clock waits out a step back of under a second, and carries on from where it was after a longer one.

    `state` is the clock, or -1 at first, and its offsets from two timelines: this one and the one before. So a
    stray timestamp, or two sources whose clocks disagree, add no time when the packets return to the other.
    """
    clock, offset, other = state[0], state[1], state[2]
    for packet in packets:
        time = packet.time // 1000
        if clock < 0:
            clock, offset, other = 0, -time, -time
        step, other_step = time + offset - clock, time + other - clock
        if other_step >= -SECOND and (step < -SECOND or other_step < step):
            offset, other = other, offset
        elif step < -SECOND:
            offset, other = clock - time, offset
        offset = min(offset, clock + _LONGEST_STEP - time)
        packet.clock = clock = max(clock, time + offset)
    state[0], state[1], state[2] = clock, offset, other


@kernel
def _arp(data: np.ndarray, at: int, packet: Any) -> None:
    if at + 28 <= len(data) and big(data, at + 2, 4) == 0x08000604:
        packet.network, packet.arp_operation = ARP, data[at + 7]
        packet.src_low, packet.dst_low = IPV4_MAPPED | big(data, at + 14, 4), IPV4_MAPPED | big(data, at + 24, 4)


@kernel
def _ipv4(data: np.ndarray, at: int, packet: Any) -> None:
    if at + 20 > len(data) or data[at] >> 4 != 4 or data[at] & 15 < 5:
        return
    total, fragment = big(data, at + 2, 2), big(data, at + 6, 2)
    packet.network, packet.ttl, packet.protocol = IPV4, data[at + 8], data[at + 9]
    packet.src_low, packet.dst_low = IPV4_MAPPED | big(data, at + 12, 4), IPV4_MAPPED | big(data, at + 16, 4)
    packet.fragment = fragment & 0x3FFF != 0
    # A network card that cuts segments itself leaves the length at 0.
    end = min(at + total, packet.length) if total else int64(packet.length)
    _transport(data, at + 4 * int64(data[at] & 15), end, fragment & 0x1FFF == 0, packet)


@kernel
def _ipv6(data: np.ndarray, at: int, packet: Any) -> None:
    if at + 40 > len(data) or data[at] >> 4 != 6:
        return
    size, following, first = big(data, at + 4, 2), int64(data[at + 6]), True
    packet.network, packet.ttl = IPV6, data[at + 7]
    packet.src_high, packet.src_low = big(data, at + 8, 8), big(data, at + 16, 8)
    packet.dst_high, packet.dst_low = big(data, at + 24, 8), big(data, at + 32, 8)
    at += 40
    end = min(at + size, packet.length) if size else int64(packet.length)
    while first and following in (_HOP_BY_HOP, _ROUTING, _FRAGMENT, _AUTHENTICATION, _DESTINATION):
        if at + 8 > min(len(data), end):
            break
        kind, following, units = following, int64(data[at]), int64(data[at + 1])
        if kind == _FRAGMENT:
            packet.fragment, first = True, big(data, at + 2, 2) >> 3 == 0
        at += 8 if kind == _FRAGMENT else 4 * (units + 2) if kind == _AUTHENTICATION else 8 * (units + 1)
    packet.protocol = following
    _transport(data, at, end, first, packet)


@kernel
def _transport(data: np.ndarray, at: int, end: int, has_header: bool, packet: Any) -> None:
    there, protocol = (min(len(data), end) - at if has_header else 0), packet.protocol
    if protocol == TCP and there >= 14:
        packet.seq, packet.ack = big(data, at + 4, 4), big(data, at + 8, 4)
        packet.header, packet.flags = max(data[at + 12] >> 4, 5) * 4, data[at + 13]
        packet.window = big(data, at + 14, 2) if there >= 16 else 0
    elif (protocol == UDP or protocol == SCTP) and there >= 4:  # noqa: SIM109
        packet.header = 8 if protocol == UDP else 12
    elif (protocol == ICMP or protocol == ICMPV6) and there >= 2:  # noqa: SIM109
        packet.header, packet.icmp_type, packet.icmp_code = 8, data[at], data[at + 1]
    if packet.header:
        packet.transport, packet.payload_at = protocol, min(at + int64(packet.header), 0xFFFF)
        if protocol != ICMP and protocol != ICMPV6:
            packet.src_port, packet.dst_port = big(data, at, 2), big(data, at + 2, 2)
    packet.payload = max(end - at - int64(packet.header), 0)
