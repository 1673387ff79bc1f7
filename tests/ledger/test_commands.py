import json
import shutil
import stat
import subprocess
import sys
from base64 import b64decode
from hashlib import sha256
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from ledgers import alert, append, new_device, sql

from antlion.ledger.notes import SigningKey
from antlion.ledger.recording import recording

FIXTURES = Path(__file__).parents[1] / "fixtures"


def test_init_makes_a_private_empty_ledger_once(cli, tmp_path):
    folder = tmp_path / "a b?#%" / "ledger"
    run = cli("ledger", "init", folder)
    assert (run.status, run.out) == (0, (folder / "public.key").read_text())
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in (folder, *folder.iterdir())}
    assert modes == {"ledger": 0o700, "signing.key": 0o600, "ledger.sqlite": 0o600, "public.key": 0o644}
    report = cli("ledger", "verify", folder, "--json").json
    assert (report["intact"], report["entries"], list(report["unchecked"])) == (True, 0, ["key", "checkpoint", "chain"])
    assert cli("ledger", "show", folder, "--json").json == {"entries": []}
    assert cli("ledger", "init", folder).status == 2
    assert (folder / "public.key").read_text() == run.out


def test_recording_starts_with_the_digest_of_the_model(cli, tmp_path, model_file):
    records = [alert(0), new_device()]
    with recording(tmp_path / "new", model_file) as writer:
        writer.append(records)
        writer.append([])
    first, *rest = cli("ledger", "show", tmp_path / "new", "--json").json["entries"]
    assert rest == [{"entry": 1, "record": records[0]}, {"entry": 2, "record": records[1]}]
    assert first["record"]["event_type"] == "model"
    lines = cli("ledger", "show", tmp_path / "new").out.splitlines()
    assert "sha256: ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad" in lines[0]
    assert "device: 02:00:00:00:01:99" in lines[2]
    assert cli("ledger", "show", tmp_path / "new", "--last", 2).out.splitlines() == lines[1:]


def test_hostile_text_is_kept_whole_and_shown_as_text(cli, tmp_path):
    record = new_device("\x1b[2J\n[bold]\ud800é'; DROP TABLE entries; --\0")
    folder = append(tmp_path / "new", [record])
    assert cli("ledger", "show", folder, "--json").json["entries"][0]["record"] == record
    out = cli("ledger", "show", folder).out
    assert out.count("\n") == 1 and r"\x1b[2J\n[bold]" in out


@pytest.mark.parametrize("body", ["[", "[]", '{"record": 5}', '{"record": {"alert": NaN}}', '{"record": {"alert": 1}}'])
def test_show_survives_any_body(cli, ledger, body):
    sql(ledger, "UPDATE entries SET body = ? WHERE position = 2", body)
    assert len(cli("ledger", "show", ledger).out.splitlines()) == 12
    assert len(json.loads(cli("ledger", "show", ledger, "--json").out)["entries"]) == 12


@pytest.fixture
def exported(cli, ledger, tmp_path):
    """A proof of entry 5 and the public key, with the ledger gone."""
    incident = alert(5)["alert"]["metadata"]["incident"][0]
    assert cli("ledger", "prove", ledger, incident, "-o", tmp_path / "5.tlog-proof").status == 0
    assert cli("ledger", "prove", ledger, 5).out.encode() == (tmp_path / "5.tlog-proof").read_bytes()
    shutil.copy(ledger / "public.key", tmp_path)
    shutil.rmtree(ledger)
    return tmp_path / "5.tlog-proof", tmp_path / "public.key"


def test_a_third_party_checks_a_proof_with_the_key_alone(cli, exported):
    proof, key = exported
    result = cli("ledger", "check", proof, "--key", key, "--json").json
    assert (result["valid"], result["entry"], result["size"], result["record"]) == (True, 5, 12, alert(5))
    assert "port-scan" in cli("ledger", "check", proof, "--key", key).out


def test_a_proof_can_be_checked_from_the_manual_alone(exported):
    proof, text, signature = exported[0].read_bytes().split(b"\n\n")
    header, extra, index, *path = proof.split(b"\n")
    assert (header, index) == (b"c2sp.org/tlog-proof@v1", b"index 5")
    raw_key = b64decode(exported[1].read_text().split("+", 2)[2])[1:]
    Ed25519PublicKey.from_public_bytes(raw_key).verify(b64decode(signature.split()[2])[4:], text + b"\n")
    summary, body = b64decode(extra.removeprefix(b"extra ")).split(b"\n")
    node = sha256(b"\0" + sha256(body).digest() + summary).digest()
    for level, sibling in enumerate(map(b64decode, path)):
        node = sha256(b"\1" + (sibling + node if 5 >> level & 1 else node + sibling)).digest()
    assert node == b64decode(text.split(b"\n")[2])


