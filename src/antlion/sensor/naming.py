"""The second level: name an incident after the simulated attack that it is most like."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from antlion.features import behaviour as counts
from antlion.features.behaviour import N_WINDOWS
from antlion.packets.fields import ARP, ICMP, ICMPV6, SYN, UDP
from antlion.sensor.signals import N_COUNTS, NEW_SERVICES

UNFAMILIAR = "unfamiliar"
_FURTHEST = 0.7


def freshest(values: np.ndarray, signal: int) -> int:
    """The same count, in the shortest window that holds most of it."""
    first = signal - signal % N_WINDOWS if signal < N_COUNTS else signal
    return first + int(np.argmax(values[first : signal + 1] >= 0.7 * values[signal]))


def sketch(values: np.ndarray, signal: int, packet: Any) -> np.ndarray:
    """The shape of the traffic that passed a limit, as shares that do not depend on its rate."""
    counter, window = divmod(freshest(values, signal), N_WINDOWS) if signal < N_COUNTS else (counts.PACKETS_OUT, 0)
    window = min(window, 3)  # The hour's counts may still hold an earlier attack.
    of = values[window:N_COUNTS:N_WINDOWS].astype(float)
    sent, opened = of[counts.PACKETS_OUT] + 1e-9, of[counts.CONNECTIONS] + 2
    by_connection = of[[counts.PEERS, counts.PORTS, counts.LOGINS, counts.BEATS]] / opened
    shares = [*by_connection, of[counts.CONNECTIONS] / sent / 2, of[counts.BYTES_OUT] / sent / 1500]
    shares.append(of[counts.PACKETS_IN] / (sent + of[counts.PACKETS_IN]))
    inbound = counter in (counts.PACKETS_IN, counts.BYTES_IN, counts.CONNECTIONS_IN)
    marks = [
        packet["network"] == ARP,
        packet["protocol"] == UDP,
        packet["protocol"] in (ICMP, ICMPV6),
        counter == counts.ARP_CHANGES,
        inbound,
    ]
    hints = [packet["flags"] == SYN, window >= 3, counter in (counts.BEATS, NEW_SERVICES)]
    return np.concatenate([np.clip(shares, 0, 1), marks, 0.3 * np.array(hints)]).astype(np.float32)


@dataclass(frozen=True)
class Namer:
    sketches: np.ndarray
    kinds: list[str]

    def __post_init__(self) -> None:
        if len(self.sketches) != len(self.kinds):
            raise ValueError("its attacks do not hold together")

    def __call__(self, found: np.ndarray, but: str | None = None) -> str:
        distances = np.linalg.norm(self.sketches.reshape(-1, len(found)) - found, axis=1)
        distances[[kind == but for kind in self.kinds]] = np.inf
        return self.kinds[distances.argmin()] if (distances <= _FURTHEST).any() else UNFAMILIAR
