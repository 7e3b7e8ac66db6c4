import re
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from support import RecordingLabeler, assert_exact, is_same_cluster, make_rows, write_csv_files

import akin
from akin._process import find_binary


def test_pandas_frame_keeps_its_index_and_types():
    frame = pd.DataFrame({"number": range(60), 7: 'a,"b"\n', "missing": pd.NA}, index=[i // 2 for i in range(60)])
    original = frame.copy()
    result = akin.cluster(frame, labeler=lambda a, b: a["number"] % 3 == b["number"] % 3)
    assert_exact(result)
    output = result.to_frame()
    pd.testing.assert_frame_equal(frame, original)
    pd.testing.assert_frame_equal(output[frame.columns], original, check_column_type=False)
    assert list(output.columns[3:]) == ["cluster", "cluster_name", "confidence"]
    assert output["cluster"].tolist() == [clusters[0] for clusters in result.memberships]


def test_polars_frame_gives_a_polars_frame():
    output = akin.cluster(pl.DataFrame(make_rows()), labeler=is_same_cluster).to_frame()
    assert output.dtypes == [pl.String, pl.Int64, pl.Int64, pl.String, pl.Float64]
    assert output["cluster"].value_counts()["count"].to_list() == [20, 20, 20]


@pytest.mark.parametrize("container", [list, np.array, pd.Series, pl.Series, iter])
def test_strings_are_items_with_a_text_column(container):
    texts = [f"{'=<é'[i % 3]} {i}" for i in range(60)]
    result = akin.cluster(container(texts), labeler=lambda a, b: a["text"][0] == b["text"][0])
    assert_exact(result)
    assert list(result.to_frame()["text"]) == texts


@pytest.mark.parametrize("labeler", [is_same_cluster, "truth:truth.csv"])
def test_path_is_read_by_the_binary(labeler):
    write_csv_files()
    result = akin.cluster("items.csv", labeler=labeler)
    assert_exact(result)
    assert result.to_frame(backend="polars").row(1)[:2] == ("x1", "1")


@pytest.mark.parametrize("backend", ["pandas", "polars"])
def test_overlapping_and_unclustered_items_keep_one_row_each(backend):
    def has_common_factor(a, b):
        return any(a["number"] % factor == b["number"] % factor == 0 for factor in (2, 3))

    output = akin.cluster(make_rows(120), labeler=has_common_factor).to_frame(backend=backend)
    assert [len(clusters) for clusters in output["clusters"]] == [2, 0, 1, 1, 1, 0] * 20
    assert pd.isna(output["cluster"][1])


def test_output_never_overwrites_a_column():
    result = akin.cluster(
        [row | {"cluster": "mine", "input_cluster": 1} for row in make_rows()], labeler=is_same_cluster
    )
    output = result.to_frame()
    assert list(output)[2:5] == ["input_input_cluster", "input_cluster", "cluster"]
    assert set(output["input_input_cluster"]) == {"mine"}


def test_key_column_gives_the_ids_unless_no_id(capsys):
    rows = [{"ticket_id": f"T-{i}", "number": i} for i in range(60)]
    assert akin.cluster(rows, labeler=is_same_cluster).ids[0] == "T-0"
    assert capsys.readouterr().err.startswith("Read items: 60 rows")
    assert akin.cluster(rows, labeler=is_same_cluster, no_id=True).ids[0] == "1"


def test_file_options_reach_the_reader():
    Path("items.csv").write_text("n,note,secret\n" + "".join(f"{i},-,s\n" for i in range(60)))
    result = akin.cluster("items.csv", labeler=is_same_cluster, rename={"n": "number"}, ignore="secret", null="-")
    assert_exact(result)
    assert result.to_frame().iloc[0, :2].to_dict() == {"number": "0", "note": ""}


def test_embeddings_are_used_as_features():
    embeddings = np.tile(np.eye(3), (20, 1)) + np.random.default_rng(1).normal(0, 0.05, (60, 3))
    result = akin.cluster(make_rows(), labeler=is_same_cluster, embeddings=np.asfortranarray(embeddings))
    assert_exact(result)
    assert result.summary["features"] == "vectors"


def test_show_hides_other_columns_from_the_function():
    def labeler(a, b):
        assert a.keys() == b.keys() == {"number", "-x, y"}
        return is_same_cluster(a, b)

    rows = [row | {"secret": "s", "-x, y": "z"} for row in make_rows()]
    assert_exact(akin.cluster(rows, labeler=labeler, show=["number", "-x, y"], question="--same?", memberships=(1, 1)))


@pytest.mark.parametrize(
    ("items", "options", "message"),
    [
        ([], {}, "items has no rows"),
        (["a", 7], {}, "items, row 2: expected a string or a dict"),
        (pd.DataFrame({"text": ["a", "b", None]}), {}, "items, row 3: every cell is empty"),
        (pd.DataFrame([[1, 2]], columns=["size", "size"]), {}, "'size'"),
        ([*make_rows(2), {"id": "x0"}], {}, r'^items.*row 3.*"x0"'),
        ([*make_rows(2), {"id": None, "number": 2}], {}, r"^items.*row 3"),
        (make_rows(), {"id": "sku"}, '"sku"'),
        (make_rows(), {"show": "colour"}, '"colour"'),
        (make_rows(), {"embeddings": np.ones((59, 2))}, r"shape \(60, dimensions\), not \(59, 2\)"),
        (make_rows(2), {"embeddings": [[1, 2], [3, np.nan]]}, "^embeddings.*2"),
        (make_rows(), {"budget": -1}, "budget"),
        (make_rows(), {"server": "127.0.0.1:1", "data": "d"}, "data or server"),
        ("absent.csv", {}, "absent.csv"),
    ],
)
def test_invalid_input_is_named_before_any_question(items, options, message):
    labeler = RecordingLabeler()
    with pytest.raises(ValueError, match=message):
        akin.cluster(items, labeler=labeler, **options)
    assert labeler.call_count == 0


def test_wrong_types_raise_type_errors():
    with pytest.raises(TypeError, match="unknown option 'budgte'"):
        akin.cluster(["a", "b"], budgte=3)
    with pytest.raises(TypeError, match="labeler must be"):
        akin.cluster(["a", "b"], labeler=None)
    with pytest.raises(TypeError, match="items must be"):
        akin.cluster({"text": ["a", "b"]})
    assert not Path(".akin").exists()


@pytest.mark.parametrize(("command", "schema"), [("solve", akin.ClusterOptions), ("fit", akin.FitOptions)])
def test_every_option_is_a_flag(command, schema):
    flags = re.findall(
        r"^ +--([a-z-]+)", subprocess.check_output([find_binary(), command, "-h"], text=True), re.MULTILINE
    )
    assert schema.__annotations__.keys() - {flag.replace("-", "_") for flag in flags} == {"token"}
