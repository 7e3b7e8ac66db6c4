"""The gRPC calls on one run."""

import queue
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

import grpc

from akin._errors import AkinError
from akin._server import Store
from akin._table import Row
from akin.oracle.v1 import ask_pb2, items_pb2, ledger_pb2, oracle_pb2_grpc, queue_pb2
from akin.solver.v1 import edit_pb2, edit_pb2_grpc, run_pb2, solver_pb2, solver_pb2_grpc

MAX_MESSAGE_BYTES = 32 << 20
SUBMIT_TIMEOUT_SECONDS = 60
INPUT_ERROR_CODES = (grpc.StatusCode.INVALID_ARGUMENT, grpc.StatusCode.NOT_FOUND, grpc.StatusCode.FAILED_PRECONDITION)


class RpcError(AkinError):
    """A failed call. It is distinct from grpc.RpcError, which a labeler function may raise too."""

    def __init__(self, cause: grpc.RpcError) -> None:
        super().__init__(cause.details())
        self.code = cause.code()


@contextmanager
def _convert_errors(*ignored_codes: grpc.StatusCode) -> Iterator[None]:
    try:
        yield
    except grpc.RpcError as error:
        if error.code() not in ignored_codes:
            raise RpcError(error) from None


@contextmanager
def _convert_edit_errors() -> Iterator[None]:
    try:
        yield
    except grpc.RpcError as error:
        raise ValueError(error.details()) if error.code() in INPUT_ERROR_CODES else RpcError(error) from None


def _open_channel(store: Store) -> grpc.Channel:
    address = store.flags["server"].partition(",")[0].strip()
    is_loopback = address.startswith(("127.", "localhost:", "[::1]:"))
    options = [("grpc.max_receive_message_length", MAX_MESSAGE_BYTES), ("grpc.enable_http_proxy", int(not is_loopback))]
    if authorities := store.flags.get("tls_ca"):
        return grpc.secure_channel(address, grpc.ssl_channel_credentials(Path(authorities).read_bytes()), options)
    if store.flags.get("tls"):
        return grpc.secure_channel(address, grpc.ssl_channel_credentials(), options)
    return grpc.insecure_channel(address, options)


class RunClient:
    def __init__(self, store: Store, run: str) -> None:
        token = store.read_token()
        self._metadata = (("authorization", f"Bearer {token}"),) if token else ()
        self._run = run
        self._channel = _open_channel(store)
        self._oracle = oracle_pb2_grpc.OracleServiceStub(self._channel)
        self._solver = solver_pb2_grpc.SolverServiceStub(self._channel)
        self._editor = edit_pb2_grpc.EditServiceStub(self._channel)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._channel.close()

    def get_progress(self) -> run_pb2.Progress | None:
        """Returns None unless the run is under way."""
        with _convert_errors(grpc.StatusCode.NOT_FOUND):
            run = self._solver.GetRun(solver_pb2.GetRunRequest(run=self._run), metadata=self._metadata).run
            if run.state == run_pb2.RUN_STATE_RUNNING:
                return run.progress
        return None

    def cancel_run(self) -> None:
        with _convert_errors():
            self._solver.CancelRun(solver_pb2.CancelRunRequest(run=self._run), metadata=self._metadata)

    def edit_run(self, request: edit_pb2.EditRunRequest) -> edit_pb2.EditRunResponse:
        with _convert_edit_errors():
            return self._editor.EditRun(request, metadata=self._metadata)

    def undo_edit(self) -> str:
        request = edit_pb2.UndoEditRequest(run=self._run, wait=True)
        with _convert_edit_errors():
            return self._editor.UndoEdit(request, metadata=self._metadata).description

    def list_edits(self) -> list[str]:
        request = edit_pb2.ListEditsRequest(run=self._run)
        with _convert_edit_errors():
            return list(self._editor.ListEdits(request, metadata=self._metadata).descriptions)

    def get_ledger(self) -> ledger_pb2.Ledger:
        """Returns an empty ledger if the run does not exist."""
        with _convert_errors(grpc.StatusCode.NOT_FOUND):
            return self._oracle.GetLedger(ledger_pb2.GetLedgerRequest(run=self._run), metadata=self._metadata).ledger
        return ledger_pb2.Ledger()

    def list_indices(self) -> list[int]:
        """Returns the index by which questions refer to each item, in the order of the input."""
        return [item.index for batch in self._list_items(items_pb2.ITEM_VIEW_IDS) for item in batch.items]

    def list_rows(self, id_column: str) -> list[Row]:
        """Returns the stored items, in the order of the input."""
        batches = self._list_items(items_pb2.ITEM_VIEW_UNSPECIFIED)
        columns, has_ids = list(batches[0].columns), not batches[0].ledger.row_number_ids
        return [
            ({id_column: item.id} if has_ids else {}) | dict(zip(columns, item.values, strict=True))
            for batch in batches
            for item in batch.items
        ]

    def _list_items(self, view: items_pb2.ItemView.ValueType) -> list[items_pb2.ListItemsResponse]:
        request = items_pb2.ListItemsRequest(run=self._run, view=view)
        with _convert_errors():
            return list(self._oracle.ListItems(request, metadata=self._metadata))

    @contextmanager
    def open_session(self, labeler_name: str, *, is_reviewer: bool) -> Iterator[str]:
        """Yields the id of a labeler session. Its unanswered leases are released when the block ends."""
        traits = ask_pb2.LabelerTraits(name=labeler_name, reviewer=is_reviewer)
        start = queue_pb2.LabelStart(run=self._run, labeler=traits, pull=True)
        requests: queue.SimpleQueue[queue_pb2.LabelRequest | None] = queue.SimpleQueue()
        requests.put(queue_pb2.LabelRequest(start=start))
        responses = self._oracle.Label(iter(requests.get, None), metadata=self._metadata)
        try:
            with _convert_errors():
                session = next(responses).session
            yield session
        finally:
            requests.put(None)
            responses.cancel()

    def lease_questions(self, session: str, labeler_name: str, limit: int, timeout: float) -> queue_pb2.LeaseResponse:
        """Returns no questions once a cap is reached."""
        request = queue_pb2.LeaseRequest(run=self._run, session=session, labeler=labeler_name, limit=limit, packed=True)
        request.wait.FromNanoseconds(int(timeout * 1e9))
        with _convert_errors(grpc.StatusCode.RESOURCE_EXHAUSTED):
            return self._oracle.Lease(request, metadata=self._metadata)
        return queue_pb2.LeaseResponse()

    def refund_questions(self, labeler_name: str, question_ids: list[int]) -> None:
        """Releases leased questions that the labeler never saw, so that they do not count against the caps."""
        request = queue_pb2.ReleaseRequest(run=self._run, labeler=labeler_name, ids=question_ids, unbilled=True)
        with _convert_errors(grpc.StatusCode.UNAVAILABLE):
            self._oracle.Release(request, metadata=self._metadata)

    def submit_answers(self, labeler_name: str, answers: queue_pb2.PackedAnswers) -> None:
        """Returns once `answers` are committed. It is idempotent, and waits for a server that is restarting."""
        request = queue_pb2.SubmitRequest(run=self._run, labeler=labeler_name, packed=answers, late=True)
        with _convert_errors():
            self._oracle.Submit(request, metadata=self._metadata, wait_for_ready=True, timeout=SUBMIT_TIMEOUT_SECONDS)
