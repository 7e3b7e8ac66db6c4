"""Binding edits of a stored run's result."""

import json
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, SupportsIndex

lazy import numpy as np

from akin._client import RunClient
from akin._result import Result
from akin._server import serve_store
from akin._solve import Solution
from akin.solver.v1 import edit_pb2

type ItemId = str | SupportsIndex


class EditableResult(Result):
    """Each edit is stored as a constraint on the run `run`, asks nothing, and updates this result in place.

    An edit that contradicts an earlier one raises ValueError, unless `overrule` is true.
    """

    def __init__(self, solution: Solution) -> None:
        super().__init__(solution.summary, solution.table)
        self._job, self._indices = solution.job, solution.indices
        self.run = solution.job.run

    def move(self, item_ids: ItemId | Iterable[ItemId], *cluster_ids: int, overrule: bool = False) -> None:
        """Puts one item, or several, in exactly the clusters `cluster_ids`, or in none."""
        self._apply_edit(overrule, move=edit_pb2.Move(items=_format_ids(item_ids), clusters=cluster_ids))

    def merge(self, *cluster_ids: int, overrule: bool = False) -> None:
        """Makes two or more clusters one, with the id and name of the first."""
        self._apply_edit(overrule, merge=edit_pb2.Merge(clusters=cluster_ids))

    def split(self, cluster_id: int, item_ids: ItemId | Iterable[ItemId], *, overrule: bool = False) -> int:
        """Starts a cluster with these members of `cluster_id`, and returns its id. The others are placed again."""
        split = edit_pb2.Split(cluster=cluster_id, items=_format_ids(item_ids))
        return self._apply_edit(overrule, split=split).new_cluster

    def accept(self, *cluster_ids: int, overrule: bool = False) -> None:
        """Keeps the present members of these clusters in them."""
        self._apply_edit(overrule, accept=edit_pb2.Acceptance(clusters=cluster_ids))

    def correct(self, a: ItemId, b: ItemId, together: bool | np.bool, *, overrule: bool = False) -> None:
        """States whether the items `a` and `b` share a cluster, in place of the answers on that pair."""
        if together not in (True, False):
            raise ValueError(f"together must be True or False, not {together!r}")
        self._apply_edit(overrule, correct=edit_pb2.Correction(a=str(a), b=str(b), together=bool(together)))

    def undo(self) -> str:
        """Withdraws the run's last edit, and returns its description. Naming a cluster is not an edit."""
        with self._open_edit() as client:
            return client.undo_edit()

    def list_edits(self) -> list[str]:
        """Returns a description of each standing edit, oldest first."""
        with serve_store(self._job.store) as server, RunClient(server, self.run) as client:
            return client.list_edits()

    def _apply_edit(self, overrule: bool, **edit: Any) -> edit_pb2.EditRunResponse:
        with self._open_edit() as client:
            return client.edit_run(edit_pb2.EditRunRequest(run=self.run, overrule=overrule, wait=True, **edit))

    @contextmanager
    def _open_edit(self) -> Iterator[RunClient]:
        """Yields a client, and reloads the stored result after the block."""
        with serve_store(self._job.store) as server, RunClient(server, self.run) as client:
            if client.list_indices() != self._indices:
                raise ValueError(f"the rows of run {self.run!r} have changed since this result: edit the latest one")
            yield client
            summary = json.loads(server.run_command(["runs", "show"], {"json": True}, self.run))
            with tempfile.TemporaryDirectory() as directory:
                path = Path(directory, "result.json")
                server.run_command(["runs", "export"], {"out": path}, self.run)
                self._load_summary(summary | {"result": json.loads(path.read_bytes())})


def _format_ids(item_ids: ItemId | Iterable[ItemId]) -> list[str]:
    if isinstance(item_ids, Iterable) and not isinstance(item_ids, str):
        return [str(item_id) for item_id in item_ids]
    return [str(item_ids)]
