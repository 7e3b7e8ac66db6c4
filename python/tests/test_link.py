from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

import akin

NAMES = [f"{color} {animal}" for color in ("red", "green", "blue", "black") for animal in ("fox", "heron", "lynx")]
A_ROWS = [{"id": i, "name": name, "key": i} for i, name in enumerate(NAMES)]
B_ROWS = [{"id": i, "name": name.title() + " Ltd", "key": 11 - i} for i, name in enumerate(reversed(NAMES))]


def is_same_key(a, b):
    return str(a["key"]) == str(b["key"])


def assert_linked(result):
    assert result.memberships[:12] == result.memberships[:11:-1]
    assert [cluster.size for cluster in result.clusters.values()] == [2] * 12


@pytest.mark.parametrize("convert", [list, pd.DataFrame, pl.DataFrame])
def test_link_matches_rows_and_passes_the_row_of_a_first(convert):
    sources = set()

    def record_sources(a, b):
        sources.add((a["source"], b["source"]))
        return a["key"] == b["key"]

    result = akin.link(convert(A_ROWS), convert(B_ROWS), labeler=record_sources)
    assert_linked(result)
    assert sources == {("a", "b")}
    assert (result.ids[0], result.ids[12]) == ("a:0", "b:0")
    frame = result.to_frame()
    assert list(frame.columns) == ["source", "id", "name", "key", "cluster", "cluster_name", "confidence"]
    assert list(frame["source"]) == ["a"] * 12 + ["b"] * 12


def test_link_keeps_unmatched_columns_and_an_input_source_column():
    a, b = pd.DataFrame(A_ROWS).assign(source="crm"), pd.DataFrame(B_ROWS).assign(country="FR")
    frame = akin.link(a, b, labeler=is_same_key).to_frame()
    assert (frame["input_source"].count(), frame["country"].count(), frame["source"].nunique()) == (12, 12, 2)


def test_link_reads_files_and_renames_the_second():
    pd.DataFrame(A_ROWS).to_csv("crm.csv", index=False)
    pd.DataFrame(B_ROWS).rename(columns={"key": "code"}).to_csv("billing.csv", index=False)
    result = akin.link("crm.csv", Path("billing.csv"), labeler=is_same_key, second_rename={"code": "key"})
    assert_linked(result)
    assert set(result.to_frame()["source"]) == {"crm", "billing"}


def test_link_resumes_with_embeddings_and_can_be_edited():
    vectors = np.eye(12)[[row["key"] for row in A_ROWS + B_ROWS]]
    with pytest.warns(akin.StopRuleWarning):
        partial = akin.link(A_ROWS, B_ROWS, labeler=is_same_key, embeddings=vectors, budget=2)
    result = partial.resume(no_caps=True)
    assert_linked(result)
    result.correct("a:0", "b:11", False)
    assert not set(result.memberships[0]) & set(result.memberships[23])
    with pytest.raises(ValueError, match=r"akin\.link with run="):
        result.extend(A_ROWS)


@pytest.mark.filterwarnings("ignore::akin.StopRuleWarning")
def test_different_splits_of_the_same_rows_never_share_a_run():
    rows = [{"name": name} for name in sorted(NAMES)]
    runs = {akin.link(rows[:count], rows[count:], labeler=is_same_key, budget=0).run for count in (5, 6)}
    assert len(runs) == 2


def test_bad_input_names_the_table():
    with pytest.raises(ValueError, match=r"^b, row 2"):
        akin.link(A_ROWS, ["x", 7], labeler=is_same_key)
    with pytest.raises(ValueError, match=r"^b.*row 13"):
        akin.link(A_ROWS, [*B_ROWS, B_ROWS[0]], labeler=is_same_key)
    with pytest.raises(ValueError, match=r"shape \(24, dimensions\)"):
        akin.link(A_ROWS, B_ROWS, labeler=is_same_key, embeddings=np.eye(12))