def test_a_changed_proof_or_another_key_fails(cli, exported, tmp_path):
    proof, key = exported
    lines = proof.read_text("utf-8").split("\n")
    for at, line in ((1, lines[1].replace("A", "B", 1)), (2, "index 4"), (3, lines[4]), (9, "13")):
        (tmp_path / "changed").write_text("\n".join([*lines[:at], line, *lines[at + 1 :]]), "utf-8")
        run = cli("ledger", "check", tmp_path / "changed", "--key", key)
        assert run.status == 1
        assert "NOT valid" in run.out and "port-scan" not in run.out
    assert cli("ledger", "check", proof, "--key", append(tmp_path / "other") / "public.key").status == 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_survive_mail_and_editors(cli, ledger, tmp_path, encoding):
    texts = {
        "proof": cli("ledger", "prove", ledger, 0).out,
        "checkpoint": cli("ledger", "checkpoint", ledger).out,
        "key": (ledger / "public.key").read_text(),
    }
    for name, text in texts.items():
        (tmp_path / name).write_bytes(("\r\n" + text.rstrip().replace("\n", " \r\n")).encode(encoding))
    assert cli("ledger", "check", tmp_path / "proof", "--key", tmp_path / "key").status == 0
    run = cli("ledger", "verify", ledger, "--key", tmp_path / "key", "--checkpoint", tmp_path / "checkpoint", "--json")
    assert (run.json["witnessed"], list(run.json["unchecked"])) == (12, ["chain"])


@pytest.mark.parametrize(
    ("command", "told"),
    [
        ("verify nowhere", "no ledger in nowhere"),
        ("verify .", "no ledger in ."),
        ("show ledger/public.key", "no ledger in"),
        ("init ledger/public.key", "is a file"),
        ("verify ledger --checkpoint nowhere", "No such file"),
        ("verify ledger --checkpoint ledger/ledger.sqlite", "is not a checkpoint"),
        ("verify ledger --key ledger/signing.key", "is not a ledger's public key"),
        ("verify ledger --chain ledger/public.key", "is not the chain.json"),
        ("prove ledger 12", "no entry or incident '12'"),
        ("prove ledger port-scan", "no entry or incident"),
        ("prove ledger 99999999999999999999999", "no entry or incident"),
        ("prove ledger 1 -o ledger/signing.key", "also an input"),
        ("checkpoint ledger -o ledger/ledger.sqlite", "also an input"),
        ("check ledger/public.key --key ledger/public.key", "is not a proof"),
        ("publish ledger", "joined no chain"),
        ("peers ledger", "joined no chain"),
    ],
)
def test_bad_input_exits_2(cli, ledger, monkeypatch, command, told):
    monkeypatch.chdir(ledger.parent)
    run = cli("ledger", *command.split())
    assert run.status == 2
    assert told in run.err
    assert cli("ledger", "checkpoint", ledger).status == 0


def test_a_ledger_of_format_1_still_opens(cli, tmp_path):
    old = shutil.copytree(FIXTURES / "ledger-1", tmp_path / "old")
    report = cli("ledger", "verify", old, "--checkpoint", old / "kept.checkpoint", "--json").json
    assert (report["entries"], report["witnessed"]) == (7, 4)
    kinds = [one["record"]["event_type"] for one in cli("ledger", "show", old, "--json").json["entries"]]
    assert kinds == ["model", "alert", "new_device", "alert", "alert", "alert", "alert"]
    assert cli("ledger", "prove", old, 3).out.encode() == (old / "3.tlog-proof").read_bytes()
    assert cli("ledger", "check", old / "3.tlog-proof", "--key", old / "public.key").status == 0


def test_a_newer_format_asks_for_an_upgrade_unless_the_kept_key_says_otherwise(cli, ledger, tmp_path):
    shutil.copy(ledger / "public.key", tmp_path)
    (ledger / "public.key").write_bytes(SigningKey(b"antlion/v2/abc", bytes(32)).public.text)
    run = cli("ledger", "verify", ledger)
    assert run.status == 2
    assert "Upgrade Antlion" in run.err
    assert cli("ledger", "verify", ledger, "--key", tmp_path / "public.key").status == 1


def test_the_embedded_ledger_needs_no_extra_and_loads_nothing_heavy(tmp_path, model_file):
    program = """
import sys
from pathlib import Path
sys.modules.update(dict.fromkeys(["web3", "vyper", "eth_account", "eth_utils", "requests", "numba", "numpy"]))
from antlion.cli import main
from antlion.ledger.recording import recording
from antlion.ledger.verification import verify
with recording(Path("new"), Path("home.antlion")):
    print(verify(Path("new")).entries)
sys.argv[1:] = ["ledger", "account", "owner.key"]
main()
"""
    run = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True)
    assert (run.returncode, run.stdout) == (2, "1\n")
    assert 'pip install ".[chain]"' in run.stderr
