"""A Python function as a run's labeler."""

import concurrent.futures
import functools
import hashlib
import inspect
import time
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack, suppress
from types import CodeType
from typing import Any

from akin._client import RunClient
from akin._event_loop import BackgroundLoop
from akin._questions import EncodedAnswer, Question, QuestionCodec
from akin._table import Row
from akin.labeler.v1.labeler_pb2 import VERDICT_UNSPECIFIED
from akin.oracle.v1.queue_pb2 import PackedAnswers

DEFAULT_CONCURRENCY = 32
MAX_BATCH_SIZE = 4096
# The target duration of one step. It bounds how long an answer stays uncommitted, and the work that is leased ahead.
STEP_SECONDS = 0.05
# How long asynchronous calls in flight may take to finish after an interrupt or an exception.
DRAIN_TIMEOUT_SECONDS = 15

# One loop serves every run, since a labeler's HTTP client or semaphore binds to the first loop that uses it.
_get_background_loop = functools.cache(BackgroundLoop)


def derive_labeler_name(function: Callable[..., Any], *, is_reviewer: bool = False) -> str:
    """Returns the name that is stored with the function's answers. It changes when the function's code does."""

    def describe_code(code: CodeType) -> list[object]:
        constants = [
            describe_code(c) if isinstance(c, CodeType) else sorted(map(repr, c)) if isinstance(c, frozenset) else c
            for c in code.co_consts
        ]
        return [code.co_code, code.co_names, constants]

    prefix = "python-reviewer" if is_reviewer else "python"
    name = f"{prefix}:{getattr(function, '__name__', type(function).__name__):.50}"
    if code := getattr(inspect.unwrap(function), "__code__", None):
        name += "@" + hashlib.sha256(repr(describe_code(code)).encode()).hexdigest()[:8]
    return name


class FunctionLabeler:
    """Leases questions, calls `function` on the caller's thread, and commits its answers.

    A lease counts against the budget, so the batch size starts at 1 and grows only while the function is fast.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        client: RunClient,
        codec: QuestionCodec,
        concurrency: int,
        *,
        is_reviewer: bool,
    ) -> None:
        self._function, self._client, self._codec, self._concurrency = function, client, codec, concurrency
        self._name, self._is_reviewer = derive_labeler_name(function, is_reviewer=is_reviewer), is_reviewer
        self.is_idle = True
        """Whether the last step could not call the function."""
        self._session_stack = ExitStack()
        self._session: str | None = None
        self._batch_size = 1
        self._leased: deque[Question] = deque()
        self._pending: dict[concurrent.futures.Future[Any], tuple[Question, list[Row]]] = {}
        self._uncommitted: dict[int, EncodedAnswer] = {}

    def run_step(self, timeout: float) -> bool:
        """Works for about STEP_SECONDS, or waits up to `timeout` seconds for a question or an answer.

        Returns False if the solver has finished and no call is in flight.
        """
        self._commit_answers()
        is_finished = False
        if not self._leased and len(self._pending) < self._concurrency:
            is_finished = self._lease_questions(0 if self._pending else timeout)
        self.is_idle = is_blocked = not self._leased or len(self._pending) == self._concurrency
        self._call_function()
        self._collect_results(timeout if is_blocked else 0)
        self._commit_answers()
        if is_finished and not self._pending:
            self._refund_questions()
            self.close_session()
            return False
        return True

    def close_session(self) -> None:
        """Releases the leased questions. The next step opens another session."""
        self._session_stack.close()
        self._session = None
        self._leased.clear()

    def close(self) -> None:
        """Commits every answer in hand, including those of the calls in flight that finish in time."""
        try:
            concurrent.futures.wait(self._pending, DRAIN_TIMEOUT_SECONDS)
        finally:
            for future, call in self._pending.items():
                if not future.cancel() and future.exception() is None:
                    with suppress(ValueError):
                        self._record_answer(*call, future.result())
            self._pending.clear()
            with self._session_stack:
                self._commit_answers()
                self._refund_questions()

    def _refund_questions(self) -> None:
        if self._leased:
            self._client.refund_questions(self._name, [question.id for question in self._leased])

    def _lease_questions(self, timeout: float) -> bool:
        """Returns whether the solver has finished."""
        if self._session is None:
            session = self._client.open_session(self._name, is_reviewer=self._is_reviewer)
            self._session = self._session_stack.enter_context(session)
        limit = min(self._batch_size, self._concurrency - len(self._pending)) if self._pending else self._batch_size
        response = self._client.lease_questions(self._session, self._name, limit, timeout)
        packed = response.packed
        sets = dict(packed.sets)
        for question_id, a, b in zip(packed.ids, packed.pairs.a, packed.pairs.b, strict=True):
            if (index_set := sets.get(question_id)) is None:
                self._leased.append(Question(question_id, (a, b), None))
            else:
                self._leased.append(Question(question_id, list(index_set.items), list(index_set.names)))
        return response.status.finished

    def _call_function(self) -> None:
        leased, pending, codec = self._leased, self._pending, self._codec
        leased_count, deadline = len(leased), time.monotonic() + STEP_SECONDS
        while leased and len(pending) < self._concurrency:
            question = leased.popleft()
            items = codec.copy_items(question)
            answer = codec.call_function(self._function, question, items)
            if isinstance(answer, bool) or not inspect.isawaitable(answer):
                self._record_answer(question, items, answer)
            else:
                pending[_get_background_loop().schedule(answer)] = question, items
            if time.monotonic() > deadline:
                self._batch_size = leased_count - len(leased)
                return
        if leased_count == self._batch_size and not leased:
            self._batch_size = min(2 * self._batch_size, self._concurrency if pending else MAX_BATCH_SIZE)

    def _collect_results(self, timeout: float) -> None:
        if self._pending:
            done, _ = concurrent.futures.wait(self._pending, timeout, concurrent.futures.FIRST_COMPLETED)
            for future in done:
                self._record_answer(*self._pending.pop(future), future.result())

    def _record_answer(self, question: Question, items: list[Row], answer: Any) -> None:
        self._uncommitted[question.id] = self._codec.encode_answer(question, items, answer)

    def _commit_answers(self) -> None:
        if self._uncommitted:
            encoded = self._uncommitted.values()
            answers = PackedAnswers(
                ids=self._uncommitted.keys(),
                verdicts=[answer if isinstance(answer, int) else VERDICT_UNSPECIFIED for answer in encoded],
                groupings=[answer for answer in encoded if not isinstance(answer, int)],
            )
            self._client.submit_answers(self._name, answers)
            self._uncommitted.clear()
