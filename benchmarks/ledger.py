"""Appending to the ledger beside a plain SQLite insert, and how its operations grow up to a million entries.

The records are simulated. Both sides get them as dictionaries, and commit to a write-ahead log with synchronous = FULL.
Set TMPDIR to the disk that is to be measured.
"""

import json
import random
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path
from statistics import median

from common import print_header, print_row, timed

from antlion.ledger.folder import LOG
from antlion.ledger.proofs import prove
from antlion.ledger.verification import verify
from antlion.ledger.writer import create, writing

SIZES = 1_000, 10_000, 100_000, 1_000_000


def alert(number):
    about = {
        "attack": ["port-scan"],
        "incident": [f"{0x64A1000000000 + number:x}-020000000110"],
        "device": ["02:00:00:00:01:10"],
        "reason": [f"{number % 900 + 50} ports in ten seconds; at most 3 before"],
        "peers": ["192.168.1.77"],
    }
    signature = {"action": "allowed", "gid": 1, "signature_id": 1900005, "rev": 1, "signature": "Antlion: port-scan"}
    return {
        "timestamp": f"2027-01-18T12:48:06.{number % 10**6:06}+0000",
        "event_type": "alert",
        **{"proto": "TCP", "src_ip": "192.168.1.16", "src_port": 40123, "dest_ip": "192.168.1.77", "dest_port": 23},
        "community_id": "1:LQU9qZlK+B5F3KDmev6m5PMibrg=",
        "alert": signature | {"category": "Detection of a Network Scan", "severity": 3, "metadata": about},
    }


def insert(db, records):
    with db:
        db.executemany("INSERT INTO records (body) VALUES (?)", [(json.dumps(record),) for record in records])


def beside_plain(folder, batch, rounds):
    """The seconds for a record, plain and in the ledger. The two take turns, so that they share the disk's moods."""
    create(folder)
    with writing(folder) as writer, closing(sqlite3.connect(folder / "plain.sqlite")) as db:
        db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON")
        db.execute("CREATE TABLE records (position INTEGER PRIMARY KEY, body TEXT)")
        plain = ledger = 0
        for first in range(0, batch * rounds, batch):
            records = list(map(alert, range(first, first + batch)))
            plain += timed(insert, db, records)[0]
            ledger += timed(writer.append, records)[0]
    return plain / (batch * rounds), ledger / (batch * rounds)


def open_and_close(folder):
    with writing(folder):
        pass


def main():
    with tempfile.TemporaryDirectory() as name:
        print_header("records a transaction", "plain insert, µs a record", "ledger", "times")
        for batch, rounds in ((1, 5000), (10, 1000), (1000, 50)):
            plain, ledger = beside_plain(Path(name) / str(batch), batch, rounds)
            print_row(batch, f"{plain * 1e6:.1f}", f"{ledger * 1e6:.1f}", f"{ledger / plain:.2f}")

        print_header("entries", "append, µs", "proof, µs", "hashes in a proof", "opening, s", "`verify`, s", "MB")
        create(folder := Path(name) / "large")
        filled, chance = 0, random.Random(0)
        for size in SIZES:
            with writing(folder) as writer:
                for first in range(filled, size - 200, 100):
                    writer.append(list(map(alert, range(first, first + 100))))
                appends = [timed(writer.append, [alert(number)])[0] for number in range(size - 200, size)]
            filled = size
            seconds, proofs = zip(*(timed(prove, folder, str(chance.randrange(size))) for _ in range(200)), strict=True)
            verifying, report = timed(verify, folder)
            assert (report.entries, report.problems) == (size, [])
            print_row(
                f"{size:,}",
                f"{median(appends) * 1e6:.0f}",
                f"{median(seconds) * 1e6:.0f}",
                max(len(proof.path) for proof in proofs),
                f"{timed(open_and_close, folder)[0]:.2f}",
                f"{verifying:.2f}",
                f"{(folder / LOG).stat().st_size / 1e6:.0f}",
            )


if __name__ == "__main__":
    main()
