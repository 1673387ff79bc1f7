"""What each local device has been doing, in windows from a second to an hour: a row for each of its packets.

A packet belongs to one device: the one that opened its connection or, if that was opened from outside, the
local end. So a victim's answers, and the gateway's forwarding, count against whoever caused them. A value is
a count in which every event fades by exp(-age / window); at a steady rate, it is the events in one window.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from antlion.compiled import kernel
from antlion.features.devices import BY_MAC, Roster, changes_binding, empty_roster, receiver_of, sender_of
from antlion.features.extractor import Extractor, Rows, output_for
from antlion.features.slots import Slots, claim, empty_slots, pair_key
from antlion.packets.addresses import within
from antlion.packets.fields import ACK, ARP, ICMP, ICMPV6, IPV4, REQUEST, RST, SECOND, SYN, TCP

WINDOWS = {"1s": 1, "10s": 10, "1m": 60, "10m": 600, "1h": 3600}
N_WINDOWS = len(WINDOWS)
COUNTERS = {
    "packets_out": "packets sent",
    "bytes_out": "bytes sent",
    "packets_in": "packets received",
    "bytes_in": "bytes received",
    "connections": "new connections",
    "connections_in": "connections from outside",
    "peers": "distinct peers",
    "ports": "distinct ports",
    "unanswered": "unanswered connections",
    "resets": "refused or reset connections",
    "logins": "connections to login ports",
    "beats": "evenly timed connections",
    "arp_changes": "claims to another device's address",
}
(
    PACKETS_OUT,
    BYTES_OUT,
    PACKETS_IN,
    BYTES_IN,
    CONNECTIONS,
    CONNECTIONS_IN,
    PEERS,
    PORTS,
    UNANSWERED,
    RESETS,
    LOGINS,
    BEATS,
    ARP_CHANGES,
) = range(len(COUNTERS))

LOGIN_PORTS = 21, 22, 23, 2222, 2323, 3389, 5900
_QUIET = 20 * SECOND
"""After this, the same UDP or ICMP endpoints make a new connection."""

EVENT = np.dtype(
    [("high", "i8"), ("low", "i8"), ("slot", "u4"), ("raised", "u2"), ("sent", "?"), ("own", "?")], align=True
)
"""For each packet: its device's identity and slot (0 for none), a bit for each counter it raised, whether
the device sent it, and whether the device opened its connection."""
_CONNECTION = np.dtype(
    [
        ("opened", "i8"),
        ("last", "i8"),
        ("owner", "i8"),
        ("slot", "u4"),
        ("side", "u1"),
        ("local", "?"),
        ("answered", "?"),
        ("reset", "?"),
        ("awaited", "?"),  # Whether it counts as unanswered.
        ("to_acknowledge", "?"),
        ("joined_late", "?"),  # Whether its first packet looked like a server's, in the middle of a TCP connection.
        ("contact", "u4"),
    ],
    align=True,
)
_CONTACT = np.dtype([("last", "i8"), ("gap", "i8"), ("even_gaps", "i8"), ("tries", "i8")])
"""`tries` counts connections since the last answer, or is -1 if there never was one."""
_PEER, _PORT, _SERVICE = range(3)


class _State(NamedTuple):
    roster: Roster
    counts: np.ndarray
    """Device, counter, window."""
    clocks: np.ndarray
    connection_slots: Slots
    connections: np.ndarray
    contact_slots: Slots
    contacts: np.ndarray


class Behaviour(Extractor):
    """`home_net` names the local networks, where they are not the private ranges."""

    NAME, VERSION = "behaviour", 1
    COLUMNS = tuple(f"{counter}_{window}" for counter in COUNTERS for window in WINDOWS)
    SETTINGS = ("home_net",)

    def __init__(
        self, columns: Sequence[str] | None = None, home_net: Sequence[str] = (), capacity: int = 1 << 17
    ) -> None:
        super().__init__(columns)
        self._wanted = np.array(list(map(self.COLUMNS.index, self.columns)), np.uint32)
        self.roster = empty_roster(home_net)
        devices, connections, contacts = self.roster.slots.size, empty_slots(capacity), empty_slots(capacity)
        counts, clocks = np.zeros((devices, len(COUNTERS), len(WINDOWS))), np.zeros(devices, np.int64)
        tables = connections, np.zeros(connections.size, _CONNECTION), contacts, np.zeros(contacts.size, _CONTACT)
        self._state = _State(self.roster, counts, clocks, *tables)

    @property
    def evicted(self) -> int:
        return sum(
            slots.evicted for slots in (self.roster.slots, self._state.connection_slots, self._state.contact_slots)
        )

    def add(self, packets: np.ndarray) -> Iterator[Rows]:
        events, values = self.values(packets)
        if not (kept := events["slot"] > 0).all():
            packets, events, values = packets[kept], events[kept], values.compress(kept, axis=1)
        self._events, self.passed_over = events, self.passed_over + int(np.count_nonzero(~kept))
        yield Rows(packets, dict(zip(self.columns, values, strict=True)))

    def rates(self, slots: np.ndarray, clock: int) -> np.ndarray:
        """For each of these devices: its packets and its bytes a second, both ways, over about ten seconds."""
        counts, window = self._state.counts[slots, :, 1], WINDOWS["10s"]
        faded = np.exp(-np.maximum(clock - self._state.clocks[slots], 0) / (window * SECOND)) / window
        return (counts[:, [PACKETS_OUT, BYTES_OUT]] + counts[:, [PACKETS_IN, BYTES_IN]]) * faded[:, None]

    def context(self, rows: Rows) -> dict[str, Any]:
        from antlion.features.columns import ip_column, mac_column

        high, low = self._events["high"], self._events["low"]
        device = mac_column(np.where(high == BY_MAC, low, -1)).fill_null(ip_column(high, low, high != BY_MAC))
        return super().context(rows) | {"device": device}

    def values(self, packets: np.ndarray, out: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """An `EVENT` for each packet, and a row of values for each column."""
        events = np.zeros(len(packets), EVENT)
        out = output_for(self.columns, len(packets)) if out is None else out
        _observe(self._state, packets, events, self._wanted, self._state.counts.reshape(-1, len(self.COLUMNS)), out)
        return events, out[: len(self.columns), : len(packets)]


@kernel
def fades(gap: int) -> tuple[float, float, float, float, float]:
    """exp(-gap / window) for each window, from one power. None is so small as to be slow."""
    hour = np.exp(max(gap * (-1 / (3600 * SECOND)), -60.0))
    ten_minutes = max(hour**6, 1e-10)
    minute = max(ten_minutes**10, 1e-10)
    ten_seconds = max(minute**6, 1e-10)
    return max(ten_seconds**10, 1e-10), ten_seconds, minute, ten_minutes, hour


@kernel
def _observe(
    state: _State, packets: np.ndarray, events: np.ndarray, wanted: np.ndarray, flat_counts: np.ndarray, out: np.ndarray
) -> None:
    for row, packet in enumerate(packets):
        event, sender = events[row], sender_of(state.roster, packet)
        event.own = True
        if packet.network >= IPV4:
            _observe_ip(state, packet, event, sender, receiver_of(state.roster, packet, sender))
        elif sender:
            # An ARP reply is the asker's doing.
            _attribute(state, packet, event, sender, True, packet.network != ARP or packet.arp_operation == REQUEST)
            if packet.network == ARP:
                _observe_arp(state, packet, event)
        for place, column in enumerate(wanted):
            out[place, np.uint64(row)] = flat_counts[event.slot, column]


@kernel
def _attribute(state: _State, packet: Any, event: Any, slot: int, sent: bool, counted: bool) -> None:
    """Make the packet this device's, and bring its counts up to now."""
    device, counts = state.roster.devices[slot], state.counts[slot]
    event.high, event.low, event.slot, event.sent = device.high, device.low, slot, sent
    if device.new:
        counts[:], device.new = 0, False
    elif packet.clock > state.clocks[slot]:
        factors = fades(packet.clock - state.clocks[slot])
        for counter in range(len(counts)):
            for window in range(N_WINDOWS):
                counts[counter, window] = counts[counter, window] * factors[window] + 1e-100
    state.clocks[slot] = packet.clock
    if counted:
        _raise(state, event, PACKETS_OUT if sent else PACKETS_IN, 1.0)
        _raise(state, event, BYTES_OUT if sent else BYTES_IN, packet.length)


