import os
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from ledgers import alert, append

from antlion.errors import InputError
from antlion.ledger.entries import details
from antlion.ledger.folder import is_ledger
from antlion.ledger.recording import recording
from antlion.ledger.store import reading
from antlion.ledger.verification import verify
from antlion.ledger.writer import writing

# A light process that has imported the ledger once. Each victim is a fork of it.
PRELUDE = f"""
import itertools, os, signal, sys, time
from pathlib import Path
sys.path.append({str(Path(__file__).parents[1])!r})
from antlion.ledger.recording import recording
from ledgers import alert

def record(folder, first, batches):
    with recording(Path(folder), Path(sys.argv[1])) as writer:
        for number in itertools.islice(itertools.count(first, 3), batches):
            writer.append([alert(number + n) for n in range(3)])
            os.write(1, b"%d " % number)
"""
KILLER = """
for order in sys.stdin:
    first, delay, folder = order.rstrip().split(" ", 2)
    if not (victim := os.fork()):
        record(folder, int(first), None)
    time.sleep(float(delay))
    os.kill(victim, signal.SIGKILL)
    print(os.waitstatus_to_exitcode(os.waitpid(victim, 0)[1]), flush=True)
"""


def start(program, *arguments):
    command = [sys.executable, "-c", PRELUDE + program, *map(str, arguments)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def numbers_in(folder):
    with reading(folder) as store:
        ids = (details(entry.record).get("incident") for _, entry in store.entries())
        return [int(name[4:13], 16) for name in ids if name]


def test_200_kills_lose_nothing_that_was_reported(tmp_path, model_file):
    chance, total = random.Random(0), 0
    with start(KILLER, model_file) as killer:
        for kill in range(200):
            # A new ledger every so often, so that kills also fall on its making.
            if kill % 8 == 0:
                folder, reported = tmp_path / f"ledger-{kill}", set()
            print(kill * 30_000, chance.uniform(0, 0.006 * (1 + kill % 8)), folder, file=killer.stdin, flush=True)
            *batches, status = map(int, killer.stdout.readline().split())
            assert status == -9
            reported.update(batches)
            total += len(batches)
            if reported or is_ledger(folder):
                assert verify(folder).problems == []
                numbers = numbers_in(folder)
                assert reported <= set(numbers)
                assert numbers == [first + n for first in sorted(set(numbers[::3])) for n in range(3)]
    assert total > 0


@pytest.mark.parametrize("moved", range(3))
def test_a_making_that_was_interrupted_is_finished(tmp_path, model_file, monkeypatch, moved):
    rename, allowed = Path.rename, iter(range(moved))
    with monkeypatch.context() as patch, pytest.raises(StopIteration):
        patch.setattr(Path, "rename", lambda path, target: (next(allowed), rename(path, target)))
        append(tmp_path / "new")
    assert not is_ledger(tmp_path / "new")
    assert verify(append(tmp_path / "new", [alert(0)])).entries == 1
    assert not list((tmp_path / "new").glob(".*"))


def test_writers_that_race_from_the_start_share_one_history(tmp_path, model_file):
    program = "input(); record(sys.argv[2], int(sys.argv[3]), 100)"
    writers = [start(program, model_file, tmp_path / "new", first) for first in (0, 300, 600)]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda writer: writer.communicate("\n", 60), writers))
    assert [writer.returncode for writer in writers] == [0, 0, 0]
    report = verify(tmp_path / "new")
    assert (report.problems, report.entries) == ([], 903)
    assert sorted(numbers_in(tmp_path / "new")) == list(range(900))


def test_two_writers_that_take_turns_do_not_fork(ledger):
    with writing(ledger) as one, writing(ledger) as other:
        for number in range(12, 30):
            (one if number % 3 else other).append([alert(number)])
    assert verify(ledger).problems == []
    assert numbers_in(ledger) == list(range(30))


def test_a_reader_does_not_hold_up_a_writer(ledger):
    with reading(ledger) as store:
        assert store.head().size == 12
        append(ledger, [alert(12)])
        assert len(list(store.entries())) == 12


def test_a_full_disk_is_a_clear_error_and_loses_nothing(ledger, model_file):
    with recording(ledger, model_file) as writer:
        # SQLite's own limit gives the error that a full disk does.
        writer._store._db.execute("PRAGMA max_page_count = 1")
        with pytest.raises(InputError, match=r"disk is full\. Check that the disk has room"):
            writer.append([alert(number) for number in range(100, 200)])
        writer._store._db.execute("PRAGMA max_page_count = 10000")
        writer.append([alert(12)])
    assert verify(ledger).problems == []
    assert numbers_in(ledger) == list(range(13))


def test_a_write_that_the_system_refuses_is_a_clear_error(ledger, model_file):
    program = """
import resource
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))
try:
    record(sys.argv[2], 12, 1000)
except ValueError as error:
    print("|", error)
"""
    reported, _, message = start(program, model_file, ledger).communicate(timeout=60)[0].partition("|")
    assert "Check that the disk has room" in message
    assert verify(ledger).problems == []
    assert numbers_in(ledger) == list(range(12 + 3 * len(reported.split())))


def test_a_record_that_is_not_json_adds_nothing(ledger):
    with writing(ledger) as writer, pytest.raises(TypeError):
        writer.append([alert(12), {"time": object()}])
    assert verify(ledger).entries == 12


def test_a_ledger_on_a_read_only_disk_verifies_untouched(ledger, monkeypatch):
    before = sorted(ledger.iterdir())
    monkeypatch.setattr(os, "access", lambda *_: False)
    assert verify(ledger).entries == 12
    assert sorted(ledger.iterdir()) == before
