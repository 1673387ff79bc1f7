"""The sensor as a service. Attacks reach it only as bytes of a capture, through a pipe."""

import json
import os
import pty
import socket
import time
from contextlib import ExitStack, contextmanager
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from signal import SIGHUP, SIGINT, SIGTERM
from threading import Event, Thread
from unittest.mock import Mock

import jsonschema
import numpy as np
import pytest
from running import eventually, records, running
from traffic import arp, write

import antlion
from antlion.packets.attacks import attack_traffic
from antlion.packets.capture import Capture
from antlion.packets.craft import PCAP_HEADER, pcap_records
from antlion.packets.exchanges import in_order
from antlion.packets.home import home_site
from antlion.sensor import couriers, learning
from antlion.sensor.incidents import Incident, IncidentEnd
from antlion.sensor.service import Outputs
from antlion.sensor.simulation import HOME_START
from antlion.sensor.watching import Watch

FINDINGS = "alert", "incident_end", "new_device"


def attack(name, at, rng, device=1, **settings):
    return attack_traffic(name, home_site(device), HOME_START + at, rng, **settings)


def between(packets, start, end):
    return packets[(packets["time"] >= (HOME_START + start) * 10**9) & (packets["time"] < (HOME_START + end) * 10**9)]


@pytest.fixture
def attacked(day, rng):
    """Two attacks that overlap, a stranger, and an attack that is going on at the end."""
    laid = attack("login-guessing", 3600, rng), attack("port-scan", 3700, rng, 0), attack("syn-flood", 21_590, rng)
    return in_order([day, *laid, *(arp(at, "192.168.1.99", "192.168.1.1") for at in (5, 3800))])


@pytest.fixture
def fifo(tmp_path):
    """A named pipe that stays open, and silent, after what is sent."""
    os.mkfifo(tmp_path / "fifo")
    with (tmp_path / "fifo").open("r+b", buffering=0) as end:
        yield tmp_path / "fifo", lambda data: Thread(target=end.write, args=[data], daemon=True).start()


@pytest.fixture
def skip_time(monkeypatch):
    true_time, skipped = time.monotonic, []
    monkeypatch.setattr(time, "monotonic", lambda: true_time() + sum(skipped))
    return skipped.append


def test_a_pipe_in_ragged_pieces_gives_what_the_file_gives(cli, home, attacked, tmp_path, rng):
    cli("watch", home, write(tmp_path / "c", [attacked]), "--eve", tmp_path / "file")
    octets = np.fromfile(tmp_path / "c", np.uint8)
    with running("watch", home, "-", "--eve", tmp_path / "live") as child:
        assert b"Watching" in child.stderr.readline()
        for piece in np.split(octets, [1, 3, 25, *np.sort(rng.integers(25, len(octets), 300))]):
            child.stdin.write(piece.tobytes())
            time.sleep(0.002)
        child.communicate()
    assert records(tmp_path / "live", *FINDINGS) == records(tmp_path / "file", *FINDINGS, "stats")
    assert (child.returncode, len(records(tmp_path / "file", *FINDINGS))) == (0, 7)


def test_an_alert_needs_no_later_packet_and_an_incident_ends_in_silence(sensor, day, rng, fifo, tmp_path, skip_time):
    packets = between(in_order([day, attack("login-guessing", 600, rng)]), 0, 700)
    raised_at = next(antlion.watch(sensor, write(tmp_path / "c", [packets]))).time
    fifo[1](PCAP_HEADER + pcap_records(packets[packets["time"] <= raised_at]))
    rounds = Watch(sensor, Capture(fifo[0])).rounds()
    assert [type(one) for one in next(filter(None, rounds))] == [Incident]
    skip_time(280)
    assert next(rounds) == []
    skip_time(25)
    assert [type(one) for one in next(rounds)] == [IncidentEnd]


