from itertools import combinations

import pandas as pd
import pytest
from support import assert_exact, is_same_cluster, make_rows

import akin

LABELS = {"x0": "zero", "x3": "zero", "x1": "one", "x2": "Bob's"}


@pytest.mark.parametrize(
    "labels",
    [LABELS, [(key, [name]) for key, name in LABELS.items()], pd.DataFrame(LABELS.items(), columns=["id", "cluster"])],
    ids=["dict", "tuples", "frame"],
)
def test_labels_name_the_clusters(labels):
    result = akin.cluster(make_rows(), labeler=is_same_cluster, labels=labels)
    assert_exact(result)
    assert result.to_frame()["cluster_name"].tolist() == ["zero", "one", "Bob's"] * 20


def test_labels_bind_a_fit():
    answers = [(a["id"], b["id"], is_same_cluster(a, b)) for a, b in combinations(make_rows(30), 2)]
    result = akin.fit(answers, make_rows(30), labels=LABELS)
    assert result.to_frame()["cluster_name"].tolist() == ["zero", "one", "Bob's"] * 10


def test_resume_takes_labels_once():
    with pytest.warns(akin.StopRuleWarning):
        partial = akin.cluster(make_rows(), labeler=is_same_cluster, budget=20)
    result = partial.resume(labels=LABELS, no_caps=True)
    assert_exact(result)
    result.undo()
    assert result.resume().list_edits() == []


def test_block_keeps_values_apart():
    rows = [row | {"half": row["number"] // 30} for row in make_rows()]
    frame = akin.cluster(rows, labeler=is_same_cluster, block="half").to_frame()
    assert frame.groupby("cluster")["half"].agg(["nunique", "size"]).to_numpy().tolist() == [[1, 10]] * 6


def test_distinct_within_never_asks_about_one_value():
    def check_pair(a, b):
        assert a["shelf"] != b["shelf"]
        return is_same_cluster(a, b)

    rows = [row | {"shelf": row["number"] // 3} for row in make_rows()]
    assert_exact(akin.cluster(rows, labeler=check_pair, distinct_within="shelf"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"block": "country"}, "country"),
        ({"distinct_within": "shop"}, "shop"),
        ({"labels": {"x99": "zero"}}, r"^labels.*x99"),
        ({"labels": [("x0", "zero"), "x1"]}, r"^labels, row 2"),
        ({"labels": [{"id": "x0", "cluster": "zero"}, {"id": None, "cluster": "one"}]}, r"^labels.*row 2"),
        ({"set_size": 65}, "65"),
        ({"review_budget": 5}, "reviewer"),
    ],
)
def test_bad_option_names_its_cause(options, message):
    with pytest.raises(ValueError, match=message):
        akin.cluster(make_rows(), labeler=is_same_cluster, **options)
