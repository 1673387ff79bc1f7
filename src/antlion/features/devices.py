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
    [
        ("high", "i8"),
        ("low", "i8"),
        ("address", "i8"),
        ("leased", "i8"),
        ("router", "?"),
        ("client", "?"),
        ("new", "?"),
    ],
    align=True,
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
        device.high, device.low, device.address, device.leased = high, low, 0, -_AWAKE
        device.router, device.client, device.new = False, False, True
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
    if packet.network == OTHER or (roster.strict and not from_home):
        slot = look_up(roster.slots, (BY_MAC, packet.src_mac, 0, 0, 0))
        return slot if packet.network == OTHER or roster.devices[slot].client else 0
    # A device that joins announces itself by ARP or DHCP. An unknown MAC with an address in use is forged.
    if packet.network == IPV4 and not look_up(roster.slots, (BY_MAC, packet.src_mac, 0, 0, 0)):
        holder = _holder(roster, packet.src_low)
        if holder and packet.clock - roster.slots.entries[holder].seen < _AWAKE:
            return holder
    slot = enrol(roster, BY_MAC, packet.src_mac, packet.clock)
    device = roster.devices[slot]
    if packet.network == ARP:
        return slot
    if packet.transport == UDP and packet.dst_port == 67:
        device.leased = packet.clock
    if packet.transport == ICMPV6 and packet.icmp_type == _ROUTER_ADVERTISEMENT and not device.client:
        device.router = True
    # What a client sends is its own, whatever source it claims. Anyone else may be passing it on.
    if (
        not device.client
        and packet.src_low != device.address
        and _looks_forwarded(roster, packet, from_home, device.router)
    ):
        return 0
    is_first_address = from_home and packet.network == IPV4 and not device.address and packet.src_low != IPV4_MAPPED
    if is_first_address and not _holder(roster, packet.src_low):
        bind(roster, slot, packet.src_low, packet.clock)
    return slot


@kernel
def _looks_forwarded(roster: Roster, packet: Any, from_home: bool, by_router: bool) -> bool:
    travelled = np.int64(packet.ttl) not in _FIRST_TTLS
    if packet.network == IPV6:
        return not from_home and (travelled or by_router)
    return within(roster.home, 0, packet.dst_low) and (travelled or by_router or not from_home)


@kernel
def receiver_of(roster: Roster, packet: Any, sender: int) -> int:
    """The slot of the known device that the packet is meant for, or 0."""
    to_home = within(roster.home, packet.dst_high, packet.dst_low)
    if packet.dst_mac == NO_MAC:
        if to_home and not sender:
            return enrol(roster, packet.dst_high, packet.dst_low, packet.clock)
        return look_up(roster.slots, (packet.dst_high, packet.dst_low, 0, 0, 0))
    if packet.dst_mac & _GROUP_BIT:
        return 0
    slot = look_up(roster.slots, (BY_MAC, packet.dst_mac, 0, 0, 0))
    receiver = roster.devices[slot]
    if slot and packet.dst_low == receiver.address:
        return slot
    if sender and not to_home and _leaves_home(roster, packet, roster.devices[sender]):
        # Whoever is handed a device's own packets for the internet is its gateway, unless it needs one itself.
        roster.devices[sender].client, roster.devices[sender].router = True, False
        gateway = roster.devices[slot or enrol(roster, BY_MAC, packet.dst_mac, packet.clock)]
        gateway.router = not gateway.client
        return 0
    if not slot and not sender and (to_home or (packet.network == IPV6 and not roster.strict)):
        return enrol(roster, BY_MAC, packet.dst_mac, packet.clock)
    return 0 if receiver.router or (sender and not to_home) else slot


@kernel
def _leaves_home(roster: Roster, packet: Any, sender: Any) -> bool:
    if packet.network == IPV4:
        return packet.src_low == sender.address and not within(roster.groups, 0, packet.dst_low)
    # IPv6 addresses do not say what is local, so this weaker evidence counts only where there is no IPv4.
    is_first_hop = packet.ttl == 64 or packet.ttl == 128
    return is_first_hop and packet.transport != ICMPV6 and not sender.router and not sender.address


@kernel
def _holder(roster: Roster, address: int) -> int:
    """The slot of the device that holds an IPv4 address, or 0."""
    owner = np.int64(roster.owners[look_up(roster.bindings, (address, 0, 0, 0, 0))])
    return int(owner) if roster.devices[owner].address == address else 0


@kernel
def changes_binding(roster: Roster, packet: Any, slot: int) -> bool:
    """Whether an ARP packet claims an address that was another device's. One that is still in use stays so."""
    address, device = packet.src_low, roster.devices[slot]
    if address == IPV4_MAPPED:
        return False
    owner = _holder(roster, address)
    holder, changes = roster.devices[owner], owner != 0 and owner != slot
    awake = packet.clock - roster.slots.entries[owner].seen < _AWAKE and packet.clock - device.leased > 60 * SECOND
    if not (changes and (holder.router or awake)):
        bind(roster, slot, address, packet.clock)
    return changes
