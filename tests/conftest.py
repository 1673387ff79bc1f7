import io
import json
import os
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

import antlion
from antlion.cli import main
from antlion.tables.simulated import simulated_flows

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def data():
    """The folder of real tables and captures."""
    folder = os.environ.get("ANTLION_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("ANTLION_DATA names no folder of real data")
    return Path(folder)


@pytest.fixture(scope="session")
def flows():
    return simulated_flows(1200)


@pytest.fixture(scope="session")
def detector(flows):
    return antlion.train(flows, "ssa-alo", iterations=10)


@pytest.fixture
def flows_csv(flows, tmp_path):
    flows.write_csv(tmp_path / "flows.csv")
    return tmp_path / "flows.csv"


@pytest.fixture
def model(detector, tmp_path):
    detector.save(tmp_path / "model.antlion")
    return tmp_path / "model.antlion"


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(monkeypatch):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["antlion", *map(str, arguments)])
        out, err = io.StringIO(), io.StringIO()
        with redirect_stdout(out), redirect_stderr(err), pytest.raises(SystemExit) as stop:
            main()
        return Run(stop.value.code, out.getvalue(), err.getvalue())

    return run
