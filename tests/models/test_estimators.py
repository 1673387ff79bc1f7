from sklearn.utils.estimator_checks import parametrize_with_checks

import antlion

ESTIMATORS = [
    antlion.BoostedClassifier(n_estimators=10, n_jobs=1),
    antlion.KNNClassifier(),
    antlion.SwarmNetworkClassifier(hidden=8, population=4, evaluations=12, descent_steps=40, n_jobs=1),
    antlion.KNNNoveltyDetector(),
    antlion.SwarmSelector(population=3, iterations=2, n_jobs=1),
]


@parametrize_with_checks(ESTIMATORS)
def test_scikit_learns_contract(estimator, check):
    check(estimator)
