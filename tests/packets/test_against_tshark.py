"""Every real capture, field by field."""

import json
import shutil
import subprocess
from collections import Counter

import numpy as np
import pytest
from traffic import arp, chatter, packet, write

import antlion
from antlion import InputError
from antlion.packets.capture import Capture, capture_files

pytestmark = pytest.mark.skipif(not shutil.which("tshark"), reason="needs tshark")

FIELDS = """frame.time_epoch frame.len frame.protocols eth.src eth.dst sll.src.eth wlan.sa wlan.da vlan.id ieee8021ad.id
    ip.src ip.dst ip.proto ip.ttl ip.flags.mf ip.frag_offset ipv6.src ipv6.dst ipv6.hlim ipv6.fraghdr.offset arp.opcode
    arp.src.proto_ipv4 arp.dst.proto_ipv4 tcp.srcport tcp.dstport tcp.flags tcp.window_size_value tcp.len udp.srcport
    udp.dstport udp.length icmp.type icmp.code icmpv6.type icmpv6.code wlan.fc.type wlan.fc.subtype wlan.fc.protected
    frame.encap_type ip.checksum.status"""
READABLE = {1, 7, 15, 20, 23, 25, 129, 130, 210}  # Wireshark's own numbers for link types.


def dissect(path):
    settings = "ip.defragment:0 ipv6.defragment:0 tcp.desegment_tcp_streams:0 tcp.analyze_sequence_numbers:0"
    options = [f"-o{setting.replace(':0', ':FALSE')}" for setting in settings.split()] + ["-oip.check_checksum:TRUE"]
    command = ["tshark", "-nr", path, "-Tjson", *options, *(f"-e{field}" for field in FIELDS.split())]
    frames = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    # The outermost of each field.
    return [{name: values[0] for name, values in frame["_source"]["layers"].items()} for frame in frames]


def is_readable(frame):
    wifi_data = (
        frame.get("wlan.fc.type") == "2" and not int(frame["wlan.fc.subtype"]) & 4 and frame["wlan.fc.protected"] == "0"
    )
    return int(frame.get("frame.encap_type", 0)) in READABLE and ("wlan.fc.type" not in frame or wifi_data)


def expected(frame):
    def number(name):
        return int(frame[name], 0) if name in frame else None

    layers = frame["frame.protocols"].split(":")
    network = next((layer for layer in layers if layer in ("ip", "ipv6", "arp")), None)
    transport = next((layer for layer in layers if layer in ("tcp", "udp", "icmp", "icmpv6")), None)
    row = {"length": number("frame.len"), "vlan": number("ieee8021ad.id") or number("vlan.id")}
    row["src_mac"] = frame.get("eth.src") or frame.get("sll.src.eth") or frame.get("wlan.sa")
    row["dst_mac"] = frame.get("eth.dst") or frame.get("wlan.da")
    for end in ("src", "dst"):
        row[f"{end}_ip"] = frame.get(f"arp.{end}.proto_ipv4" if network == "arp" else f"{network}.{end}")
        row[f"{end}_port"] = number(f"{transport}.{end}port")
    row |= {"ttl": number("ipv6.hlim" if network == "ipv6" else "ip.ttl"), "arp_operation": number("arp.opcode")}
    row |= {f"icmp_{part}": number(f"{transport}.{part}") for part in ("type", "code")}
    if network == "ip":
        row |= {"protocol": number("ip.proto"), "fragment": bool(number("ip.flags.mf") or number("ip.frag_offset"))}
    elif network == "ipv6":
        row |= {"fragment": "ipv6.fraghdr.offset" in frame}
        row |= {"protocol": {"tcp": 6, "udp": 17, "icmpv6": 58}[transport]} if transport else {}
    if transport == "tcp" and "tcp.flags" in frame:
        row |= {"tcp_flags": number("tcp.flags") & 255, "tcp_window": number("tcp.window_size_value")}
        row |= {"payload_length": number("tcp.len")} if "tcp.len" in frame else {}
    elif transport == "udp" and not row["fragment"] and "udp.length" in frame:
        row["payload_length"] = number("udp.length") - 8
    return row


def differences(path):
    frames = dissect(path)
    readable = list(filter(is_readable, frames))
    if frames and not any(int(frame.get("frame.encap_type", 0)) in READABLE for frame in frames):
        with pytest.raises(InputError, match="unknown link type"):
            antlion.extract(path, "packets")
        return Counter()
    table = antlion.extract(path, "packets")
    assert table.height == len(readable), path.name
    times = np.concatenate([[0], *(batch["time"] for batch in Capture(path))], dtype=int)[1:]
    wrong = Counter()
    for frame, row, time in zip(readable, table.iter_rows(named=True), times, strict=True):
        wrong.update(f"{path.name} {name}" for name, value in expected(frame).items() if row[name] != value)
        if "frame.time_epoch" in frame and int(frame["frame.time_epoch"].replace(".", "")) != time:
            wrong[f"{path.name} time"] += 1
    return wrong


@pytest.mark.parametrize("folder", ["formats", "protocols", "setup", "reference", "devices"])
def test_real_captures(data, folder):
    assert sum(map(differences, capture_files(data / "captures" / folder)), Counter()) == {}


def test_crafted_captures(tmp_path, rng):
    ping = packet(1, "192.168.1.2", "203.0.113.9", protocol=1, icmp_type=8)
    path = write(tmp_path / "crafted.pcap", [arp(0, "192.168.1.2", "192.168.1.1"), ping, *chatter(rng, 60)])
    assert differences(path) == {}
    assert {frame.get("ip.checksum.status") for frame in dissect(path)} == {None, "1"}
