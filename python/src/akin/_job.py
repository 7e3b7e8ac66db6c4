"""The inputs of a stored run, and the name that they give it."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from akin._inputs import read_embeddings
from akin._options import FileOptions, format_flags
from akin._questions import Labeler
from akin._server import Store
from akin._table import Table, read_source

# With the items, these options determine what an answer means.
IDENTITY_OPTIONS = ("question", "show", "id", "no_id", "second_id", "second_rename", *FileOptions.__annotations__)
# These hold tables that a run stores, so a continued run does not pass them again.
IMPORT_OPTIONS = ("answers", "review_answers", "labels")


@dataclass(frozen=True)
class Job:
    run: str
    sources: Mapping[str, Table | Path]
    """The items by parameter name: "items", or "a" and "b" for a link."""
    labeler: Labeler
    options: dict[str, Any]
    store: Store

    def __post_init__(self) -> None:
        for role, labeler in self.labelers.items():
            if not (isinstance(labeler, str) or callable(labeler)):
                raise TypeError(f'{role} must be a function or a spec such as "web", not {type(labeler).__name__}')

    @property
    def labelers(self) -> dict[str, Labeler]:
        """The labeler and any reviewer, by option name."""
        return {"labeler": self.labeler} | (
            {"reviewer": self.options["reviewer"]} if "reviewer" in self.options else {}
        )

    @property
    def is_link(self) -> bool:
        return len(self.sources) == 2


def read_option_inputs(options: dict[str, Any], sources: Iterable[Table | Path]) -> dict[str, Any]:
    """Returns `options` with snapshots of its IMPORT_OPTIONS and `embeddings`. `sources` holds the items."""
    options = options | {name: read_source(options[name], name) for name in IMPORT_OPTIONS if name in options}
    if "embeddings" in options:
        row_counts = [len(source.rows) if isinstance(source, Table) else 0 for source in sources]
        item_count = sum(row_counts) if row_counts and all(row_counts) else None
        options["embeddings"] = read_embeddings(options["embeddings"], item_count)
    return options


def derive_run_name(sources: Mapping[str, Table | Path], options: dict[str, Any]) -> str:
    """Returns a hash of the items' content and the IDENTITY_OPTIONS. The order of a table's rows does not affect it."""
    flags = format_flags({name: options[name] for name in IDENTITY_OPTIONS if name in options})
    digest = hashlib.sha256(json.dumps(flags).encode())
    for parameter, source in sources.items():
        if len(sources) > 1:
            # A linked file's name is the value of its source column.
            digest.update(f"\0{parameter if isinstance(source, Table) else source.name}\0".encode())
        if isinstance(source, Table):
            digest.update("".join(sorted(source.json_lines)).encode())
        elif source.is_dir():
            # Hashing a directory's path lets a run continue when images are added. The binary rejects edited ones.
            digest.update(bytes(source.resolve()))
        else:
            try:
                with source.open("rb") as file:
                    hashlib.file_digest(file, lambda: digest)
            except OSError as error:
                raise ValueError(f"cannot read {parameter} from {source}: {error.strerror}") from error
    return f"python-{digest.hexdigest()[:20]}"
