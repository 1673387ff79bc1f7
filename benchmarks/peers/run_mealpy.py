"""Runs in the peers' environment: mealpy's WOA searches a network's weights for the least absolute error."""

import json
import sys
import time

import numpy as np
from mealpy import WOA, FloatVar


def main(path, settings):
    rows = np.load(path)
    X, y, hidden, population = rows["X"], rows["y"], settings["hidden"], settings["population"]
    wanted = np.eye(y.max() + 1, dtype=np.float32)[y]
    shapes = [(X.shape[1], hidden), (hidden,), (hidden, wanted.shape[1]), wanted.shape[1:]]
    ends = np.cumsum([np.prod(shape) for shape in shapes])
    # float32 with samples as columns: the fastest plain numpy that we found.
    samples, wanted = np.ascontiguousarray(X.T), np.ascontiguousarray(wanted.T)

    def error(weights):
        parts = np.split(weights.astype(np.float32), ends[:-1])
        w1, b1, w2, b2 = (part.reshape(shape) for part, shape in zip(parts, shapes, strict=True))
        units = w1.T @ samples
        units += b1[:, None]
        scores = w2.T @ np.maximum(units, 0, out=units) + b2[:, None]
        powers = np.exp(scores - scores.max(axis=0))
        return float(np.abs(wanted - powers / powers.sum(axis=0)).sum() / len(X))

    bounds = FloatVar(lb=[-1.0] * ends[-1], ub=[1.0] * ends[-1])
    problem = {"obj_func": error, "bounds": bounds, "minmax": "min", "log_to": None}
    start = time.perf_counter()
    best = WOA.OriginalWOA(settings["evaluations"] // population - 1, population).solve(problem, seed=settings["seed"])
    print(json.dumps({"seconds": time.perf_counter() - start, "error": best.target.fitness}))


if __name__ == "__main__":
    main(sys.argv[1], json.loads(sys.argv[2]))
