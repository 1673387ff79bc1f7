"""Models that earlier versions stored must open, and give the same results."""

import json
import re
import zipfile
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import antlion
from antlion.methods.model_file import _KINDS, FORMAT
from antlion.sensor.eve import eve_record

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.mark.parametrize(
    "path", sorted(FIXTURES.glob("models-*/*.antlion")), ids=lambda path: f"{path.parent.name}/{path.stem}"
)
def test_same_results(path):
    model = antlion.load(path)
    if path.stem == "sensor":
        found = list(map(eve_record, antlion.watch(model, path.with_name("attacked.pcap"))))
        assert found == json.loads(path.with_suffix(".json").read_text())
    else:
        found, stored = model.detect(path.with_name("rows.csv")), pl.read_csv(path.with_suffix(".csv"))
        assert_frame_equal(found, stored, check_dtypes=False, rel_tol=1e-4, abs_tol=1e-5)


def test_the_current_format_has_a_fixture_of_every_kind():
    manifests = (
        zipfile.Path(path, "manifest.json").read_text() for path in FIXTURES.glob(f"models-{FORMAT}/*.antlion")
    )
    assert set(re.findall(r'"\$": \[\s*"([\w-]+)"', "".join(manifests))) == {"array", *_KINDS}