@kernel
def _raise(state: _State, event: Any, counter: int, amount: float) -> None:
    event.raised |= 1 << counter
    for window in range(N_WINDOWS):
        state.counts[event.slot, counter, window] += amount


@kernel
def _observe_arp(state: _State, packet: Any, event: Any) -> None:
    if changes_binding(state.roster, packet, event.slot):
        _raise(state, event, ARP_CHANGES, 1.0)
    # A router asks on behalf of whoever is scanning through it.
    if (
        packet.arp_operation == REQUEST
        and packet.dst_low != packet.src_low
        and not state.roster.devices[event.slot].router
    ):
        _count_distinct(state, packet, event, PEERS, (packet.dst_high, packet.dst_low, _PEER))


@kernel
def _observe_ip(state: _State, packet: Any, event: Any, sender: int, receiver: int) -> None:
    is_error = (packet.transport == ICMP and np.int64(packet.icmp_type) in (3, 11)) or (
        packet.transport == ICMPV6 and packet.icmp_type < 128
    )
    # An error from another device is an answer only if its receiver is waiting for one.
    if is_error and receiver and (not sender or state.counts[receiver, UNANSWERED, 1] > 0.5):
        _attribute(state, packet, event, receiver, False, True)
        _raise(state, event, RESETS, 1.0)
        return
    if not sender and not receiver:
        return
    key, side = pair_key(packet, packet.src_port, packet.dst_port, packet.protocol)
    slot, fresh = claim(state.connection_slots, key, packet.clock)
    connection = state.connections[slot]
    idle = packet.clock - connection.last > _QUIET
    asks = packet.flags & (SYN | ACK) == SYN
    again = asks and (connection.answered or idle) if packet.protocol == TCP else idle
    connection.last = packet.clock
    if fresh or again or state.roster.devices[connection.slot].low != connection.owner:
        _open(state, packet, event, connection, side, sender, receiver)
        return
    if connection.joined_late and side != connection.side and not packet.flags & RST:
        # The device goes along with it, so it had opened this connection before we began to listen.
        connection.side, connection.local, connection.answered, connection.joined_late = side, True, True, False
    from_opener = side == connection.side
    sent, event.own = from_opener == connection.local, connection.local
    # A download must not look like a flood of acknowledgements.
    acknowledges = sent and connection.to_acknowledge and packet.payload == 0
    connection.to_acknowledge = not sent and packet.payload > 0
    _attribute(state, packet, event, connection.slot, sent, not acknowledges)
    if connection.local and not from_opener:
        if not connection.answered:
            state.contacts[connection.contact].tries = 0
        if connection.awaited:
            waited, connection.awaited = fades(packet.clock - connection.opened), False
            for window in range(N_WINDOWS):
                left = state.counts[event.slot, UNANSWERED, window] - waited[window]
                state.counts[event.slot, UNANSWERED, window] = max(left, 0)
        if packet.flags & RST and not connection.reset:
            connection.reset = True
            _raise(state, event, RESETS, 1.0)
    connection.answered |= not from_opener


