"""A simulated attack on one device, as the signals that it would raise."""

from collections.abc import Sequence

import numpy as np

from antlion.features.behaviour import N_WINDOWS
from antlion.packets.attacks import ATTACKS, attack_traffic
from antlion.packets.capture import with_clocks
from antlion.packets.exchanges import Site, in_order
from antlion.sensor.naming import sketch
from antlion.sensor.signals import N_COUNTS, SIGNALS, Signals
from antlion.sensor.survey import Observed

_TRIAL_EVENTS = 600
_COUNTER_OF = np.arange(N_COUNTS) // N_WINDOWS


class Trial:
    """One simulated attack, laid over the end of the device's own traffic."""

    def __init__(
        self,
        name: str,
        site: Site,
        device: Observed,
        home_net: Sequence[str],
        services: np.ndarray,
        rng: np.random.Generator,
    ) -> None:
        attack, pace, own = ATTACKS[name], 10 ** rng.uniform(-1, 1), device.recent
        self._kind, start = attack.kind, own["time"][rng.integers(len(own) // 2, len(own))] / 1e9
        seconds = min(attack.seconds / pace, _TRIAL_EVENTS / (attack.rate * pace))
        simulated = attack_traffic(name, site, start, rng, pace, seconds)
        (packets,) = with_clocks([in_order([own[own["time"] <= simulated["time"][-1]], simulated])])
        events, values = Signals(
            home_net, services, [(site.gateway_mac, site.gateway_address)], [site.mac], capacity=1024
        )(packets)
        rows = np.flatnonzero((packets["time"] >= simulated["time"][0]) & (events["low"] == site.mac))
        self._packets, self._values = packets[rows], values[: len(SIGNALS), rows]
        self._raised = np.ones(self._values.shape, bool)
        self._raised[:N_COUNTS] = events["raised"][rows] >> _COUNTER_OF[:, None] & 1

    def delays(self, held_to: np.ndarray) -> np.ndarray:
        """For each signal, how far the attack gets before the limit is passed: from 0 to 1, or 2 if it never is."""
        passed = (self._values > held_to[:, None]) & self._raised
        if not passed.size:
            return np.full(len(held_to), 2.0)
        return np.where(passed.any(axis=1), np.log1p(passed.argmax(axis=1)) / np.log1p(passed.shape[1]), 2)

    def example(self, held_to: np.ndarray) -> tuple[np.ndarray, str] | None:
        """What it looks like at the moment that it is caught."""
        excess = self._values / held_to[:, None] * self._raised
        for row in np.flatnonzero((excess > 1).any(axis=0))[:1]:
            return sketch(self._values[:, row], int(excess[:, row].argmax()), self._packets[row]), self._kind
        return None
