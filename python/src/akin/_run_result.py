"""The result of a stored run, which can be continued."""

import dataclasses
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Unpack

lazy import numpy as np

from akin._editing import EditableResult
from akin._job import IDENTITY_OPTIONS, IMPORT_OPTIONS, read_option_inputs
from akin._options import ClusterOptions, FileOptions, ServerOptions, merge_options, validate_options
from akin._questions import Labeler
from akin._solve import solve_job
from akin._table import Items, StrPath, Table, read_source

FIXED_OPTIONS = frozenset(("run", "data", *IDENTITY_OPTIONS, *ServerOptions.__annotations__))


class RunResult(EditableResult):
    """A result whose answers are stored under the name `run`. Cluster ids and names persist as it continues."""

    def resume(self, *, labeler: Labeler | None = None, **options: Unpack[ClusterOptions]) -> RunResult:
        """Continues from the stored answers, with any `labeler` and `options` in place of the earlier ones."""
        return self._continue_run(self._job.sources, labeler, self._read_changes(options, self._job.sources))

    def extend(self, items: Items, *, labeler: Labeler | None = None, **options: Unpack[ClusterOptions]) -> RunResult:
        """Appends `items` and continues. `embeddings` holds the vectors of the new items only."""
        if self._job.is_link:
            raise ValueError(
                f"extend cannot add to a link: pass both complete tables to akin.link with run={self.run!r}"
            )
        earlier_items, new_items = self._job.sources["items"], read_source(items, "items")
        if isinstance(new_items, Path) or (isinstance(earlier_items, Path) and earlier_items.is_dir()):
            raise ValueError(
                "extend appends in-memory rows to a table: "
                f"for a file or a directory, pass the complete one to akin.cluster with run={self.run!r}"
            )
        changes = self._read_changes(options, {"items": new_items})
        earlier_vectors, new_vectors = self._job.options.get("embeddings"), changes.get("embeddings")
        if earlier_vectors is not None or new_vectors is not None:
            if not isinstance(earlier_vectors, np.ndarray) or not isinstance(new_vectors, np.ndarray):
                raise ValueError("embeddings must be given as an array for both the earlier and the new items")
            if earlier_vectors.shape[1] != new_vectors.shape[1]:
                raise ValueError(f"embeddings must have {earlier_vectors.shape[1]} columns, not {new_vectors.shape[1]}")
            changes["embeddings"] = np.concatenate([earlier_vectors, new_vectors])
        if isinstance(earlier_items, Path):
            defaults = {"images": self._job.options.get("images", earlier_items.parent)}
            changes = defaults | dict.fromkeys(FileOptions.__annotations__) | changes
        return self._continue_run({"items": self._table.concatenate(new_items)}, labeler, changes)

    def name_cluster(self, cluster_id: int, name: str | None) -> None:
        """Names a cluster, here and in the stored run. None removes its name."""
        if cluster_id not in self.clusters:
            raise ValueError(f"the result has no cluster {cluster_id!r}")
        name = (name or "").strip()
        self._job.store.run_command(["runs", "name"], {}, self.run, cluster_id, name)
        self.clusters[cluster_id] = dataclasses.replace(self.clusters[cluster_id], name=name or None)

    def save_report(self, path: StrPath) -> None:
        """Writes the results page of the stored run's latest result, as one HTML file."""
        self._job.store.run_command(["runs", "export"], {"out": Path(path).absolute()}, self.run, "report")

    @staticmethod
    def _read_changes(options: ClusterOptions, sources: Mapping[str, Table | Path]) -> dict[str, Any]:
        if fixed := options.keys() & FIXED_OPTIONS:
            raise ValueError(f"a run cannot change its {min(fixed)}: call akin.cluster to start another")
        return {**options, **read_option_inputs(validate_options(options, ClusterOptions), sources.values())}

    def _continue_run(
        self, sources: Mapping[str, Table | Path], labeler: Labeler | None, changes: dict[str, Any]
    ) -> RunResult:
        options = merge_options(self._job.options | dict.fromkeys(IMPORT_OPTIONS), changes)
        labeler = self._job.labeler if labeler is None else labeler
        job = dataclasses.replace(self._job, sources=sources, labeler=labeler, options=options)
        return RunResult(solve_job(job))
