"""The model file: a zip of a JSON manifest and plain arrays. Opening one runs none of its content.

A stored object is one of `_KINDS`. Its state is a dict of JSON values, arrays and other such objects: a
dataclass's fields, unless it has `state()` and `restore(state)`. It must check what it is rebuilt from.
"""

import json
import zipfile
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from antlion import __version__
from antlion.errors import InputError, UnsupportedError
from antlion.files import written_whole

FORMAT = 1
_MANIFEST = "manifest.json"
_MOST_BYTES = 1 << 31
_KINDS = {
    "anfis": "models.anfis.ANFISClassifier",
    "bilevel": "methods.bilevel.BilevelModel",
    "boosted": "models.boosting.BoostedClassifier",
    "classes": "methods.classifying.ClassModel",
    "detector": "methods.detector.Detector",
    "distance-tree": "models.distance_tree.DistanceTreeClassifier",
    "ensemble": "models.vote.BoostedVoteClassifier",
    "forest": "models.forest.Forest",
    "knn": "models.knn.KNNClassifier",
    "knn-novelty": "models.novelty.KNNNoveltyDetector",
    "lstm": "models.lstm.LSTMAutoencoderClassifier",
    "namer": "sensor.naming.Namer",
    "network": "models.network.SwarmNetworkClassifier",
    "one-class": "methods.ssa_alo.OneClassModel",
    "row-statistics": "models.row_statistics.RowStatistics",
    "sensor": "sensor.model.SensorModel",
    "sugeno": "models.sugeno.Sugeno",
    "svm": "models.svm.MahalanobisSVC",
    "threshold": "methods.auto.ThresholdModel",
    "unfamiliar": "methods.h3sc.UnfamiliarModel",
    "vote": "methods.mleid.VoteModel",
}
_KIND_OF = {f"antlion.{place}": kind for kind, place in _KINDS.items()}


def _kind_of(value: Any) -> str:
    return _KIND_OF[f"{type(value).__module__}.{type(value).__name__}"]


def save(detector: Any, path: Path) -> None:
    arrays: dict[str, np.ndarray] = {}

    def encode(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, np.ndarray):
            name = f"arrays/{len(arrays)}.npy"
            arrays[name] = value
            return {"$": ["array", name]}
        return {"$": [_kind_of(value), value.state() if hasattr(value, "state") else vars(value)]}

    manifest = {"format": FORMAT, "written_by": f"antlion {__version__}", "content": detector}
    text = json.dumps(manifest, default=encode, indent=1, allow_nan=False)
    with written_whole(path) as stream, zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        with archive.open(_MANIFEST, "w") as member:
            member.write(text.encode())
        for name, array in arrays.items():
            with archive.open(name, "w") as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def is_model(path: Path) -> bool:
    if path.suffix == ".antlion":
        return True
    if not path.is_file() or not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return _MANIFEST in archive.namelist()


def load(path: str | PathLike[str]) -> Any:
    """Open a model: a `Detector` from `antlion train`, or a `SensorModel` from `antlion learn`."""
    path = Path(path)
    if not path.is_file():
        raise InputError(f"{path} is not a file. Give the model that `antlion train` or `antlion learn` wrote.")
    with path.open("rb") as stream:
        try:
            with zipfile.ZipFile(stream) as archive:
                return _read(archive, path)
        except UnsupportedError:
            raise
        except Exception as error:
            # Any part of a stranger's file may be wrong, in any way.
            raise InputError(
                f"{path} is damaged, or is not an Antlion model ({type(error).__name__}: {str(error)[:120]}). "
                "Restore it from a copy, or train it again."
            ) from error


def is_detector(model: Any) -> bool:
    """Whether `train` made it, and not `learn`."""
    return _kind_of(model) == "detector"


def load_detector(path: Path) -> Any:
    if not is_detector(model := load(path)):
        raise InputError(f"{path} was made by `antlion learn`, and judges packets. Use it with `antlion watch`.")
    return model


def _read(archive: zipfile.ZipFile, path: Path) -> Any:
    if sum(member.file_size for member in archive.infolist()) > _MOST_BYTES:
        raise ValueError("it unpacks to more than 2 GiB")
    text = archive.read(_MANIFEST)
    outline = json.loads(text)
    if outline["format"] > FORMAT:
        raise UnsupportedError(
            f"{path} has model format {outline['format']}, newer than this Antlion's {FORMAT}. Upgrade Antlion."
        )
    if outline["content"]["$"][0] not in ("detector", "sensor"):
        raise ValueError("it holds no model")

    def decode(value: dict[str, Any]) -> Any:
        if value.keys() != {"$"} or not isinstance(value["$"], list):
            return value
        kind, state = value["$"]
        if kind == "array":
            with archive.open(state) as member:
                array = np.lib.format.read_array(member, allow_pickle=False)
            if array.dtype.kind == "f" and not np.isfinite(array).all():
                raise ValueError(f"{state} is not finite")
            return array
        module, _, name = _KINDS[kind].rpartition(".")
        maker = getattr(import_module(f"antlion.{module}"), name)
        return maker.restore(state) if hasattr(maker, "restore") else maker(**state)

    return json.loads(text, object_hook=decode)["content"]
