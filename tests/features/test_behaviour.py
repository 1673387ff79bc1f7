import math

import polars as pl
import pytest
from traffic import GATEWAY, arp, packet, write

import antlion
from antlion.packets.fields import ACK, REPLY, RST, SYN

CAMERA, LOCK, ROUTER, CLOUD = "192.168.1.2", "192.168.1.3", "192.168.1.1", "203.0.113.9"
CAMERA_MAC, LOCK_MAC = "02:00:00:00:00:02", "02:00:00:00:00:03"


@pytest.fixture
def behaviour(tmp_path):
    return lambda packets, **settings: antlion.extract(write(tmp_path / "c", packets), "behaviour", **settings)


def test_counts_on_a_worked_example(behaviour):
    table = behaviour(
        [
            packet(0, CAMERA, CLOUD, 5000, 443, SYN),
            packet(1, CLOUD, CAMERA, 443, 5000, SYN | ACK),
            packet(2, CAMERA, CLOUD, 5001, 23, SYN),
            packet(3, CLOUD, CAMERA, 23, 5001, RST | ACK),
            packet(4, CAMERA, "203.0.113.10", 5002, 443, SYN),
            packet(5, CLOUD, CAMERA, 9, 9, payload=100),
        ]
    )

    def faded(*times):
        return sum(math.exp((time - 5) / 10) for time in times)

    expected = {"packets_out": faded(0, 2, 4), "bytes_out": 60 * faded(0, 2, 4), "packets_in": faded(1, 3, 5)}
    expected |= {"bytes_in": 60 * faded(1, 3) + 142, "connections": faded(0, 2, 4), "connections_in": 1}
    expected |= {
        "peers": faded(2, 4),
        "ports": faded(2, 4, 5),
        "unanswered": faded(4),
        "resets": faded(3),
        "logins": faded(2),
    }
    assert {name: table[f"{name}_10s"][-1] for name in expected} == pytest.approx(expected, rel=1e-6)
    assert table["connections_1h"][-1] == pytest.approx(sum(math.exp(-age / 3600) for age in (1, 3, 5)))
    assert set(table["device"]) == {CAMERA_MAC}


def test_evenly_timed_connections_are_beats(behaviour):
    def beats(times):
        return behaviour([packet(time, CAMERA, CLOUD, 5000 + n, 443, SYN) for n, time in enumerate(times)])["beats_1h"][
            -1
        ]

    assert beats([0, 60, 122, 180, 238]) == pytest.approx(1 + math.exp(-58 / 3600))
    assert beats([0, 10, 122, 150, 180]) == 0


def test_a_victims_answers_count_against_the_scanner(behaviour):
    probes = [
        packet(0, LOCK, CLOUD, 1, 1),
        packet(1, CAMERA, LOCK, 5000, 80, SYN),
        packet(2, LOCK, CAMERA, 80, 5000, RST),
    ]
    assert behaviour(probes)["device"].to_list() == [LOCK_MAC, CAMERA_MAC, CAMERA_MAC]


def test_a_device_stays_itself_with_a_new_or_a_forged_address(behaviour):
    sources = [CAMERA, "192.168.1.77", "198.51.100.1"]
    table = behaviour([packet(n, source, CLOUD, 1, 1, src_mac=GATEWAY + 1) for n, source in enumerate(sources)])
    assert set(table["device"]) == {CAMERA_MAC}
    assert table["packets_out_1h"][-1] == pytest.approx(3, abs=0.01)


def test_claiming_an_address_in_use_is_a_change_each_time(behaviour):
    packets = [arp(0, ROUTER, CAMERA), arp(1, CAMERA, ROUTER)]
    packets += [arp(time, ROUTER, LOCK, REPLY, src_mac=GATEWAY + 1) for time in (2, 3, 4)] + [arp(5, ROUTER, LOCK)]
    assert behaviour(packets)["arp_changes_1h"].round().to_list() == [0, 0, 1, 2, 3, 0]


def test_an_address_that_was_given_up_changes_hands_once(behaviour):
    packets = [arp(0, LOCK, ROUTER), *(arp(time, LOCK, ROUTER, src_mac=GATEWAY + 1) for time in (7200, 7201, 7202))]
    assert behaviour(packets)["arp_changes_1h"].round().to_list() == [0, 1, 1, 1]


@pytest.mark.parametrize("settings", [{"flags": RST}, {"flags": SYN | ACK}, {"protocol": 1, "icmp_type": 3}])
def test_answers_that_nobody_asked_for_are_the_senders(behaviour, settings):
    packets = [arp(0, LOCK, ROUTER), *(packet(1, CAMERA, LOCK, 5000 + n, 80, **settings) for n in range(3))]
    assert behaviour(packets)["device"].to_list()[1:] == [CAMERA_MAC] * 3


def test_what_the_gateway_forwards_is_not_its_own(behaviour):
    inbound = [packet(1, CLOUD, CAMERA, 5000, 23, SYN), packet(2, "10.0.0.9", CAMERA, 5000, 23, SYN, ttl=63)]
    table = behaviour([arp(0, ROUTER, CAMERA), *inbound])
    assert (table["device"].to_list()[1:], round(table["connections_in_1h"][-1])) == ([CAMERA_MAC] * 2, 2)


def test_neither_forging_nor_spoofing_makes_a_device_the_gateway(behaviour):
    forged = [packet(time, "198.51.100.1", CLOUD, time, 1, src_mac=GATEWAY + 1, ttl=100) for time in (0, 3)]
    handed = packet(2, LOCK, CLOUD, 1, 1, dst_mac=GATEWAY + 1)
    table = behaviour([forged[0], packet(1, CAMERA, CLOUD, 1, 1), handed, forged[1]])
    assert table["device"].to_list() == [CAMERA_MAC, CAMERA_MAC, LOCK_MAC, CAMERA_MAC]


def test_home_net_names_what_is_local(behaviour):
    packets = [packet(0, CAMERA, CLOUD, 1, 1), packet(1, "192.168.9.3", CLOUD, 1, 1)]
    assert behaviour(packets, home_net=["192.168.9.0/24"])["device"].to_list() == [LOCK_MAC]


def test_a_real_gateway_is_not_blamed_for_the_internet(data):
    table = antlion.extract(data / "captures/devices/blink-cam-01.pcap", "behaviour", columns=["peers_1h"])
    assert table.select((pl.col("device") == "f4:b8:5e:ff:2b:1b").mean()).item() > 0.99
