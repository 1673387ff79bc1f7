import json
import random
import shutil

import pytest
from ledgers import alert, append, rehash, script, sign_again, sql

from antlion.ledger.errors import TamperedError
from antlion.ledger.folder import LOG, signing_key
from antlion.ledger.formats import new_key
from antlion.ledger.notes import SigningKey
from antlion.ledger.recording import recording
from antlion.ledger.verification import verify

EDIT = "UPDATE entries SET body = replace(body, 'port-scan', 'nothing') WHERE position = {};"
MOVE = "UPDATE entries SET position = {1} WHERE position = {0};"
SHIFT = (
    "UPDATE entries SET position = position + 100 WHERE position >= {};"
    "UPDATE entries SET position = position - 100 + {} WHERE position >= 100;"
)
FORGE = 'INSERT INTO entries VALUES ({}, \'\', \'{{"salt":"","record":{{}}}}\');'
REMOVE = "DELETE FROM entries WHERE position = {};"
SWAP = MOVE.format(2, 99) + MOVE.format(6, 2) + MOVE.format(99, 6)
CUT = "DELETE FROM entries WHERE position >= 6; DELETE FROM checkpoints WHERE size > 6;"
TRIGGER = "CREATE TRIGGER quiet BEFORE INSERT ON entries BEGIN SELECT RAISE(IGNORE); END;"

EDITS = {
    "change": (EDIT.format(3), "entry 3: changed"),
    "change in a batch": (EDIT.format(9), "entry 9: changed"),
    "change the summary": ("UPDATE entries SET summary = '' WHERE position = 0", "entry 0: changed"),
    "not text": ("UPDATE entries SET body = x'ff00', summary = 1.5 WHERE position = 4", "entry 4: changed"),
    "remove": (REMOVE.format(5), "entry 5: removed"),
    "remove the first": (REMOVE.format(0), "entry 0: removed"),
    "remove the last": (REMOVE.format(11), "entry 11: removed"),
    "remove and renumber": (REMOVE.format(5) + SHIFT.format(6, -1), "entry 5: removed"),
    "remove all": ("DELETE FROM entries", "entries 0 to 11: removed"),
    "insert": (SHIFT.format(4, 1) + FORGE.format(4), "entry 4: inserted"),
    "insert before the first": (FORGE.format(-1), "entry -1: inserted"),
    "insert after the last": (FORGE.format(12), "entry 12: under no signed checkpoint"),
    "repeat": (SHIFT.format(4, 1) + "INSERT INTO entries SELECT 4, summary, body FROM entries LIMIT 1", "4: inserted"),
    "swap": (SWAP, "entries 2, 6: reordered"),
    "renumber": (MOVE.format(11, 50), "entry 11: renumbered"),
    "cut, but leave the hashes": (CUT, "entries 6 to 11: removed"),
    "change a hash": ("UPDATE nodes SET hashes = zeroblob(96) WHERE position = 3", "entry 3: intact, but the hashes"),
    "remove a hash": ("DELETE FROM nodes WHERE position = 7", "entry 7: intact, but the hashes"),
    "remove the last checkpoint": ("DELETE FROM checkpoints WHERE size = 12", "8 to 11: under no signed checkpoint"),
    "remove every checkpoint": ("DELETE FROM checkpoints", "0 to 11: under no signed checkpoint"),
    "empty every table": ("DELETE FROM checkpoints; DELETE FROM entries; DELETE FROM nodes", "no checkpoint is left"),
    "change a checkpoint": ("UPDATE checkpoints SET note = 'x' WHERE size = 4", "not sign the checkpoint at size 4"),
    "move a checkpoint": ("UPDATE checkpoints SET size = 10 WHERE size = 8", "not sign the checkpoint at size 10"),
    "add a trigger": (TRIGGER, "CREATE TRIGGER quiet"),
    "add a trigger and change": (TRIGGER + EDIT.format(3), "entry 3: changed"),
    "drop a table": ("DROP TABLE nodes", "tables of ledger.sqlite were altered"),
    "a view that never ends": (
        "DROP TABLE entries; CREATE VIEW entries AS WITH RECURSIVE n(position) AS "
        "(SELECT 0 UNION ALL SELECT position + 1 FROM n) SELECT position, '' AS summary, '' AS body FROM n",
        "tables of ledger.sqlite were altered",
    ),
}


def refuses_to_extend(ledger, model_file):
    before = {path.name: path.read_bytes() for path in ledger.iterdir() if "sqlite-" not in path.name}
    with pytest.raises(TamperedError, match="evidence"), recording(ledger, model_file):
        pass
    return before == {path.name: path.read_bytes() for path in ledger.iterdir() if "sqlite-" not in path.name}


