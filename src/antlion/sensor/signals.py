"""What the sensor measures at each packet: behaviour, use of services that were never learned, and damped rates."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numba.extending import register_jitable

from antlion.compiled import kernel
from antlion.features.behaviour import CONNECTIONS, COUNTERS, N_WINDOWS, WINDOWS, Behaviour, fades
from antlion.features.damped import Damped
from antlion.features.devices import BY_MAC, bind, enrol
from antlion.features.extractor import output_for

NEW_SERVICES = len(COUNTERS)
WORDS = COUNTERS | {"new_services": "connections to services that it never used"}
COUNTS = tuple(f"{counter}_{window}" for counter in WORDS for window in WINDOWS)
DAMPED = {
    "MI_dir_L5_weight": "packets sent",
    "HH_L5_weight": "packets to one peer",
    "HH_L1_weight": "packets to one peer",
}
SIGNALS = (*COUNTS, *DAMPED)
N_COUNTS = len(COUNTS)
EXTRACTORS = [kind.versioned_name() for kind in (Behaviour, Damped)]


class Signals:
    """`services` are sorted `service_key`s. A gateway is a MAC and an address. Damped signals not wanted are 0."""

    def __init__(
        self,
        home_net: Sequence[str],
        services: np.ndarray,
        gateways: Sequence[Sequence[int]] = (),
        clients: Sequence[int] = (),
        damped: Sequence[str] = tuple(DAMPED),
        capacity: int = 1 << 17,
    ) -> None:
        self.behaviour, self._services = Behaviour(home_net=home_net, capacity=capacity), services
        self._damped = Damped(damped, capacity // 2)
        self.roster = self.behaviour.roster
        size = self.roster.slots.size
        self._novel, self._clocks = np.zeros((size, len(WINDOWS))), np.zeros(size, np.int64)
        for mac in clients:
            self.roster.devices["client"][enrol(self.roster, BY_MAC, mac, 0)] = True
        for mac, address in gateways:
            gateway = enrol(self.roster, BY_MAC, mac, 0)
            self.roster.devices["router"][gateway] = True
            bind(self.roster, gateway, address, 0)

    @property
    def evicted(self) -> int:
        return self.behaviour.evicted + self._damped.evicted

    def __call__(self, packets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """An `EVENT` for each packet, and a row of values for each of `SIGNALS`."""
        values = output_for(SIGNALS, len(packets))
        events, _ = self.behaviour.values(packets, values)
        values[len(Behaviour.COLUMNS) :] = 0
        _count_new_services(
            packets, events, self._services, self._novel, self._clocks, values[len(Behaviour.COLUMNS) :]
        )
        sending = values[0, : len(packets)]  # The damped rates also count acknowledgements.
        for name, column in zip(self._damped.columns, self._damped.values(packets), strict=True):
            values[SIGNALS.index(name), : len(packets)] = column * (events["sent"] & (sending > column / 4))
        return events, values


@register_jitable
def service_key(device: Any, protocol: Any, port: Any) -> Any:
    """The low 39 bits of the device's identity, the protocol and the port."""
    return (device & 0x7F_FFFF_FFFF) << 24 | protocol << 16 | port


@kernel
def _holds(ordered: np.ndarray, key: int) -> bool:
    """numba's own binary search would import scipy at every start."""
    low, high = 0, len(ordered)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if ordered[middle] < key else (low, middle)
    return low < len(ordered) and ordered[low] == key


@kernel
def _count_new_services(
    packets: np.ndarray,
    events: np.ndarray,
    services: np.ndarray,
    counts: np.ndarray,
    clocks: np.ndarray,
    out: np.ndarray,
) -> None:
    for row, event in enumerate(events):
        if not event.raised >> CONNECTIONS & 1:
            continue
        packet = packets[row]
        key = service_key(event.low, np.int64(packet.protocol), np.int64(packet.dst_port))
        if _holds(services, key):
            continue
        factors, clocks[event.slot] = fades(packet.clock - clocks[event.slot]), packet.clock
        event.raised |= 1 << NEW_SERVICES
        for window in range(N_WINDOWS):
            counts[event.slot, window] = counts[event.slot, window] * factors[window] + 1
            out[window, row] = counts[event.slot, window]
