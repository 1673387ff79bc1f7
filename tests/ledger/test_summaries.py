import json

import pytest
from ledgers import alert, new_device

from antlion.ledger.entries import Entry
from antlion.ledger.summaries import ATTACKS, read_summary, summarise
from antlion.sensor import eve


def test_a_summary_has_five_facts():
    facts = {"time": "2027-01-18T12:00:07Z", "attack": "port-scan", "severity": 3, "proto": "TCP", "dest_port": 23}
    assert json.loads(summarise(alert(7))) == read_summary(summarise(alert(7))) == facts
    assert summarise(new_device()) == b""


@pytest.mark.parametrize("secret", ["192.168.1.16", "camera-in-the-nursery", "020000000110", '","x":"'])
def test_no_text_of_a_record_gets_into_its_summary(secret):
    record = alert(0, attack=secret) | {"timestamp": secret, "proto": secret, "dest_port": 0xC0A80110}
    record["alert"]["severity"] = secret
    facts = {"time": None, "attack": "other", "severity": None, "proto": "other", "dest_port": None}
    assert read_summary(summarise(record)) == facts


def test_every_attack_that_the_sensor_names_can_be_shared():
    assert set(ATTACKS) == set(eve._CATEGORIES)


def test_knowing_a_record_does_not_give_its_hash():
    assert len({Entry.of(alert(0)).leaf[:32] for _ in range(50)}) == 50


@pytest.mark.parametrize(
    "change", [(b"port-scan", b"\x1b[2J"), (b"23", b"1e999"), (b"}", b',"x":1}'), (b"T12", b"\xff")]
)
def test_a_strangers_summary_must_have_the_one_form(change):
    assert read_summary(summarise(alert(0)).replace(*change)) is None
