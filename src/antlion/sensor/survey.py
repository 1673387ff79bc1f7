"""One pass over ordinary traffic: the devices, the most that each did, and the services that each used."""

from collections import Counter
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, field

import numpy as np

from antlion.compiled import kernel
from antlion.features.behaviour import CONNECTIONS, N_WINDOWS
from antlion.features.devices import BY_MAC
from antlion.packets.exchanges import Site
from antlion.packets.fields import IPV4_MAPPED, PACKET, SECOND
from antlion.sensor.directory import Directory
from antlion.sensor.incidents import device_id
from antlion.sensor.signals import N_COUNTS, NEW_SERVICES, SIGNALS, Signals

MOST_DEVICES = 1000
_MOST_SERVICES = 500
_RECENT_PACKETS = 300
_SPELL = 6 * 3600 * SECOND


@dataclass
class Observed:
    identity: tuple[int, int]
    first_clock: int
    last_clock: int = 0
    packets: int = 0
    address: int = 0
    router: bool = False
    name: str | None = None
    peaks: np.ndarray = field(default_factory=lambda: np.zeros((3, len(SIGNALS))))
    """Spells of six hours take turns among the three rows, so that one can check limits set by the others."""
    services: Counter[int] = field(default_factory=Counter)
    """(protocol << 16 | port) -> connections"""
    recent: np.ndarray = field(default_factory=lambda: np.zeros(0, PACKET))


@dataclass(frozen=True)
class Snapshot:
    """What a survey had seen at one moment."""

    home_net: Sequence[str]
    packets: int
    devices: list[Observed]
    gateways: list[tuple[int, int]]
    """The MAC and address of each router whose address is known."""
    clients: list[int]

    def site(self, device: Observed) -> Site:
        """Where simulated attacks come from. What is not known is made up."""
        address = device.address or IPV4_MAPPED | 0xC0A80163
        mac = device.identity[1] if device.identity[0] == BY_MAC else 0x02AAAAAAAAAA
        others = [gateway for gateway in self.gateways if gateway[0] != mac] or [(0x02BBBBBBBBBB, address ^ 128)]
        return Site(mac, address, *min(others, key=lambda gateway: gateway[1] ^ address))


class Survey:
    def __init__(self, home_net: Sequence[str]) -> None:
        self._signals = Signals(home_net, np.zeros(0, np.int64))
        self.devices: dict[tuple[int, int], Observed] = {}
        self.directory = Directory()
        self.home_net, self.packets, self.left_out = home_net, 0, 0

    def add(self, packets: np.ndarray) -> None:
        events, values = self._signals(packets)
        self.packets += len(packets)
        # Forged senders come and go in a packet or two, and are not worth a record each.
        entries = self._signals.roster.slots.entries
        kept = np.flatnonzero((events["slot"] > 0) & (entries["hits"][events["slot"]] > 0))
        kept = kept[np.lexsort((events["low"][kept], events["slot"][kept]))]
        for rows in np.split(kept, np.flatnonzero(np.diff(events["low"][kept])) + 1) if len(kept) else ():
            identity = int(events["high"][rows[0]]), int(events["low"][rows[0]])
            if identity not in self.devices and len(self.devices) == MOST_DEVICES:
                self.left_out += len(rows)
                continue
            device = self.devices.setdefault(identity, Observed(identity, int(packets["clock"][rows[0]])))
            device.last_clock, device.packets = int(packets["clock"][rows[-1]]), device.packets + len(rows)
            _note_peaks(packets, events, values, rows, device.peaks)
            opening = packets[rows[events["raised"][rows] >> CONNECTIONS & 1 > 0]]
            services, counts = np.unique(
                opening["protocol"].astype(int) << 16 | opening["dst_port"], return_counts=True
            )
            device.services.update(dict(zip(services.tolist(), counts.tolist(), strict=True)))
            if len(device.services) > _MOST_SERVICES:
                device.services = Counter(dict(device.services.most_common(_MOST_SERVICES)))
            device.recent = np.concatenate([device.recent, packets[rows[-_RECENT_PACKETS:]]], dtype=PACKET)[
                -_RECENT_PACKETS:
            ]
            known = self._signals.roster.devices[events["slot"][rows[-1]]]
            device.address, device.router = (
                int(known["address"]) or identity[1] * (identity[0] == 0),
                bool(known["router"]),
            )

    def snapshot(self) -> Snapshot:
        devices, roster = deepcopy([self.devices[one] for one in sorted(self.devices)]), self._signals.roster.devices
        for device in devices:
            device.name = self.directory.device_name(device_id(*device.identity))
        gateways = roster[roster["router"] & (roster["address"] != 0)][["low", "address"]].tolist()
        clients = [mac for mac in roster["low"][roster["client"]].tolist() if (BY_MAC, mac) in self.devices]
        return Snapshot(self.home_net, self.packets, devices, gateways, clients)


@kernel
def _note_peaks(
    packets: np.ndarray, events: np.ndarray, values: np.ndarray, rows: np.ndarray, peaks: np.ndarray
) -> None:
    for row in rows:
        spell = peaks[packets[row].clock // _SPELL % 3]
        for counter in range(NEW_SERVICES):
            if events[row].raised >> counter & 1:
                for signal in range(N_WINDOWS * counter, N_WINDOWS * counter + N_WINDOWS):
                    spell[signal] = max(spell[signal], values[signal, row])
        for signal in range(N_COUNTS, len(spell)):
            spell[signal] = max(spell[signal], values[signal, row])
