"""Intrusion detection for IoT networks with small, swarm-selected feature sets."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0.dev0"

# Public names load on first use, so that `antlion --help` starts at once.
_HOMES = {
    "ANFISClassifier": "models.anfis",
    "BoostedClassifier": "models.boosting",
    "BoostedVoteClassifier": "models.vote",
    "Detector": "methods.detector",
    "DistanceTreeClassifier": "models.distance_tree",
    "Extraction": "features.extraction",
    "InputError": "errors",
    "Interface": "packets.interface",
    "KNNClassifier": "models.knn",
    "KNNNoveltyDetector": "models.novelty",
    "LSTMAutoencoderClassifier": "models.lstm",
    "MahalanobisSVC": "models.svm",
    "Range": "selection.space",
    "SwarmNetworkClassifier": "models.network",
    "SwarmSelector": "selection.selector",
    "SwarmTuner": "selection.tuner",
    "compare": "experiments.comparison",
    "evaluate": "methods.evaluation",
    "extract": "features.extraction",
    "learn": "sensor.learning",
    "load": "methods.model_file",
    "minimize": "swarm.minimize",
    "on_cluster": "cluster",
    "report": "reports.report",
    "reproduce": "experiments.reproduction",
    "simulate": "sensor.simulation",
    "train": "methods.training",
    "watch": "sensor.watching",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'antlion' has no attribute {name!r}")
    return getattr(import_module(f"antlion.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
