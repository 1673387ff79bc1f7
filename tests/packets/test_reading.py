import gzip
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hostile import pcapng
from traffic import chatter, joined, packet, write

import antlion
from antlion import InputError
from antlion.packets import frames
from antlion.packets.capture import Capture
from antlion.packets.craft import ethernet_frames


@pytest.fixture
def path(tmp_path, rng):
    return write(tmp_path / "traffic", chatter(rng, 50))


@pytest.mark.parametrize("read_bytes", [3, 100, 1 << 19])
def test_any_container_gives_the_same_packets(tmp_path, rng, monkeypatch, read_bytes):
    packets = joined(chatter(rng, 50))
    expected = antlion.extract(write(tmp_path / "c", [packets]), "damped")
    halves = [write(tmp_path / f"part{n}", [part]) for n, part in ((2, packets[:20]), (10, packets[20:]))]
    records = list(
        zip(packets["time"].tolist(), packets["length"].tolist(), map(bytes, ethernet_frames(packets)), strict=True)
    )
    records = [(time, length, frame[:length]) for time, length, frame in records]
    monkeypatch.setattr(frames, "_READ_BYTES", read_bytes)
    assert antlion.extract(halves, "damped").equals(expected)
    for content in (
        gzip.compress((tmp_path / "c").read_bytes()),
        b"".join(half.read_bytes() for half in halves),
        pcapng(records[:20], "<") + pcapng(records[20:], ">"),
    ):
        (tmp_path / "c.csv").write_bytes(content)
        assert antlion.extract(tmp_path / "c.csv", "damped").equals(expected)


@pytest.mark.parametrize("cut", [lambda data: data[:-5], lambda data: gzip.compress(data, 0)[:-20]])
def test_a_cut_capture_gives_its_whole_packets_and_says_so(cli, path, tmp_path, cut):
    path.write_bytes(cut(path.read_bytes()))
    run = cli("extract", path, "--features", "packets", "-o", tmp_path / "out.csv", "--json")
    assert (run.json["rows"], run.json["cut_short"], "cut short" in run.err) == (49, True, True)


def test_zeros_at_the_end_are_not_packets(path):
    path.write_bytes(path.read_bytes() + bytes(4096))
    assert antlion.extract(path, "packets").height == 50


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: b"", "is empty"),
        (lambda data: b"a,b\n1,2\n", "not a pcap"),
        (lambda data: data[:32] + b"\xff" * 4 + data[36:], "damaged at byte 24"),
        (lambda data: data[:33] + b"\x1d" + data[34:], "damaged at byte 24"),
        (lambda data: data[:20] + b"\xbb" + data[21:], r"50 unknown link type 187 \(Bluetooth\)"),
    ],
)
def test_the_cause_is_named(path, change, message):
    path.write_bytes(change(path.read_bytes()))
    with pytest.raises(InputError, match=f"traffic.*{message}"):
        antlion.extract(path, "flows")


def test_skipped_packets_are_counted_by_reason(tmp_path):
    frame = bytes(ethernet_frames(packet(0, "192.168.1.2", "203.0.113.9"))[0])
    wifi = [(0, 30, start + bytes(28)) for start in (b"\x80\x00", b"\x08\x41")]
    (tmp_path / "c").write_bytes(
        pcapng([(0, 64, frame), (0, 64, frame[:5])]) + pcapng(wifi, link=105) + pcapng(wifi, link=999)
    )
    capture = Capture(tmp_path / "c")
    assert sum(map(len, capture)) == 1
    reasons = ["too short for a link header", "802.11 frame with no data", "encrypted 802.11 frame"]
    assert capture.skipped == {**dict.fromkeys(reasons, 1), "unknown link type 999": 2}


def test_a_pipe_gives_what_the_file_gives(path, tmp_path):
    for name, source in (("file.csv", path), ("pipe.csv", "-")):
        command = [sys.executable, "-m", "antlion", "extract", source, "--features", "flows", "-o", tmp_path / name]
        subprocess.run(command, input=gzip.compress(path.read_bytes()), check=True)
    assert (tmp_path / "file.csv").read_bytes() == (tmp_path / "pipe.csv").read_bytes()


def test_cut_and_corrupt_bytes_stay_in_bounds(tmp_path):
    settings = {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    script = Path(__file__).parents[1] / "hostile.py"
    run = subprocess.run(
        [sys.executable, script, tmp_path / "c"], env=os.environ | settings, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