def test_sighup_rotates_sigterm_flushes_and_a_restart_repeats_nothing(home, attacked, tmp_path, data):
    eve, allow = tmp_path / "eve.json", tmp_path / "allow.toml"
    allow.write_text("")
    command = "watch", home, "-", "--eve", eve, "--allow", allow, "--stats-every", "1s"
    with running(*command) as child:
        child.stdin.write(PCAP_HEADER + pcap_records(between(attacked, 0, 3650)))
        eventually(lambda: records(eve, "alert") and records(eve, "stats"))
        eve.rename(tmp_path / "eve.1")
        allow.write_text('[[allow]]\nkind = "port-scan"')
        child.send_signal(SIGHUP)
        eventually(eve.exists)
        child.stdin.write(pcap_records(between(attacked, 3650, 3770)))
        child.send_signal(SIGTERM)
        assert child.wait() == 0
    assert [one["event_type"] for one in records(tmp_path / "eve.1", *FINDINGS)] == ["new_device", "alert"]
    assert [one["event_type"] for one in records(eve, *FINDINGS)] == ["incident_end"]
    last = records(eve, "stats")[-1]
    jsonschema.validate(last, json.loads((data / "eve/schema.json").read_text()))
    assert (last["stats"]["decoder"]["pkts"], last["stats"]["detect"]["alert"]) == (len(between(attacked, 0, 3770)), 1)

    with running(*command) as child:
        child.communicate(PCAP_HEADER + pcap_records(between(attacked, 3780, 9000)))
    (alert,), ends = records(tmp_path / "eve.1", "alert"), records(eve, *FINDINGS)
    assert [one["event_type"] for one in ends] == ["incident_end"] * 2
    assert all(alert["alert"]["metadata"]["incident"][0] in str(one) for one in ends)


def test_an_incident_that_a_kill_left_open_ends_at_the_next_start(home, attacked, tmp_path):
    eve, state = tmp_path / "eve", tmp_path / ".eve.state"
    with running("watch", home, "-", "--eve", eve) as child:
        child.stdin.write(PCAP_HEADER + pcap_records(between(attacked, 3000, 3650)))
        eventually(lambda: state.exists() and "login-guessing" in state.read_text())
    with running("watch", home, "-", "--eve", eve) as child:
        child.communicate(PCAP_HEADER + pcap_records(between(attacked, 9000, 9999)))
    alert, end = records(eve, *FINDINGS)
    assert (end["event_type"], alert["alert"]["metadata"]["incident"][0] in str(end)) == ("incident_end", True)


def test_the_ledger_holds_each_record_before_any_other_output_does(cli, home, attacked, tmp_path):
    ledger, held = tmp_path / "ledger", []
    cli("watch", home, write(tmp_path / "c", [attacked]), "--eve", tmp_path / "eve", "--ledger", ledger)
    model, *entries = (entry["record"] for entry in cli("ledger", "show", ledger, "--json").json["entries"])
    assert (sha256(home.read_bytes()).hexdigest() in str(model), entries) == (
        True,
        records(tmp_path / "eve", *FINDINGS),
    )
    assert cli("watch", home, tmp_path / "c", "--eve", "/dev/full", "--ledger", ledger).status == 2
    assert cli("ledger", "verify", ledger, "--json").json["entries"] > len(entries) + 2
    assert (
        "also an input" in cli("watch", home, tmp_path / "c", "--eve", ledger / "signing.key", "--ledger", ledger).err
    )

    outputs = Outputs(held.append, Mock(side_effect=OSError), held, [held])
    with pytest.raises(OSError):
        outputs.report(list(antlion.watch(antlion.load(home), tmp_path / "c")))
    assert held == []


def test_an_alert_that_an_output_lost_is_raised_again_after_the_restart(cli, home, attacked, tmp_path):
    for eve, start in (("/dev/full", 3590), (tmp_path / "eve", 3700)):
        run = cli(
            "watch",
            home,
            write(tmp_path / "c", [between(attacked, start, start + 99)]),
            "--eve",
            eve,
            "--state",
            tmp_path / "state",
        )
    assert "ALERT 02:00:00:00:01:11 login-guessing" in run.out


def test_traffic_that_is_played_again_is_reported_again(cli, home, attacked, tmp_path):
    runs = [cli("watch", home, write(tmp_path / "c", [attacked]), "--state", tmp_path / "state") for _ in range(2)]
    assert runs[0].out == runs[1].out != ""


def test_it_says_when_it_falls_behind(cli, home, attacked, tmp_path, monkeypatch, skip_time):
    """Each batch is made to take two hours, which is longer than the traffic in it lasted."""
    add = antlion.sensor.watcher.Watcher.add
    monkeypatch.setattr("antlion.sensor.watcher.Watcher.add", lambda *given: skip_time(7200) or add(*given))
    with write(tmp_path / "c", [attacked]).open() as file:
        monkeypatch.setattr("sys.stdin", file)
        assert "cannot keep up" in cli("watch", home, "-", "--eve", tmp_path / "eve").err
    assert max(one["metadata"]["flowints"]["lag_ms"] for one in records(tmp_path / "eve", "stats")) > 3_600_000


