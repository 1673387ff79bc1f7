"""Which local device sent or received a packet, and who holds which address.

A device is a MAC, so it stays itself when its address changes. On a link with no MACs, it is a local address.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from antlion.compiled import kernel
from antlion.features.slots import Slots, claim, empty_slots, look_up
from antlion.packets.addresses import networks, within
from antlion.packets.fields import ARP, ICMPV6, IPV4, IPV4_MAPPED, IPV6, NO_MAC, OTHER, SECOND, UDP

PRIVATE = "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "fc00::/7"
_ON_LINK = "0.0.0.0/32", "169.254.0.0/16", "::/128", "fe80::/10"
_GROUPS = "224.0.0.0/3", "ff00::/8"
_GROUP_BIT = 1 << 40
_ROUTER_ADVERTISEMENT = 134
_FIRST_TTLS = 1, 2, 4, 30, 32, 60, 64, 128, 255
_AWAKE = 3600 * SECOND

BY_MAC = -1
"""The high half of the identity of a device that is known by its MAC."""
DEVICE = np.dtype(
    [("high", "i8"), ("low", "i8"), ("address", "i8"), ("leased", "i8"), ("router", "?"), ("new", "?")], align=True
)


class Roster(NamedTuple):
    slots: Slots
    devices: np.ndarray
    """`new` is set when a slot passes to another device, for whoever keeps state by slot to clear."""
    bindings: Slots
    owners: np.ndarray
    home: np.ndarray
    groups: np.ndarray
    strict: bool
    """Whether the user named the home networks, so that other private addresses are outside."""


def empty_roster(home_net: Sequence[str] = (), capacity: int = 1 << 12) -> Roster:
    slots, bindings = empty_slots(capacity), empty_slots(4 * capacity)
    home, groups = networks([*(home_net or PRIVATE), *_ON_LINK], "--home-net"), networks(_GROUPS, "")
    devices, owners = np.zeros(slots.size, DEVICE), np.zeros(bindings.size, np.uint32)
    return Roster(slots, devices, bindings, owners, home, groups, bool(home_net))


@kernel
def enrol(roster: Roster, high: int, low: int, clock: int) -> int:
    slot, fresh = claim(roster.slots, (high, low, 0, 0, 0), clock)
    if fresh:
        device = roster.devices[slot]
        device.high, device.low, device.address, device.leased, device.router, device.new = (
            high,
            low,
            0,
            -_AWAKE,
            False,
            True,
        )
    return slot


@kernel
def bind(roster: Roster, slot: int, address: int, clock: int) -> None:
    roster.devices[slot].address = address
    roster.owners[claim(roster.bindings, (address, 0, 0, 0, 0), clock)[0]] = slot


@kernel
def sender_of(roster: Roster, packet: Any) -> int:
    """The slot of the device that sent the packet itself, or 0 if it came from outside."""
    from_home = packet.network != OTHER and within(roster.home, packet.src_high, packet.src_low)
    if packet.dst_mac == NO_MAC:
        return enrol(roster, packet.src_high, packet.src_low, packet.clock) if from_home else 0
    if packet.network == OTHER:
        return look_up(roster.slots, (BY_MAC, packet.src_mac, 0, 0, 0))
    if roster.strict and not from_home:
        slot = look_up(roster.slots, (BY_MAC, packet.src_mac, 0, 0, 0))
        return slot if slot and roster.devices[slot].address and not roster.devices[slot].router else 0
    slot = enrol(roster, BY_MAC, packet.src_mac, packet.clock)
    device = roster.devices[slot]
    if packet.network == ARP:
        return slot
    if packet.transport == UDP and packet.dst_port == 67:
        device.leased = packet.clock
    # A device that has no address here, and passes on packets that have travelled, is a router.
    travelled = not from_home and np.int64(packet.ttl) not in _FIRST_TTLS
    if (travelled and not device.address) or (
        packet.transport == ICMPV6 and packet.icmp_type == _ROUTER_ADVERTISEMENT and not device.address
    ):
        device.router = True
    if device.router:
        return (
            slot if packet.src_low == device.address or (from_home and packet.network == IPV6 and not travelled) else 0
        )
    if from_home and packet.network == IPV4 and not device.address and packet.src_low != IPV4_MAPPED:
        device.address = packet.src_low
    # A forged source is still this device's packet, unless it is plainly on its way in.
    inbound = not from_home and not device.address and within(roster.home, packet.dst_high, packet.dst_low)
    return 0 if inbound else slot


@kernel
def receiver_of(roster: Roster, packet: Any, sender: int) -> int:
    """The slot of the known device that the packet is meant for, or 0."""
    to_home = within(roster.home, packet.dst_high, packet.dst_low)
    if packet.dst_mac == NO_MAC:
        return (
            enrol(roster, packet.dst_high, packet.dst_low, packet.clock)
            if to_home and not sender
            else look_up(roster.slots, (packet.dst_high, packet.dst_low, 0, 0, 0))
        )
    if packet.dst_mac & _GROUP_BIT or packet.network == OTHER:
        return 0
    slot = look_up(roster.slots, (BY_MAC, packet.dst_mac, 0, 0, 0))
    # Whoever is handed a device's packets for the internet is its gateway.
    outbound = sender and packet.network == IPV4 and not to_home and packet.src_low == roster.devices[sender].address
    if (
        outbound
        and not (slot and roster.devices[slot].address == packet.dst_low)
        and not within(roster.groups, 0, packet.dst_low)
    ):
        if not roster.devices[sender].router:
            roster.devices[slot or enrol(roster, BY_MAC, packet.dst_mac, packet.clock)].router = True
        return 0
    if not slot:
        return enrol(roster, BY_MAC, packet.dst_mac, packet.clock) if to_home and not sender else 0
    return slot if not roster.devices[slot].router or packet.dst_low == roster.devices[slot].address else 0


@kernel
def changes_binding(roster: Roster, packet: Any, slot: int) -> bool:
    """Whether an ARP packet claims an address that was another device's. One that is still in use stays so."""
    address, device = packet.src_low, roster.devices[slot]
    if address == IPV4_MAPPED:
        return False
    owner = np.int64(roster.owners[look_up(roster.bindings, (address, 0, 0, 0, 0))])
    holder = roster.devices[owner]
    changes = owner != 0 and owner != slot and holder.address == address
    awake = packet.clock - roster.slots.entries[owner].seen < _AWAKE and packet.clock - device.leased > 60 * SECOND
    if not (changes and (holder.router or awake)):
        bind(roster, slot, address, packet.clock)
    return changes
