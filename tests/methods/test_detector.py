import io
import json
import zipfile

import numpy as np
import pandas as pd
import polars as pl
import pytest

import antlion
from antlion import InputError


def test_frames_arrays_and_files_agree(detector, flows, flows_csv):
    expected = detector.predict(flows).tolist()
    assert set(expected) == {"benign", "attack"}
    reordered = flows.select(flows.columns[::-1]).rename(str.upper)
    for table in (flows_csv, reordered, pd.read_csv(flows_csv), flows[detector.features].to_numpy()):
        assert detector.predict(table).tolist() == expected
    assert detector.predict(flows.drop("label").to_numpy()).tolist() == expected


def test_what_is_missing_is_named(detector, flows):
    with pytest.raises(InputError, match=detector.features[0]):
        detector.predict(flows.drop(detector.features[0]))
    with pytest.raises(InputError, match="does not fit"):
        detector.predict(np.zeros((2, 99)))


def test_evaluate_counts_distinct_rows_and_all_rows(detector, flows):
    benign = flows.filter(label="benign").head(10)
    mislabelled = flows.filter(label="flood").head(1).with_columns(label=pl.lit("benign"))
    metrics = antlion.evaluate(detector, pl.concat([benign, *[mislabelled] * 10]))
    assert (metrics["fpr"], metrics["all_rows"]["fpr"]) == pytest.approx((1 / 11, 1 / 2))


def test_a_test_table_reports_its_overlap_with_training(flows):
    metrics = antlion.train(
        flows[::2], test=pl.concat([flows[1::2], flows[:20:2]]), method="ssa-alo", iterations=2
    ).metrics
    assert (metrics["rows"], metrics["rows_also_in_training"], metrics["unseen_rows"]["rows"]) == (610, 10, 600)


def test_equal_rows_with_mixed_labels_are_learned_by_their_majority(rng):
    X = rng.integers(0, 8, (20_000, 3))
    rule = X[:, 0] > 3
    table = pl.DataFrame(X, ["a", "b", "c"]).with_columns(label=(rule ^ (rng.random(20_000) < 0.15)).astype(int))
    assert antlion.train(table, "bilevel").predict(X).tolist() == rule.tolist()


def test_a_held_out_group_is_never_learned_from(flows):
    table = pl.concat([flows.with_columns(site=pl.lit("a")), flows[:100].with_columns(site=pl.lit("b"))])
    assert antlion.train(table, "bilevel", split="group:site=b", iterations=0).report["training_rows"] == flows.height


def test_a_text_column_given_as_numbers_is_refused(flows):
    detector = antlion.train(flows, "bilevel", iterations=0)
    with pytest.raises(InputError, match="'protocol' holds numbers"):
        detector.predict(flows.with_columns(protocol=6))


def rewritten(model, member, change):
    with zipfile.ZipFile(model) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(model, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, change(content) if name == member else content)
    return model


def as_npy(array):
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue()


def test_a_newer_format_asks_for_an_upgrade(model):
    rewritten(model, "manifest.json", lambda text: json.dumps(json.loads(text) | {"format": 99}))
    with pytest.raises(InputError, match=r"format 99.*Upgrade"):
        antlion.load(model)


@pytest.mark.parametrize(
    ("member", "change"),
    [
        ("manifest.json", lambda text: text[:-9]),
        ("manifest.json", lambda text: text.replace(b"knn-novelty", b"os.system")),
        ("arrays/0.npy", lambda _: as_npy(np.zeros((5, 77)))),
        ("arrays/0.npy", lambda _: as_npy(np.array([[1.0]], dtype=object))),
        ("arrays/0.npy", lambda content: as_npy(np.load(io.BytesIO(content)) * np.nan)),
    ],
    ids=["cut manifest", "unknown kind", "wrong shape", "pickle", "NaN"],
)
def test_a_model_that_does_not_hold_together_is_refused(model, member, change):
    with pytest.raises(InputError, match="damaged"):
        antlion.load(rewritten(model, member, change))


def test_a_changed_byte_never_changes_the_answers(model, detector, flows, rng):
    sound, refused = model.read_bytes(), 0
    for position in rng.integers(len(sound), size=40):
        model.write_bytes(sound[:position] + bytes([sound[position] ^ 16]) + sound[position + 1 :])
        try:
            assert antlion.load(model).detect(flows).equals(detector.detect(flows))
        except InputError:
            refused += 1
    assert refused > 30
