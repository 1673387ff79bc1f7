"""Packet records as the bytes of a pcap file. Nothing here sends anything."""

import struct

import numpy as np

from antlion.packets.fields import ARP, BROADCAST, ICMP, REQUEST, TCP, UDP
from antlion.packets.links import ETHERNET, TYPE_ARP, TYPE_IPV4

SNAP_LENGTH = 64
PCAP_HEADER = struct.pack("<IHHiIII", 0xA1B2C3D4, 2, 4, 0, 0, 262_144, ETHERNET)


def ethernet_frames(packets: np.ndarray) -> np.ndarray:
    """The first 64 bytes of each ARP or IPv4 packet, with zeros for its payload."""
    frames = np.zeros((len(packets), SNAP_LENGTH), np.uint8)

    def put(rows: np.ndarray, at: int, size: int, values: np.ndarray | int) -> None:
        chosen = np.broadcast_to(values, len(packets))[rows].astype(">i8")
        frames[rows, at : at + size] = chosen.view(np.uint8).reshape(-1, 8)[:, 8 - size :]

    arp, everyone = packets["network"] == ARP, np.ones(len(packets), bool)
    tcp, udp, icmp = (~arp & (packets["protocol"] == protocol) for protocol in (TCP, UDP, ICMP))
    above_ip = packets["header"] + packets["payload"]
    target_mac = np.where(
        (packets["arp_operation"] == REQUEST) | (packets["dst_mac"] == BROADCAST), 0, packets["dst_mac"]
    )
    layout: list[tuple[np.ndarray, int, int, np.ndarray | int]] = [
        (everyone, 0, 6, packets["dst_mac"]),
        (everyone, 6, 6, packets["src_mac"]),
        (everyone, 12, 2, np.where(arp, TYPE_ARP, TYPE_IPV4)),
        (arp, 14, 6, 0x0001_0800_0604),
        (arp, 20, 2, packets["arp_operation"]),
        (arp, 22, 6, packets["src_mac"]),
        (arp, 28, 4, packets["src_low"]),
        (arp, 32, 6, target_mac),
        (arp, 38, 4, packets["dst_low"]),
        (~arp, 14, 1, 0x45),
        (~arp, 16, 2, 20 + above_ip),
        (~arp, 22, 1, packets["ttl"]),
        (~arp, 23, 1, packets["protocol"]),
        (~arp, 26, 4, packets["src_low"]),
        (~arp, 30, 4, packets["dst_low"]),
        (tcp | udp, 34, 2, packets["src_port"]),
        (tcp | udp, 36, 2, packets["dst_port"]),
        (udp, 38, 2, above_ip),
        (tcp, 38, 4, packets["seq"]),
        (tcp, 42, 4, packets["ack"]),
        (tcp, 46, 1, packets["header"] << 2),
        (tcp, 47, 1, packets["flags"]),
        (tcp, 48, 2, packets["window"]),
        (icmp, 34, 1, packets["icmp_type"]),
        (icmp, 35, 1, packets["icmp_code"]),
    ]
    for field in layout:
        put(*field)
    total = frames[:, 14:34].copy().view(">u2").sum(axis=1, dtype=np.int64)
    put(~arp, 24, 2, -total % 0xFFFF)  # The IP checksum.
    return frames


def pcap_records(packets: np.ndarray) -> bytes:
    """What follows `PCAP_HEADER`. Frames are cut to 64 bytes, and keep their length on the wire."""
    captured = np.minimum(packets["length"], SNAP_LENGTH)
    headers = record_headers(packets["time"], captured, packets["length"])
    return np.hstack([headers, ethernet_frames(packets)])[
        np.arange(16 + SNAP_LENGTH) < 16 + captured[:, None]
    ].tobytes()


def record_headers(times: np.ndarray, captured: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    return np.column_stack([*np.divmod(times // 1000, 1_000_000), captured, lengths]).astype("<u4").view(np.uint8)
