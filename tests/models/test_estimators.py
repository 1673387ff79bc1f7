from sklearn.utils.estimator_checks import parametrize_with_checks

import antlion

ESTIMATORS = [
    antlion.BoostedClassifier(n_estimators=10, n_jobs=1),
    antlion.ANFISClassifier(4, epochs=2),
    antlion.BoostedVoteClassifier(
        [("tree", antlion.DistanceTreeClassifier()), ("svm", antlion.MahalanobisSVC())], n_jobs=1
    ),
    antlion.DistanceTreeClassifier(),
    antlion.MahalanobisSVC(),
    antlion.MahalanobisSVC(exact_rows=0, landmarks=30),
    antlion.LSTMAutoencoderClassifier(8, epochs=2),
    antlion.SwarmTuner(antlion.KNNClassifier(), {"n_neighbors": antlion.Range(1, 5, integer=True)}, evaluations=3),
    antlion.KNNClassifier(),
    antlion.SwarmNetworkClassifier(hidden=8, population=4, evaluations=12, descent_steps=40, n_jobs=1),
    antlion.KNNNoveltyDetector(),
    antlion.SwarmSelector(population=3, iterations=2, n_jobs=1),
]


@parametrize_with_checks(ESTIMATORS)
def test_scikit_learns_contract(estimator, check):
    check(estimator)
