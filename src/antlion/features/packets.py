"""The decoded fields, a row for each packet. A field that a packet lacks is empty."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from antlion.features.columns import mac_column, where
from antlion.features.extractor import Extractor, Rows
from antlion.packets.fields import ARP, ICMP, ICMPV6, IPV4, SCTP, TCP, UDP

_Test = Callable[[np.ndarray], np.ndarray]


def _is_ip(packets: np.ndarray) -> np.ndarray:
    return packets["network"] >= IPV4


def _carries(*protocols: int) -> _Test:
    return lambda packets: np.isin(packets["transport"], protocols)


# column: its field, and which packets have it
_FIELDS: dict[str, tuple[str, _Test]] = {
    "length": ("length", lambda packets: np.ones(len(packets), bool)),
    "vlan": ("vlan", lambda packets: packets["vlan"] >= 0),
    "ethertype": ("ethertype", lambda packets: packets["ethertype"] > 0),
    "ip_version": ("network", _is_ip),
    "protocol": ("protocol", _is_ip),
    "ttl": ("ttl", _is_ip),
    "fragment": ("fragment", _is_ip),
    "src_port": ("src_port", _carries(TCP, UDP, SCTP)),
    "dst_port": ("dst_port", _carries(TCP, UDP, SCTP)),
    "tcp_flags": ("flags", _carries(TCP)),
    "tcp_window": ("window", _carries(TCP)),
    "payload_length": ("payload", _is_ip),
    "icmp_type": ("icmp_type", _carries(ICMP, ICMPV6)),
    "icmp_code": ("icmp_code", _carries(ICMP, ICMPV6)),
    "arp_operation": ("arp_operation", lambda packets: packets["network"] == ARP),
}


class Packets(Extractor):
    NAME, VERSION, COLUMNS = "packets", 1, tuple(_FIELDS)

    def add(self, packets: np.ndarray) -> Iterator[Rows]:
        fields = {name: _FIELDS[name] for name in self.columns}
        yield Rows(
            packets,
            {name: where(has(packets), packets[field].astype(np.int64)) for name, (field, has) in fields.items()},
        )

    def context(self, rows: Rows) -> dict[str, Any]:
        return super().context(rows) | {name: mac_column(rows.packets[name]) for name in ("src_mac", "dst_mac")}
