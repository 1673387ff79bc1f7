"""Simulated traffic, as packet records. It is only ever written to files."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from antlion.packets.fields import ACK, ARP, BROADCAST, FIN, IPV4, IPV4_MAPPED, PACKET, PSH, REPLY, SYN, TCP

Step = tuple[float, bool, int, Any]
"""Seconds after the start, whether the device sends it, TCP flags, and bytes of payload."""

OUT, IN = True, False


def session(request: Any, response: Any) -> list[Step]:
    """A whole TCP connection."""
    opening = [(0.0, OUT, SYN, 0), (0.03, IN, SYN | ACK, 0), (0.031, OUT, ACK, 0)]
    closing = [(0.1, OUT, FIN | ACK, 0), (0.13, IN, FIN | ACK, 0), (0.131, OUT, ACK, 0)]
    return [*opening, (0.035, OUT, PSH | ACK, request), (0.07, IN, PSH | ACK, response), *closing]


def internet_addresses(rng: np.random.Generator, count: int) -> np.ndarray:
    """From 198.18.0.0/15, which is set aside for tests."""
    return IPV4_MAPPED | 0xC6120000 + rng.integers(1 << 17, size=count)


def in_order(parts: Iterable[np.ndarray]) -> np.ndarray:
    packets = np.concatenate([np.zeros(0, PACKET), *parts], dtype=PACKET)
    return packets[np.argsort(packets["time"], kind="stable")]


@dataclass(frozen=True)
class Site:
    """A device and its gateway. Times are Unix seconds; the arguments of each method broadcast against them."""

    mac: int
    address: int
    gateway_mac: int
    gateway_address: int

    def exchanges(
        self, times: np.ndarray, peer: Any, port: Any, own_port: Any, steps: Sequence[Step], protocol: int = TCP
    ) -> np.ndarray:
        parts = []
        for delay, sent, flags, payload in steps:
            packets = _blank(times + delay, IPV4)
            own, other = ("src", "dst") if sent else ("dst", "src")
            packets[f"{own}_mac"], packets[f"{own}_low"], packets[f"{own}_port"] = self.mac, self.address, own_port
            packets[f"{other}_mac"], packets[f"{other}_low"], packets[f"{other}_port"] = self.gateway_mac, peer, port
            packets["protocol"] = packets["transport"] = protocol
            packets["ttl"] = 64 if sent else np.where(peer == self.gateway_address, 64, 52)
            packets["header"], packets["flags"], packets["payload"] = 20 if protocol == TCP else 8, flags, payload
            packets["length"] = np.maximum(34 + packets["header"] + packets["payload"], 60)
            packets["seq"], packets["window"] = packets["time"] // 1000, 8192 * (protocol == TCP)
            parts.append(packets)
        return in_order(parts)

    def arp(self, times: np.ndarray, operation: int, claimed: int, target: Any) -> np.ndarray:
        packets = _blank(times, ARP)
        packets["src_mac"], packets["dst_mac"], packets["length"] = self.mac, BROADCAST, 60
        packets["arp_operation"], packets["src_low"], packets["dst_low"] = operation, claimed, target
        return packets

    def gateway_replies(self, times: np.ndarray) -> np.ndarray:
        packets = self.arp(times, REPLY, self.gateway_address, self.address)
        packets["src_mac"], packets["dst_mac"] = self.gateway_mac, self.mac
        return packets


def _blank(times: np.ndarray, network: int) -> np.ndarray:
    packets = np.zeros(len(times), PACKET)
    packets["time"], packets["network"], packets["vlan"] = np.rint(times * 1e6).astype(np.int64) * 1000, network, -1
    return packets
