"""Runs in the peers' environment: one MAFESE search on the rows in an .npz file. Prints JSON."""

import json
import sys
import time

import numpy as np
from mafese import MhaSelector
from mafese.utils.mealpy_util import FeatureSelectionProblem


def main(path, settings):
    rows = np.load(path)

    class Problem(FeatureSelectionProblem):
        def __init__(self, data, **rest):
            # The same fitting and checking rows as Antlion gets, in place of MAFESE's own split.
            data.X_train, data.y_train = rows["X_fit"], rows["y_fit"]
            data.X_test, data.y_test = rows["X_check"], rows["y_check"]
            super().__init__(data=data, **rest)

    selector = MhaSelector(
        obj_name=settings["objective"],
        estimator=settings["estimator"],
        estimator_paras=settings["estimator_settings"],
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
