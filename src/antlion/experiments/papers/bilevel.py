"""Bi-level Flow Based Anomalous Activity Identification System for IoT Devices: Tables 2 to 5, and section 7.1."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from sklearn.ensemble import RandomForestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC

from antlion.experiments.contenders import Contender
from antlion.experiments.pairs import fitted_model
from antlion.experiments.papers.experiment import SECONDS, Case, Experiment, Figure, parsed, variant
from antlion.methods import bilevel
from antlion.methods.fitting import Protocol
from antlion.methods.method import Fitted, Method
from antlion.methods.task import Task
from antlion.models.base import with_seed
from antlion.models.knn import KNNClassifier
from antlion.tables.audit import Dataset

_LEVEL_1 = {"accuracy": "accuracy", "sensitivity": "specificity", "specificity": "tpr", "precision": "npv"}
_LEVEL_1 |= {"F1": "per_class.normal.f1", "MCC": "mcc"}
_LEVEL_2 = {"accuracy": "accuracy", "specificity": "macro_specificity", "FPR": "macro_fpr", "NPV": "macro_npv"}
_LEVEL_2 |= {"F1": "macro_f1", "MCC": "mcc"}
_FIRST = {f"level 1 {name}": Figure(f"metrics.level_1.{key}") for name, key in _LEVEL_1.items()}
_SECOND = {f"level 2 {name}": Figure(f"metrics.level_2.{key}") for name, key in _LEVEL_2.items()}
_TABLES = parsed(
    """
    60% trained | tree + CWSA   | 0.997   0.96398 0.99875 0.9761  0.97    0.96844
    60% trained | random forest | 0.98175 0.63727 1       1       0.77845 0.79073
    60% trained | naive Bayes   | 0.94688 0.13168 0.99006 0.41245 0.19962 0.21168
    70% trained | tree + CWSA   | 0.99742 0.97227 0.99877 0.97705 0.97465 0.97329
    70% trained | random forest | 0.98142 0.63622 1       1       0.77767 0.78993
    70% trained | naive Bayes   | 0.94683 0.12072 0.99131 0.42775 0.1883  0.20691
    80% trained | tree + CWSA   | 0.99787 0.97596 0.99908 0.98305 0.97949 0.97838
    80% trained | random forest | 0.981   0.63462 1       1       0.77647 0.78876
    80% trained | naive Bayes   | 0.94612 0.11779 0.99156 0.43363 0.18526 0.20574
    90% trained | tree + CWSA   | 0.9975  0.96035 0.99973 0.99543 0.97758 0.97643
    90% trained | random forest | 0.978   0.61233 1       1       0.75956 0.77355
    90% trained | naive Bayes   | 0.942   0.11454 0.99178 0.45614 0.1831  0.20755
    """,
    list(_FIRST),
)
_TEXT = parsed(
    """
    60% trained | tree + CWSA | -    -   0.01  -    - -
    60% trained | tree + SVM  | -    -   0.1   -    - -
    60% trained | tree + KNN  | -    -   0.025 -    - -
    70% trained | tree + CWSA | -    0.9 -     0.99 - -
    70% trained | tree + SVM  | -    -   -     0.9  - -
    70% trained | tree + KNN  | -    -   -     0.96 - -
    80% trained | tree + CWSA | -    -   -     -    - 0.7
    90% trained | tree + CWSA | 0.9  -   -     -    - -
    90% trained | tree + SVM  | 0.15 -   -     -    - -
    90% trained | tree + KNN  | 0.78 -   -     -    - -
    """,
    list(_SECOND),
)


def _cases(table: Dataset, protocol: Protocol) -> Iterator[Case]:
    for percent in (60, 70, 80, 90):
        yield Case(f"{percent}% trained", table, replace(protocol, test_shares=(1 - percent / 100,) * 2))


def _level_1_only(task: Task, classifier: Any) -> Fitted:
    columns = bilevel.flow_columns(task)
    return Fitted(columns, fitted_model(task, with_seed(classifier, task.seed()), columns, 100_000), {})


EXPERIMENT = Experiment(
    data="IoT Botnet",
    is_its_data=lambda table: table.layout.name == "IoTID20 or IoT Botnet" and "Mirai" not in table.labels.classes,
    rows=None,
    cases=_cases,
    contenders=[
        variant("tree + CWSA", "bilevel"),
        variant("tree + WOA", "bilevel", optimizer="woa"),
        variant("tree + SLnO", "bilevel", optimizer="sea-lion"),
        variant("tree + random search", "bilevel", optimizer="random"),
        Contender("tree + SVM", Method(partial(bilevel.fit, namer=SVC()), None)),
        Contender("tree + KNN", Method(partial(bilevel.fit, namer=KNNClassifier()), None)),
        Contender(
            "random forest", Method(partial(_level_1_only, classifier=RandomForestClassifier()), None), binary=True
        ),
        Contender("naive Bayes", Method(partial(_level_1_only, classifier=GaussianNB()), None), binary=True),
    ],
    against_random={"tree + CWSA": "tree + random search"},
    figures=_SECOND | _FIRST | {"seconds": SECONDS},
    published={key: _TABLES.get(key, {}) | _TEXT.get(key, {}) for key in _TABLES | _TEXT},
    notes=[
        "At level 1, normal traffic is the positive class, as the paper's 5% minority is. Its FPR, FNR and FDR are the "
        "complements of these figures, and its NPV repeats specificity.",
        "The paper has only charts for level 2; these round values are from its text. Ours are means over the "
        "classes, on the attacks that level 1 caught.",
    ],
)
