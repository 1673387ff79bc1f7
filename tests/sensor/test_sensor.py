import json
import re

import jsonschema
import numpy as np
import polars as pl
import pytest
from traffic import arp, ip, packet, write

import antlion
from antlion import InputError
from antlion.packets.attacks import ATTACKS, attack_traffic
from antlion.packets.capture import Capture, with_clocks
from antlion.packets.exchanges import IN, OUT, in_order, session
from antlion.packets.fields import ACK, SYN, UDP
from antlion.packets.home import home_site, home_traffic
from antlion.sensor.eve import eve_record
from antlion.sensor.incidents import Incident, IncidentEnd, NewDevice
from antlion.sensor.simulation import HOME_START
from antlion.sensor.watcher import Watcher

PLUG = "02:00:00:00:01:11"
ALLOWED = {"login-guessing": 60, "arp-spoofing": 60, "upload": 60, "beacon": 1800}


def watched(model, *parts, batch=10**9):
    watcher, packets = Watcher(model), in_order(parts)
    batches = with_clocks(np.split(packets, range(batch, len(packets), batch)))
    return [*(finding for part in batches for finding in watcher.add(part)), *watcher.finish()]


def test_it_finds_the_devices_and_the_gateway(sensor):
    devices = {one["device"]: (one["address"], one["gateway"], one["state"]) for one in sensor.report["devices"]}
    assert devices.pop("02:00:00:00:00:01")[:2] == ("192.168.1.1", True)
    assert devices == {
        "02:00:00:00:01:10": ("192.168.1.10", False, "learned"),
        PLUG: ("192.168.1.11", False, "learned"),
    }


def test_an_ordinary_day_is_quiet_even_with_a_new_address(sensor, day):
    for end in ("src_low", "dst_low"):
        day[end][(day[end] == home_site(1).address) & (day["time"] > np.median(day["time"]))] += 50
    assert watched(sensor, day) == []


@pytest.mark.parametrize("name", ATTACKS)
def test_one_attack_is_one_incident_named_and_in_time(sensor, day, rng, name):
    attack = attack_traffic(name, home_site(1), HOME_START + 3600, rng)
    incident, end = watched(sensor, day, attack)
    assert (incident.device, incident.kind, end.incident) == (PLUG, ATTACKS[name].kind, incident)
    assert 0 <= incident.time / 1e9 - HOME_START - 3600 <= ALLOWED.get(name, 600 if "slow" in name else 2)
    assert incident.time in attack["time"]
    assert len(attack) / 2 < end.packets < len(attack) + 1000


def test_a_kind_that_was_never_simulated_is_still_caught(quiet, day, rng):
    blind = antlion.learn(quiet, attacks=["beacon"])
    incident, _ = watched(blind, day, attack_traffic("udp-flood", home_site(1), HOME_START + 3600, rng))
    assert incident.kind == "unfamiliar"


def test_a_second_attack_is_a_second_incident_whatever_the_batches(sensor, day, rng):
    laid = [("syn-flood", 1000), ("port-scan", 1700), ("beacon", 5000), ("udp-flood", 8000)]
    attacks = [
        attack_traffic(name, home_site(1), HOME_START + at, rng, seconds=3000 if name == "beacon" else 5)
        for name, at in laid
    ]
    whole, pieces = (watched(sensor, day, *attacks, batch=size) for size in (10**9, 97))
    assert [one.kind for one in whole if isinstance(one, Incident)] == [name for name, _ in laid]
    assert list(map(eve_record, whole)) == list(map(eve_record, pieces))


def test_the_reason_has_numbers_and_the_peer(sensor, day, rng):
    target = home_site(1).address ^ 0x4000_0000
    incident, _ = watched(
        sensor, day, attack_traffic("login-guessing", home_site(1), HOME_START + 99, rng, target=target)
    )
    assert re.fullmatch(r"\d connections to login ports in (ten seconds|a minute); none before", incident.reason)
    assert incident.peers == ["128.168.1.11"]


def test_an_outage_and_a_download_are_not_attacks(sensor, day):
    site, server, later = home_site(1), ip("203.0.113.9"), HOME_START + 600
    retries = site.exchanges(later + np.arange(1, 300) * 30.0, server, 8883, 2000 + np.arange(299), [(0, OUT, SYN, 0)])
    download = site.exchanges(
        later + np.arange(6000) / 300, server, 443, 5000, [(0, IN, ACK, 1400), (0.001, OUT, ACK, 0)]
    )
    answered = [site.exchanges(np.array([later - 9]), server, port, 5000, session(9, 9)[:5]) for port in (443, 8883)]
    assert watched(sensor, day, retries, download, *answered) == []


def test_a_beacon_from_one_udp_port_is_caught(sensor, day):
    beacon = home_site(1).exchanges(
        HOME_START + np.arange(200) * 60.0, ip("203.0.113.9"), 123, 4444, [(0, OUT, 0, 9)], UDP
    )
    incident, _ = watched(sensor, day, beacon)
    assert incident.time / 1e9 - HOME_START < 1800


def test_a_flood_with_forged_macs_or_sources_is_still_the_devices(sensor, day, rng):
    flood = attack_traffic("syn-flood", home_site(1), HOME_START + 3600, rng, seconds=2)
    by_mac, by_source = flood.copy(), flood.copy()
    by_mac["src_mac"] = rng.integers(1 << 40, size=len(flood))
    by_source["src_low"], by_source["dst_low"], by_source["dst_mac"] = (
        flood["dst_low"],
        home_site(0).address,
        home_site(0).mac,
    )
    for forged in (by_mac, by_source):
        assert [one.device for one in watched(sensor, day, forged)[:-1]] == [PLUG]


