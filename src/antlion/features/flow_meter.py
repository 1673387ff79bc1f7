"""Gather packets into flows by the rules of Engelen's corrected CICFlowMeter. Times are microseconds."""

from typing import Any, NamedTuple

import numpy as np

from antlion.compiled import kernel
from antlion.features.slots import Slots, claim, empty_slots, pair_key
from antlion.packets.fields import ACK, FIN, ICMP, ICMPV6, IPV4, PACKET, PSH, RST, SECOND, SYN, TCP, UDP, URG

_SUMMARY = np.dtype([("count", "f8"), ("total", "f8"), ("squares", "f8"), ("least", "f8"), ("most", "f8")])
_WAY = np.dtype(
    [
        ("sizes", _SUMMARY),
        ("gaps", _SUMMARY),
        *(
            (name, "i8")
            for name in ("last", "headers", "run_start", "run_last", "run_bytes", "bulk_bytes", "bulk_time")
        ),
        *(
            (name, "u4")
            for name in ("run_packets", "bulks", "bulk_packets", "with_data", "repeats", "psh", "urg", "rst")
        ),
        ("window", "u2"),
        ("least_header", "u1"),
        ("finished", "?"),
    ],
    align=True,
)
FLOW = np.dtype(
    [
        ("first", PACKET),
        ("forward", _WAY),
        ("backward", _WAY),
        ("gaps", _SUMMARY),
        ("active", _SUMMARY),
        ("idle", _SUMMARY),
        ("flags", "u4", 8),
        ("last", "i8"),
        ("active_since", "i8"),
        ("connected", "i8"),  # When the connection began, which may be several flows ago.
        ("serial", "i8"),
        ("subflows", "u4"),
        ("forward_side", "u1"),
        ("closed", "?"),
    ],
    align=True,
)
_EARLIER, _LATER = 0, 1
_BULK_PACKETS = 4


class Meter(NamedTuple):
    slots: Slots
    flows: np.ndarray
    ring: np.ndarray
    """Links the flows that are not yet written, oldest first, through slot 0. -1 marks the others."""
    segments: np.ndarray
    """Digests of recent TCP segments, to know a repeat."""
    counts: np.ndarray
    """Flows begun, and flows cut short for want of room."""
    flow_timeout: int
    activity_timeout: int


def empty_meter(capacity: int, flow_timeout: int, activity_timeout: int) -> Meter:
    slots = empty_slots(capacity)
    ring = np.full((slots.size, 2), -1, np.int32)
    ring[0] = 0
    flows, segments = np.zeros(slots.size, FLOW), np.zeros(1 << 16, np.uint64)
    return Meter(slots, flows, ring, segments, np.zeros(2, np.int64), flow_timeout, activity_timeout)


@kernel
def meter_packets(meter: Meter, packets: np.ndarray, done: np.ndarray, blank: np.ndarray) -> tuple[int, int]:
    """Returns how many packets it took, and how many flows it put in `done`. It stops when that is full."""
    count = 0
    for number, packet in enumerate(packets):
        count = expire(meter, packet.clock, done, count)
        if count == len(done):
            return number, count
        if packet.network < IPV4:
            continue
        key, side = pair_key(packet, packet.src_port, packet.dst_port, packet.protocol)
        slot, fresh = claim(meter.slots, key, packet.clock)
        flow, is_open = meter.flows[slot], meter.ring[slot, _LATER] >= 0
        starts_anew = fresh or _starts_anew(flow, packet, is_open, meter.flow_timeout)
        if is_open and starts_anew:
            meter.counts[1] += fresh
            count = _write(meter, slot, done, count)
        if starts_anew or not is_open:
            _begin(meter, slot, packet, side, starts_anew, blank)
        if side == flow.forward_side:
            _add(meter, flow, flow.forward, flow.backward, packet, side)
        else:
            _add(meter, flow, flow.backward, flow.forward, packet, side)
    return len(packets), count


@kernel
def expire(meter: Meter, clock: int, done: np.ndarray, count: int) -> int:
    """Write the flows that began more than the timeout ago, as far as there is room."""
    while count < len(done):
        oldest = meter.ring[0, _LATER]
        if not oldest or clock - meter.flows[oldest].first.clock <= meter.flow_timeout:
            break
        count = _write(meter, oldest, done, count)
    return count


@kernel
def _write(meter: Meter, slot: int, done: np.ndarray, count: int) -> int:
    earlier, later = meter.ring[slot, _EARLIER], meter.ring[slot, _LATER]
    meter.ring[earlier, _LATER], meter.ring[later, _EARLIER], meter.ring[slot, _LATER] = later, earlier, -1
    done[count] = meter.flows[slot]
    return count + 1


@kernel
def _starts_anew(flow: Any, packet: Any, is_open: bool, timeout: int) -> bool:
    """Otherwise a flow that timed out is continued, with its direction."""
    if packet.protocol == TCP:
        return flow.closed and packet.flags & SYN != 0
    if packet.protocol == UDP:
        return packet.clock - flow.last > timeout
    other_message = packet.icmp_type != flow.first.icmp_type and packet.icmp_code != flow.first.icmp_code
    return not is_open or (other_message and (packet.protocol == ICMP or packet.protocol == ICMPV6))


