import polars as pl

import antlion


def test_the_thermostat(data):
    folder = data / "n-baiot/Ecobee_Thermostat"
    detector = antlion.train(folder, "ssa-alo", iterations=20)
    assert detector.report["split"] == "ordered"
    assert detector.metrics["g_mean"] > 0.98
    assert not [name for name in detector.features if "jit" in name and "weight" not in name]
    assert set(detector.predict(folder / "mirai_attacks/syn.csv")) == {"attack"}


def test_an_attack_that_repeats_one_row_is_worth_a_feature(rng):
    normal = pl.DataFrame({"a": rng.normal(10, 1, 400), "b": rng.normal(10, 1, 400), "label": "normal"})
    varied = pl.DataFrame({"a": rng.normal(900, 9, 3000), "b": rng.normal(10, 1, 3000), "label": "scan"})
    repeated = pl.DataFrame({"a": [10.0] * 3000, "b": 900.0, "label": "flood"})
    detector = antlion.train(pl.concat([normal, varied, repeated]), "ssa-alo", iterations=3)
    assert set(detector.predict(repeated)) == {"attack"}
