import json
import logging
import shutil
import socket
import stat
import time
from dataclasses import replace
from hashlib import sha256

import pytest
from ledgers import alert, append, new_device, script, sign_again, sql, wait_until

from antlion.ledger.chain.accounts import read_account
from antlion.ledger.chain.contract import Contract, Node, Shared
from antlion.ledger.errors import ChainError
from antlion.ledger.folder import signing_key
from antlion.ledger.formats import new_key
from antlion.ledger.merkle import Tree, leaf_hash
from antlion.ledger.notes import Checkpoint
from antlion.ledger.recording import recording
from antlion.ledger.summaries import summarise

on_both = pytest.mark.parametrize("network", ["in_process", "anvil"], indirect=True)
on_anvil = pytest.mark.parametrize("network", ["anvil"], indirect=True)


def point_at(folder, url):
    settings = json.loads((folder / "chain.json").read_text())
    (folder / "chain.json").write_text(json.dumps(settings | {"rpc": url}))


@pytest.fixture
def absent():
    """A loopback port that is held, so that nothing else can listen on it."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://user:hunter2@127.0.0.1:{held.getsockname()[1]}"


@on_both
def test_three_gateways_and_an_outsider(cli, network):
    north, _ = network.gateway("north", [new_device(), alert(1)], [alert(2, "beacon")])
    south, _ = network.gateway("south", [alert(3)])
    east, account = network.gateway("east", [new_device()])
    outsider, _ = network.gateway("outsider", [alert(4)], admitted=False)
    for folder in (north, south, east):
        network.run("publish", folder)
    assert "not a member" in cli("ledger", "publish", outsider).err
    assert network.seen_by(east) == {"north": [1, 2], "south": [0]}
    facts = {"time": "2027-01-18T12:00:02Z", "attack": "beacon", "severity": 3, "proto": "TCP", "dest_port": 23}
    latest = cli("ledger", "peers", south, "--last", 1, "--json").json["gateways"][0]
    assert latest["incidents"] == [{"entry": 2, **facts}]

    network.run("publish", append(east, [alert(5)]))
    network.run("revoke", account, *network.where, "--key", network.owner)
    assert cli("ledger", "publish", append(east, [alert(6)])).status == 2
    assert network.seen_by(north) == {"south": [0], "east": [1]}
    assert "east (revoked): 2 entries anchored" in network.run("peers", north)


@on_anvil
def test_nothing_local_reaches_the_chain(network):
    records = [alert(1), new_device(), alert(2, attack="nursery-hacked")]
    north, _ = network.gateway("north", records)
    network.run("publish", north)
    sent = bytes(network.web3.eth.get_block("latest", full_transactions=True)["transactions"][0]["input"])
    assert b"port-scan" in sent
    texts = "192.168", "2001:db8", "02:00:00", "020000000110", "ursery", "nas.home", "LQU9qZlK", "40123", "seconds"
    secrets = [text.encode() for text in texts] + [bytes([192, 168, 1]), bytes.fromhex("020000000110")]
    secrets += [json.loads(body)["salt"].encode() for (body,) in sql(north, "SELECT body FROM entries")]
    secrets += [sha256(json.dumps(record, separators=(",", ":")).encode()).digest() for record in records]
    assert [secret for secret in secrets if secret in sent] == []


@on_anvil
def test_publishing_catches_up_once_whatever_goes_wrong(cli, network, absent, monkeypatch):
    (north, _), (south, _) = network.gateway("north", [alert(n) for n in range(70)]), network.gateway("south")
    point_at(north, absent)
    run = cli("ledger", "publish", north)
    assert run.status == 2
    assert "does not answer" in run.err and "hunter2" not in run.err
    point_at(north, network.url)

    def lose_the_receipt(*arguments, send=Node.send):
        send(*arguments)
        raise ChainError("lost")

    with monkeypatch.context() as patch:
        patch.setattr(Node, "send", lose_the_receipt)
        assert cli("ledger", "publish", north).status == 2
    # Longer than one search for events covers.
    network.web3.provider.make_request("anvil_mine", [1100])
    assert "71 entries. 39 new" in network.run("publish", append(north, [alert(70)]))
    blocks = network.web3.eth.block_number
    assert "0 new" in network.run("publish", north)
    assert network.web3.eth.block_number == blocks
    assert network.seen_by(south) == {"north": list(range(71))}


@on_anvil
def test_a_transaction_that_waits_for_its_block_is_not_repeated(cli, network, monkeypatch):
    (north, account), (south, _) = network.gateway("north", [alert(0)]), network.gateway("south")
    network.web3.provider.make_request("evm_setAutomine", [False])
    try:
        with monkeypatch.context() as patch:
            patch.setattr("antlion.ledger.chain.contract._BLOCK_SECONDS", 0.1)
            assert "not yet taken" in cli("ledger", "publish", north).err
            assert cli("ledger", "publish", append(north, [alert(1)])).status == 2
        network.web3.provider.make_request("evm_mine", [])
    finally:
        network.web3.provider.make_request("evm_setAutomine", [True])
    assert network.web3.eth.get_transaction_count(account) == 1
    network.run("publish", north)
    assert network.seen_by(south) == {"north": [0, 1]}


def test_the_chain_finds_an_intruder_with_every_key(cli, network, tmp_path):
    north, _ = network.gateway("north")
    for first in (0, 3, 6):
        network.run("publish", append(north, [alert(first + n) for n in range(3)]))
    report = cli("ledger", "verify", append(north, [alert(9)]), "--json").json
    assert (report["entries"], report["witnessed"], list(report["unchecked"])) == (10, 9, ["key", "checkpoint"])
    kept = shutil.copy(north / "chain.json", tmp_path)
    assert list(cli("ledger", "verify", north, "--chain", kept, "--json").json["unchecked"]) == ["checkpoint"]

    for name, statements, key, told in (
        ("edited", "UPDATE entries SET body = '{}' WHERE position = 4", None, "entries 3 to 5: rewritten"),
        ("cut", "DELETE FROM entries WHERE position > 6", None, "the chain has 9 entries, and the ledger 7"),
        ("rekeyed", "", new_key(), "the chain has another key"),
    ):
        copy = shutil.copytree(north, tmp_path / name)
        script(copy, statements)
        sign_again(copy, key)
        if key:
            (copy / "public.key").write_bytes(key.public.text)
        run = cli("ledger", "verify", copy)
        assert run.status == 1
        assert told in run.out
        assert cli("ledger", "publish", copy).status == 1
        (copy / "chain.json").unlink()
        assert "NOT checked, chain" in network.run("verify", copy)
        assert told in cli("ledger", "verify", copy, "--chain", kept).out


@on_anvil
def test_verify_says_when_the_chain_is_away(cli, network, absent):
    north, _ = network.gateway("north", [alert(0)])
    assert "anchored nothing" in cli("ledger", "verify", north, "--json").json["unchecked"]["chain"]
    point_at(north, absent)
    assert "does not answer" in cli("ledger", "verify", north, "--json").json["unchecked"]["chain"]
    assert cli("ledger", "verify", north, "--chain", north / "chain.json").status == 2


@pytest.mark.parametrize("summary", ["192.168.1.16", ""])
def test_a_changed_entry_is_neither_published_nor_skipped(cli, network, summary):
    north, account = network.gateway("north", [alert(0), alert(1)])
    sql(north, "UPDATE entries SET summary = ? WHERE position = 1", summary)
    assert cli("ledger", "publish", north).status == 1
    assert network.web3.eth.get_transaction_count(account) == 0


def test_peers_believes_nothing_that_a_member_cannot_prove(cli, network):
    (north, account), (south, _) = network.gateway("north"), network.gateway("south")
    network.run("admit", account, *network.where, "--key", network.owner, "--name", "\x1b[2J[red]x")
    leaves = [
        bytes(32) + summary for summary in (summarise(alert(0)), b"\x1b]0;owned\a\xff", *[summarise(alert(2))] * 3)
    ]
    tree, key = Tree.of(map(leaf_hash, leaves)), signing_key(north)
    contract, sender = Contract(network.url, network.address), read_account(north / "account.key")
    head = Checkpoint.parse(key.checkpoint(3, tree.root(3)))
    shared = [Shared(at, leaf, tree.inclusion(at, 3)) for at, leaf in enumerate(leaves[:3])]
    shared[2] = shared[2]._replace(leaf=leaves[2].replace(b"port-scan", b"upload"))
    contract.publish(sender, key.public, head, [], shared)
    for size, note in ((4, head.note), (5, b"\xff")):
        shared = [Shared(size - 1, leaves[size - 1], tree.inclusion(size - 1, size))]
        unsigned = replace(head, size=size, root=tree.root(size), note=note)
        contract.publish(sender, key.public, unsigned, tree.consistency(size - 1, size), shared)

    run = cli("ledger", "peers", south, "--json")
    assert run.status == 1
    assert [one.get("problem") for one in json.loads(run.out)["gateways"][0]["incidents"]] == [
        None,
        "it is not a summary",
        "the anchored root does not hold it",
        *["the gateway's key did not sign the anchored root"] * 2,
    ]
    out = cli("ledger", "peers", south).out
    assert r"\x1b[2J[red]x" in out and out.count("FAILED") == 4
    assert not any(text in out for text in ("\x1b", "owned", "upload"))


def test_keys_stay_in_private_files_and_bad_settings_are_refused(cli, network, tmp_path):
    north, account = network.gateway("north", [alert(0)])
    network.run("publish", north)
    for path in (network.owner, north / "account.key", north / "chain.json"):
        assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert network.run("join", north, *network.where) == network.run("account", north / "account.key") == account
    secret, new, url = network.owner.read_text().strip(), append(tmp_path / "new"), network.url
    network.run("account", tmp_path / "poor.key")
    for command, told in (
        (["deploy", "--rpc", url, "--key", secret], "name of a file"),
        (["deploy", "--rpc", url, "--key", north / "signing.key"], "not an account's key"),
        (["deploy", "--rpc", url, "--key", tmp_path / "poor.key"], "has no funds"),
        (["deploy", "--rpc", "127.0.0.1:1", "--key", network.owner], "is a URL"),
        (["admit", secret, *network.where, "--key", network.owner], "40 hexadecimal"),
        (["admit", "0x" + "aB" * 20, *network.where, "--key", network.owner], "checksum"),
        (["admit", account, *network.where, "--key", network.owner, "--name", "x" * 65], "at most 64"),
        (["revoke", "0x" + "1" * 40, *network.where, "--key", network.owner], "not a member"),
        (["join", new, "--rpc", url, "--contract", account], "no contract"),
        (["join", new, *network.where, "--key", north / "account.key"], "anchored another ledger"),
        (["join", north, *network.where, "--key", tmp_path / "poor.key"], "key of another account"),
        (["join", new, *network.where, "--key", network.owner], "must stay off the gateways"),
    ):
        run = cli("ledger", *command)
        assert (run.status, told in run.err, secret[2:] in run.err) == (2, True, False), run.err
    assert not (new / "chain.json").exists()


@on_anvil
def test_recording_publishes_in_the_background_and_outlasts_trouble(network, model_file, caplog):
    caplog.set_level(logging.INFO, "antlion")
    (north, account), (south, _) = network.gateway("north", admitted=False), network.gateway("south")
    with recording(north, model_file) as writer:
        writer.append([alert(1)])
        wait_until(lambda: "not a member" in caplog.text)
        network.run("admit", account, *network.where, "--key", network.owner, "--name", "north")
        wait_until(lambda: "caught up" in caplog.text)
        assert network.seen_by(south) == {"north": [1]}
        writer.append([alert(2)])
    assert network.seen_by(south) == {"north": [1, 2]}
    assert (caplog.text.count("Not published"), caplog.text.count("may be behind")) == (1, 0)


@on_anvil
def test_a_node_that_hangs_delays_nothing_and_loses_nothing(network, model_file, caplog, monkeypatch):
    caplog.set_level(logging.INFO, "antlion")
    monkeypatch.setattr("antlion.ledger.chain.background._LAST_ROUND_SECONDS", 0.2)
    (north, _), (south, _) = network.gateway("north"), network.gateway("south")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(60)
        point_at(north, f"http://127.0.0.1:{silent.getsockname()[1]}")
        with recording(north, model_file) as writer:
            unanswered, _ = silent.accept()
            start = time.monotonic()
            for number in range(20):
                writer.append([alert(number)])
        # Well within the time for which the publisher waits for its answer.
        assert time.monotonic() - start < 5
        unanswered.close()
    assert "may be behind" in caplog.text
    point_at(north, network.url)
    network.run("publish", north)
    assert network.seen_by(south) == {"north": list(range(1, 21))}