@pytest.mark.parametrize(("statements", "told"), EDITS.values(), ids=EDITS)
def test_an_edit_is_located_and_never_signed(cli, ledger, model_file, statements, told):
    script(ledger, statements)
    run = cli("ledger", "verify", ledger)
    assert run.status == 1
    assert told in run.out
    assert refuses_to_extend(ledger, model_file)


def test_several_edits_are_all_located(ledger):
    script(ledger, EDIT.format(1) + EDIT.format(10) + REMOVE.format(9) + SWAP + FORGE.format(40))
    assert verify(ledger).problems == [
        "entries 1, 10: changed",
        "entry 9: removed",
        "entry 40: inserted",
        "entries 2, 6: reordered",
    ]


@pytest.mark.parametrize(
    ("statements", "where"),
    [
        (EDIT.format(3), "entry 3:"),
        (EDIT.format(9), "one or more of entries 8 to 11:"),
        (REMOVE.format(5), "entry 5:"),
        (SHIFT.format(4, 1) + FORGE.format(4), "entry 4:"),
        (SWAP, "entry 2:"),
        (EDIT.format(3) + "DELETE FROM checkpoints WHERE size < 7", "one or more of entries 0 to 6:"),
    ],
)
def test_checkpoints_locate_an_edit_whose_hashes_were_redone(ledger, model_file, statements, where):
    script(ledger, statements)
    rehash(ledger)
    assert verify(ledger).problems[0].startswith(where)
    assert refuses_to_extend(ledger, model_file)


def test_an_intruder_who_signs_only_the_last_checkpoint_is_found(ledger, model_file):
    script(ledger, EDIT.format(3))
    note = signing_key(ledger).checkpoint(12, rehash(ledger)[12])
    sql(ledger, "UPDATE checkpoints SET note = ? WHERE size = 12", note.decode())
    assert verify(ledger).problems[0].startswith("entry 3: rewritten and signed again")
    assert refuses_to_extend(ledger, model_file)


def test_an_old_signature_is_checked_too(ledger):
    note = sql(ledger, "SELECT note FROM checkpoints WHERE size = 4")[0][0]
    sql(ledger, "UPDATE checkpoints SET note = ? WHERE size = 4", note[:-20] + "A" * 18 + "=\n")
    assert verify(ledger).problems == ["the key did not sign the checkpoint at size 4"]


@pytest.mark.parametrize(
    ("statements", "told"),
    [
        (CUT, "cut short: a checkpoint kept elsewhere has 14 entries, and the ledger 6"),
        ("DELETE FROM entries", "cut short"),
        (EDIT.format(3), "one or more of entries 0 to 11: rewritten"),
        (EDIT.format(13), "one or more of entries 12 to 13: rewritten"),
    ],
)
def test_only_a_kept_checkpoint_finds_an_intruder_with_the_key(cli, ledger, tmp_path, statements, told):
    cli("ledger", "checkpoint", ledger, "-o", tmp_path / "monday")
    append(ledger, [alert(12), alert(13)])
    cli("ledger", "checkpoint", ledger, "-o", tmp_path / "tuesday")
    kept = "--checkpoint", tmp_path / "tuesday", "--checkpoint", tmp_path / "monday"
    append(ledger, [alert(14)])
    assert cli("ledger", "verify", ledger, *kept, "--json").json["witnessed"] == 14

    script(ledger, statements)
    sign_again(ledger)
    alone = cli("ledger", "verify", ledger)
    assert alone.status == 0
    assert "NOT checked, checkpoint" in alone.out and "signed again, would not show" in alone.out
    run = cli("ledger", "verify", ledger, *kept)
    assert run.status == 1
    assert told in run.out


def test_a_replaced_key_is_found_by_a_kept_key_or_checkpoint(cli, ledger, tmp_path, model_file):
    shutil.copy(ledger / "public.key", tmp_path / "kept.key")
    cli("ledger", "checkpoint", ledger, "-o", tmp_path / "kept")
    script(ledger, EDIT.format(3))
    sign_again(ledger, theirs := new_key())
    (ledger / "public.key").write_bytes(theirs.public.text)
    assert list(cli("ledger", "verify", ledger, "--json").json["checked"]) == ["entries"]
    for option, name in (("--key", "kept.key"), ("--checkpoint", "kept")):
        run = cli("ledger", "verify", ledger, option, tmp_path / name)
        assert run.status == 1
        assert "replaced" in run.out
    assert refuses_to_extend(ledger, model_file)


@pytest.mark.parametrize("name", [LOG, "public.key"])
@pytest.mark.parametrize("content", [None, b"", b"nonsense" * 999])
def test_a_destroyed_file_is_tampering_and_no_fresh_start(cli, ledger, model_file, name, content):
    (ledger / name).unlink()
    if content is not None:
        (ledger / name).write_bytes(content)
    run = cli("ledger", "verify", ledger, "--json")
    report = json.loads(run.out)
    assert (run.status, report["intact"]) == (1, False)
    assert name in report["problems"][0]
    assert set(report["unchecked"]) == {"entries", "key", "checkpoint", "chain"}
    assert refuses_to_extend(ledger, model_file)


