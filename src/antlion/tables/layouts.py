"""The public data sets that are recognised with no flags. Each is a declaration; one reader reads them all.

Addresses, source ports, timestamps and row numbers are found by `leaks` in any table, so a layout lists
only what is particular to it. Names are keys (see `names.key`); patterns match a whole key.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from antlion.tables.names import key


@dataclass(frozen=True)
class Layout:
    name: str
    signature: tuple[str, ...] = ()
    """Patterns that each match some column of this layout."""
    labels: tuple[str, ...] = ()
    """Its label columns, the default first. Where that one is blank, the second stands in."""
    respell: Mapping[str, str] = field(default_factory=dict)
    """Other spellings of classes in the default label."""
    leaks: Mapping[str, str] = field(default_factory=dict)
    """Pattern -> why that column is dropped."""
    header: tuple[str, ...] = ()
    """The column names, for files that come without them."""
    optional: tuple[str, ...] = ()
    """Columns that a file may leave out when no row has a value for them."""
    from_path: Callable[[Path], dict[str, str]] | None = None
    """Columns that the file's path holds."""
    split: str = "stratified"


def _n_baiot_path(path: Path) -> dict[str, str]:
    path = path.absolute()
    name = re.sub(r"(\.(csv|tsv|txt|parquet|jsonl|gz))+$", "", path.name.lower())
    folder = re.fullmatch(r"(mirai|gafgyt)_attacks", path.parent.name.lower())
    if flat := re.fullmatch(r"(\d+)\.(?:benign|(mirai|gafgyt)\.(\w+))", name):
        device, family, attack = flat.groups()
    elif folder:
        device, family, attack = path.parent.parent.name, folder[1], name
    elif name == "benign_traffic":
        device, family, attack = path.parent.name, None, None
    else:
        return {}
    return {
        "category": f"{family}_{attack}" if family else "benign",
        "family": family or "benign",
        "label": "attack" if family else "benign",
        "device": device,
    }


_UNSW_49 = """srcip sport dstip dsport proto state dur sbytes dbytes sttl dttl sloss dloss service sload dload
    spkts dpkts swin dwin stcpb dtcpb smean dmean trans_depth response_body_len sjit djit stime ltime sinpkt
    dinpkt tcprtt synack ackdat is_sm_ips_ports ct_state_ttl ct_flw_http_mthd is_ftp_login ct_ftp_cmd
    ct_srv_src ct_srv_dst ct_dst_ltm ct_src_ltm ct_src_dport_ltm ct_dst_sport_ltm ct_dst_src_ltm attack_cat
    label"""

EXTRACTOR = "extractor"
"""The column in which `antlion extract` names its feature set and version."""

EXTRACTED = Layout(
    "Antlion",
    signature=(EXTRACTOR, "time|flow_id"),
    labels=("label",),
    leaks={EXTRACTOR: "names the feature set", "device": "identifier of the device"},
    split="ordered",
)

LAYOUTS = (
    EXTRACTED,
    Layout(
        "N-BaIoT",
        signature=("mi_dir_l5_weight", r"hphp_l0\.01_pcc"),
        labels=("category", "family", "label"),
        leaks={
            r"hh_jit_.*_(mean|variance)": "timestamp: a stream's first jitter sample is the Unix time",
            "device": "identifier of the device",
        },
        from_path=_n_baiot_path,
        split="ordered",
    ),
    Layout(
        "UNSW-NB15",
        signature=("sttl", "ct_state_ttl", "ct_srv_src"),
        labels=("attack_cat", "label"),
        respell={"0": "Normal", "1": "Attack", "backdoors": "Backdoor"},
        header=tuple(_UNSW_49.split()),
    ),
    Layout(
        "IoTID20 or IoT Botnet",
        signature=("flow_duration", "flow_iat_mean", "sub_cat"),
        labels=("cat", "label", "sub_cat"),
    ),
    Layout(
        "CICFlowMeter",
        signature=("flow_duration", "flow_iat_mean"),
        labels=("attack_type", "attack_name", "label"),
        leaks={"attempted_category": "restates the label"},
    ),
    Layout(
        "BoT-IoT",
        signature=("srate", "drate", "stddev"),
        labels=("category", "attack", "subcategory"),
        leaks={"seq|srcid|record": "identifier of the record", "[sd](oui|co)": "part of an address"},
    ),
    Layout(
        "NetFlow",
        signature=("in_bytes", "out_pkts", "l7_proto"),
        labels=("attack", "label"),
        leaks={"dns_query_id": "identifier of the query", "dataset": "identifier of the source data set"},
    ),
    Layout(
        "Zeek conn.log",
        signature=(r"id[._]resp_p", "conn_state"),
        labels=("detailed-label", "detailedlabel", "label"),
        leaks={"tunnel_parents": "identifier of a connection"},
        optional=("service", "duration", "orig_bytes", "resp_bytes", "local_orig", "local_resp", "history"),
    ),
)

UNKNOWN = Layout("unknown")

SIDE_FILES = {"demonstrate_structure.csv", "data_summary.csv", "device_info.csv", "features.csv"}
"""Tables about N-BaIoT that lie among its data."""


def recognise(columns: Iterable[str]) -> Layout:
    keys = "\n".join(map(key, columns))
    for layout in LAYOUTS:
        if all(re.search(f"^(?:{pattern})$", keys, re.MULTILINE) for pattern in layout.signature):
            return layout
    return UNKNOWN


def missing_header(first_row: Sequence[str]) -> tuple[str, ...]:
    """The names for a headerless file, known by its width and by the address that starts its rows."""
    starts_with_address = first_row[0].count(".") == 3
    return next((lay.header for lay in LAYOUTS if len(lay.header) == len(first_row) and starts_with_address), ())
