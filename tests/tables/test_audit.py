import numpy as np
import polars as pl
import pytest

from antlion import InputError
from antlion.methods.inspection import describe
from antlion.tables.audit import ColumnChoices, audit

ROWS = 600
_rng = np.random.default_rng(0)
CLASS = np.repeat([0, 1, 2], ROWS // 3)
BASE = {"size": _rng.exponential(300, ROWS), "label": np.array(["normal", "scan", "flood"])[CLASS]}

# The names give nothing away.
LEAKS = {
    "counter": (np.arange(ROWS) + 7, "row counter"),
    "counter with gaps": (np.cumsum(_rng.integers(1, 900, ROWS)), "row counter"),
    "shuffled counter": (_rng.permutation(ROWS), "identifier"),
    "text identifier": ([f"C{value:x}z" for value in _rng.integers(1 << 40, size=ROWS)], "identifier"),
    "IPv4": ([f"10.0.0.{value}" for value in _rng.integers(9, size=ROWS)], "address"),
    "IPv6": ([f"fe80::{value}" for value in _rng.integers(9, size=ROWS)], "address"),
    "MAC": ([f"02:00:00:00:00:0{value}" for value in _rng.integers(9, size=ROWS)], "address"),
    "date": ([f"2024-05-0{value} 10:00" for value in _rng.integers(1, 9, size=ROWS)], "timestamp"),
    "Unix time": (_rng.uniform(1.7e9, 1.71e9, ROWS), "timestamp"),
    "Unix milliseconds": (_rng.uniform(1.7e12, 1.71e12, ROWS), "timestamp"),
    "Unix time in some rows": (np.where(_rng.random(ROWS) < 0.1, 1.5077e9, _rng.random(ROWS)), "timestamp"),
    "class as a number": (CLASS * 10, "restates the label"),
    "attack or not": (CLASS > 0, "restates the label"),
    "finer class": ([f"kind{label}{_rng.integers(3)}" for label in CLASS], "restates the label"),
    "one class against the rest": (CLASS == 1, "restates the label"),
    "finer class as a code": (CLASS * 2 + _rng.integers(2, size=ROWS), "restates the label"),
    "date as digits": (20240501000000 + _rng.integers(9, size=ROWS) * 10**6, "timestamp"),
    "spreadsheet date": (_rng.uniform(45000, 45003, ROWS), "timestamp"),
    "date with a month's name": ([f"2{value}-Apr-19" for value in _rng.integers(9, size=ROWS)], "timestamp"),
    "clock with jitter": (np.arange(ROWS) - _rng.exponential(25, ROWS), "timestamp"),
    "constant": (np.full(ROWS, 4), "constant"),
    "copy": (BASE["size"], "copy of size"),
}
HONEST = {
    "perfect measurement": CLASS * 1000 + _rng.exponential(20, ROWS),
    "few values, well parted": CLASS * 64 + _rng.integers(3, size=ROWS),
    "sequence numbers": _rng.integers(1 << 32, size=ROWS),
    "large rates": _rng.lognormal(19, 2, ROWS),
    "link speed": _rng.choice([1e9, 1e8], ROWS),
    "rare flag": np.arange(ROWS) == 300,
    "firmware": _rng.choice(["1.2.10", "1.3.11"], ROWS),
    "words with a placeholder": _rng.choice(["0", "MQTT"], ROWS, p=[0.99, 0.01]),
    "category": _rng.choice(["a", "b", "c"], ROWS),
}


def dropped(columns, **choices):
    return audit(pl.DataFrame(BASE | columns), ColumnChoices(**choices)).dropped


@pytest.mark.parametrize(("values", "reason"), LEAKS.values(), ids=LEAKS)
def test_a_leak_is_known_by_its_values(values, reason):
    assert reason in dropped({"x": values})["x"]
    assert dropped({"x": values}, keep=["X"]) == {}


@pytest.mark.parametrize("values", HONEST.values(), ids=HONEST)
def test_an_honest_feature_stays(values):
    assert dropped({"x": values}) == {}


def test_a_leak_is_known_by_its_name(rng):
    leaks = ["Src Port", "sport", "L4_SRC_PORT", "ip.src", "Flow ID", "Timestamp", "dst_mac", "Unnamed: 0"]
    honest = ["Dst Port", "dport", "L4_DST_PORT", "idle_time", "duration", "ttl", "valid", "ip_len"]
    assert list(dropped({name: rng.integers(50, size=ROWS) for name in leaks + honest})) == leaks


def test_a_field_of_the_traffic_stays_however_well_it_tells_the_classes(rng):
    columns = {
        "ttl": np.where(CLASS, 255, 64),
        "icmp_type": CLASS * 4,
        "mqtt_msgtype": np.array(["publish", "connect", "ping"])[CLASS],
        "dst_port": np.arange(ROWS),
        "sbytes": np.sort(rng.exponential(900, ROWS)),
        "rate": rng.normal(0.98e9, 1e6, ROWS),
    }
    assert dropped(columns) == {}
    assert list(dropped({"state": np.where(CLASS, "attack", "normal"), "method": BASE["label"]})) == ["state", "method"]


def test_in_a_column_called_is_benign_true_is_normal():
    assert audit(pl.DataFrame({"size": BASE["size"], "is_benign": CLASS == 0}), ColumnChoices("is_benign")).normal == [
        "true"
    ]


def test_findings_are_counted():
    table = pl.DataFrame({"size": [1, 1, 1, 5, 5, 2], "Label": ["normal", " Normal", "scan", "scan", "scan", "normal"]})
    found = describe(audit(table, ColumnChoices()))
    assert found["classes"] == {"normal": 3, "scan": 3}
    assert (found["rows"], found["duplicates"], found["conflicts"]) == (6, 3, 3)
    assert found["small_classes"] == {"normal": 2, "scan": 2}


def test_the_best_single_feature_is_reported():
    found = describe(audit(pl.DataFrame(BASE | {"x": HONEST["perfect measurement"]}), ColumnChoices()))
    assert found["best_single_feature"]["classes"] == {"feature": "x", "macro_f1": 1}


def test_any_classes_may_be_normal():
    table = pl.DataFrame(BASE).rename({"label": "verdict"})
    assert audit(table, ColumnChoices("Verdict", ["SCAN", "flood"])).normal == ["flood", "scan"]


@pytest.mark.parametrize(
    ("columns", "choices", "message"),
    [
        ({}, {"label": "lable"}, "Did you mean 'label'"),
        ({"category": _rng.choice(["web", "normal"], ROWS)}, {}, "could each be the label"),
        ({"flag": ["a", "b", "c", *["0", "1", "1"] * 199]}, {}, "row 0, column 'flag'"),
        ({}, {"normal": ["fine"]}, "no class 'fine'"),
        ({}, {"drop": ["size"]}, "no usable feature"),
        ({}, {"drop": ["size"], "keep": ["size"]}, "clashes"),
        ({"label": ["a"] * 599 + [None]}, {}, "row 599: no label"),
    ],
)
def test_bad_choices_are_named(columns, choices, message):
    with pytest.raises(InputError, match=message):
        dropped(columns, **choices)


def test_too_many_classes_are_refused(rng):
    with pytest.raises(InputError, match="more than 1,000 classes"):
        audit(pl.DataFrame({"size": rng.random(1001), "label": np.arange(1001)}), ColumnChoices())
