"""Runs `akin solve` or `akin link` against a server, while this process shows progress and calls labeler functions."""

import functools
import json
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from typing import Any

import grpc

from akin._client import RpcError, RunClient
from akin._errors import AkinError, MixedLabelersWarning, warn_caller
from akin._inputs import write_inputs
from akin._job import Job
from akin._labeler import DEFAULT_CONCURRENCY, STEP_SECONDS, FunctionLabeler, derive_labeler_name
from akin._process import Process, print_message
from akin._progress import ProgressBar
from akin._questions import QuestionCodec
from akin._server import serve_store
from akin._table import Table

# The name under which the oracle stores the answer of a corrected pair.
CORRECTION_LABELER = "corrected"
START_POLL_SECONDS = 0.01
PROGRESS_INTERVAL_SECONDS = 0.2


@dataclass(frozen=True)
class Solution:
    job: Job
    summary: dict[str, Any]
    """What `akin solve --json` prints."""
    table: Table
    indices: list[int]
    """The oracle's index of each row of `table`."""


def solve_job(job: Job, *, warn_on_other_labelers: bool = False) -> Solution:
    specs = {role: labeler if isinstance(labeler, str) else "none" for role, labeler in job.labelers.items()}
    options = job.options | specs | {"run": job.run, "json": True, "no_progress": True}
    has_function = any(map(callable, job.labelers.values()))
    if has_function:
        # A function's signature depends on the set size, so it must not come from the stored run or another labeler.
        options.setdefault("set_size", 2)
    if isinstance(next(iter(job.sources.values())), Table):
        options.setdefault("images", ".")
    with (
        serve_store(job.store) as server,
        RunClient(server, job.run) as client,
        write_inputs({**options, **job.sources}) as flags,
    ):
        if has_function and client.get_progress() is not None:
            raise AkinError(f"run {job.run!r} is under way: wait for it, or stop it with `akin runs cancel`")
        if warn_on_other_labelers and callable(job.labeler):
            _check_stored_labelers(client, job.labeler)
        paths = [flags.pop(parameter) for parameter in job.sources]
        arguments = server.format_arguments(["link" if job.is_link else "solve"], flags, *paths)
        uses_terminal = "terminal" in specs.values()
        with Process(arguments, server.environment, None if uses_terminal else print_message) as process:
            supervisor = _Supervisor(job, client, process, hides_progress=uses_terminal)
            supervisor.supervise_run()
            summary = json.loads(process.read_output())
        return Solution(job, summary, supervisor.table, supervisor.indices)


def _check_stored_labelers(client: RunClient, function: Callable[..., Any]) -> None:
    ledger, name = client.get_ledger(), derive_labeler_name(function)
    own_names = (name, CORRECTION_LABELER)
    other_count = sum(other.answers for other in ledger.labelers if other.name not in own_names) - ledger.review_answers
    if other_count > 0:
        message = (
            f"run {ledger.run!r} reuses {other_count} answers from another labeler, or an earlier version of this "
            f"function. To start afresh, pass a new question= or run=. To accept them, pass run={ledger.run!r}"
        )
        warn_caller(MixedLabelersWarning(message))


class _Supervisor:
    def __init__(self, job: Job, client: RunClient, process: Process, *, hides_progress: bool) -> None:
        self._job, self._client, self._process = job, client, process
        self._hides_progress = hides_progress or bool(job.options.get("no_progress"))
        self._has_started = False

    @functools.cached_property
    def table(self) -> Table:
        """The run's items: the caller's own rows, unless some came from a file."""
        match list(self._job.sources.values()):
            case [Table() as table]:
                return table
            case [Table() as a, Table() as b]:
                return a.add_source_column("a").concatenate(b.add_source_column("b"))
            case _:
                return Table(self._client.list_rows(self._job.options.get("id", "id")))

    @functools.cached_property
    def indices(self) -> list[int]:
        return self._client.list_indices()

    def supervise_run(self) -> None:
        """Returns when the run has ended. An interrupt cancels it, which makes the process write the result so far."""
        try:
            while not self._has_started:
                if self._process.wait_for_exit(START_POLL_SECONDS):
                    return
                with suppress(RpcError):  # The process reports a server that it cannot reach.
                    self._has_started = self._client.get_progress() is not None
            with ExitStack() as stack:
                self._follow_run([stack.enter_context(closing(labeler)) for labeler in self._create_labelers()])
        except KeyboardInterrupt:
            if not self._has_started:
                raise
            self._client.cancel_run()

    def _create_labelers(self) -> list[FunctionLabeler]:
        functions = {role: labeler for role, labeler in self._job.labelers.items() if callable(labeler)}
        if not functions:
            return []
        rows = self.table.rows
        if shown_columns := {name.casefold() for name in self._client.get_ledger().show}:
            rows = [{name: row[name] for name in row if str(name).strip().casefold() in shown_columns} for row in rows]
        codec = QuestionCodec(self.indices, rows, takes_sets=self._job.options.get("set_size", 2) > 2)
        concurrency = self._job.options.get("in_flight", DEFAULT_CONCURRENCY)
        return [
            FunctionLabeler(function, self._client, codec, concurrency, is_reviewer=role == "reviewer")
            for role, function in functions.items()
        ]

    def _follow_run(self, labelers: list[FunctionLabeler]) -> None:
        is_labeling, next_update_time = bool(labelers), 0.0
        with ProgressBar(unit=" questions", leave=False, disable=self._hides_progress) as bar:
            while not self._process.wait_for_exit(0 if is_labeling else PROGRESS_INTERVAL_SECONDS):
                try:
                    # So that neither delays the other, only the first labeler waits, and only if the reviewer is idle.
                    timeout = STEP_SECONDS if all(labeler.is_idle for labeler in labelers[1:]) else 0
                    states = [labeler.run_step(0 if index else timeout) for index, labeler in enumerate(labelers)]
                    is_labeling = any(states)
                    if not self._hides_progress and time.monotonic() >= next_update_time:
                        bar.show_progress(self._client.get_progress())
                        next_update_time = time.monotonic() + PROGRESS_INTERVAL_SECONDS
                except RpcError as error:
                    # The process decides how long to wait for an unavailable server.
                    if error.code != grpc.StatusCode.UNAVAILABLE:
                        raise
                    for labeler in labelers:
                        labeler.close_session()
                    self._process.wait_for_exit(PROGRESS_INTERVAL_SECONDS)
