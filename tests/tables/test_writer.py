import csv

import polars as pl
import pytest

from antlion import InputError
from antlion.tables.writer import write_table

FRAME = pl.DataFrame({"prediction": ["a", "b"], "score": [0.25, 1.0]})
READERS = {
    "out.csv": pl.read_csv,
    "out.csv.gz": pl.read_csv,
    "out.tsv": lambda path: pl.read_csv(path, separator="\t"),
    "out.parquet": pl.read_parquet,
}


@pytest.mark.parametrize("name", READERS)
def test_the_suffix_sets_the_format(tmp_path, name):
    assert write_table(iter([FRAME, FRAME]), tmp_path / name) == 4
    assert READERS[name](tmp_path / name).equals(pl.concat([FRAME, FRAME]))


@pytest.mark.parametrize("name", READERS)
@pytest.mark.parametrize("failure", [InputError, KeyboardInterrupt])
def test_a_failure_leaves_the_old_file_and_no_draft(tmp_path, name, failure):
    def frames():
        yield FRAME
        raise failure

    (tmp_path / name).write_text("before")
    with pytest.raises(failure):
        write_table(frames(), tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["before"]


def test_no_cell_opens_as_a_formula(tmp_path):
    cells = {"=1+1": "'=1+1", " @A1": "' @A1", "-x": "'-x", "+x": "'+x", "a;=b": "a;'=b", "-1": "-1", "a-b": "a-b"}
    write_table(iter([pl.DataFrame({"label": list(cells)})]), tmp_path / "out.csv")
    with (tmp_path / "out.csv").open() as file:
        assert [row["label"] for row in csv.DictReader(file)] == list(cells.values())
