"""Names, the allow-list and `learn --update`."""

import json
import socket
import struct

import numpy as np
import pytest
from traffic import ip, write

import antlion
from antlion import InputError
from antlion.packets.attacks import ATTACKS, attack_traffic
from antlion.packets.capture import Capture
from antlion.packets.craft import PCAP_HEADER, pcap_records
from antlion.packets.exchanges import in_order
from antlion.packets.home import home_site, home_traffic
from antlion.sensor.incidents import Incident, IncidentEnd, NewDevice
from antlion.sensor.simulation import HOME_START
from antlion.sensor.watching import Watch

PLUG, GATEWAY, STORE = "02:00:00:00:01:11", "02:00:00:00:00:01", "203.0.113.9"


def udp(time, mac, source, ports, payload):
    """A whole frame to the plug, as a pcap record."""
    addresses = socket.inet_aton(source) + socket.inet_aton("192.168.1.11")
    frame = bytes.fromhex((PLUG + mac).replace(":", "")) + b"\x08\x00"
    frame += struct.pack(">BBH4xBBH", 0x45, 0, 28 + len(payload), 64, 17, 0) + addresses
    frame += struct.pack(">4H", *ports, 8 + len(payload), 0) + payload
    return struct.pack("<4I", HOME_START + time, 0, len(frame), len(frame)) + frame


def dns(time, name, address=STORE, mac=GATEWAY):
    """An answer that goes through an alias, as most do."""
    question = b"".join(bytes([len(label)]) + label for label in name.split(b".")) + b"\0\0\1\0\1"
    alias = b"\xc0\x0c" + struct.pack(">HHIH", 5, 1, 60, 5) + b"\3cdn\0"
    answer = b"\3cdn\0" + struct.pack(">HHIH", 1, 1, 60, 4) + socket.inet_aton(address)
    return udp(
        time, mac, "192.168.1.1", (53, 4000), struct.pack(">6H", 7, 0x8180, 1, 2, 0, 0) + question + alias + answer
    )


def dhcp(time, name, mac=PLUG, speaks_for=None):
    client = bytes.fromhex((speaks_for or mac).replace(":", ""))
    options = b"\x63\x82\x53\x63\x35\x01\x03\x0c" + bytes([len(name)]) + name + b"\xff"
    return udp(time, mac, "0.0.0.0", (68, 67), b"\1\1\6" + bytes(25) + client.ljust(208, b"\0") + options)


@pytest.fixture
def upload(rng):
    return attack_traffic("upload", home_site(1), HOME_START + 3600, rng, target=ip(STORE))


@pytest.fixture
def capture(tmp_path, day):
    def make(*attacks, before=b"", after=b""):
        (tmp_path / "c").write_bytes(PCAP_HEADER + before + pcap_records(in_order([day, *attacks])) + after)
        return tmp_path / "c"

    return make


def incidents(model, capture, rules=None, **settings):
    if rules:
        (allow := capture.with_name("allow.toml")).write_text(f"[[allow]]\n{rules}")
        settings["allow"] = allow
    return [one for one in antlion.watch(model, capture, **settings) if isinstance(one, Incident)]


def test_names_are_those_of_the_moment_and_the_users_own_win(sensor, capture, upload):
    path = capture(
        upload,
        before=dhcp(0, b"plug") + dns(0, b"Store.Example.com") + dns(0, b"other.example", "203.0.113.8"),
        after=dhcp(30_000, b"later") + dns(30_000, b"later.example"),
    )
    (incident,) = incidents(sensor, path)
    assert (incident.device_name, incident.peer_names) == ("plug", {STORE: "store.example.com"})
    assert incidents(sensor, path, names={PLUG.replace(":", "-"): "kettle"})[0].device_name == "kettle"


def test_a_device_names_neither_its_peers_nor_other_devices(sensor, capture, upload):
    lies = dns(0, b"time.example", mac=PLUG) + dhcp(0, b"x", "02:00:00:00:01:10", speaks_for=PLUG)
    (incident,) = incidents(sensor, capture(upload, before=lies))
    assert (incident.device_name, incident.peer_names) == (None, {})


