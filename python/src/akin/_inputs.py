"""Temporary files that pass in-memory inputs to the akin binary."""

import os
import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

lazy import numpy as np

from akin._options import Embeddings
from akin._table import Table

DIRECTORY_PREFIX = "akin-inputs-"


def read_embeddings(embeddings: Embeddings, item_count: int | None) -> np.typing.NDArray[np.float32] | Path:
    """Returns an absolute path, or a copy of the array. `item_count` is None for items in a file."""
    if isinstance(embeddings, str | os.PathLike):
        return Path(embeddings).absolute()
    try:
        array = np.array(embeddings, dtype=np.float32, order="C")
    except (TypeError, ValueError) as error:
        raise ValueError(f"embeddings must be a two-dimensional array of numbers: {error}") from error
    if array.ndim != 2 or item_count not in (None, len(array)):
        raise ValueError(f"embeddings must have the shape ({item_count or 'items'}, dimensions), not {array.shape}")
    return array


@contextmanager
def write_inputs(options: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """Yields `options` with each table and array replaced by the path of a file that holds it."""
    with tempfile.TemporaryDirectory(prefix=DIRECTORY_PREFIX) as directory:
        paths = {}
        for name, value in options.items():
            if isinstance(value, Table):
                paths[name] = Path(directory, f"{name}.jsonl")
                paths[name].write_text("".join(value.json_lines), encoding="utf-8")
            elif name == "embeddings" and not isinstance(value, Path):
                paths[name] = Path(directory, f"{name}.npy")
                np.save(paths[name], value)
        yield {**options, **paths}


def replace_temporary_paths(message: str) -> str:
    """Replaces each path from write_inputs with its option's name. Line numbers in those files become row numbers."""
    prefix = re.escape(os.path.join(tempfile.gettempdir(), DIRECTORY_PREFIX))
    message, count = re.subn(prefix + r"\w+[/\\](\w+)\.(?:jsonl|npy)", r"\1", message)
    return re.sub(r"\bline (?=\d)", "row ", message) if count else message