def test_a_full_disk_is_a_clear_error_and_a_torn_line_spoils_no_other(cli, home, attacked, tmp_path):
    run = cli("watch", home, write(tmp_path / "c", [attacked]), "--eve", "/dev/full")
    assert (run.status, "/dev/full cannot be written: No space left" in run.err, "new device" in run.out) == (
        2,
        True,
        True,
    )
    (tmp_path / "eve").write_text('{"torn')
    cli("watch", home, tmp_path / "c", "--eve", tmp_path / "eve")
    torn, *whole = (tmp_path / "eve").read_text().splitlines()
    assert (torn, len(list(map(json.loads, whole)))) == ('{"torn', 7)


@contextmanager
def web_receiver(answer):
    received = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            received.append(
                (
                    self.path,
                    self.headers["Authorization"],
                    json.loads(self.rfile.read(int(self.headers["Content-Length"]))),
                )
            )
            self.send_response(answer())
            self.send_header("Location", "/elsewhere")
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"127.0.0.1:{server.server_port}", received
        finally:
            server.shutdown()


@pytest.mark.parametrize("scheme", ["udp", "tcp", "unix"])
def test_syslog_and_the_webhook_get_what_the_log_gets(cli, home, attacked, tmp_path, scheme):
    with ExitStack() as stack:
        family, kind = (
            socket.AF_UNIX if scheme == "unix" else socket.AF_INET,
            socket.SOCK_STREAM if scheme == "tcp" else socket.SOCK_DGRAM,
        )
        receiver = stack.enter_context(socket.socket(family, kind))
        receiver.bind(str(tmp_path / "log") if scheme == "unix" else ("127.0.0.1", 0))
        receiver.settimeout(10)
        if scheme == "tcp":
            receiver.listen()
        address = tmp_path / "log" if scheme == "unix" else f"{scheme}://127.0.0.1:{receiver.getsockname()[1]}"
        host, posted = stack.enter_context(web_receiver(lambda: 204))
        outputs = (
            "--eve",
            tmp_path / "eve",
            "--syslog",
            address,
            "--webhook",
            f"http://Aladdin:open%20sesame@{host}/a?b",
        )
        assert "not delivered" not in cli("watch", home, write(tmp_path / "c", [attacked]), *outputs).err
        logged = records(tmp_path / "eve", *FINDINGS)
        lines = [
            (stack.enter_context(receiver.accept()[0]) if scheme == "tcp" else receiver).recv(9999) for _ in logged
        ]
    assert posted == [
        ("/a?b", "Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ==", record) for record in logged
    ]  # RFC 7617's example.
    assert [json.loads(line[line.index(b"{") :]) for line in lines] == logged
    assert [line[:4] for line in lines[:3]] == [b"<29>", b"<26>", b"<28>"]


@pytest.mark.parametrize("status", [500, 302])
def test_what_is_refused_is_counted_and_the_secret_is_not_shown(cli, home, attacked, tmp_path, status):
    with web_receiver(lambda: status) as (host, _):
        outputs = "--webhook", f"http://{host}/secret", "--syslog", tmp_path / "absent"
        run = cli("watch", home, write(tmp_path / "c", [attacked]), *outputs)
    assert "7 record(s) not delivered to syslog; 7 record(s) not delivered to the webhook" in run.err
    assert (run.status, "secret" in run.err) == (0, False)


def test_a_receiver_that_hangs_delays_nothing_and_its_queue_is_bounded(monkeypatch):
    monkeypatch.setattr(couriers, "_RETRY_AFTER", (0.01,))
    release, statuses = Event(), iter([503])
    with web_receiver(lambda: release.wait(30) and next(statuses, 200)) as (host, posted):
        courier = couriers.webhook(f"http://{host}")
        courier.append([{"n": 0}])
        eventually(lambda: posted)
        monkeypatch.setattr(couriers, "_MOST_WAITING", 3)
        courier.append([{"n": n} for n in range(1, 9)])
        assert courier.undelivered == 5
        release.set()
        eventually(lambda: len(posted) == 5)
        courier.close()
    assert ([record["n"] for *_, record in posted], courier.undelivered) == ([0, 0, 1, 2, 3], 5)


