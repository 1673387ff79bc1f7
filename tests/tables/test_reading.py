"""A file as people save it gives the same table as a clean one, or a message that names the cause."""

import gzip
import json
import math

import numpy as np
import pandas as pd
import polars as pl
import pytest

from antlion import InputError
from antlion.tables import lines
from antlion.tables.reader import Reader, Wanted

HEADER = "rate,size,proto,label"
ROWS = ["0.5,60,tcp,normal", "1.25,1500,udp,scan", "3,,tcp,normal", "-2e3,40,icmp,scan"]
CLEAN = "\n".join([HEADER, *ROWS, ""])
EXPECTED = {
    "rate": [0.5, 1.25, 3, -2000],
    "size": [60, 1500, None, 40],
    "proto": ["tcp", "udp", "tcp", "icmp"],
    "label": ["normal", "scan", "normal", "scan"],
}


def read(data):
    frame = Reader(data).read(Wanted(either=list(EXPECTED))).frame
    return frame.fill_nan(None).to_dict(as_series=False)


@pytest.fixture(params=[1 << 24, 24], ids=["whole", "in pieces"])
def saved(request, tmp_path, monkeypatch):
    monkeypatch.setattr(lines, "PIECE_BYTES", request.param)

    def save(content, name="table.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return save


def each_cell(change):
    return "\n".join(",".join(map(change, line.split(","))) for line in [HEADER, *ROWS])


SAME_TABLE = {
    "clean": CLEAN,
    "no last newline": CLEAN.strip(),
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "decimal commas and thousands": CLEAN.replace(",", ";").replace(".", ",").replace("1500", "1.500"),
    "thousands": CLEAN.replace("1500", '"1,500"'),
    "quotes": each_cell('"{}"'.format),
    "spaces": each_cell(" {} ".format),
    "upper case": CLEAN.upper(),
    "empty rows": CLEAN.replace("scan\n", "scan\n\n,,,\n"),
    "title": "Flows of May\n\n" + CLEAN,
    "title with commas": "Flows, site A, May 2020\n" + CLEAN,
    "JSON Lines with NaN": "\n".join(json.dumps(row) for row in pd.DataFrame(EXPECTED).to_dict("records")),
    "padded title": "Flows of May,,,\n,,,\n" + CLEAN,
    "header again": "\n".join([HEADER, *ROWS[:2], HEADER, *ROWS[2:]]),
    "repeated name": "\n".join([HEADER + ",size", *(row + ",7" for row in ROWS)]),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "dash": CLEAN.replace(",,", ",-,"),
    "NaN": CLEAN.replace(",,", ",NaN,"),
    "hexadecimal": CLEAN.replace("60", "0x3c"),
    "a note of two lines": "\n".join([HEADER + ",note", *(row + ',"a,\nb"' for row in ROWS)]),
    "gzip": gzip.compress(CLEAN.encode()),
    "JSON Lines": "\n".join(
        json.dumps({name: cell for name, cell in row.items() if cell is not None})
        for row in pl.DataFrame(EXPECTED, strict=False).iter_rows(named=True)
    ),
}


@pytest.mark.parametrize("content", SAME_TABLE.values(), ids=SAME_TABLE)
def test_the_same_table(saved, content):
    assert read(saved(content)) == EXPECTED


def test_typed_tables(tmp_path):
    frame = pl.DataFrame(EXPECTED, strict=False)
    frame.write_parquet(tmp_path / "[odd]*.parquet")
    for table in (tmp_path / "[odd]*.parquet", frame, frame.lazy(), pd.DataFrame(EXPECTED).convert_dtypes()):
        assert read(table) == EXPECTED


def test_files_with_columns_in_other_orders_are_read_in_natural_order(saved):
    saved("\n".join([HEADER, *ROWS[:2]]), "part2.csv")
    last = saved("\n".join(",".join(line.split(",")[::-1]) for line in [HEADER, *ROWS[2:]]), "part10.csv")
    assert read(last.parent) == EXPECTED


def test_booleans_are_numbers_however_they_are_written(saved):
    dated = pd.DataFrame({"a": [True, False], "b": np.array(["2024-05-01"] * 2, "datetime64[s]")})
    for table in (
        dated,
        *(saved(f"a,b\n{yes},1\n{no},2", f"{yes}.csv") for yes, no in (("T", "F"), ("True", "false"))),
    ):
        assert Reader(table).read(Wanted(either=["a", "b"])).frame["a"].to_list() == [1, 0]


def test_a_missing_value_in_a_table_of_one_column_is_a_row(saved):
    assert Reader(saved('a\n10\n""\n50\n')).read(Wanted(["a"])).frame["a"].to_list() == [10, None, 50]


def test_infinite_and_huge_values_stay_numbers(saved):
    table = read(saved(f"{HEADER}\nInfinity,2.75e27,tcp,a\n-inf,1e300,tcp,b\n"))
    assert table["rate"] == [math.inf, -math.inf]
    assert table["size"] == [pytest.approx(2.75e27), math.inf]


REFUSED = {
    "empty": ("", "is empty"),
    "only a header": (HEADER, "no rows"),
    "no header": ("1,2,3.5,a\n4,5,6,b", "no header"),
    "stray word": (CLEAN.replace("1.25", "oops"), "line 3, column 'rate': 'oops' is not a number"),
    "short row": (CLEAN.replace("1500,udp,", "1500,"), "line 3: 3 cells"),
    "long row": (CLEAN.replace("3,,", "3,,,"), "line 4: 5 cells"),
    "open quote": (CLEAN.replace("udp", '"udp'), "line 3: a quoted cell is not closed"),
    "ambiguous point": ("rate;size;proto;label\n1.234;2;tcp;a\n5;6;udp;b", "decimals or thousands"),
    "missing column": (CLEAN.replace("size", "length"), "lacks the column.*'size'"),
    "Latin-1": (CLEAN.replace("icmp", "é").encode("latin-1"), "line 5: this is not UTF-8"),
    "UTF-16": (CLEAN.encode("utf-16"), "UTF-16"),
    "cut gzip": (gzip.compress(CLEAN.encode())[:-9], "damaged gzip"),
    "cut Parquet": (b"PAR1 and no more", "cannot be read as Parquet"),
    "long line": (CLEAN + "9" * (1 << 21), "line longer than"),
    "many columns": (",".join(f"c{i}" for i in range(20_001)), "more than 20,000 columns"),
}


@pytest.mark.parametrize(("content", "message"), REFUSED.values(), ids=REFUSED)
def test_the_cause_is_named(saved, content, message):
    with pytest.raises(InputError, match=f"table.csv.*{message}"):
        read(saved(content))
