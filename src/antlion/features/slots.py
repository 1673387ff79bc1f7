"""A table of fixed size from keys to slot numbers, for state that an attacker must not be able to grow.

The hash has a secret key, so nobody can aim at one bucket. It only finds slots: which slot a key gets, and
which is evicted, depend on the packets alone. Once the table is full, a hand goes round the slots and takes
the next newcomer that has not been used since its last turn. Up to half may be established, and are spared.
"""

import secrets
from typing import Any, NamedTuple

import numpy as np
from numba import int64, uint32, uint64

from antlion.compiled import kernel
from antlion.packets.fields import SECOND

Key = tuple[int, int, int, int, int]

_ENTRY = np.dtype(
    [
        ("key", "i8", 5),
        ("seen", "i8"),
        ("born", "i8"),
        ("next", "u4"),
        ("hits", "u1"),
        ("used", "?"),
        ("established", "?"),
    ],
    align=True,
)
_COUNTS = np.dtype([("filled", "i8"), ("hand", "i8"), ("established", "i8"), ("evicted", "i8")])
_ESTABLISHING_HITS = 16
_STALE = 3600 * SECOND


class Slots(NamedTuple):
    heads: np.ndarray
    """Slot 0 is never used, so 0 ends a chain."""
    entries: np.ndarray
    counts: np.ndarray
    secret: np.ndarray

    @property
    def size(self) -> int:
        """How long an array of state must be."""
        return len(self.entries)

    @property
    def evicted(self) -> int:
        return int(self.counts["evicted"][0])


def empty_slots(capacity: int) -> Slots:
    secret = np.frombuffer(secrets.token_bytes(48), np.uint64).copy()
    heads = np.zeros(2 << (capacity - 1).bit_length(), np.uint32)
    return Slots(heads, np.zeros(capacity + 1, _ENTRY), np.zeros(1, _COUNTS), secret)


@kernel
def look_up(slots: Slots, key: Key) -> int:
    """The key's slot, or 0."""
    return _search(slots, _bucket(slots, key), key)


@kernel
def claim(slots: Slots, key: Key, clock: int) -> tuple[int, bool]:
    """The key's slot, and whether it is new to the key. If so, the caller must reset its state."""
    bucket, counts = _bucket(slots, key), slots.counts[0]
    slot = _search(slots, bucket, key)
    if slot:
        entry = slots.entries[slot]
        entry.seen, entry.used = clock, True
        if not entry.established:
            entry.hits = min(entry.hits + 1, _ESTABLISHING_HITS)
            proven = entry.hits == _ESTABLISHING_HITS or clock - entry.born >= SECOND
            if proven and 2 * (counts.established + 1) < len(slots.entries):
                entry.established = True
                counts.established += 1
        return slot, False
    if counts.filled + 1 < len(slots.entries):
        counts.filled += 1
        slot = uint32(counts.filled)
    else:
        slot = _evict(slots, clock)
    entry = slots.entries[slot]
    for word in range(5):
        entry.key[word] = key[word]
    entry.seen, entry.born, entry.hits, entry.used = clock, clock, 0, False
    entry.next, slots.heads[bucket] = slots.heads[bucket], slot
    return slot, True


@kernel
def pair_key(packet: Any, src_port: int, dst_port: int, kind: int) -> tuple[Key, int]:
    """One key for both directions between two endpoints, and which of them, 0 or 1, sent the packet."""
    src, dst = (
        (packet.src_high, packet.src_low, int64(src_port)),
        (packet.dst_high, packet.dst_low, int64(dst_port)),
    )
    return ordered_key(src, dst, kind)


@kernel
def ordered_key(src: tuple[int, int, int], dst: tuple[int, int, int], kind: int) -> tuple[Key, int]:
    side = src > dst
    first, second = (dst, src) if side else (src, dst)
    return (first[0], first[1], second[0], second[1], int64(kind) << 32 | first[2] << 16 | second[2]), int(side)


@kernel
def _search(slots: Slots, bucket: int, key: Key) -> int:
    slot = slots.heads[bucket]
    while slot:
        held = slots.entries[slot].key
        if (held[0] ^ key[0]) | (held[1] ^ key[1]) | (held[2] ^ key[2]) | (held[3] ^ key[3]) | (held[4] ^ key[4]) == 0:
            break
        slot = slots.entries[slot].next
    return slot


@kernel
def _bucket(slots: Slots, key: Any) -> Any:
    """NH, the universal hash of UMAC, and then a multiply and shift."""
    total, half, low = uint64(0), uint64(32), uint64(0xFFFFFFFF)
    for word in range(5):
        value, secret = uint64(key[word]), slots.secret[word]
        total += ((value + secret) & low) * (((value >> half) + (secret >> half)) & low)
    mixed = (total ^ (total >> half)) * (slots.secret[5] | uint64(1))
    return ((mixed >> half) * uint64(len(slots.heads))) >> half


@kernel
def _evict(slots: Slots, clock: int) -> int:
    counts = slots.counts[0]
    while True:
        counts.hand = counts.hand + 1 if counts.hand + 1 < len(slots.entries) else 1
        entry = slots.entries[counts.hand]
        # The established give way only to one another, and only after an hour's silence.
        if entry.established and 2 * (counts.established + 1) >= len(slots.entries) and clock - entry.seen > _STALE:
            entry.established = False
            counts.established -= 1
        if not entry.established and not entry.used:
            break
        entry.used = False
    slot, bucket = uint32(counts.hand), _bucket(slots, entry.key)
    if slots.heads[bucket] == slot:
        slots.heads[bucket] = entry.next
    else:
        before = slots.entries[slots.heads[bucket]]
        while before.next != slot:
            before = slots.entries[before.next]
        before.next = entry.next
    counts.evicted += 1
    return slot
