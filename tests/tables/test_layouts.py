import json

import polars as pl
import pytest

from antlion.methods.inspection import describe
from antlion.tables.audit import ColumnChoices, audit

# path: layout, label, rows, columns that must go, columns that must stay
REAL = {
    "n-baiot": ("N-BaIoT", "category", 71_195, "HH_jit_L5_mean HH_jit_L0.01_variance device", "MI_dir_L5_weight"),
    "unsw-nb15/UNSW_NB15_testing-set.csv": ("UNSW-NB15", "attack_cat", 82_332, "id label", "sttl service stcpb"),
    "unsw-nb15/raw49/UNSW-NB15_1_first3000.csv": ("UNSW-NB15", "attack_cat", 3000, "srcip sport stime", "dsport"),
    "iotid20/IoT_2020_b_0.01.csv": ("CICFlowMeter", "Label", 6252, "Flow_ID Src_IP Src_Port Timestamp", "Dst_Port"),
    "iotid20/iotid20_native_head24.csv": ("IoTID20 or IoT Botnet", "Cat", 24, "Label Sub_Cat Dst_IP", "Dst_Port"),
    "cic-ids2017": ("CICFlowMeter", "Label", 11_069, "", ""),
    "bot-iot/botiot_4class_9best_merged.csv": ("BoT-IoT", "category", 5924, "pkSeqID", "srate"),
    "bot-iot/botiot_10best_954.csv": ("BoT-IoT", "category", 954, "pkSeqID seq saddr sport attack", "dport"),
    "nf-bot-iot": ("NetFlow", "Attack", 278_781, "Label", "IN_BYTES"),
    "iot-23": ("Zeek conn.log", "detailed-label", 23_145, "ts uid id.orig_h id.orig_p label", "id.resp_p history"),
}


@pytest.mark.parametrize("path", REAL)
def test_real_layouts_need_no_flags(data, path):
    layout, label, rows, leaks, honest = REAL[path]
    found = describe(audit(data / path, ColumnChoices(), for_training=False))
    assert (found["layout"], found["label"], found["rows"]) == (layout, label, rows)
    assert set(leaks.split()) <= set(found["dropped"])
    assert set(honest.split()) <= set(found["features"])


@pytest.mark.parametrize(
    "path", ["bot-iot/Data_exfiltration.csv", "bot-iot/botiot_5pc_recon_5000.csv", "unsw-nb15/raw49"]
)
def test_no_row_is_lost(data, path):
    files = sorted((data / path).glob("*.csv")) or [data / path]
    lines = sum(len(file.read_bytes().strip().split(b"\n")) for file in files)
    assert len(audit(files, ColumnChoices()).files) == lines - path.startswith("bot-iot")


def test_the_flat_copy_of_n_baiot_is_labelled_by_file_name(tmp_path, rng):
    for name in ("1.benign", "1.mirai.ack", "2.gafgyt.scan", "features"):
        pl.DataFrame(rng.random((3, 2)), ["MI_dir_L5_weight", "HpHp_L0.01_pcc"]).write_csv(tmp_path / f"{name}.csv")
    assert audit(tmp_path, ColumnChoices()).labels.classes == ["benign", "gafgyt_scan", "mirai_ack"]
    assert audit(tmp_path, ColumnChoices("family")).labels.classes == ["benign", "gafgyt", "mirai"]


def test_an_unlabelled_zeek_log_is_the_same_in_both_forms(tmp_path):
    fields = ["ts", "uid", "id.resp_p", "conn_state", "duration"]
    rows = [[1.7e9, "Ca", 53, "SF", 0.5], [1.7e9 + 1, "Cb", 23, "S0", "-"]]
    tabbed = [
        "#separator \\x09",
        "\t".join(["#fields", *fields]),
        *("\t".join(map(str, row)) for row in rows),
        "#close",
    ]
    records = [{name: cell for name, cell in zip(fields, row, strict=True) if cell != "-"} for row in rows]
    for text in ("\n".join(tabbed), "\n".join(map(json.dumps, records))):
        (tmp_path / "conn.log").write_text(text)
        dataset = audit(tmp_path, ColumnChoices(), for_training=False)
        assert (dataset.layout.name, dataset.label) == ("Zeek conn.log", None)
        assert dataset.features.rows() == [(53, "sf", 0.5), (23, "s0", None)]
