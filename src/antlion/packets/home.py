"""A simulated home. It is plausible, and describes no real network."""

from typing import NamedTuple

import numpy as np

from antlion.packets.exchanges import IN, OUT, Site, in_order, internet_addresses, session
from antlion.packets.fields import ACK, IPV4_MAPPED, PSH, REQUEST, UDP


class _Habits(NamedTuple):
    port: int
    keep_alive_seconds: float
    reports_a_day: float
    clips_a_day: float


_KINDS = {
    "camera": _Habits(443, 30, 60, 8),
    "plug": _Habits(8883, 60, 24, 0),
    "thermostat": _Habits(443, 120, 150, 0),
    "lock": _Habits(8883, 45, 10, 0),
}
_GATEWAY = 0x020000000001, IPV4_MAPPED | 0xC0A80101


def home_site(number: int) -> Site:
    """Device 0 has 192.168.1.10."""
    return Site(0x020000000110 + number, _GATEWAY[1] + 9 + number, *_GATEWAY)


def home_traffic(devices: int, start: float, seconds: float, rng: np.random.Generator) -> np.ndarray:
    """Cameras, plugs, thermostats and locks in turn. Their cloud servers differ from one call to the next."""
    habits = list(_KINDS.values())
    return in_order(_device(home_site(n), habits[n % len(habits)], start, seconds, rng) for n in range(devices))


def _device(site: Site, habits: _Habits, start: float, seconds: float, rng: np.random.Generator) -> np.ndarray:
    def every(gap: float) -> np.ndarray:
        times = np.arange(start + rng.uniform(0, min(gap, 60)), start + seconds, gap)
        return times + rng.uniform(0, 0.02 * gap, len(times))

    def now_and_then(a_day: float) -> np.ndarray:
        return np.sort(rng.uniform(start, start + seconds, rng.poisson(a_day * seconds / 86_400)))

    def ports(times: np.ndarray) -> np.ndarray:
        return rng.integers(32_768, 61_000, len(times))

    broker, store, clock = internet_addresses(rng, 3)
    asks, reports, syncs = every(600), now_and_then(habits.reports_a_day), every(6 * 3600)
    keep_alive = [(0.0, OUT, PSH | ACK, 31), (0.03, IN, PSH | ACK, 31), (0.031, OUT, ACK, 0)]
    parts = [
        site.arp(asks, REQUEST, site.address, site.gateway_address),
        site.gateway_replies(asks + 0.001),
        site.exchanges(every(habits.keep_alive_seconds), broker, habits.port, rng.integers(32_768, 61_000), keep_alive),
        site.exchanges(reports, site.gateway_address, 53, ports(reports), [(0.0, OUT, 0, 36), (0.02, IN, 0, 84)], UDP),
        site.exchanges(reports + 0.03, store, 443, ports(reports), session(rng.integers(200, 900, len(reports)), 300)),
        site.exchanges(syncs, clock, 123, 123, [(0.0, OUT, 0, 48), (0.04, IN, 0, 48)], UDP),
    ]
    for moment in now_and_then(habits.clips_a_day):
        frames = moment + np.arange(rng.integers(300, 600)) / 60
        parts.append(
            site.exchanges(
                frames, store, 443, rng.integers(32_768, 61_000), [(0.0, OUT, ACK, 1400), (0.03, IN, ACK, 0)]
            )
        )
    return in_order(parts)