def test_damaged_messages_name_nothing_wrong_and_break_nothing(sensor, capture, upload, rng):
    def damaged(record):
        octets = np.frombuffer(record, np.uint8).copy()
        octets[rng.integers(58, len(octets) - 6, 3)] = rng.choice([0, 0xC0, 0x0C, 0xFF], 3)
        return octets.tobytes()

    noise = b"".join(damaged(dns(0, b"a.example")) + damaged(dhcp(0, b"p")) for _ in range(15))
    assert len(incidents(sensor, capture(upload, before=noise))) == 1


def test_hostile_names_stay_text(cli, home, capture, upload, tmp_path):
    hostile = '\x1b[2J[bold]"\n<b>\u202e'
    path = capture(upload, before=dhcp(0, hostile.encode() + b"\xff") + dns(0, hostile.encode()))
    run = cli("watch", home, path, "--eve", tmp_path / "eve")
    about = json.loads((tmp_path / "eve").read_text("ascii").splitlines()[0])["alert"]["metadata"]
    assert (about["device_name"], about["peer_names"]) == ([hostile + "\ufffd"], [hostile.lower()])
    assert len(run.out.splitlines()) == 2
    assert "[bold]" in run.out
    assert all(map(str.isprintable, run.out.splitlines()))


def test_a_model_keeps_the_host_names_that_it_heard(capture, upload):
    model = antlion.learn(capture(before=dhcp(0, b"plug")))
    assert incidents(model, capture(upload))[0].device_name == "plug"


@pytest.mark.parametrize(
    ("rules", "allowed"),
    [
        (f'device = "{PLUG}"', True),
        ('device = "kettle"\nkind = ["beacon", "upload"]', True),
        ('peer = "203.0.113.0/24"\nport = {port}', True),
        ('peer = "*.example.com"', True),
        ("port = {port}", True),
        ('device = "02:00:00:00:01:10"', False),
        ('kind = "beacon"', False),
        (f'peer = "{STORE}"\nport = 9', False),
        ('peer = ["example.com", "*.ample.com"]', False),
    ],
)
def test_a_rule_allows_only_what_fits_all_of_it(sensor, capture, upload, rules, allowed):
    path, rules = capture(upload, before=dns(0, b"store.example.com")), rules.format(port=upload["dst_port"][0])
    assert len(incidents(sensor, path, rules, names={PLUG: "kettle"})) == (not allowed)


@pytest.mark.parametrize("name", ["syn-flood", "udp-flood", "address-sweep", "port-scan", "login-guessing"])
@pytest.mark.parametrize("by_peer", [False, True])
@pytest.mark.parametrize(("allowed", "pace"), [("upload", 0.1), ("beacon", 1), ("slow-port-scan", 1)])
def test_allowed_traffic_hides_no_attack_and_prolongs_none(sensor, capture, rng, name, by_peer, allowed, pace):
    if (name, allowed, by_peer) == ("port-scan", "slow-port-scan", False):
        name = "upload"
    usual = attack_traffic(allowed, home_site(1), HOME_START + 2500, rng, pace, target=ip(STORE))
    attack = attack_traffic(name, home_site(1), HOME_START + 3600, rng)
    (allow := capture().with_name("allow.toml")).write_text(
        f'[[allow]]\npeer = "{STORE}"' if by_peer else f'[[allow]]\nkind = "{ATTACKS[allowed].kind}"'
    )
    assert list(antlion.watch(sensor, capture(usual), allow=allow)) == []
    times = [one.time for one in antlion.watch(sensor, capture(usual, attack), allow=allow)]
    assert attack["time"][0] <= min(times) <= attack["time"][0] + 20e9
    assert max(times) <= attack["time"][-1] + 60e9


