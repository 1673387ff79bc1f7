"""Runs in the peers' environment: one MAFESE search on the rows in an .npz file. Prints JSON."""

import json
import sys
import time

import numpy as np
from mafese import MhaSelector
from mafese.utils.mealpy_util import FeatureSelectionProblem
from sklearn.metrics import f1_score
from sklearn.neighbors import KNeighborsClassifier
from xgboost import XGBClassifier


class Scores:
    """MAFESE's own scorer is slower, and stops when a prediction names a class that the checking rows lack."""

    def __init__(self, truth, predicted):
        self._truth, self._predicted = truth, predicted

    def get_metric_by_name(self, name, paras):
        if name == "AS":
            return {name: np.mean(self._truth == self._predicted)}
        return {name: f1_score(self._truth, self._predicted, average="macro")}


def estimator(name):
    if name == "knn":
        # Brute force on float32 was the fastest setting on every table. It uses every core.
        return KNeighborsClassifier(5, algorithm="brute", n_jobs=-1)
    return XGBClassifier(n_jobs=-1)


def main(path, settings):
    rows = np.load(path)

    class Problem(FeatureSelectionProblem):
        def __init__(self, data, **rest):
            # The same fitting and checking rows as Antlion gets, in place of MAFESE's own split.
            data.X_train, data.y_train = rows["X_fit"], rows["y_fit"]
            data.X_test, data.y_test = rows["X_check"], rows["y_check"]
            super().__init__(data=data, **rest | {"metric_class": Scores})

    selector = MhaSelector(
        obj_name=settings["objective"],
        estimator=estimator(settings["estimator"]),
        optimizer=settings["optimizer"],
        optimizer_paras={"epoch": settings["iterations"], "pop_size": settings["population"]},
        seed=settings["seed"],
        mode="single",  # Its threads share one estimator, and crash.
        verbose=False,
    )
    start = time.perf_counter()
    selector.fit(rows["X_fit"], rows["y_fit"], fit_weights=(0.99, 0.01), fs_problem=Problem)
    seconds = time.perf_counter() - start
    print(json.dumps({"seconds": seconds, "mask": selector.selected_feature_masks.tolist()}))


if __name__ == "__main__":
    main(sys.argv[1], json.loads(sys.argv[2]))
