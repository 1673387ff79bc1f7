"""IoT Botnet Detection Using Salp Swarm and Ant Lion Hybrid Optimization Model: Tables 5 to 7."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from sklearn.ensemble import IsolationForest
from sklearn.neighbors import LocalOutlierFactor
from sklearn.svm import OneClassSVM

from antlion.experiments.contenders import Contender
from antlion.experiments.papers.experiment import FEATURES, PREDICT_SECONDS, Case, Experiment, Figure, parsed, variant
from antlion.experiments.papers.novelty import TUNED_SVM, novelty_method
from antlion.methods.fitting import Protocol
from antlion.tables.audit import Dataset

# UCI's folders have names, and flat copies have numbers.
_DEVICE_TYPES = {
    "thermostat": ".*thermostat|2",
    "webcam": ".*webcam|7",
    "baby monitor": ".*baby_monitor|4",
    "doorbell": ".*doorbell|1|3",
    "security camera": ".*security_camera|5|6|8|9",
}
_FIGURES = {
    "G-mean": Figure("metrics.g_mean"),
    "TPR": Figure("metrics.tpr"),
    "FPR": Figure("metrics.fpr"),
    "seconds to detect": PREDICT_SECONDS,
    "features": FEATURES,
}
_PUBLISHED = """
    thermostat      | SSA–ALO           | 0.996 0.995 0.002  0.035  5
    thermostat      | SSA               | 0.995 0.993 0.003  0.390  -
    thermostat      | ALO               | 0.994 0.991 0.002  0.420  -
    thermostat      | isolation forest  | 0.944 0.992 0.101  3.325  -
    thermostat      | LOF               | 0.032 0.001 0.001  1.107  -
    thermostat      | one-class SVM     | 0.655 0.498 0.139  0.087  -
    thermostat      | GWO one-class SVM | 0.975 0.960 0.009  0.047  -
    webcam          | SSA–ALO           | 0.988 0.999 0.022  0.091 11
    webcam          | SSA               | 0.924 0.999 0.145  0.821  -
    webcam          | ALO               | 0.911 0.999 0.169  0.199  -
    webcam          | isolation forest  | 0.555 0.999 0.692 11.589  -
    webcam          | LOF               | 0.032 0.001 0.001  2.875  -
    webcam          | one-class SVM     | 0.902 0.999 0.186  0.406  -
    webcam          | GWO one-class SVM | 0.981 0.999 0.037  0.156  -
    baby monitor    | SSA–ALO           | 0.993 0.989 0.002  0.433  7
    baby monitor    | SSA               | 0.949 0.948 0.049  0.749  -
    baby monitor    | ALO               | 0.958 0.977 0.061  0.552  -
    baby monitor    | isolation forest  | 0.785 0.618 0.003 49.698  -
    baby monitor    | LOF               | 0.063 0.004 0.004 33.317  -
    baby monitor    | one-class SVM     | 0.479 0.234 0.001  1.889  -
    baby monitor    | GWO one-class SVM | 0.987 0.991 0.016  0.622  -
    doorbell        | SSA–ALO           | 0.964 0.998 0.068  1.447 12
    doorbell        | SSA               | 0.925 0.972 0.120  1.963  -
    doorbell        | ALO               | 0.942 0.982 0.097  2.331  -
    doorbell        | isolation forest  | 0.904 0.826 0.010 18.208  -
    doorbell        | LOF               | 0.032 0.001 0.001  7.753  -
    doorbell        | one-class SVM     | 0.959 0.923 0.003  1.570  -
    doorbell        | GWO one-class SVM | 0.956 0.995 0.083  1.099  -
    security camera | SSA–ALO           | 0.961 0.974 0.051 22.659 11
    security camera | SSA               | 0.894 0.831 0.039 29.856  -
    security camera | ALO               | 0.901 0.836 0.027 31.588  -
    security camera | isolation forest  | 0.762 0.999 0.419 42.398  -
    security camera | LOF               | 0.032 0.001 0.001 29.579  -
    security camera | one-class SVM     | 0.884 0.813 0.039 36.549  -
    security camera | GWO one-class SVM | 0.941 0.982 0.098 27.837  -
    mean            | SSA–ALO           | 0.984 0.991 0.029      -  -
    mean            | SSA               | 0.952 0.949 0.071      -  -
    mean            | ALO               | 0.931 0.957 0.071      -  -
    mean            | isolation forest  | 0.789 0.887 0.245      -  -
    mean            | LOF               | 0.099 0.002 0.002      -  -
    mean            | one-class SVM     | 0.776 0.693 0.074      -  -
    mean            | GWO one-class SVM | 0.968 0.985 0.049      -  -
"""


def _cases(table: Dataset, protocol: Protocol) -> Iterator[Case]:
    protocol, parts = replace(protocol, test_shares=(1 / 3, 2 / 3)), {}
    if table.group is not None:
        devices = table.group.fill_null("").str.to_lowercase()
        parts = {
            name: np.flatnonzero(devices.str.contains(f"^({pattern})$")) for name, pattern in _DEVICE_TYPES.items()
        }
    found = {name: table.take(rows) for name, rows in parts.items() if len(rows)} or {"all devices": table}
    return (Case(name, part, protocol) for name, part in found.items())


EXPERIMENT = Experiment(
    data="N-BaIoT",
    is_its_data=lambda table: table.layout.name == "N-BaIoT",
    rows=7_062_606,
    cases=_cases,
    contenders=[
        variant("SSA–ALO", "ssa-alo"),
        variant("SSA", "ssa-alo", optimizer="ssa"),
        variant("ALO", "ssa-alo", optimizer="alo"),
        variant("random search", "ssa-alo", optimizer="random"),
        Contender("isolation forest", novelty_method(IsolationForest(), 50_000)),
        Contender("LOF", novelty_method(LocalOutlierFactor(novelty=True), 20_000)),
        Contender("one-class SVM", novelty_method(OneClassSVM(nu=0.05), 5_000)),
        Contender("GWO one-class SVM", TUNED_SVM),
    ],
    against_random={"SSA–ALO": "random search"},
    figures=_FIGURES,
    published=parsed(_PUBLISHED, list(_FIGURES)),
    notes=[
        "The paper's mean G-mean is 0.984, though its five rows average 0.980.",
        "Its mean FPR of 0.489 for GWO is read as 0.049.",
        "The last four baselines use all features. Each sets its threshold on the optimisation rows, as SSA–ALO does.",
    ],
    group="device",
    averages_cases=True,
)
