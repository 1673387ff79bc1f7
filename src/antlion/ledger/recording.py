"""The ledger as `watch` uses it."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from datetime import UTC, datetime
from hashlib import file_digest
from pathlib import Path
from typing import Any

from antlion.ledger.chain.background import publishing
from antlion.ledger.folder import MEMBERSHIP
from antlion.ledger.writer import Writer, create, writing


@contextmanager
def recording(folder: Path, model: Path) -> Iterator[Writer]:
    """Open the ledger in `folder`, or make one, and record which model is in use.

    If the ledger has joined a chain, what is appended is also published, in the background.
    """
    record = _model_record(model)
    create(folder)
    with writing(folder) as writer:
        writer.append([record])
        with publishing(folder) if (folder / MEMBERSHIP).exists() else nullcontext():
            yield writer


def _model_record(model: Path) -> dict[str, Any]:
    with model.open("rb") as stream:
        facts = {"model": model.name, "sha256": file_digest(stream, "sha256").hexdigest()}
    return {
        "timestamp": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S.%f%z}",
        "event_type": "model",
        "metadata": {"flowvars": [{"key": name, "value": value} for name, value in facts.items()]},
    }
