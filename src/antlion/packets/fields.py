"""What is known about a packet. A batch is an array of these records, and `batch[name]` is a column."""

import numpy as np

PACKET = np.dtype(
    [
        ("time", "i8"),  # Unix nanoseconds, as the capture has them.
        ("clock", "i8"),  # Microseconds that never run backward. Features use these.
        ("src_mac", "i8"),  # NO_MAC where the link has none.
        ("dst_mac", "i8"),
        ("src_high", "i8"),  # The bits of an IPv6 address, or of ::ffff:a.b.c.d. For ARP, sender and target.
        ("src_low", "i8"),
        ("dst_high", "i8"),
        ("dst_low", "i8"),
        ("length", "u4"),  # On the wire.
        ("payload", "u4"),  # Above the transport header, by the IP header's count.
        ("seq", "u4"),
        ("ack", "u4"),
        ("ethertype", "u2"),
        ("vlan", "i2"),  # The outer tag, or -1.
        ("src_port", "u2"),
        ("dst_port", "u2"),
        ("window", "u2"),
        ("payload_at", "u2"),  # From the start of the frame.
        ("network", "u1"),
        ("transport", "u1"),  # `protocol` if its header was there to read, else 0.
        ("protocol", "u1"),
        ("header", "u1"),  # The transport header's length.
        ("flags", "u1"),
        ("ttl", "u1"),
        ("fragment", "u1"),
        ("icmp_type", "u1"),
        ("icmp_code", "u1"),
        ("arp_operation", "u1"),
    ],
    align=True,
)

FRAME = np.dtype([("time", "i8"), ("start", "i8"), ("captured", "i8"), ("length", "i8"), ("link", "i8")])
"""Where a packet's bytes lie in a buffer."""

NO_MAC = -1
BROADCAST = (1 << 48) - 1
IPV4_MAPPED = 0xFFFF << 32

# network
OTHER, ARP, IPV4, IPV6 = 0, 1, 4, 6
# protocol
ICMP, TCP, UDP, ICMPV6, SCTP = 1, 6, 17, 58, 132
# flags
FIN, SYN, RST, PSH, ACK, URG, ECE, CWR = 1, 2, 4, 8, 16, 32, 64, 128
# arp_operation
REQUEST, REPLY = 1, 2

SECOND = 1_000_000
"""On the clock."""