@kernel
def _begin(meter: Meter, slot: int, packet: Any, side: int, anew: bool, blank: np.ndarray) -> None:
    flow = meter.flows[slot]
    forward_side, connected, serial = np.int64(flow.forward_side), flow.connected, flow.serial
    if anew:
        meter.counts[0] += 1
        answers = packet.flags & (SYN | ACK) == SYN | ACK
        forward_side, connected, serial = side ^ answers, packet.clock, meter.counts[0]
    meter.flows[slot] = blank[0]
    flow.forward_side, flow.connected, flow.serial = forward_side, connected, serial
    flow.first = packet
    flow.last, flow.active_since = packet.clock, packet.clock
    if side != forward_side:
        first = flow.first
        first.src_high, first.src_low, first.src_port = packet.dst_high, packet.dst_low, packet.dst_port
        first.dst_high, first.dst_low, first.dst_port = packet.src_high, packet.src_low, packet.src_port
        first.src_mac, first.dst_mac = packet.dst_mac, packet.src_mac
    newest = meter.ring[0, _EARLIER]
    meter.ring[slot, _EARLIER], meter.ring[slot, _LATER] = newest, 0
    meter.ring[newest, _LATER], meter.ring[0, _EARLIER] = slot, slot


@kernel
def _note(summary: Any, value: float) -> None:
    first = summary.count == 0
    summary.least = value if first else min(summary.least, value)
    summary.most = max(summary.most, value)
    # Welford's sum of squared deviations, from the total so far.
    summary.squares += (
        0.0 if first else (summary.count * value - summary.total) ** 2 / (summary.count * (summary.count + 1))
    )
    summary.count += 1
    summary.total += value


@kernel
def _add(meter: Meter, flow: Any, way: Any, other: Any, packet: Any, side: int) -> None:
    clock, flags, is_first = packet.clock, packet.flags, way.sizes.count + other.sizes.count == 0
    gap = clock - flow.last
    if not is_first:
        _note(flow.gaps, gap)
        flow.subflows += gap > SECOND
    if gap > meter.activity_timeout:
        if flow.last > flow.active_since:
            _note(flow.active, flow.last - flow.active_since)
        _note(flow.idle, gap)
        flow.active_since = clock
    # The corrected rules count payload and headers for TCP and UDP only.
    counted = packet.transport == TCP or packet.transport == UDP
    size, header = (packet.payload, packet.header) if counted else (0, 0)
    if way.sizes.count:
        _note(way.gaps, clock - way.last)
    # As in the fork, only the flow's first packet starts these, except that the backward window may come later.
    way.least_header = header if is_first else min(way.least_header, header)
    if is_first or (not way.window and side != flow.forward_side):
        way.window = packet.window
    _note(way.sizes, size)
    way.headers += header
    flow.last, way.last = clock, clock
    if size:
        way.with_data += 1
        _add_to_bulk(way, other, clock, size)
    if packet.transport == TCP:
        for bit in range(8):
            flow.flags[bit] += flags >> bit & 1
        way.psh += flags & PSH != 0
        way.urg += flags & URG != 0
        way.rst += flags & RST != 0
        way.repeats += _is_repeat(meter.segments, flow.serial * 2 + side, packet)
        if not is_first and not flags & FIN:
            flow.closed |= flags & RST != 0 or (flags & ACK != 0 and way.finished and other.finished)
        way.finished |= flags & FIN != 0


@kernel
def _add_to_bulk(way: Any, other: Any, clock: int, size: int) -> None:
    """A bulk is four or more packets with payload, at most a second apart, with no payload the other way."""
    if not way.run_packets or clock - way.run_last > SECOND or other.run_last > way.run_start:
        way.run_start, way.run_packets, way.run_bytes = clock, 0, 0
    way.run_packets += 1
    way.run_bytes += size
    if way.run_packets == _BULK_PACKETS:
        way.bulks += 1
        way.bulk_packets += _BULK_PACKETS
        way.bulk_bytes += way.run_bytes
        way.bulk_time += clock - way.run_start
    elif way.run_packets > _BULK_PACKETS:
        way.bulk_packets += 1
        way.bulk_bytes += size
        way.bulk_time += clock - way.run_last
    way.run_last = clock


@kernel
def _is_repeat(segments: np.ndarray, sender: int, packet: Any) -> bool:
    digest = np.uint64(sender)
    numbers = np.uint64(packet.seq) << np.uint64(32) | np.uint64(packet.ack)
    rest = np.uint64(np.int64(packet.payload) << 16 | packet.window)
    for word in (np.uint64(0), numbers, rest):
        digest = (digest ^ word ^ (digest >> np.uint64(29))) * np.uint64(0x9E3779B97F4A7C15)
    place = digest >> np.uint64(48)
    repeated, segments[place] = segments[place] == digest, digest
    return repeated
