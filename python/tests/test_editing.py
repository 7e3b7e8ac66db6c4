import pytest
from support import assert_exact, is_same_cluster, make_rows

import akin


@pytest.fixture
def result():
    return akin.cluster(make_rows(), labeler=is_same_cluster)


def get_cluster_ids(result):
    """Returns the clusters of x0, x1 and x2."""
    return [clusters[0] for clusters in result.memberships[:3]]


@pytest.mark.filterwarnings("ignore::akin.StopRuleWarning")
def test_move_binds_a_later_run_until_it_is_undone(result):
    _, second, third = get_cluster_ids(result)
    result.name_cluster(second, "ones")
    result.move(["x3", "x6"], second)
    result.move("x9", second, third)
    result.move("x12")
    expected = [[second], [second], sorted([second, third]), []]
    assert result.memberships[3:13:3] == expected
    assert result.to_frame()["cluster_name"][3] == "ones"
    assert akin.cluster(make_rows(), labeler=is_same_cluster).memberships[3:13:3] == expected
    assert result.list_edits()[::-1] == [result.undo() for _ in range(3)]
    assert_exact(result)


def test_merge_keeps_the_first_id_and_name(result):
    first, second, third = get_cluster_ids(result)
    result.name_cluster(second, "ones")
    result.merge(second, first)
    assert {c.id: (c.size, c.name) for c in result.clusters.values()} == {second: (40, "ones"), third: (20, None)}


def test_split_returns_the_new_cluster_and_takes_row_numbers():
    result = akin.cluster([{"number": i} for i in range(60)], labeler=is_same_cluster, no_id=True)
    first = result.memberships[0][0]
    new_id = result.split(first, [4, 7])
    assert result.memberships[3] == result.memberships[6] == [new_id] != [first]
    assert first in result.clusters


@pytest.mark.filterwarnings("ignore::akin.StopRuleWarning")
def test_correct_binds_and_is_not_another_labeler(result):
    result.correct("x0", "x3", False)
    assert not set(result.memberships[0]) & set(result.memberships[3])
    rerun = akin.cluster(make_rows(), labeler=is_same_cluster)
    assert not set(rerun.memberships[0]) & set(rerun.memberships[3])


def test_contradiction_needs_overrule(result):
    first, second, _ = get_cluster_ids(result)
    result.accept(first)
    with pytest.raises(ValueError, match="x3"):
        result.move("x3", second)
    result.move("x3", second, overrule=True)
    assert result.memberships[3] == [second]


def test_bad_edit_names_its_cause(result):
    with pytest.raises(ValueError, match="x99"):
        result.move("x99", 1)
    with pytest.raises(ValueError, match="77"):
        result.merge(1, 77)
    with pytest.raises(ValueError, match="together"):
        result.correct("x0", "x1", "no")
    with pytest.raises(ValueError, match="undo"):
        result.undo()
    assert_exact(result)


def test_outdated_result_cannot_be_edited(result):
    extended = result.extend(make_rows(63, 60))
    with pytest.raises(ValueError, match="edit the latest"):
        result.move("x0")
    assert extended.list_edits() == []
