"""N-BaIoT's 115 damped statistics, a row for each packet.

A stream's weight is its count of packets, each faded by 2^(-lambda x age). Means and variances are updated
directly, which equals the original's sums of values and of squares without their cancellation noise.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from antlion.compiled import kernel
from antlion.features.extractor import Extractor, Rows, output_for, places_of
from antlion.features.slots import Slots, claim, empty_slots, ordered_key
from antlion.packets.fields import ARP, ICMP, OTHER, SECOND, TCP, UDP

_LAMBDAS = "5", "3", "1", "0.1", "0.01"
_ONE_WAY = "weight", "mean", "variance"
_TWO_WAY = "weight", "mean", "std", "magnitude", "radius", "covariance", "pcc"
_GROUPS = {"MI_dir": _ONE_WAY, "H": _ONE_WAY, "HH": _TWO_WAY, "HH_jit": _ONE_WAY, "HpHp": _TWO_WAY}
_FIRST_COLUMNS = 0, 15, 30, 65, 80
_MI_DIR, _H, _HH, _JITTER, _HPHP = range(5)

# For each lambda, a stream has these; a pair has two sides, and what they share.
_WEIGHT, _MEAN, _VARIANCE, _RESIDUAL = range(4)
_STREAM = np.dtype([("clock", "i8"), ("moments", "f8", (5, 3))])
_PAIR = np.dtype([("clock", "i8"), ("sides", "f8", (2, 5, 4)), ("products", "f8", 5)])
_TINY = 1e-100
"""Keeps a fading number from becoming subnormal, and so slow."""


class Damped(Extractor):
    NAME, VERSION = "damped", 1
    COLUMNS = tuple(
        f"{group}_L{rate}_{name}" for group, names in _GROUPS.items() for rate in _LAMBDAS for name in names
    )

    def __init__(self, columns: Sequence[str] | None = None, capacity: int = 1 << 16) -> None:
        super().__init__(columns)
        self._places = places_of(self.columns, self.COLUMNS)
        by_group = np.split(self._places < len(self.columns), _FIRST_COLUMNS[1:])
        self._needed = np.array([wanted.reshape(len(_LAMBDAS), -1).any(axis=1) for wanted in by_group])
        self._slots = tuple(empty_slots(capacity) for _ in range(4))
        size = self._slots[0].size
        # The jitter of each direction shares its slot with the HH pair.
        self._streams, self._pairs = np.zeros((4, size), _STREAM), np.zeros((2, size), _PAIR)

    @property
    def evicted(self) -> int:
        return sum(slots.evicted for slots in self._slots)

    def add(self, packets: np.ndarray) -> Iterator[Rows]:
        yield Rows(packets, dict(zip(self.columns, self.values(packets), strict=True)))

    def values(self, packets: np.ndarray) -> np.ndarray:
        """A row for each column."""
        out = output_for(self.columns, len(packets))
        for group, needed in enumerate(self._needed):
            places = self._places[_FIRST_COLUMNS[group] :]
            if group in (_MI_DIR, _H) and needed.any():
                _senders(packets, group, self._slots[group], self._streams[group], needed, places, out)
        for number, group in enumerate((_HH, _HPHP)):
            jitter = self._needed[_JITTER] & (group == _HH)
            if self._needed[group].any() or jitter.any():
                state = self._slots[2 + number], self._pairs[number], self._streams[2:]
                _pairs(packets, group, *state, self._needed[group], jitter, self._places, out)
        return out[:-1, : len(packets)]


@kernel
def _ends(packet: Any, by_mac: bool) -> tuple[tuple[int, int], tuple[int, int]]:
    """A packet with no IP addresses goes by its MACs. The high half of -1 is no unicast address."""
    if by_mac or packet.network == OTHER:
        return (-1, packet.src_mac), (-1, packet.dst_mac)
    return (packet.src_high, packet.src_low), (packet.dst_high, packet.dst_low)


@kernel
def _fades(gap: int) -> tuple[float, float, float, float, float]:
    """2^(-lambda x gap) for each lambda, from one power."""
    slowest = np.exp(gap * (-0.01 * np.log(2) / SECOND))
    tenth = slowest**10
    one = tenth**10
    three = one * one * one
    return three * one * one, three, one, tenth, slowest


@kernel
def _add(moments: np.ndarray, value: float) -> None:
    moments[_WEIGHT] += 1
    share, gap = 1 / moments[_WEIGHT], value - moments[_MEAN]
    moments[_MEAN] += share * gap
    moments[_VARIANCE] = (1 - share) * (moments[_VARIANCE] + share * gap * gap) + _TINY


@kernel
def _one_way(
    stream: Any, clock: int, value: float, needed: np.ndarray, places: np.ndarray, out: np.ndarray, row: int
) -> None:
    fades, stream.clock = _fades(clock - stream.clock), clock
    for rate in range(5):
        if needed[rate]:
            moments = stream.moments[rate]
            moments[_WEIGHT] *= fades[rate]
            _add(moments, value)
            for statistic in range(3):
                out[places[3 * rate + statistic], np.uint64(row)] = moments[statistic]


@kernel
def _senders(
    packets: np.ndarray,
    group: int,
    slots: Slots,
    streams: np.ndarray,
    needed: np.ndarray,
    places: np.ndarray,
    out: np.ndarray,
) -> None:
    for row, packet in enumerate(packets):
        high, low = _ends(packet, False)[0]
        slot, fresh = claim(slots, (high, low, packet.src_mac if group == _MI_DIR else 0, 0, 0), packet.clock)
        if fresh:
            streams[slot].moments[:] = 0
        _one_way(streams[slot], packet.clock, packet.length, needed, places, out, row)


@kernel
def _pairs(
    packets: np.ndarray,
    group: int,
    slots: Slots,
    pairs: np.ndarray,
    jitters: np.ndarray,
    needed: np.ndarray,
    jitter_needed: np.ndarray,
    places: np.ndarray,
    out: np.ndarray,
) -> None:
    with_jitter = False
    for wanted in jitter_needed:  # numba's own any() would import scipy at every start.
        with_jitter |= wanted
    for row, packet in enumerate(packets):
        src, dst = _ends(packet, group == _HPHP and packet.network == ARP)
        src_port, dst_port, kind = 0, 0, 0
        if group == _HPHP:
            # As in the original, TCP and UDP share their port numbers.
            has_ports = packet.transport == TCP or packet.transport == UDP
            src_port, dst_port = (packet.src_port, packet.dst_port) if has_ports else (0, 0)
            kind = 1 if has_ports else 2 if packet.network == ARP else 3 if packet.transport == ICMP else 0
        key, side = ordered_key((src[0], src[1], np.int64(src_port)), (dst[0], dst[1], np.int64(dst_port)), kind)
        slot, fresh = claim(slots, key, packet.clock)
        if fresh:
            pairs[slot].sides[:], pairs[slot].products[:] = 0, 0
        _two_way(pairs[slot], side, packet, needed, places[_FIRST_COLUMNS[group] :], out, row)
        if with_jitter:
            for end in range(2 if fresh else 0):
                jitters[end, slot].moments[:], jitters[end, slot].clock = 0, -1
            stream = jitters[side, slot]
            gap = (packet.clock - stream.clock) / SECOND if stream.clock >= 0 else 0.0
            _one_way(stream, packet.clock, gap, jitter_needed, places[_FIRST_COLUMNS[_JITTER] :], out, row)


@kernel
def _two_way(
    pair: Any, side: int, packet: Any, needed: np.ndarray, places: np.ndarray, out: np.ndarray, row: int
) -> None:
    fades, pair.clock = _fades(packet.clock - pair.clock), packet.clock
    for rate in range(5):
        if not needed[rate]:
            continue
        own, other, fade = pair.sides[side, rate], pair.sides[1 - side, rate], fades[rate]
        own[_WEIGHT] *= fade
        # The other side's mean and variance last until its weight has faded to nothing.
        answered = other[_WEIGHT] * fade > 1e-300
        other[_WEIGHT], other[_RESIDUAL] = (other[_WEIGHT] * fade, other[_RESIDUAL] * fade) if answered else (0.0, 0.0)
        _add(own, packet.length)
        own[_RESIDUAL] = packet.length - own[_MEAN]
        pair.products[rate] = pair.products[rate] * fade + own[_RESIDUAL] * other[_RESIDUAL] + _TINY
        magnitude, radius, covariance, pcc = own[_MEAN], own[_VARIANCE], 0.0, 0.0
        if answered:
            magnitude, radius = np.sqrt(magnitude**2 + other[_MEAN] ** 2), np.sqrt(radius**2 + other[_VARIANCE] ** 2)
            covariance = 2 * pair.products[rate] / (own[_WEIGHT] + other[_WEIGHT])
            spread = own[_VARIANCE] * other[_VARIANCE]
            pcc = covariance / np.sqrt(spread) if spread > 1e-12 else 0.0
        values = own[_WEIGHT], own[_MEAN], np.sqrt(own[_VARIANCE]), magnitude, radius, covariance, pcc
        for statistic in range(7):
            out[places[7 * rate + statistic], np.uint64(row)] = values[statistic]
