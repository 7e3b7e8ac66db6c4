"""In-memory items and answers."""

import functools
import json
import math
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import narwhals as nw
from narwhals.typing import IntoDataFrame

type StrPath = str | os.PathLike[str]
type Row = dict[str, Any]
type Items = IntoDataFrame | Iterable[str | Mapping[str, Any] | Sequence[Any]] | StrPath
type Labels = Items | Mapping[Any, Any]

ANSWER_COLUMNS = ("a", "b", "answer", "labeler")
SOURCE_COLUMN = "source"


@dataclass(frozen=True)
class Table:
    """A snapshot of the caller's rows, and of their data frame if they came in one."""

    rows: list[Row]
    frame: nw.DataFrame[Any] | None = None
    backend: Any = None
    """The data frame library that the rows came from, as a narwhals Implementation."""

    @functools.cached_property
    def json_lines(self) -> list[str]:
        """The rows as the binary reads them, with every cell as text."""
        return [json.dumps({str(name): _format_cell(cell) for name, cell in row.items()}) + "\n" for row in self.rows]

    def concatenate(self, other: Self) -> Table:
        rows = self.rows + other.rows
        if self.frame is None or other.frame is None or self.backend != other.backend:
            return Table(rows, None, self.backend)
        is_same_schema = self.frame.schema == other.frame.schema
        return Table(rows, nw.concat([self.frame, other.frame]) if is_same_schema else None, self.backend)

    def add_source_column(self, source: str) -> Table:
        """Returns the rows as `akin link` shows them, with `source` in the first column."""
        renames = {SOURCE_COLUMN: f"input_{SOURCE_COLUMN}"}
        rows = [{SOURCE_COLUMN: source} | {renames.get(name, name): row[name] for name in row} for row in self.rows]
        frame = self.frame
        if frame is not None:
            frame = frame.rename(renames) if SOURCE_COLUMN in frame.columns else frame
            frame = frame.with_columns(nw.lit(source).alias(SOURCE_COLUMN))[:, [SOURCE_COLUMN, *frame.columns]]
        return Table(rows, frame, self.backend)


def read_source(source: Labels, parameter: str) -> Table | Path:
    """Returns an absolute path, or a table. `parameter` is the name under which the caller passed `source`."""
    if parameter == "labels" and isinstance(source, Mapping):
        source = list(source.items())
    if isinstance(source, str | os.PathLike):
        return Path(source).absolute()
    native: Any = nw.from_native(source, eager_only=True, allow_series=True, pass_through=True)
    if isinstance(native, nw.Series):
        native = native.alias(native.name or "text").to_frame()
    if isinstance(native, nw.DataFrame):
        table = Table(native.rows(named=True), native.clone(), native.implementation)
    elif isinstance(source, Iterable) and not isinstance(source, Mapping | bytes):
        table = Table([_convert_row(row, number, parameter) for number, row in enumerate(source, 1)])
    else:
        raise TypeError(f"{parameter} must be a data frame, a list or a path, not {type(source).__name__}")
    if not table.rows:
        raise ValueError(f"{parameter} has no rows")
    for number, row in enumerate(table.rows, 1):
        if not any(_format_cell(cell).strip() for cell in row.values()):
            raise ValueError(f"{parameter}, row {number}: every cell is empty; remove the row")
    return table


def _convert_row(row: object, number: int, parameter: str) -> Row:
    match row:
        case Mapping():
            return dict(row)
        case [_, _, *rest] if parameter.endswith("answers") and len(rest) <= 2:
            return dict(zip(ANSWER_COLUMNS, row, strict=False))
        case _ if parameter.endswith("answers"):
            expected = "a dict or a tuple (a, b[, answer[, labeler]])"
        case [item_id, clusters] if parameter == "labels":
            if isinstance(clusters, Iterable) and not isinstance(clusters, str):
                clusters = json.dumps([_format_cell(cluster) for cluster in clusters])
            return {"id": item_id, "cluster": clusters}
        case _ if parameter == "labels":
            expected = "a dict or a tuple (id, cluster)"
        case str():
            return {"text": row}
        case _:
            expected = "a string or a dict"
    raise ValueError(f"{parameter}, row {number}: expected {expected}, not {row!r:.80}")


def _format_cell(cell: object) -> str:
    """Returns the text of `cell`, which is empty for a missing value: None, NaN, or pandas' NA or NaT."""
    if isinstance(cell, str):
        return cell
    if cell is None or (isinstance(cell, float) and math.isnan(cell)):
        return ""
    text = str(cell)
    return "" if text in ("<NA>", "NaT") else text
