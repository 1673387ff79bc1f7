"""The vectors published with the specification."""

import numpy as np
import pytest

from antlion.packets.addresses import networks
from antlion.packets.fields import PACKET
from antlion.sensor.community_id import community_id

VECTORS = [
    (6, "128.232.110.120", "66.35.250.204", 34855, 80, "LQU9qZlK+B5F3KDmev6m5PMibrg="),
    (17, "192.168.1.52", "8.8.8.8", 54585, 53, "d/FP5EW3wiY1vCndhwleRRKHowQ="),
    (1, "192.168.0.89", "192.168.0.1", 8, 0, "X0snYXpgwiv9TZtqg64sgzUn6Dk="),
    (1, "192.168.0.1", "192.168.0.89", 0, 0, "X0snYXpgwiv9TZtqg64sgzUn6Dk="),
    (6, "2001:470:e5bf:dead:4957:2174:e82c:4887", "2607:f8b0:400c:c03::1a", 63943, 25, "/qFaeAR+gFe1KYjMzVDsMv+wgU4="),
    (58, "3ffe:501:1800:2345::2", "3ffe:507:0:1:200:86ff:fe05:80da", 3, 0, "2ObVBgIn28oZvibYZhZMBgh7WdQ="),
    (46, "10.1.12.1", "10.1.12.2", 0, 0, "KHlLkgoJW7ifUTyTSgyVfkFHzKw="),
]


@pytest.mark.parametrize(("protocol", "src", "dst", "first", "second", "expected"), VECTORS)
def test_vectors(protocol, src, dst, first, second, expected):
    packet = np.zeros(1, PACKET)[0]
    (packet["src_high"], packet["src_low"]), (packet["dst_high"], packet["dst_low"]) = networks([src, dst], "")[:, :2]
    packet["network"], packet["protocol"], packet["transport"] = 6 if ":" in src else 4, protocol, protocol
    names = ("icmp_type", "icmp_code") if protocol in (1, 58) else ("src_port", "dst_port")
    packet[names[0]], packet[names[1]] = first, second
    assert community_id(packet) == f"1:{expected}"