def test_damage_to_any_byte_is_reported_or_harmless(cli, ledger, tmp_path):
    whole, shown = (ledger / LOG).read_bytes(), cli("ledger", "show", ledger, "--json").json
    chance, failed = random.Random(0), 0
    used = [at for at, byte in enumerate(whole) if byte]
    headers = [at for at in range(len(whole)) if at % 4096 < 24 or at < 124]
    for trial, at in enumerate(chance.sample(used, 100) + chance.sample(headers, 100)):
        copy = shutil.copytree(ledger, tmp_path / str(trial), ignore=shutil.ignore_patterns("*-wal", "*-shm"))
        (copy / LOG).write_bytes(whole[:at] + bytes([whole[at] ^ 1 << chance.randrange(8)]) + whole[at + 1 :])
        if verify(copy).problems:
            failed += 1
        else:
            assert cli("ledger", "show", copy, "--json").json == shown
    assert failed > 100


def test_damage_that_spares_the_rows_stops_a_writer_too(ledger, model_file):
    with (ledger / LOG).open("r+b") as log:
        log.seek(39)  # The header's count of free pages.
        log.write(b"\5")
    assert verify(ledger).problems == ["ledger.sqlite fails SQLite's own integrity check"]
    assert refuses_to_extend(ledger, model_file)


def test_upkeep_is_not_tampering(ledger):
    script(ledger, "VACUUM; ANALYZE; REINDEX")
    assert not verify(append(ledger, [alert(12)])).problems


@pytest.mark.parametrize("command", [["show"], ["show", "--last", 9], ["checkpoint"], ["prove", 3]])
def test_no_command_passes_off_a_changed_entry(cli, ledger, command):
    script(ledger, EDIT.format(3))
    run = cli("ledger", command[0], ledger, *command[1:])
    assert run.status == 1
    assert "tampered" in run.err


@pytest.mark.parametrize(
    "statements",
    [CUT + "DELETE FROM nodes WHERE position >= 6", TRIGGER, FORGE.format(13), "DELETE FROM checkpoints"],
)
def test_a_running_writer_stops_when_the_end_of_its_log_is_touched(ledger, model_file, statements):
    with recording(ledger, model_file) as writer:
        script(ledger, statements)
        for _ in range(2):
            with pytest.raises(TamperedError):
                writer.append([alert(20)])


def test_a_running_writer_never_signs_a_rewritten_past(ledger, model_file):
    with recording(ledger, model_file) as writer:
        script(ledger, EDIT.format(3))
        sign_again(ledger)
        with pytest.raises(TamperedError):
            writer.append([alert(20)])


def test_an_edit_behind_a_running_writer_still_shows(ledger, model_file):
    with recording(ledger, model_file) as writer:
        script(ledger, EDIT.format(3))
        writer.append([alert(20)])
    assert verify(ledger).problems == ["entry 3: changed"]


@pytest.mark.parametrize("name", [LOG, f"{LOG}-wal"])
def test_a_running_writer_notices_that_its_file_is_gone(ledger, model_file, name):
    with recording(ledger, model_file) as writer:
        (ledger / name).unlink()
        with pytest.raises(TamperedError, match="removed or replaced"):
            writer.append([alert(20)])


def test_an_export_never_replaces_the_checkpoint_that_shows_a_cut(cli, ledger, tmp_path):
    kept = tmp_path / "kept"
    cli("ledger", "checkpoint", ledger, "-o", kept)
    assert cli("ledger", "checkpoint", append(ledger, [alert(12)]), "-o", kept).status == 0
    script(ledger, "DELETE FROM entries WHERE position > 6; DELETE FROM nodes WHERE position > 6")
    sql(ledger, "DELETE FROM checkpoints WHERE size > 7")
    assert cli("ledger", "checkpoint", ledger, "-o", kept).status == 1
    assert "cut short" in cli("ledger", "verify", ledger, "--checkpoint", kept).out


def test_neither_a_newer_format_nor_an_empty_folder_passes_for_bad_input(cli, ledger, tmp_path):
    cli("ledger", "checkpoint", ledger, "-o", tmp_path / "kept")
    (ledger / "public.key").write_bytes(SigningKey(b"antlion/v2/abc", bytes(32)).public.text)
    assert cli("ledger", "verify", ledger, "--checkpoint", tmp_path / "kept").status == 1
    for path in ledger.iterdir():
        path.unlink()
    assert cli("ledger", "verify", ledger, "--checkpoint", tmp_path / "kept").status == 1
