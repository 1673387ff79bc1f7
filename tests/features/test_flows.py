import numpy as np
import polars as pl
import pytest
from traffic import START, chatter, packet, write

import antlion
from antlion.features.flows import Flows
from antlion.packets.fields import ACK, FIN, PSH, RST, SYN

REFERENCES = [
    "setup/D-LinkCam_Setup-A-2-STA",
    "setup/HueBridge_Setup-A-2-STA",
    "setup/TP-LinkPlugHS110_Setup-A-5-STA",
    "setup/WeMoSwitch_Setup-C-2-STA",
    "protocols/nest_log_sink",
]
KEY = ["Src IP", "Src Port", "Dst IP", "Dst Port", "Protocol", "Timestamp"]


@pytest.mark.parametrize("name", REFERENCES)
def test_engelens_fork(data, name):
    ours = antlion.extract(data / f"captures/{name}.pcap", "flows").filter(~pl.col("Src IP").str.contains(":"))
    theirs = pl.read_csv(
        data / f"captures/reference/cicflowmeter/{name.split('/')[1]}.engelen.csv", infer_schema_length=None
    )
    assert set(ours.columns) ^ set(theirs.columns) == {"extractor", "Label"}
    theirs = theirs.filter(pl.col("Protocol") != 0)  # Frames that are not IP, misread.
    ours, theirs = (table.sort(KEY) for table in (ours, theirs))
    assert ours[KEY].rows() == theirs[KEY].rows()
    wrong = {column: int((~np.isclose(ours[column], theirs[column], rtol=1e-9)).sum()) for column in Flows.COLUMNS}
    assert {column: count for column, count in wrong.items() if count} == {}


def conversation(start=0.0):
    out, back = ("192.168.1.2", "203.0.113.9", 5000, 80), ("203.0.113.9", "192.168.1.2", 80, 5000)
    steps = [(0, out, SYN, 0), (0.1, back, SYN | ACK, 0), *((0.2 + n / 10, out, ACK | PSH, 100) for n in range(4))]
    steps += [(10, back, ACK | FIN, 50), (10.1, out, ACK | FIN, 0), (10.2, back, ACK, 0)]
    return [packet(start + time, *ends, flags, size, seq=seq) for seq, (time, ends, flags, size) in enumerate(steps)]


def test_a_worked_flow(tmp_path):
    first, second = antlion.extract(write(tmp_path / "c", conversation() + conversation(11)), "flows").iter_rows(
        named=True
    )
    expected = {"Flow Duration": 10.2e6, "Total Fwd Packet": 6, "Total Length of Bwd Packet": 50, "FIN Flag Count": 2}
    expected |= {"Fwd Bytes/Bulk Avg": 400, "Fwd Bulk Rate Avg": 400 / 0.3, "Active Max": 0.5e6, "Idle Min": 9.5e6}
    expected |= {"Packet Length Variance": np.var([0, 0, 100, 100, 100, 100, 50, 0, 0], ddof=1)}
    assert {name: first[name] for name in expected} == pytest.approx(expected)
    assert (first["Timestamp"], second["Timestamp"]) == ("2027-01-15 08:00:00.000000", "2027-01-15 08:00:11.000000")
    assert second["Total TCP Retrans. Count"] == 0


def test_timeouts_are_options_and_a_continued_flow_keeps_its_direction(tmp_path):
    table = antlion.extract(write(tmp_path / "c", conversation()), "flows", flow_timeout=5, activity_timeout=0.05)
    assert table["Src IP", "Total Fwd Packet", "Idle Max"].rows() == [("192.168.1.2", 5, 1e5), ("192.168.1.2", 1, 1e5)]
    assert table["extractor"][0] == "flows/1 flow_timeout=5 activity_timeout=0.05"


def test_a_flow_ends_by_the_clock_before_the_capture_does(tmp_path):
    later = [packet(200, "192.168.1.3", "203.0.113.9", 1, 2, RST)]
    (batch,) = antlion.Extraction(write(tmp_path / "c", conversation() + later), "flows").capture
    (rows,) = Flows().add(batch)
    assert rows.packets["time"].tolist() == [START * 10**9]


def test_no_packet_is_lost_when_the_table_is_full(tmp_path, rng):
    table = antlion.Extraction(write(tmp_path / "c", chatter(rng, 5000)), "flows", flow_timeout=50)
    table.extractor = Flows(capacity=4)
    assert pl.concat(table).select(pl.col("Total Fwd Packet") + pl.col("Total Bwd packets")).sum().item() == 5000
    assert table.extractor.evicted > 2048
