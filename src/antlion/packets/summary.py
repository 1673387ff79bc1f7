"""What a capture holds."""

from collections import Counter
from typing import Any

import numpy as np

from antlion.packets.addresses import ip_text
from antlion.packets.capture import Capture, Paths
from antlion.packets.fields import ARP, ICMP, ICMPV6, IPV4, TCP, UDP

_PROTOCOLS = {TCP: "TCP", UDP: "UDP", ICMP: "ICMP", ICMPV6: "ICMPv6", 256 + ARP: "ARP", 256: "not IP"}
_KEPT_SENDERS = 2000


def summarise(paths: Paths) -> dict[str, Any]:
    capture, protocols, senders = Capture(paths), np.zeros(258, np.int64), Counter[tuple[int, int]]()
    start, end, size = np.inf, -np.inf, 0
    for packets in capture:
        is_ip = packets["network"] >= IPV4
        protocols += np.bincount(
            np.where(is_ip, packets["protocol"], 256 + packets["network"].astype(int)), minlength=258
        )
        start, end = min(start, packets["time"].min() / 1e9), max(end, packets["time"].max() / 1e9)
        size += int(packets["length"].sum())
        high, low = packets["src_high"][is_ip], packets["src_low"][is_ip]
        _, first, counts = np.unique(high * 0x1E3779B97F4A7C15 ^ low, return_index=True, return_counts=True)
        busiest = np.argsort(-counts, kind="stable")[:_KEPT_SENDERS]
        senders.update({(high[first[n]], low[first[n]]): int(counts[n]) for n in busiest})
        senders = Counter(dict(senders.most_common(_KEPT_SENDERS)))
    return {
        "files": [{"path": one.name, "format": one.format, "cut_short": one.cut_short} for one in capture.sources],
        "packets": capture.packets,
        "bytes": size,
        "start": float(start) if capture.packets else None,
        "end": float(end) if capture.packets else None,
        "protocols": {
            _PROTOCOLS.get(n, f"IP protocol {n}"): int(protocols[n]) for n in np.flatnonzero(protocols).tolist()
        },
        "top_senders": {ip_text(*address): count for address, count in senders.most_common(10)},
        "skipped": dict(capture.skipped),
    }
