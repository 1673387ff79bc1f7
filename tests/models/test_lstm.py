import numpy as np
import pytest
from scipy.special import expit, softmax

from antlion import LSTMAutoencoderClassifier


@pytest.fixture(scope="module")
def table():
    X = np.random.default_rng(0).normal(size=(900, 2))
    return X, (X[:, 0] * X[:, 1] > 0) + (X[:, 0] > 1).astype(int)


@pytest.fixture(scope="module")
def fitted(table):
    return LSTMAutoencoderClassifier(20, dropout=0.1, random_state=0).fit(*table)


def textbook_lstm(inputs, recurrent):
    hidden = cell = np.zeros(20)
    for given in inputs:
        i, f, g, o = given + np.einsum("h,hgu->gu", hidden, recurrent)
        cell = expit(f) * cell + expit(i) * np.tanh(g)
        hidden = expit(o) * np.tanh(cell)
        yield hidden


def test_it_is_an_lstm_autoencoder_of_just_the_units_asked_for(fitted):
    w = {
        name: array[tuple(slice(20 if size == 32 else size) for size in array.shape)]
        for name, array in fitted.weights_.items()
    }
    row = np.array([0.7, -1.2])
    *_, latent = textbook_lstm(row[:, None, None] * w["encoder_input"] + w["encoder_bias"], w["encoder"])
    repeated = np.einsum("h,hgu->gu", latent, w["decoder_input"]) + w["decoder_bias"]
    rebuilt = [state @ w["output"] + w["output_bias"][0] for state in textbook_lstm([repeated] * 2, w["decoder"])]
    scores = np.maximum(latent @ w["dense"] + w["dense_bias"], 0) @ w["head"] + w["head_bias"]
    np.testing.assert_allclose(fitted.predict_proba([row])[0], softmax(scores[:3]), atol=1e-4)
    assert fitted.reconstruction_error([row])[0] == pytest.approx(np.mean((rebuilt - row) ** 2), abs=1e-4)


def test_it_learns_both_tasks_and_finds_far_rows_unfamiliar(fitted, table):
    assert fitted.score(*table) > 0.95
    assert np.median(fitted.reconstruction_error(table[0])) < 0.05
    assert np.mean(fitted.reconstruction_error(table[0]) > fitted.unfamiliar_above_) < 0.01
    assert (fitted.reconstruction_error([[9, -9], [1e30, 0]]) > fitted.unfamiliar_above_).all()


def test_it_stops_early_and_keeps_the_best_epoch(table, rng):
    noise = rng.integers(3, size=900)
    model = LSTMAutoencoderClassifier(patience=3, random_state=0).fit(table[0], noise)
    losses = model.curves_["validation_loss"]
    assert len(losses) == np.argmin(losses) + 4 < 50
    hastier = LSTMAutoencoderClassifier(patience=2, random_state=0).fit(table[0], noise)
    assert hastier.predict_proba(table[0]).tolist() == model.predict_proba(table[0]).tolist()


def test_a_slow_learner_gives_up_to_a_rival(fitted, table):
    slow = LSTMAutoencoderClassifier(learning_rate=1e-5, random_state=0).fit(*table, rival=fitted)
    assert len(slow.curves_["validation_loss"]) < 5


def test_divergence_is_an_error_and_not_a_model(table):
    with pytest.raises(FloatingPointError, match="diverged"):
        LSTMAutoencoderClassifier(learning_rate=1e30, random_state=0).fit(*table)
