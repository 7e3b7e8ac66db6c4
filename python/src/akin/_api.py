"""The package's entry points."""

import json
from typing import Any, Unpack

from akin._inputs import write_inputs
from akin._job import Job, derive_run_name, read_option_inputs
from akin._options import ClusterOptions, FitOptions, LinkOptions, validate_options
from akin._questions import Labeler
from akin._result import Result
from akin._run_result import RunResult
from akin._server import Store
from akin._solve import solve_job
from akin._table import Items, Table, read_source


def cluster(items: Items, *, labeler: Labeler = "web", **options: Unpack[ClusterOptions]) -> RunResult:
    """Clusters `items` by asking `labeler` as few questions as possible.

    Every answer is stored, so the same call again asks nothing twice. An interrupt returns the result so far.

    Args:
        items: A pandas or Polars frame or series, a list of strings or dicts, or a path. The column `id`, or an
            obvious key such as `ticket_id`, identifies the items.
        labeler: A function, synchronous or not, that takes two items as dicts and returns whether they belong
            together, or None if unsure. With `set_size` above 2, it takes a list of items and a list of cluster
            names, and returns a list of groups or a dict of them by name. Or a spec of `akin solve --labeler`, such
            as "web" or "llm:MODEL".
        **options: The flags of `akin solve`, with underscores: `question`, `budget`, `max_error`, `embeddings`...

    Raises:
        ValueError: The input is invalid. Messages count rows from 1.
        AkinError: The binary, the server or a labeler spec failed. A labeler function's exception is not wrapped.
    """
    return _start_run({"items": items}, labeler, validate_options(options, ClusterOptions))


def link(a: Items, b: Items, *, labeler: Labeler = "web", **options: Unpack[LinkOptions]) -> RunResult:
    """Finds the rows of `a` and `b` that are the same thing. Two rows of one table never share a cluster.

    It is `cluster` on the rows of `a` and then those of `b`, with a column `source` that holds "a", "b" or a file's
    base name. If the tables share an id, each id gets its source as a prefix, as in "a:17". A function of pairs gets
    the row of `a` first.
    """
    return _start_run({"a": a, "b": b}, labeler, validate_options(options, LinkOptions))


def _start_run(items: dict[str, Items], labeler: Labeler, options: dict[str, Any]) -> RunResult:
    sources = {parameter: read_source(source, parameter) for parameter, source in items.items()}
    options = read_option_inputs(options, sources.values())
    store, given_name = Store.from_options(options), options.pop("run", None)
    job = Job(given_name or derive_run_name(sources, options), sources, labeler, options, store)
    return RunResult(solve_job(job, warn_on_other_labelers=not given_name and "answers" not in options))


def fit(answers: Items, items: Items | None = None, **options: Unpack[FitOptions]) -> Result:
    """Infers clusters from existing answers or graph edges. It asks nothing and stores nothing.

    Args:
        answers: A frame, a list of dicts or tuples, or a path, with the columns `a`, `b`, `answer` and optionally
            `labeler`. With only `a` and `b`, each row is an edge. Answers to sets have the columns `question`, `id`,
            `group` and optionally `name` and `labeler`.
        items: All the items, as for `cluster`. By default, those that the answers name. If they have no id column,
            `a` and `b` are row numbers from 1.
        **options: The flags of `akin fit`, with underscores.
    """
    source = None if items is None else read_source(items, "items")
    inputs = read_option_inputs(
        validate_options(options, FitOptions) | {"answers": answers}, [source] if source else []
    )
    store = Store.from_options(inputs)
    with write_inputs(inputs if source is None else inputs | {"items": source}) as flags:
        answers_path = flags.pop("answers")
        summary = json.loads(store.run_command(["fit"], flags | {"json": True}, answers_path))
    return Result(summary, source if isinstance(source, Table) else None)
