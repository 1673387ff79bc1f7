from sklearn.utils.estimator_checks import parametrize_with_checks

import antlion

ESTIMATORS = [
    antlion.KNNClassifier(),
    antlion.KNNNoveltyDetector(),
    antlion.SwarmSelector(population=3, iterations=2, n_jobs=1),
]


@parametrize_with_checks(ESTIMATORS)
def test_scikit_learns_contract(estimator, check):
    check(estimator)
