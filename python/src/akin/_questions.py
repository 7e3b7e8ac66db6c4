"""How a labeler function is called for a question, and what its return value means."""

import operator
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, SupportsIndex

lazy import numpy as np

from akin._table import Row
from akin.labeler.v1.labeler_pb2 import VERDICT_NO, VERDICT_UNSURE, VERDICT_YES, Verdict
from akin.oracle.v1 import sets_pb2

type Members = Iterable[Row | SupportsIndex]
type Groups = Iterable[Members] | Mapping[str, Members]


@dataclass(frozen=True)
class Grouping:
    """An answer to a set in which the labeler cannot judge the items `unsure`."""

    groups: Groups
    unsure: Members = ()


type PairAnswer = bool | np.bool | Literal["yes", "no", "unsure"] | None
type SetAnswer = Groups | Grouping | None
type PairLabeler = Callable[[Row, Row], PairAnswer | Awaitable[PairAnswer]]
type SetLabeler = Callable[[list[Row], list[str]], SetAnswer | Awaitable[SetAnswer]]
type Labeler = PairLabeler | SetLabeler | str
type EncodedAnswer = Verdict.ValueType | sets_pb2.Grouping

VERDICTS: dict[object, Verdict.ValueType] = {
    True: VERDICT_YES,
    False: VERDICT_NO,
    None: VERDICT_UNSURE,
    "yes": VERDICT_YES,
    "no": VERDICT_NO,
    "unsure": VERDICT_UNSURE,
}


class Question(NamedTuple):
    id: int
    indices: Sequence[int]
    """The oracle's indices of the items."""
    names: list[str] | None
    """The listed cluster names of a set, or None for a pair."""


class QuestionCodec:
    """Converts questions to a function's arguments, and its return values to the oracle's answers."""

    def __init__(self, indices: Sequence[int], rows: Sequence[Row], *, takes_sets: bool) -> None:
        """`indices` and `rows` are parallel, in the order of the input."""
        self._positions = {index: position for position, index in enumerate(indices)}
        self._rows, self._takes_sets = rows, takes_sets

    def copy_items(self, question: Question) -> list[Row]:
        """Returns the question's rows. Those of a pair are in the order of the input."""
        positions = [self._positions[index] for index in question.indices]
        return [
            self._rows[position].copy() for position in (sorted(positions) if question.names is None else positions)
        ]

    def call_function(self, function: Callable[..., Any], question: Question, items: list[Row]) -> Any:
        """A function of sets gets a pair as a set of two with no names."""
        return function(items.copy(), list(question.names or ())) if self._takes_sets else function(*items)

    def encode_answer(self, question: Question, items: list[Row], answer: Any) -> EncodedAnswer:
        """Raises ValueError, naming the rows, if `answer` is malformed. `items` is what copy_items returned."""
        try:
            if not self._takes_sets:
                return _encode_verdict(answer)
            if question.names is not None:
                return _encode_grouping(answer, items, question.indices)
            grouping = _encode_grouping(answer, items, (0, 1))
        except _MalformedAnswerError as error:
            *others, last = sorted(self._positions[index] + 1 for index in question.indices)
            rows = f"rows {', '.join(map(str, others))} and {last}" if others else f"row {last}"
            raise ValueError(f"the labeler returned {answer!r:.80} for {rows}: {error}") from None
        if grouping.unsure:
            return VERDICT_UNSURE
        return VERDICT_YES if any(len(group.items) == 2 for group in grouping.groups) else VERDICT_NO


class _MalformedAnswerError(Exception):
    pass


def _encode_verdict(answer: object) -> Verdict.ValueType:
    try:
        return VERDICTS[answer]
    except KeyError, TypeError:
        raise _MalformedAnswerError('expected True, False, None, "yes", "no" or "unsure"') from None


def _encode_grouping(answer: object, items: list[Row], indices: Sequence[int]) -> sets_pb2.Grouping:
    def resolve_members(members: object) -> list[int]:
        if not isinstance(members, Iterable) or isinstance(members, str | Mapping):
            raise _MalformedAnswerError(f"a group must be a list of items, not {members!r:.40}")
        return list(dict.fromkeys(indices[_find_member(member, items)] for member in members))

    if answer is None:
        return sets_pb2.Grouping(unsure=indices)
    groups, unsure = (answer.groups, resolve_members(answer.unsure)) if isinstance(answer, Grouping) else (answer, [])
    if not isinstance(groups, Iterable) or isinstance(groups, str):
        raise _MalformedAnswerError("with set_size above 2, expected a list of groups, a dict of them by name, or None")
    grouping = sets_pb2.Grouping(unsure=unsure)
    for name, members in groups.items() if isinstance(groups, Mapping) else (("", group) for group in groups):
        if not isinstance(name, str):
            raise _MalformedAnswerError(f"a group's name must be a string, not {name!r:.40}")
        if set(unsure).intersection(grouping.groups.add(name=name, items=resolve_members(members)).items):
            raise _MalformedAnswerError("an item is both in a group and in unsure")
    return grouping


def _find_member(member: Any, items: list[Row]) -> int:
    """Returns the index in `items` of a member, which is one of those dicts or such an index."""
    for index, item in enumerate(items):
        if item is member:
            return index
    try:
        if not isinstance(member, bool) and 0 <= (index := operator.index(member)) < len(items):
            return index
    except TypeError:
        pass
    expected = f"one of the dicts in items, not a copy, or an index from 0 to {len(items) - 1}"
    raise _MalformedAnswerError(f"a member must be {expected}, but is {member!r:.40}")
