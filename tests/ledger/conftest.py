import pytest
from ledgers import alert, append


@pytest.fixture
def ledger(tmp_path):
    """Twelve alerts: eight appended one at a time, then four together."""
    return append(tmp_path / "ledger", *([alert(n)] for n in range(8)), [alert(n) for n in range(8, 12)])


@pytest.fixture
def model_file(tmp_path):
    (tmp_path / "home.antlion").write_bytes(b"abc")
    return tmp_path / "home.antlion"
