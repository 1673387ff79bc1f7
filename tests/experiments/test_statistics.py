import numpy as np
import pytest
from sklearn.metrics import mutual_info_score

from antlion.experiments.latex import escaped
from antlion.experiments.statistics import holm, mean_and_margin, rank_tests, stability
from antlion.selection.single_feature import mutual_information


def test_the_interval_is_students():
    assert mean_and_margin([1, 2, None, 3]) == pytest.approx((2, 4.303 / 3**0.5), abs=1e-3)
    assert (mean_and_margin([1]), mean_and_margin([None])) == ((1, None), (None, None))


def test_holm_steps_down_and_never_falls():
    assert holm(np.array([0.01, 0.04, 0.03, 0.005])) == pytest.approx([0.03, 0.06, 0.06, 0.02])


def test_a_clean_sweep_has_the_textbook_values():
    test = rank_tests(np.arange(1, 8)[:, None] * np.array([1.0, 3, 2]), "abc")
    assert test["mean_ranks"] == {"a": 3, "b": 1, "c": 2}
    assert test["friedman"] == pytest.approx({"statistic": 14, "p": np.exp(-7)})
    assert [(pair["p"], pair["p_holm"]) for pair in test["pairs"]] == [(2 / 128, 6 / 128)] * 3
    assert test["blocks_needed"] == 7


def test_contenders_that_always_tie_do_not_differ():
    test = rank_tests(np.ones((5, 3)), "abc")
    assert (test["friedman"]["p"], {pair["p_holm"] for pair in test["pairs"]}) == (1, {1})


def test_stability_is_one_for_like_subsets_and_about_zero_for_chance(rng):
    assert stability([["a", "b"]] * 3, 10) == 1
    assert stability([["a", "b"], ["a", "c"]], 4) == pytest.approx(0)  # Kuncheva's (1 x 4 - 4) / (2 x 2).
    assert stability([rng.choice(40, 8, replace=False) for _ in range(300)], 40) == pytest.approx(0, abs=0.01)
    assert stability([["a"]] * 3, 1) is None


def test_mutual_information_is_scikit_learns_and_about_zero_for_noise(rng):
    values = rng.integers(5, size=20_000)
    labels = (values + rng.integers(3, size=20_000)) // 3
    assert mutual_information(values, labels) == pytest.approx(mutual_info_score(values, labels), abs=1e-3)
    assert mutual_information(rng.normal(size=20_000), labels) == pytest.approx(0, abs=1e-3)


def test_latex_runs_none_of_a_users_text():
    assert escaped("[a_b] \\input{x}\n50% $&#~^") == (
        r"{[}a\_b] \textbackslash{}input\{x\} 50\% \$\&\#\textasciitilde{}\textasciicircum{}"
    )
