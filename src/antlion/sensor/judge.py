"""Hold each packet's signals to its device's limits, and keep one incident open for as long as they are passed.

A flood would leave the hour's counts over their limits all day. So whenever a limit is passed, most of every
count is forgiven, and an incident goes on only while the device keeps filling them up again.

An incident that the user allows is never opened, since it would hide any other. Only the count that raised it is
forgiven, and after a second it is put to the allow-list again.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import int64

from antlion.compiled import kernel
from antlion.features.behaviour import N_WINDOWS, WINDOWS, fades
from antlion.packets.fields import SCTP, SECOND, TCP, UDP
from antlion.sensor.signals import N_COUNTS, SIGNALS, WORDS

DONE, STRANGER, RAISED, ENDED = range(4)
UNDECIDED, UPHELD, EXCUSED = range(3)
RECENT_PEERS = 64
_WINDOW_SECONDS = tuple(WINDOWS.values())
_LEAST_HOLD = 300 * SECOND
_LONGEST_HOLD = 3 * 3600 * SECOND
_KEPT = 0.25
_NEVER = 1 << 62

_WATCHED = np.dtype(
    [
        *((name, "i8") for name in ("high", "low", "forgiven_at", "hold", "deadline", "last_time", "seen")),
        *((name, "i8") for name in ("packets", "bytes", "packets_so_far", "bytes_so_far", "seconds_to_fill")),
        ("limits", "f4", len(SIGNALS)),
        ("forgiven", "f8", N_COUNTS),
        ("evidence", "f8", len(SIGNALS)),  # The signals, less what was forgiven, when the incident was raised.
        ("peers", "i8", (RECENT_PEERS, 4)),  # An address, a port or -1, and the counters that its packet raised.
        ("excused_until", "i8", len(WORDS) + 1),  # For each counter, and for the damped rates.
        ("allowed_peer", "i8", 2),  # Whose traffic does not keep another incident open.
        ("verdict", "u1"),
        ("known", "?"),
        ("tainted", "?"),
        ("open", "?"),
        ("own", "?"),  # Whether the incident is of the device's making.
    ],
    align=True,
)


class Docket(NamedTuple):
    devices: np.ndarray
    """By slot."""
    next_deadline: np.ndarray


def empty_docket(size: int) -> Docket:
    return Docket(np.zeros(size, _WATCHED), np.array([_NEVER]))


@kernel
def judge(
    docket: Docket, packets: np.ndarray, events: np.ndarray, values: np.ndarray, start: int
) -> tuple[int, int, int, int]:
    """Go on from row `start` until something happens. Returns what, at which row, to which slot, by which signal.

    Call it again at that row. After `RAISED`, first set the device's `verdict`.
    """
    for row in range(start, len(packets)):
        packet, event = packets[row], events[row]
        if packet.clock > docket.next_deadline[0]:
            slot = overdue(docket, packet.clock)
            if slot:
                return ENDED, row, slot, 0
        if not event.slot:
            continue
        slot, device = int64(event.slot), docket.devices[event.slot]
        if not device.known or device.low != event.low or device.high != event.high:
            return ENDED if _close(device) else STRANGER, row, slot, 0
        peer = device.peers[device.seen % RECENT_PEERS]
        peer[0], peer[1] = (packet.dst_high, packet.dst_low) if event.sent else (packet.src_high, packet.src_low)
        port = packet.dst_port if event.sent == event.own else packet.src_port
        peer[2], peer[3] = int64(port) if int64(packet.transport) in (TCP, UDP, SCTP) else -1, event.raised
        signal = _passed(device, packet, event, values, row)
        if signal >= 0:
            seconds = _seconds_to_fill(device, signal, values, row) if signal < N_COUNTS else 1
            counter = min(signal, N_COUNTS) // N_WINDOWS
            # Something sudden is not part of a slow attack, nor is the device's own attack part of one on it.
            apart = (seconds <= 10 and device.hold > _LEAST_HOLD) or not device.own
            if device.verdict == EXCUSED:
                device.excused_until[counter] = packet.clock + SECOND
            allowed = (peer[0] | peer[1]) != 0 and (peer[0], peer[1]) == (
                device.allowed_peer[0],
                device.allowed_peer[1],
            )
            if allowed if device.open else packet.clock < device.excused_until[counter]:
                _forgive(device, packet.clock, values, row, counter)
                signal = -1
            elif event.own and apart and _close(device):
                return ENDED, row, slot, 0
            elif not device.open and device.verdict == UNDECIDED:
                device.own, device.hold, device.seconds_to_fill = event.own, _hold(seconds), seconds
                _keep_evidence(device, packet.clock, values, row)
                return RAISED, row, slot, signal
            device.verdict = UNDECIDED
        device.seen += 1
        device.packets_so_far += 1
        device.bytes_so_far += packet.length
        if signal >= 0:
            _prolong(docket, device, packet, seconds)
            _forgive(device, packet.clock, values, row, -1)
    return DONE, len(packets), 0, 0


@kernel
def _passed(device: Any, packet: Any, event: Any, values: np.ndarray, row: int) -> int:
    """The signal furthest over its limit among those that this packet raised, or -1."""
    factors = fades(packet.clock - device.forgiven_at) if device.tainted else (0.0, 0.0, 0.0, 0.0, 0.0)
    worst, found = 1.0, -1
    for counter in range(N_COUNTS // N_WINDOWS):
        if event.raised >> counter & 1:
            for window in range(N_WINDOWS):
                signal = N_WINDOWS * counter + window
                count = values[signal, row] - device.forgiven[signal] * factors[window]
                if count > worst * device.limits[signal]:
                    worst, found = count / device.limits[signal], signal
    if found < 0 and not device.open and packet.clock >= device.excused_until[-1]:
        for signal in range(N_COUNTS, len(device.limits)):
            if values[signal, row] > device.limits[signal]:
                return signal
    return found


@kernel
def _seconds_to_fill(device: Any, signal: int, values: np.ndarray, row: int) -> int:
    """The shortest window that holds most of the limit's worth. A flood passes the hour's limit too, but at once."""
    for window in range(signal % N_WINDOWS):
        if values[signal - signal % N_WINDOWS + window, row] > 0.7 * device.limits[signal]:
            return _WINDOW_SECONDS[window]
    return _WINDOW_SECONDS[signal % N_WINDOWS]


@kernel
def _keep_evidence(device: Any, clock: int, values: np.ndarray, row: int) -> None:
    factors = fades(clock - device.forgiven_at)
    for signal in range(len(device.evidence)):
        forgiven = device.forgiven[signal] * factors[signal % N_WINDOWS] if signal < N_COUNTS else 0.0
        device.evidence[signal] = max(values[signal, row] - forgiven, 0.0)


@kernel
def _hold(window_seconds: int) -> int:
    return min(max(5 * window_seconds * SECOND, _LEAST_HOLD), _LONGEST_HOLD)


@kernel
def _prolong(docket: Docket, device: Any, packet: Any, window_seconds: int) -> None:
    if not device.open:
        device.open, device.packets_so_far, device.bytes_so_far = True, 1, packet.length
    device.hold = max(device.hold, _hold(window_seconds))
    device.deadline, device.last_time = packet.clock + device.hold, packet.time
    device.packets, device.bytes = device.packets_so_far, device.bytes_so_far
    docket.next_deadline[0] = min(docket.next_deadline[0], device.deadline)


@kernel
def _forgive(device: Any, clock: int, values: np.ndarray, row: int, only: int) -> None:
    """Every counter, or `only` that one."""
    factors = fades(clock - device.forgiven_at)
    for signal in range(N_COUNTS):
        excess = values[signal, row] - _KEPT * device.limits[signal] if only in (-1, signal // N_WINDOWS) else 0.0
        device.forgiven[signal] = max(device.forgiven[signal] * factors[signal % N_WINDOWS], excess, 0.0)
    device.forgiven_at, device.tainted = clock, True


@kernel
def _close(device: Any) -> bool:
    was_open, device.open = device.open, False
    return was_open


@kernel
def overdue(docket: Docket, clock: int) -> int:
    """Close the incident whose time was up first, and return its slot; or 0 if none is due."""
    earliest, first = _NEVER, 0
    for slot, device in enumerate(docket.devices):
        if device.open and device.deadline < earliest:
            earliest, first = device.deadline, slot
    docket.next_deadline[0] = earliest
    if clock <= earliest:
        return 0
    device = docket.devices[first]
    device.open = False
    # The attack's last packets may have left its counts just short of their limits.
    for signal in range(N_COUNTS):
        device.forgiven[signal] += min(device.forgiven[signal], (1 - _KEPT) * device.limits[signal])
    return first
