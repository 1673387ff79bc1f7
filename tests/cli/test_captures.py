"""The commands that work on captures."""

import polars as pl
import pytest
from traffic import START, chatter, packet, write

from antlion.features import FEATURE_SETS
from antlion.packets.craft import PCAP_HEADER


@pytest.fixture
def capture(tmp_path, rng):
    scan = [packet(5000 + n / 100, "192.168.1.7", f"198.51.100.{n}", 4000, 23, 2) for n in range(200)]
    return write(tmp_path / "home.pcap", chatter(rng) + scan)


@pytest.mark.parametrize("features", FEATURE_SETS)
def test_labelled_output_is_ready_for_train(cli, capture, tmp_path, features):
    rules, table, model = tmp_path / "labels.csv", tmp_path / "rows.parquet", tmp_path / "model"
    rules.write_text(f"Address;Start;End;Label\n192.168.1.7;{START + 4000};;scan\n")
    assert cli("extract", capture, "--features", features, "--labels", rules, "-o", table).status == 0
    assert pl.read_parquet(table)["label"].value_counts().filter(label="scan")["count"].item() == 200
    report = cli("train", table, "--method", "bilevel", "-o", model, "--json").json
    assert report["extractor"].startswith(f"{features}/1")
    assert not {"time", "src_ip", "src_port", "device", "Src IP", "Timestamp", "src_mac"} & set(
        report["audit"]["features"]
    )
    assert cli("evaluate", model, table, "--json").json["accuracy"] > 0.95

    pl.read_parquet(table).with_columns(extractor=pl.lit(f"{features}/0")).write_parquet(table)
    run = cli("evaluate", model, table)
    assert (run.status, "Extract it in the same way" in run.err) == (2, True)


def test_the_first_matching_rule_gives_the_label(cli, tmp_path):
    capture = write(tmp_path / "c", [packet(time, f"192.168.1.{time}", "203.0.113.9") for time in (2, 3, 4, 5)])
    rules = [
        "02:00:00:00:00:02,,,=mac",
        "203.0.113.0/24,2027-01-15 08:00:02,2027-01-15T09:00:04+01:00,block",
        "::1,,,none",
    ]
    (tmp_path / "labels.csv").write_text("\n".join(["address,start,end,label", *rules]))
    labels = "--labels", tmp_path / "labels.csv", "--label", "benign"
    run = cli("extract", capture, "--features", "packets", *labels, "-o", tmp_path / "out.csv")
    assert pl.read_csv(tmp_path / "out.csv")["label"].to_list() == ["'=mac", "block", "block", "benign"]
    assert "matched no row: 'none'" in run.err


@pytest.mark.parametrize("rule", ["cam,,,a", "*,01/02/2027,,a", "*,46402.34,,a", "*,5,4,a", "*,1,2,"])
def test_a_bad_rule_is_named(cli, capture, tmp_path, rule):
    (tmp_path / "labels.csv").write_text(f"address,start,end,label\n{rule}\n")
    run = cli("extract", capture, "--features", "flows", "--labels", tmp_path / "labels.csv", "-o", tmp_path / "o.csv")
    assert (run.status, "labels.csv, line 2" in run.err) == (2, True)


@pytest.mark.parametrize("features", FEATURE_SETS)
def test_a_capture_with_no_packets_gives_a_header(cli, tmp_path, features):
    (tmp_path / "c").write_bytes(PCAP_HEADER)
    assert cli("extract", tmp_path / "c", "--features", features, "--label", "x", "-o", tmp_path / "o.csv").status == 0
    assert (tmp_path / "o.csv").read_text().endswith(",extractor,label\n")


def test_inspect(cli, capture):
    found = cli("inspect", capture, "--json").json
    assert (found["packets"], found["top_senders"]["192.168.1.7"], found["end"]) == (600, 200, START + 5001.99)
    assert "600 packets" in cli("inspect", capture.parent).out


def test_a_capture_is_never_overwritten(cli, capture, tmp_path):
    other = write(tmp_path / "other.pcap", [packet(0, "192.168.1.2", "203.0.113.9")])
    before = other.read_bytes()
    assert (
        cli("extract", capture, "--features", "packets", "-o", other).status
        == cli("learn", capture, "-o", other).status
        == 2
    )
    assert other.read_bytes() == before
