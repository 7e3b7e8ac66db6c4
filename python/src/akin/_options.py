"""Keyword options, and their translation to the flags of the akin binary."""

import csv
import io
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypedDict

lazy import numpy as np

from akin._questions import Labeler
from akin._table import Items, Labels, StrPath

type Embeddings = np.typing.ArrayLike | StrPath


class ServerOptions(TypedDict, total=False):
    server: str | None
    token: str | None
    token_file: StrPath | None
    tls: bool | None
    tls_ca: StrPath | None


class FileOptions(TypedDict, total=False):
    encoding: str | None
    separator: str | None
    header_row: int | None
    no_header: bool | None
    sheet: str | None
    rename: Mapping[str, str] | None
    ignore: str | Sequence[str] | None
    null: str | None


class InferenceOptions(ServerOptions, FileOptions, total=False):
    id: str | None
    no_id: bool | None
    clusters: int | None
    memberships: int | tuple[int, int] | None
    min_cluster: int | None
    labels: Labels | None
    block: str | None
    confidence: float | None
    max_error: float | None
    features: str | Sequence[str] | None
    no_features: bool | None
    embeddings: Embeddings | None
    algorithm: str | None
    yes_rates: tuple[float, float] | None
    sample: int | None
    kappa: float | None
    param: Mapping[str, str | float] | None
    seed: int | None


class FitOptions(InferenceOptions, total=False):
    """The flags of `akin fit`, with underscores for hyphens. None means the default."""

    unlisted: Literal["unknown", "no"] | None
    distinct_within: str | None


class RunOptions(InferenceOptions, total=False):
    question: str | None
    set_size: int | None
    reviewer: Labeler | None
    review_budget: int | None
    review_price: tuple[float, float] | None
    review_answers: Items | None
    show: str | Sequence[str] | None
    images: StrPath | None
    repeats: int | None
    in_flight: int | None
    labeler_timeout: float | None
    labeler_name: str | None
    listen: str | None
    share: bool | None
    tls_cert: StrPath | None
    tls_key: StrPath | None
    answers: Items | None
    budget: int | None
    max_cost: float | None
    price: float | tuple[float, float] | None
    no_caps: bool | None
    embed: str | None
    embed_price: float | None
    run: str | None
    withdraw_edited: bool | None
    data: StrPath | None
    no_progress: bool | None


class ClusterOptions(RunOptions, total=False):
    """The flags of `akin solve`, with underscores for hyphens. None means the default."""

    distinct_within: str | None


class LinkOptions(RunOptions, total=False):
    """The flags of `akin link`, with underscores for hyphens. None means the default."""

    second_id: str | None
    second_rename: Mapping[str, str] | None


# Setting a key cancels the earlier value of each option listed for it.
CONFLICTING_OPTIONS = {
    "confidence": ["max_error"],
    "max_error": ["confidence"],
    "no_caps": ["budget", "review_budget", "max_cost"],
    "no_features": ["features", "embeddings", "embed"],
    "features": ["no_features", "embeddings"],
    "embeddings": ["no_features", "features", "embed"],
    "embed": ["no_features", "embeddings"],
}


def validate_options(options: Mapping[str, Any], schema: type) -> dict[str, Any]:
    """Returns `options` without its None values. Raises TypeError for a key that the TypedDict `schema` lacks."""
    if unknown := options.keys() - schema.__annotations__.keys():
        raise TypeError(f"unknown option {min(unknown)!r}: the options are {', '.join(sorted(schema.__annotations__))}")
    return {name: value for name, value in options.items() if value is not None}


def merge_options(earlier: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    given = (name for name, value in changes.items() if value is not None and value is not False)
    cancelled = {other: None for name in given for other in CONFLICTING_OPTIONS.get(name, [])}
    return {name: value for name, value in {**earlier, **cancelled, **changes}.items() if value is not None}


def format_flags(options: Mapping[str, Any]) -> list[str]:
    """Returns one `--name=value` argument for each option, so that no value is read as a flag."""
    return [
        f"--{name.replace('_', '-')}={_format_value(name, value)}"
        for name, value in options.items()
        if value is not False
    ]


def _format_value(name: str, value: Any) -> str:
    match name, value:
        case _, True:
            return "true"
        case "memberships", (minimum, maximum):
            return f"{minimum}-{maximum}"
        case "labeler_timeout", _:
            return f"{value:f}s"
        case "show" | "features" | "ignore", str():
            return _format_list([value])
        case _, str() | os.PathLike():
            return os.fsdecode(value)
        case _, Mapping():
            return _format_list(f"{key}={element}" for key, element in value.items())
        case _, Iterable():
            return _format_list(value)
        case _:
            return str(value)


def _format_list(elements: Iterable[object]) -> str:
    """The binary parses a list flag as one CSV record."""
    record = io.StringIO()
    csv.writer(record, lineterminator="").writerow(elements)
    return record.getvalue()
