from itertools import combinations
from pathlib import Path

import pandas as pd
import pytest
from support import assert_exact, is_same_cluster, make_rows

import akin

ANSWERS = [(a["id"], b["id"], is_same_cluster(a, b)) for a, b in combinations(make_rows(), 2)]


@pytest.mark.parametrize(
    "answers",
    [ANSWERS, pd.DataFrame(ANSWERS, columns=["a", "b", "answer"]), [(a, b) for a, b, is_same in ANSWERS if is_same]],
    ids=["tuples", "frame", "edges"],
)
def test_fit_clusters_answers_and_stores_nothing(answers):
    result = akin.fit(answers, make_rows())
    assert_exact(result)
    assert list(result.to_frame()) == ["id", "number", "cluster", "cluster_name", "confidence"]
    assert list(Path().iterdir()) == []


def test_fit_without_items_lists_the_ids_in_the_answers():
    assert akin.fit(ANSWERS).to_frame()["id"].tolist() == [row["id"] for row in make_rows()]


def test_invalid_answer_names_its_row():
    with pytest.raises(ValueError, match=r"^answers.*row 2.*perhaps"):
        akin.fit([("a", "b", "yes"), ("a", "c", "perhaps")])
    with pytest.raises(ValueError, match=r"^answers.*row 1.*x99"):
        akin.fit([("x0", "x99", True)], make_rows())


def test_cluster_imports_answers():
    result = akin.cluster(make_rows(), labeler=lambda a, b: pytest.fail("every pair is answered"), answers=ANSWERS)
    assert_exact(result)