def test_options_come_from_a_file_and_the_command_line_wins(cli, home, attacked, tmp_path):
    write(tmp_path / "c", [attacked])
    (config := tmp_path / "antlion.toml").write_text(
        f'\ufeffmodel = "{home}"\ncaptures = "c"\neve = "eve"\ninterface = "absent"\nseed = 3\n'
        '[name]\n"02:00:00:00:01:11" = "kettle"'
    )
    assert '"kettle" login-guessing' in cli("watch", "--config", config).out
    cli("watch", "--config", config, "--eve", tmp_path / "other")
    assert (tmp_path / "eve").read_text() == (tmp_path / "other").read_text()
    assert "ALERT" in cli("watch", "--config", config, tmp_path / "c", "--eve", tmp_path / "third").out
    assert cli("learn", "--config", config, "-o", tmp_path / "m", "--json").json["seed"] == 3


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('evee = "x"', "unknown key 'evee'"),
        ("eve = true", "one string"),
        ('update = "no"', "true or false"),
        ('stats_every = "soon"', "such as 30s"),
        ('webhook = "file:///x"', "http://HOST"),
        ('syslog = "localhost:port"', "udp://HOST"),
        ('filter = "tcp"', "only with --interface"),
    ],
)
def test_a_mistake_in_the_file_is_refused(cli, home, quiet, tmp_path, line, message):
    (tmp_path / "config").write_text(line)
    run = cli("watch", home, quiet, "--config", tmp_path / "config")
    assert (run.status, message in run.err) == (2, True)


def test_a_terminal_gets_a_live_view(home, attacked):
    screen, terminal = pty.openpty()
    environment, shown = os.environ | {"TERM": "xterm", "COLUMNS": "110", "LINES": "30"}, bytearray()
    with running(
        "watch", home, "-", "--name", "02:00:00:00:01:11=\x1b]0;[red]", stdout=terminal, env=environment
    ) as child:
        os.set_blocking(screen, False)
        child.stdin.write(PCAP_HEADER + pcap_records(between(attacked, 3000, 3650)))
        with os.fdopen(screen, "rb", buffering=0) as reader:
            eventually(lambda: shown.extend(reader.read(9999) or b"") or b"login-guessing since" in shown)
    os.close(terminal)
    assert (b"packets/s" in shown, b"\\x1b]0;[red]" in shown, b"\x1b]0;" in shown) == (True, True, False)


@pytest.mark.parametrize("number", [SIGINT, SIGTERM, SIGHUP])
def test_an_interrupted_learn_keeps_what_it_has_and_spares_a_whole_model(day, tmp_path, number):
    (tmp_path / "home.antlion").write_text("older")
    with running("learn", "-", "--for", "3d", "-o", tmp_path / "home.antlion") as child:
        assert b"Learning from" in child.stderr.readline()
        child.stdin.write(PCAP_HEADER + pcap_records(day) + b"half")
        child.send_signal(number)
        assert child.wait() == 0
    assert antlion.load(tmp_path / "home.draft.antlion").report["packets"] == len(day)
    assert (tmp_path / "home.antlion").read_text() == "older"


def test_a_long_learn_saves_drafts_and_ends_on_time_in_silence(day, fifo, skip_time):
    fifo[1](PCAP_HEADER + pcap_records(day))
    capture, drafts, models = Capture(fifo[0]), [], []
    learner = Thread(
        target=lambda: models.append(antlion.learn(capture, seconds=86_400, draft=drafts.append)), daemon=True
    )
    learner.start()
    eventually(lambda: capture.packets == len(day))
    skip_time(learning.DRAFT_EVERY)
    assert (len(eventually(lambda: drafts)[0].identities), models) == (3, [])
    skip_time(86_400)
    assert eventually(lambda: models)[0].report["packets"] == len(day)


def test_for_takes_the_start_of_a_file(cli, day, tmp_path):
    report = cli("learn", write(tmp_path / "c", [day]), "--for", "1h30m", "-o", tmp_path / "m", "--json").json
    assert report["packets"] == np.count_nonzero(day["time"] < day["time"][0] + 5400 * 10**9)