@pytest.mark.parametrize("name", ATTACKS)
def test_a_rule_for_its_kind_settles_each_attack_from_start_to_end(sensor, capture, rng, name):
    attack = attack_traffic(name, home_site(1), HOME_START + 3600, rng)
    assert incidents(sensor, capture(attack), f'kind = "{ATTACKS[name].kind}"') == []


def test_rules_by_name_and_port_hold_after_a_restart_in_the_middle_of_a_connection(cli, home, day, upload, tmp_path):
    (tmp_path / "allow").write_text(f'[[allow]]\npeer = "*.example.com"\nport = {upload["dst_port"][0]}')
    packets = in_order([day, upload])
    first_answer = np.flatnonzero(packets["src_low"] == ip(STORE))[50]
    halves = dns(0, b"store.example.com") + pcap_records(packets[:first_answer]), pcap_records(packets[first_answer:])
    for half in halves:
        (tmp_path / "c").write_bytes(PCAP_HEADER + half)
        run = cli("watch", home, tmp_path / "c", "--allow", tmp_path / "allow", "--state", tmp_path / "state")
        assert run.out == ""
    assert "1 allowed" in run.err


def test_a_new_rule_ends_the_open_incident_and_a_broken_one_changes_nothing(sensor, capture, upload, tmp_path):
    (allow := tmp_path / "allow.toml").write_text("")
    watch = Watch(sensor, Capture(capture(upload)), allow)
    rounds = watch.rounds()
    (incident,) = next(filter(None, rounds))
    allow.write_text(f'[[allow]]\npeer = "{STORE}"')
    assert [(type(one), one.incident) for one in watch.reread()] == [(IncidentEnd, incident)]
    allow.write_text("[[allow")
    assert (watch.reread(), list(filter(None, rounds)), watch.screen.allowed) == ([], [], 1)


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("# nothing", "allow too much"),
        ("port = []", "allow too much"),
        ('devise = "x"', "unknown key 'devise'"),
        ('kind = "uplaod"', "no kind 'uplaod'"),
        ('port = "443"', "without quotes"),
        ('peer = "300.1.1.1"', "not an address"),
        ('device = "plug"', "not a MAC"),
        ("port = ", "not valid TOML"),
    ],
)
def test_a_mistaken_rule_is_refused(sensor, capture, rules, message):
    with pytest.raises(InputError, match=message):
        incidents(sensor, capture(), rules)


def test_update_accepts_new_behaviour_and_a_new_device_and_forgets_nothing(cli, home, sensor, tmp_path, upload, rng):
    three = home_traffic(3, HOME_START, 6 * 3600, rng)
    three = three[(three["src_mac"] != home_site(0).mac) & (three["dst_mac"] != home_site(0).mac)]
    path, model = write(tmp_path / "c", [in_order([three, upload])]), tmp_path / "m"
    assert set(map(type, antlion.watch(sensor, path))) == {NewDevice, Incident, IncidentEnd}
    model.write_bytes(home.read_bytes())
    assert [one["state"] for one in cli("learn", "--update", path, "-o", model, "--json").json["devices"]] == [
        "learned"
    ] * 4
    updated = antlion.load(model)
    assert list(antlion.watch(updated, path)) == []
    assert (updated.limits[:3] >= sensor.limits).all()
    assert (updated.limits[1] == sensor.limits[1]).all()
    scan = attack_traffic("port-scan", home_site(1), HOME_START + 9000, rng)
    assert [one.kind for one in incidents(updated, write(path, [in_order([three, scan])]))] == ["port-scan"]


def test_update_takes_in_no_scan_and_no_device_that_was_not_asked_for(sensor, capture, upload, rng):
    scan = attack_traffic("address-sweep", home_site(1), HOME_START + 99, rng)
    for attack, devices in ((scan, ()), (upload, ["02:00:00:00:01:10"])):
        updated = antlion.learn(capture(attack), update=sensor, devices=devices)
        assert (updated.limits[2] == sensor.limits[2]).all()