def test_an_attack_on_a_device_does_not_hide_its_own(sensor, day, rng):
    knocks = home_site(1).exchanges(
        HOME_START + np.arange(4000) / 2, ip("203.0.113.9"), 2000 + np.arange(4000), 80, [(0, IN, SYN, 0)]
    )
    found = watched(sensor, day, knocks, attack_traffic("udp-flood", home_site(1), HOME_START + 900, rng))
    first, second = (one for one in found if isinstance(one, Incident))
    assert (first.kind, first.reason.startswith("reached from outside"), second.kind) == (
        "unfamiliar",
        True,
        "udp-flood",
    )


def test_a_stranger_is_announced_once_and_judged_cautiously(sensor, rng):
    home = home_traffic(4, HOME_START, 3 * 3600, rng)
    found = watched(sensor, home, attack_traffic("syn-flood", home_site(3), HOME_START + 3600, rng))
    assert list(map(type, found)) == [NewDevice, NewDevice, Incident, IncidentEnd]
    assert found[2].device == "02:00:00:00:01:13"


@pytest.mark.parametrize("name", ["address-sweep", "udp-flood"])
def test_learning_says_who_is_infected_and_who_is_too_quiet(tmp_path, day, rng, name):
    brief = [packet(time, "192.168.1.99", "203.0.113.9", 1, 1) for time in (1, 2, 3)]
    infected = in_order([day, attack_traffic(name, home_site(1), HOME_START + 99, rng), *brief])
    model = antlion.learn(write(tmp_path / "c", [infected]))
    states = {one["address"]: one["state"] for one in model.report["devices"] if not one["gateway"]}
    assert states == {"192.168.1.10": "learned", "192.168.1.11": "looks infected", "192.168.1.99": "too little traffic"}
    assert [one.device for one in watched(model, infected) if isinstance(one, Incident)] == [PLUG]


def test_records_pass_suricatas_schema(data, sensor, day, rng):
    attacks = [
        attack_traffic(name, home_site(1), HOME_START + 999 * n, rng)
        for n, name in enumerate(["port-scan", "arp-spoofing"], 1)
    ]
    records = list(map(eve_record, watched(sensor, day, *attacks, arp(5, "192.168.1.99", "192.168.1.1"))))
    assert [record["event_type"] for record in records] == ["new_device", *["alert", "incident_end"] * 2]
    assert ["community_id" in record for record in records[1::2]] == [True, False]
    for record in records:
        jsonschema.validate(record, json.loads((data / "eve/schema.json").read_text()))


def test_overlapping_captures_are_one_network(tmp_path, day):
    own = (day["src_mac"] == home_site(0).mac) | (day["dst_mac"] == home_site(0).mac)
    parts = [write(tmp_path / str(n), [part]) for n, part in enumerate([day[own][900:], day[~own], day[own][:900]])]
    assert np.concatenate([batch["time"] for batch in Capture(parts, merged=True)]).tolist() == day["time"].tolist()


def test_attacks_laid_over_a_capture_leave_its_packets_alone(quiet, sensor, tmp_path):
    (laid,) = antlion.simulate(tmp_path / "c", ["port-scan"], over=quiet, device=PLUG)
    before, after = (antlion.extract(path, "packets") for path in (quiet, tmp_path / "c"))
    outside = ~pl.col("time").is_between(laid["start"], laid["end"])
    assert after.filter(outside).equals(before.filter(outside))
    assert after["time"].is_sorted()
    assert [one.kind for one in antlion.watch(sensor, tmp_path / "c") if isinstance(one, Incident)] == ["port-scan"]


@pytest.mark.parametrize("features", ["flows", "damped", "behaviour"])
def test_it_runs_a_model_trained_on_extracted_rows(tmp_path, features):
    for seed, name in enumerate(["train", "watch"]):
        laid = antlion.simulate(tmp_path / name, ["port-scan"], device=PLUG, hours=8, seed=seed, pace=0.5 + seed / 100)
        pl.DataFrame(laid).write_csv(tmp_path / f"{name}.csv")
    table = antlion.extract(tmp_path / "train", features, labels=tmp_path / "train.csv")
    detector = antlion.train(table, "bilevel", split="stratified")
    incidents = [one for one in antlion.watch(detector, tmp_path / "watch") if isinstance(one, Incident)]
    assert [(one.device, one.kind) for one in incidents if 0 <= one.time / 1e9 - laid[0]["start"] < 10] == [
        (PLUG, "port-scan")
    ]


@pytest.mark.parametrize(
    ("column", "message"), [("sttl", "another program"), ("HH_L1_covariance", "--drop"), ("H_L1_weight", None)]
)
def test_it_refuses_features_that_it_cannot_compute_in_the_same_way(quiet, rng, column, message):
    values = rng.lognormal(size=200)
    detector = antlion.train(
        pl.DataFrame({column: np.append(values, values + 1e6), "label": [0] * 200 + [1] * 200}), "bilevel"
    )
    if message:
        with pytest.raises(InputError, match=message):
            antlion.watch(detector, quiet)
    else:
        assert list(antlion.watch(detector, quiet)) == []


def test_the_demo_finds_its_four_attacks(cli, tmp_path):
    run = cli("demo", "-o", tmp_path)
    records = map(json.loads, (tmp_path / "eve.json").read_text().splitlines())
    kinds = [record["alert"]["metadata"]["attack"][0] for record in records if record["event_type"] == "alert"]
    assert kinds == ["login-guessing", "address-sweep", "beacon", "udp-flood"]
    assert ("simulated" in run.out, run.out.count("ALERT")) == (True, 4)
    assert "192.168.1.10" in cli("inspect", tmp_path / "home.antlion").out
    assert "antlion watch" in cli("evaluate", tmp_path / "home.antlion", tmp_path / "eve.json").err
