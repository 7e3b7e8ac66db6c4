import pytest
from support import RecordingLabeler, group_by_name, is_same_cluster, make_rows

import akin

pytestmark = pytest.mark.filterwarnings("ignore::akin.StopRuleWarning")


def skip_first_rows(a, b):
    return None if min(a["number"], b["number"]) < 3 else is_same_cluster(a, b)


def test_reviewer_is_asked_what_the_labeler_cannot_answer():
    reviewer = RecordingLabeler()
    result = akin.cluster(make_rows(), labeler=skip_first_rows, reviewer=reviewer, review_budget=80, max_error=0.01)
    assert any(min(pair) < 3 for pair in reviewer.pairs)
    assert 0 < result.summary["review_questions"] == reviewer.call_count <= 80
    # The reviewer's stored answers must not raise MixedLabelersWarning.
    assert akin.cluster(make_rows(), labeler=skip_first_rows, max_error=0.01).run == result.run


def test_asynchronous_reviewer_of_sets_joins_a_stored_run():
    sets = []

    async def review_set(items, names):
        sets.append(items)
        return group_by_name(items, names)

    def skip_items(items, names):
        groups = group_by_name([item for item in items if item["number"] >= 12], names)
        return akin.Grouping(groups, unsure=[item for item in items if item["number"] < 12])

    first = akin.cluster(make_rows(), labeler=skip_items, reviewer=review_set, review_budget=0, set_size=4)
    assert sets == []
    result = first.resume(review_budget=40)
    assert 0 < len(sets) == result.summary["review_questions"] <= 40


def test_reviewer_exception_surfaces_and_keeps_the_answers():
    reviewer = RecordingLabeler(fail_at=3, exception=ZeroDivisionError())
    with pytest.raises(ZeroDivisionError):
        akin.cluster(make_rows(), labeler=skip_first_rows, reviewer=reviewer, max_error=0.01)
    assert akin.cluster(make_rows(), labeler=skip_first_rows, budget=0).summary["review_questions"] == 2


def test_reviewer_must_be_a_function_or_a_spec():
    with pytest.raises(TypeError, match="reviewer must be"):
        akin.cluster(make_rows(), labeler=is_same_cluster, reviewer=7)
