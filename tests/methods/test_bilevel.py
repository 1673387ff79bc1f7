import numpy as np
import polars as pl
import pytest

import antlion

SPELLINGS = [
    [
        "Dst_Port",
        "Flow_Duration",
        "Flow_Byts/s",
        "Flow_Pkts/s",
        "Flow_IAT_Std",
        "Fwd_IAT_Tot",
        "Subflow_Fwd_Pkts",
        "Subflow_Bwd_Byts",
    ],
    [
        *("Destination Port", "Flow Duration", "Flow Bytes/s", "Flow Packets/s", "Flow IAT Std", "Fwd IAT Total"),
        *("Subflow Fwd Packets", "Subflow Bwd Bytes"),
    ],
    [
        "dst_port",
        "flow_duration",
        "flow_byts_s",
        "flow_pkts_s",
        "flow_iat_std",
        "fwd_iat_tot",
        "subflow_fwd_pkts",
        "subflow_bwd_byts",
    ],
]


def table(rng, names):
    frame = pl.DataFrame(rng.random((300, len(names) + 2)), ["Src Port", "Idle Mean", *names])
    return frame.with_columns(label=rng.choice(["normal", "dos"], 300))


@pytest.mark.parametrize("names", SPELLINGS)
def test_the_papers_features_are_found_in_any_spelling(rng, names):
    assert antlion.train(table(rng, names), "bilevel").features == names
    assert antlion.train(table(rng, names), "bilevel", as_published=True).features == ["Src Port", *names]


def test_with_too_few_of_them_all_features_are_used(rng):
    assert antlion.train(table(rng, SPELLINGS[0][:7]), "bilevel").features == ["Idle Mean", *SPELLINGS[0][:7]]


def test_a_feature_dropped_as_a_copy_is_taken_from_its_original(rng):
    frame = table(rng, SPELLINGS[0]).select(pl.col("Subflow_Fwd_Pkts").alias("Tot_Fwd_Pkts"), pl.all())
    assert antlion.train(frame, "bilevel").features[0] == "Tot_Fwd_Pkts"


def test_each_level_is_measured(flows):
    detector = antlion.train(flows[::2], "bilevel", test_share=0, iterations=3)
    test = flows[1::2].with_columns(pl.col("label").shift(30).fill_null("scan"))
    truth, predicted = test["label"].to_numpy(), detector.predict(test)
    metrics, caught = antlion.evaluate(detector, test), (truth != "benign") & (predicted != "benign")
    assert metrics["level_1"]["accuracy"] == pytest.approx(np.mean((truth == "benign") == (predicted == "benign")))
    assert metrics["level_2"]["accuracy"] == pytest.approx(np.mean(truth[caught] == predicted[caught]))
    assert 0.7 < metrics["accuracy"] < metrics["level_1"]["accuracy"] < 1


def test_several_normal_classes_keep_their_names(flows):
    detector = antlion.train(flows, "bilevel", normal=["benign", "upload"], iterations=3)
    assert detector.metrics["per_class"]["upload"]["recall"] > 0.9
    assert detector.detect(flows.filter(label="upload"))["score"].mean() < 0.1