@kernel
def _open(state: _State, packet: Any, event: Any, connection: Any, side: int, sender: int, receiver: int) -> None:
    owner, event.own = sender or receiver, sender != 0
    connection.opened, connection.owner, connection.slot = packet.clock, state.roster.devices[owner].low, owner
    connection.side, connection.local, connection.contact = side, sender != 0, 0
    connection.answered = connection.reset = connection.awaited = connection.to_acknowledge = False
    midway = packet.protocol == TCP and packet.flags & (SYN | ACK) != SYN
    connection.joined_late = midway and not sender and packet.src_port < packet.dst_port
    _attribute(state, packet, event, owner, sender != 0, True)
    _raise(state, event, CONNECTIONS if sender else CONNECTIONS_IN, 1.0)
    service = np.int64(packet.protocol) << 16 | packet.dst_port
    _count_distinct(state, packet, event, PORTS, (0, service, _PORT))
    if packet.protocol == TCP and np.int64(packet.dst_port) in LOGIN_PORTS:
        _raise(state, event, LOGINS, 1.0)
    if sender:
        _count_distinct(state, packet, event, PEERS, (packet.dst_high, packet.dst_low, _PEER))
        # Names and leases are asked for and given like clockwork, between a device and its gateway or everyone.
        routine = state.roster.devices[receiver].router or (state.roster.devices[sender].router and receiver != 0)
        routine |= within(state.roster.groups, packet.dst_high, packet.dst_low)
        _contact(state, packet, event, connection, service, routine)


@kernel
def _contact(state: _State, packet: Any, event: Any, connection: Any, service: int, routine: bool) -> None:
    key = event.low, packet.dst_high, packet.dst_low, service, _SERVICE
    connection.contact, fresh = claim(state.contact_slots, key, packet.clock)
    contact = state.contacts[connection.contact]
    gap, contact.last = 0 if fresh else packet.clock - contact.last, packet.clock
    contact.tries = -1 if fresh or contact.tries < 0 else contact.tries + 1
    if contact.tries > 1:
        return  # A server that used to answer is down, and the device is only retrying.
    connection.awaited = True
    _raise(state, event, UNANSWERED, 1.0)
    if fresh or gap > 2 * SECOND:  # Connections closer than that are one burst.
        contact.even_gaps = contact.even_gaps + 1 if abs(gap - contact.gap) < 0.3 * gap else 1
        contact.gap = gap
        if contact.even_gaps >= 3 and not routine:
            _raise(state, event, BEATS, 1.0)


@kernel
def _count_distinct(state: _State, packet: Any, event: Any, counter: int, what: tuple[int, int, int]) -> None:
    """Each thing counts once, fading from when it was last seen."""
    slot, fresh = claim(state.contact_slots, (event.low, what[0], what[1], 0, what[2]), packet.clock)
    left = (0.0, 0.0, 0.0, 0.0, 0.0) if fresh else fades(packet.clock - state.contacts[slot].last)
    state.contacts[slot].last = packet.clock
    event.raised |= 1 << counter
    for window in range(N_WINDOWS):
        state.counts[event.slot, counter, window] += 1 - left[window]
