"""A device's one-class model: a limit on each signal, from the most that it reached in learning."""

import numpy as np

from antlion.features.behaviour import N_WINDOWS
from antlion.sensor.signals import DAMPED, SIGNALS, WORDS

_NEVER = 1e30
# For each count: the room that any device is given in each window, and how many times that a stranger gets.
_ROOM = {
    "packets_out": ((100, 300, 800, 3000, 8000), 30),
    "bytes_out": ((2e5, 5e5, 1e6, 3e6, 8e6), 300),
    "packets_in": ((2000, 1e4, 3e4, 1e5, 2e5), 100),
    "bytes_in": ((5e6, 3e7, 1e8, 3e8, 5e8), 100),
    "connections": ((15, 25, 40, 80, 200), 20),
    "connections_in": ((15, 25, 40, 80, 200), 20),
    "peers": ((10, 12, 14, 18, 25), 12),
    "ports": ((10, 12, 14, 18, 25), 5),
    "unanswered": ((12, 15, 18, 25, 40), 6),
    "resets": ((12, 15, 20, 30, 50), 10),
    "logins": ((4, 5, 6, 8, 10), 3),
    "beats": ((_NEVER, _NEVER, _NEVER, 5, 3), _NEVER),
    "arp_changes": ((3, 3, 4, 4, 5), 2),
    "new_services": ((8, 8, 8, 8, 8), _NEVER),
}
_DAMPED_ROOM = 40, 40, 100
ROOM = np.array([*(room for counter in WORDS for room in _ROOM[counter][0]), *_DAMPED_ROOM])
GENERAL = np.minimum(
    ROOM * np.append(np.repeat([_ROOM[counter][1] for counter in WORDS], N_WINDOWS), [_NEVER] * len(DAMPED)), _NEVER
)
"""The cautious limits for a device that was never learned."""

_HOSTILE = np.isin(
    [name.rpartition("_")[0] for name in SIGNALS],
    ["connections", "peers", "ports", "unanswered", "logins", "arp_changes"],
)
_SENT, _RECEIVED = SIGNALS.index("packets_out_10s"), SIGNALS.index("packets_in_10s")
IS_DAMPED = np.isin(SIGNALS, list(DAMPED))


def hostility(peaks: np.ndarray) -> np.ndarray:
    """Above 1 for each signal by which a device looks infected. Sending much is a flood only if little comes back."""
    shares = peaks / GENERAL * _HOSTILE
    shares[_SENT] = peaks[_SENT] / 5000 * (peaks[_RECEIVED] < peaks[_SENT] / 20)
    return shares


def limits(peaks: np.ndarray, chosen: np.ndarray | bool) -> np.ndarray:
    """The `chosen` signals get tight limits. Every other count keeps a wide one, for attacks that nobody simulated."""
    wide = np.where(IS_DAMPED, _NEVER, 2 * peaks + 1.3 * ROOM)
    return np.minimum(np.where(chosen, 1.5 * peaks + ROOM, wide), _NEVER)
