from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import RecordingLabeler, assert_exact, is_same_cluster, make_rows, write_csv_files

import akin


def test_same_rows_in_any_order_continue_one_run():
    labeler, rows = RecordingLabeler(), [{"number": i} for i in range(60)]
    first = akin.cluster(rows, labeler=labeler)
    second = akin.cluster(rows[::-1], labeler=labeler)
    assert (second.run, second.memberships[::-1]) == (first.run, first.memberships)
    labeler.assert_no_repeated_pair()


@pytest.mark.filterwarnings("ignore::akin.StopRuleWarning")
def test_different_items_or_questions_never_share_a_run():
    edited = [*make_rows(59), {"id": "x59", "number": 60}]
    calls = [(make_rows(), None), (edited, None), (make_rows(61), None), (make_rows(), "Same remainder?")]
    runs = {akin.cluster(rows, labeler=is_same_cluster, question=question, budget=0).run for rows, question in calls}
    assert len(runs) == len(calls)


def test_changed_function_warns_about_stored_answers():
    first = akin.cluster(make_rows(), labeler=lambda a, b: a["number"] % 3 == b["number"] % 3)
    akin.cluster(make_rows(), labeler=lambda a, b: a["number"] % 3 == b["number"] % 3)
    with pytest.warns(akin.MixedLabelersWarning, match=first.run):
        akin.cluster(make_rows(), labeler=lambda a, b: (a["number"] - b["number"]) % 3 == 0)
    akin.cluster(make_rows(), labeler=is_same_cluster, run=first.run)


def test_budget_warns_at_the_caller_and_resume_lifts_it():
    labeler = RecordingLabeler()
    with pytest.warns(akin.StopRuleWarning, match="budget") as warnings:
        partial = akin.cluster(make_rows(), labeler=labeler, budget=20, max_error=0.1)
    assert (warnings[0].filename, labeler.call_count, partial.met) == (__file__, 20, False)
    assert_exact(partial.resume(no_caps=True, confidence=0.95))
    labeler.assert_no_repeated_pair()
    with pytest.raises(ValueError, match="cannot change its question"):
        partial.resume(question="Another?")


@pytest.mark.parametrize("has_ids", [False, True])
def test_extend_keeps_answers_cluster_ids_and_names(has_ids, monkeypatch):
    frame = pd.DataFrame(make_rows(75))[["id", "number"] if has_ids else ["number"]]
    labeler, embeddings = RecordingLabeler(), np.random.default_rng(1).normal(size=(75, 4))
    first = akin.cluster(frame[:60], labeler=labeler, embeddings=embeddings[:60])
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    first.name_cluster(first.memberships[0][0], "--threes")
    with pytest.raises(ValueError, match="embeddings"):
        first.extend(frame[60:])
    extended = first.extend(frame[60:], embeddings=embeddings[60:])
    assert_exact(extended, 75)
    assert extended.memberships[:60] == first.memberships
    assert extended.to_frame()["cluster_name"].dropna().to_dict() == dict.fromkeys(range(0, 75, 3), "--threes")
    labeler.assert_no_repeated_pair()


def test_extend_appends_rows_to_those_of_a_file():
    write_csv_files()
    first = akin.cluster(Path("items.csv"), labeler=is_same_cluster, separator=",")
    extended = first.extend([{"id": f"x{i}", "number": str(i)} for i in range(60, 66)])
    assert_exact(extended, 66)
    assert len(extended.to_frame()) == 66


def test_html_holds_the_items_as_text():
    result = akin.cluster([row | {"text": "<img src=x>"} for row in make_rows()], labeler=is_same_cluster)
    result.name_cluster(1, "<script>")
    html = result._repr_html_()
    assert "&lt;img src=x&gt;" in html
    assert "<img" not in html
    assert "<script" not in html
    result.save_report("report.html")
    assert "&lt;script&gt;" in Path("report.html").read_text(encoding="utf-8")
