"""Simulated attacks by an infected device, as packet records. Nothing here sends anything."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from antlion.errors import InputError, choose
from antlion.packets.exchanges import IN, OUT, Site, in_order, internet_addresses, session
from antlion.packets.fields import ACK, REPLY, REQUEST, RST, SYN, UDP

_MOST_EVENTS = 5_000_000
Rng = np.random.Generator


def _own_ports(times: np.ndarray, rng: Rng) -> np.ndarray:
    return rng.integers(1024, 65_536, len(times))


def _one_or_many_ports(times: np.ndarray, rng: Rng) -> np.ndarray:
    return _own_ports(times if rng.random() < 0.5 else times[:1], rng)


def _syn_flood(site: Site, times: np.ndarray, target: int, rng: Rng) -> np.ndarray:
    return site.exchanges(times, target, rng.choice([80, 443]), _own_ports(times, rng), [(0, OUT, SYN, 0)])


def _udp_flood(site: Site, times: np.ndarray, target: int, rng: Rng) -> np.ndarray:
    steps = [(0.0, OUT, 0, rng.choice([0, 64, 512, 1400]))]
    return site.exchanges(times, target, rng.choice([53, 80, 27_015]), _one_or_many_ports(times, rng), steps, UDP)


def _ack_flood(site: Site, times: np.ndarray, target: int, rng: Rng) -> np.ndarray:
    return site.exchanges(times, target, 443, _one_or_many_ports(times, rng), [(0, OUT, ACK, rng.choice([0, 512]))])


def _address_sweep(site: Site, times: np.ndarray, target: int, rng: Rng) -> np.ndarray:
    if rng.random() < 0.3:
        return site.arp(times, REQUEST, site.address, (site.address & ~255) + 1 + np.arange(len(times)) % 254)
    port = rng.choice([23, 80, 443, 7547])
    return site.exchanges(times, internet_addresses(rng, len(times)), port, _own_ports(times, rng), [(0, OUT, SYN, 0)])


def _port_scan(site: Site, times: np.ndarray, target: int, rng: Rng) -> np.ndarray:
    steps = [(0.0, OUT, SYN, 0), (0.02, IN, RST | ACK, 0)][: rng.integers(1, 3)]
    return site.exchanges(
        times, target, np.resize(1 + rng.permutation(10_000), len(times)), _one_or_many_ports(times, rng), steps
    )


def _login_guessing(site: Site, times: np.ndarray, target: int, rng: Rng) -> np.ndarray:
    steps = session(rng.integers(12, 40, len(times)), rng.integers(20, 200))
    return site.exchanges(times, target, rng.choice([22, 23, 2323]), _own_ports(times, rng), steps)


def _arp_spoofing(site: Site, times: np.ndarray, target: int, rng: Rng) -> np.ndarray:
    return site.arp(times, REPLY, site.gateway_address, site.address ^ 1)


def _beacon(site: Site, times: np.ndarray, target: int, rng: Rng) -> np.ndarray:
    steps = session(rng.integers(2, 200), rng.integers(2, 200))
    return site.exchanges(times, target, rng.choice([443, 6667, 48_101]), _own_ports(times, rng), steps)


def _upload(site: Site, times: np.ndarray, target: int, rng: Rng) -> np.ndarray:
    connection = target, rng.choice([443, 8080]), rng.integers(1024, 65_536)
    parts = [
        (times[:1] - 0.04, session(0, 0)[:3]),
        (times, [(0.0, OUT, ACK, 1448)]),
        (times[::2], [(0.03, IN, ACK, 0)]),
    ]
    return in_order(site.exchanges(when, *connection, steps) for when, steps in parts)


class Attack(NamedTuple):
    kind: str
    """What an incident calls it."""
    make: Callable[[Site, np.ndarray, int, Rng], np.ndarray]
    rate: float
    """Probes, attempts or packets in a second."""
    seconds: float


ATTACKS = {
    "syn-flood": Attack("syn-flood", _syn_flood, 1000, 30),
    "udp-flood": Attack("udp-flood", _udp_flood, 1000, 30),
    "ack-flood": Attack("ack-flood", _ack_flood, 1000, 30),
    "address-sweep": Attack("address-sweep", _address_sweep, 100, 60),
    "slow-address-sweep": Attack("address-sweep", _address_sweep, 0.2, 1800),
    "port-scan": Attack("port-scan", _port_scan, 100, 60),
    "slow-port-scan": Attack("port-scan", _port_scan, 0.2, 1800),
    "login-guessing": Attack("login-guessing", _login_guessing, 1, 300),
    "arp-spoofing": Attack("arp-spoofing", _arp_spoofing, 0.5, 300),
    "beacon": Attack("beacon", _beacon, 1 / 60, 7200),
    "upload": Attack("upload", _upload, 500, 120),
}


def attack_traffic(
    name: str,
    site: Site,
    start: float,
    rng: Rng,
    pace: float = 1.0,
    seconds: float | None = None,
    target: int | None = None,
) -> np.ndarray:
    """`pace` multiplies the usual rate. Unless `seconds` is given, a slower attack lasts longer."""
    attack = choose("attack", name, ATTACKS)
    events = attack.rate * (attack.seconds if seconds is None else seconds * pace)
    if not (pace > 0 and 1 <= events <= _MOST_EVENTS):
        raise InputError(f"An attack needs a pace above 0, and from 1 to {_MOST_EVENTS:,} packets or attempts.")
    times = start + np.cumsum(np.append(0, rng.uniform(0.92, 1.08, int(events) - 1))) / (attack.rate * pace)
    return attack.make(site, times, int(internet_addresses(rng, 1)[0]) if target is None else target, rng)
