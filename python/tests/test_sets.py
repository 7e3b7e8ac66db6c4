import asyncio
from collections import defaultdict
from itertools import batched

import numpy as np
import pandas as pd
import pytest
from support import assert_exact, group_by_name, is_same_cluster, make_rows

import akin
from akin._questions import Question, QuestionCodec
from akin.labeler.v1.labeler_pb2 import VERDICT_NO, VERDICT_UNSURE, VERDICT_YES


def group_by_index(items, names):
    remainders = np.array([item["number"] % 3 for item in items])
    return [np.flatnonzero(remainders == remainder) for remainder in range(3)]


async def group_asynchronously(items, names):
    await asyncio.sleep(0)
    return group_by_name(items, names)


@pytest.mark.parametrize("labeler", [group_by_name, group_by_index, group_asynchronously])
def test_set_function_finds_the_clusters_in_fewer_questions_than_items(labeler):
    result = akin.cluster(make_rows(), labeler=labeler, set_size=8, max_error=0.02)
    assert_exact(result)
    assert result.summary["questions"] < 60 <= result.summary["items_shown"]


def test_proposed_names_are_listed_again_and_reach_the_frame():
    listed_names, sizes = set(), []

    def record_question(items, names):
        listed_names.update(names)
        sizes.append(len(items))
        return group_by_name(items, names)

    result = akin.cluster(make_rows(), labeler=record_question, set_size=6, max_error=0.02)
    assert result.to_frame()["cluster_name"].tolist() == [f"remainder {i % 3}" for i in range(60)]
    assert listed_names == {"remainder 0", "remainder 1", "remainder 2"}
    assert max(sizes) == 6


def test_pair_function_continues_a_run_of_sets():
    with pytest.warns(akin.StopRuleWarning):
        first = akin.cluster(make_rows(), labeler=group_by_name, set_size=8, budget=2)
    assert_exact(akin.cluster(make_rows(), labeler=is_same_cluster, run=first.run, no_caps=True))


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ([[0, 1]], VERDICT_YES),
        ({"x": [1], "y": [1, 0]}, VERDICT_YES),
        ({"x": [0, 0], "y": [1]}, VERDICT_NO),
        ([], VERDICT_NO),
        (None, VERDICT_UNSURE),
        (akin.Grouping([[0]], unsure=[1]), VERDICT_UNSURE),
    ],
)
def test_set_function_answers_a_plain_pair(answer, expected):
    codec, pair = QuestionCodec([7, 3], make_rows(2), takes_sets=True), Question(1, (3, 7), None)
    items = codec.copy_items(pair)
    assert codec.call_function(lambda *arguments: arguments, pair, items) == (make_rows(2), [])
    assert codec.encode_answer(pair, items, answer) == expected


def test_unsure_items_are_stored_as_unsure():
    def skip_first_item(items, names):
        return akin.Grouping(group_by_name(items[1:], names), unsure=items[:1])

    with pytest.warns(akin.StopRuleWarning):
        result = akin.cluster(make_rows(), labeler=skip_first_item, set_size=5, budget=6)
    table = result._job.store.run_command(["runs", "export"], {}, result.run, "answers")
    assert table.count(b",?,") == 6


@pytest.mark.parametrize(
    ("labeler", "message"),
    [
        (lambda items, names: True, "expected a list of groups"),
        (lambda items, names: items, "a group must be a list"),
        (lambda items, names: [[0, 99]], "an index from 0 to"),
        (lambda items, names: [[dict(item) for item in items]], "not a copy"),
        (lambda items, names: {1: items}, "name must be a string"),
        (lambda items, names: akin.Grouping([items], unsure=[0]), "both in a group and in unsure"),
    ],
)
def test_malformed_grouping_names_the_rows(labeler, message):
    with pytest.raises(ValueError, match=rf"for rows \d+.* and \d+: .*{message}"):
        akin.cluster(make_rows(), labeler=labeler, set_size=4)


def make_set_answers():
    rows, random = make_rows(), np.random.default_rng(1)
    sets = (positions for _ in range(4) for positions in batched(random.permutation(60), 10, strict=True))
    answers = defaultdict(list)
    for question, positions in enumerate(sets):
        for name, members in group_by_name([rows[position] for position in positions], []).items():
            for item in members:
                for column, cell in {"question": question, "id": item["id"], "group": name, "name": name}.items():
                    answers[column].append(cell)
    return pd.DataFrame(answers)


def test_fit_reads_set_answers():
    result = akin.fit(make_set_answers(), make_rows(), max_error=0.05)
    assert_exact(result)
    assert result.to_frame()["cluster_name"].tolist() == [f"remainder {i % 3}" for i in range(60)]


def test_set_answer_with_an_unknown_id_names_its_row():
    answers = make_set_answers()
    answers.loc[4, "id"] = "x99"
    with pytest.raises(ValueError, match=r"^answers.*row 5.*x99"):
        akin.fit(answers, make_rows())
