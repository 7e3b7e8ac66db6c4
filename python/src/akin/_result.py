"""A clustering, and its views as a data frame and as HTML."""

import importlib.util
from dataclasses import dataclass
from html import escape
from typing import Any, Literal, cast

import narwhals as nw

from akin._errors import StopRuleWarning, warn_caller
from akin._table import Table

MAX_DISPLAYED_CLUSTERS = 20
MAX_DISPLAYED_CHARACTERS = 100


@dataclass(frozen=True)
class Cluster:
    id: int
    size: int
    name: str | None
    typical: tuple[str, ...]
    """The ids of a few members that represent the cluster."""


class Result:
    """The clusters of each item. `ids`, `memberships` and `confidence` are in the order of the input."""

    ids: list[str]
    """Each item's id as text, or its row number from 1 if the items have no id column."""
    memberships: list[list[int]]
    """The ids of each item's clusters, ascending. An item may have none, or several."""
    confidence: list[float | None]
    """The probability that each item's whole membership set is right, or None if the algorithm gives none."""
    clusters: dict[int, Cluster]
    met: bool
    """Whether the stop rule was met. `summary["reason"]` says why the run stopped."""
    summary: dict[str, Any]
    """What `akin solve --json` prints, without `result` and `clusters`."""

    def __init__(self, summary: dict[str, Any], table: Table | None) -> None:
        self._load_summary(summary)
        self._table = table or Table([{"id": item_id} for item_id in self.ids])
        if not self.met:
            warn_caller(StopRuleWarning(f"the stop rule was not met: {summary['reason']}"))

    def _load_summary(self, summary: dict[str, Any]) -> None:
        placements = summary.pop("result")
        self.ids = [placement["id"] for placement in placements]
        self.memberships = [placement["clusters"] for placement in placements]
        self.confidence = [placement["confidence"] for placement in placements]
        self.clusters = {
            cluster["id"]: Cluster(cluster["id"], cluster["size"], cluster.get("name"), (*cluster.get("typical", ()),))
            for cluster in summary.pop("clusters")
        }
        self.met, self.summary = summary["met"], summary

    def to_frame(self, *, backend: Literal["pandas", "polars"] | None = None) -> Any:
        """Returns the items, a row each, with the columns `cluster`, `cluster_name` and `confidence`.

        `cluster` is the item's lowest cluster id, or null. If any item is in several clusters, the column `clusters`
        lists them all. An input column with one of these names gets the prefix `input_`. `backend` defaults to the
        library of the input frame, or else to pandas if it is installed and to Polars if not.
        """
        first_ids = [ids[0] if ids else None for ids in self.memberships]
        columns: dict[str, tuple[list[Any], Any]] = {
            "cluster": (first_ids, nw.Int64),
            "cluster_name": ([None if i is None else self.clusters[i].name for i in first_ids], nw.String),
            "confidence": (self.confidence, nw.Float64),
        }
        if any(len(ids) > 1 for ids in self.memberships):
            columns["clusters"] = ([list(ids) for ids in self.memberships], None)
        frame = self._build_frame(backend)
        for name in columns.keys() & frame.columns:
            free_name = name
            while free_name in frame.columns:
                free_name = "input_" + free_name
            frame = frame.rename({name: free_name})
        return frame.with_columns(
            _build_series(frame, name, values, dtype) for name, (values, dtype) in columns.items()
        ).to_native()

    def _build_frame(self, backend: Literal["pandas", "polars"] | None) -> nw.DataFrame[Any]:
        frame, rows = self._table.frame, self._table.rows
        if frame is not None and backend in (None, frame.implementation.value):
            return frame
        columns = {name: [row.get(name) for row in rows] for name in {name: None for row in rows for name in row}}
        default: Any = self._table.backend or ("pandas" if importlib.util.find_spec("pandas") else "polars")
        return nw.from_dict(columns, backend=backend or default)

    def __repr__(self) -> str:
        return f"<akin.{type(self).__name__}: {self._describe_outcome()}>"

    def _describe_outcome(self) -> str:
        counts = (
            f"{len(self.ids):,} items in {len(self.clusters):,} clusters from {self.summary['questions']:,} answers"
        )
        return f"{counts}; {self.summary['reason']}"

    def _repr_html_(self) -> str:
        rows_by_id = dict(zip(self.ids, self._table.rows, strict=True))
        largest = sorted(self.clusters.values(), key=lambda cluster: -cluster.size)[:MAX_DISPLAYED_CLUSTERS]
        body = ""
        for cluster in largest:
            texts = (" | ".join(map(str, rows_by_id[item_id].values())) for item_id in cluster.typical)
            members = "<br>".join(escape(text[:MAX_DISPLAYED_CHARACTERS]) for text in texts)
            cells = f"<td>{cluster.id}</td><td>{escape(cluster.name or '')}</td><td>{cluster.size:,}</td>"
            body += f'<tr>{cells}<td style="text-align: left">{members}</td></tr>'
        if omitted_count := len(self.clusters) - len(largest):
            body += f'<tr><td colspan="4">and {omitted_count:,} smaller clusters</td></tr>'
        header = "<tr><th>Cluster</th><th>Name</th><th>Size</th><th>Typical members</th></tr>"
        # The classes keep MathJax from typesetting dollar signs in the items.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p>{escape(self._describe_outcome())}</p>'
            f"<table>{header}{body}</table></div>"
        )


def _build_series(frame: nw.DataFrame[Any], name: str, values: list[Any], dtype: Any) -> nw.Series[Any]:
    if not frame.implementation.is_pandas():
        return nw.new_series(name, values, dtype, backend=frame.implementation)
    # For pandas, narwhals chooses NumPy types, which cannot hold a null integer.
    pandas_dtype = {nw.Int64: "Int64", nw.String: "string", nw.Float64: "float64", None: "object"}[dtype]
    series = nw.get_native_namespace(frame).Series(values, frame.to_native().index, pandas_dtype, name)
    return cast(nw.Series[Any], nw.from_native(series, series_only=True))
