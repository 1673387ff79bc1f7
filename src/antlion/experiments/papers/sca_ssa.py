"""Hybridized bio-inspired intrusion detection system for Internet of Things: the figures in section 3.1."""

from antlion.experiments.papers.experiment import FEATURES, MACRO, SECONDS, Case, Experiment, Figure, parsed, variant
from antlion.tables.audit import Dataset

_SEARCHES = {"SCA–SSA": "sca-ssa", "SCA": "sca", "SSA": "ssa", "Jaya": "jaya", "bat": "bat", "GWO": "gwo"}
_CLASSIFIERS = {"XGBoost": "xgboost", "KNN": "knn"}
_FIGURES = {"accuracy": Figure("metrics.accuracy"), **MACRO, "features": FEATURES, "seconds": SECONDS}
_PUBLISHED = """
    all classes | SCA–SSA + XGBoost | 0.8475 0.86 - -  8  96.42
    all classes | SCA–SSA + KNN     | 0.833  0.84 - - 11 145.78
    all classes | bat + XGBoost     | 0.839  -    - -  -   -
    all classes | bat + KNN         | 0.826  -    - -  -   -
"""


def _is_iotid20(table: Dataset) -> bool:
    """By its classes, or by its spelling of the columns in a sample that keeps only the binary label."""
    return "Mirai" in table.labels.classes or (len(table.labels.classes) == 2 and "Init_Bwd_Win_Byts" in table.columns)


EXPERIMENT = Experiment(
    data="IoTID20",
    is_its_data=_is_iotid20,
    rows=625_783,
    cases=lambda table, protocol: iter([Case("all classes", table, protocol)]),
    contenders=[
        variant(f"{search} + {classifier}", "sca-ssa", optimizer=optimizer, classifier=key)
        for classifier, key in _CLASSIFIERS.items()
        for search, optimizer in (_SEARCHES | {"random search": "random"}).items()
    ],
    against_random={f"SCA–SSA + {name}": f"random search + {name}" for name in _CLASSIFIERS},
    figures=_FIGURES,
    published=parsed(_PUBLISHED, list(_FIGURES)),
    notes=["The paper tells five classes apart. It has the other values only as charts."],
)
