"""Packets made to order, as records and as files."""

from ipaddress import ip_address

import numpy as np

from antlion.packets import fields
from antlion.packets.craft import PCAP_HEADER, pcap_records

START = 1_800_000_000
GATEWAY = 0x020000000001


def ip(text):
    return fields.IPV4_MAPPED | int(ip_address(text))


def mac(address):
    """Local hosts have a MAC for their last byte, and the internet is behind the gateway."""
    return 0x020000000000 + (address & 255) if address >> 16 == ip("192.168.0.0") >> 16 else GATEWAY


def packet(time, src, dst, src_port=0, dst_port=0, flags=None, payload=0, **rest):
    """TCP if it has flags, and otherwise UDP."""
    record = np.zeros(1, fields.PACKET)
    header = 8 if flags is None else 20
    values = {
        "time": START * 10**9 + round(time * 1e6) * 1000,
        "network": fields.IPV4,
        "protocol": fields.UDP if flags is None else fields.TCP,
        "length": max(34 + header + payload, 60),
        **{"src_low": ip(src), "dst_low": ip(dst), "src_mac": mac(ip(src)), "dst_mac": mac(ip(dst))},
        **{"src_port": src_port, "dst_port": dst_port, "flags": flags or 0, "payload": payload, "header": header},
        "ttl": 64 if src.startswith("192.168") else 50,
    }
    for name, value in (values | rest).items():
        record[name] = value
    return record


def arp(time, src, dst, operation=fields.REQUEST, **rest):
    return packet(time, src, dst, network=fields.ARP, arp_operation=operation, **{"dst_mac": fields.BROADCAST} | rest)


def joined(packets):
    return np.concatenate(packets, dtype=fields.PACKET)


def write(path, packets):
    path.write_bytes(PCAP_HEADER + pcap_records(joined(packets)))
    return path


def chatter(rng, count=400):
    """A few hosts that talk at random, with gaps from microseconds to minutes."""
    hosts, times = ["192.168.1.2", "192.168.1.3", "203.0.113.9"], np.cumsum(10 ** rng.uniform(-5, 1.5, count))
    ends = ((*rng.permutation(hosts)[:2], *rng.choice([80, 5000], 2)) for _ in times)
    flags = rng.choice([None, fields.SYN, fields.ACK, fields.ACK | fields.FIN, fields.RST], count)
    return [
        packet(*fixed[:1], *fixed[1], fixed[2], int(rng.integers(900)))
        for fixed in zip(times, ends, flags, strict=True)
    ]
