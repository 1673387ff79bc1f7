"""Community ID, version 1: one name for a flow that Zeek, Suricata and Wireshark share."""

import struct
from base64 import b64encode
from hashlib import sha1
from typing import Any

from antlion.packets.fields import ICMP, ICMPV6, IPV4, SCTP, TCP, UDP

_PAIRS = {
    ICMP: ((8, 0), (13, 14), (15, 16), (10, 9), (17, 18)),
    ICMPV6: ((128, 129), (133, 134), (135, 136), (130, 131), (139, 140), (144, 145)),
}


def community_id(packet: Any) -> str | None:
    """None for a packet that is not IP, or whose ports were not captured."""
    protocol, one_way = int(packet["protocol"]), False
    has_ports = protocol in (TCP, UDP, SCTP, ICMP, ICMPV6)
    if packet["network"] < IPV4 or (has_ports and not packet["transport"]):
        return None
    ports = int(packet["src_port"]), int(packet["dst_port"])
    if protocol in _PAIRS:
        kind = int(packet["icmp_type"])
        answers = {first: second for pair in _PAIRS[protocol] for first, second in (pair, pair[::-1])}
        ports, one_way = (kind, answers.get(kind, int(packet["icmp_code"]))), kind not in answers
    skipped = 12 if packet["network"] == IPV4 else 0
    addresses = (struct.pack(">qq", packet[f"{end}_high"], packet[f"{end}_low"])[skipped:] for end in ("src", "dst"))
    ends = list(zip(addresses, ports, strict=True))
    (first, first_port), (second, second_port) = ends if one_way else sorted(ends)
    tail = struct.pack(">HH", first_port, second_port) if has_ports else b""
    digest = sha1(b"\0\0" + first + second + bytes([protocol, 0]) + tail, usedforsecurity=False).digest()
    return f"1:{b64encode(digest).decode()}"
