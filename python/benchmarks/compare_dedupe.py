"""Prints the pair F1 of akin or dedupe after a number of answers from one simulated labeler."""

import argparse
import random
import shlex
import statistics
import sys
from pathlib import Path

import pair_labeler
from trials import open_trial

MATCH_THRESHOLD = 0.5
# dedupe compares a column by edit distance up to this mean length, and by TF-IDF from this mean word count.
MAX_STRING_LENGTH, MIN_TEXT_WORDS = 100, 4


def measure_akin(trial, budget, arguments):
    """Returns the number of answers used, and the scores."""
    command = [sys.executable, pair_labeler.__file__, trial.truth_path, arguments.flip, trial.seed]
    flags = ["--labeler=exec:" + shlex.join(map(str, command)), *shlex.split(arguments.akin_flags)]
    if arguments.source_column:
        flags.append(f"--distinct-within={arguments.source_column}")
    summary = trial.solve_items(f"budget-{budget}", f"--budget={budget}", *flags)
    return summary["questions"], summary["score"]


def define_variables(rows, columns):
    """Returns dedupe's variables for those `columns` that at least half of the rows fill."""
    from dedupe import variables

    for column in columns:
        cells = [row[column] for row in rows if row[column]]
        if 2 * len(cells) < len(rows):
            continue
        has_missing = len(cells) < len(rows)
        if statistics.mean(map(len, cells)) <= MAX_STRING_LENGTH:
            yield variables.String(column, has_missing=has_missing)
        if statistics.mean(len(cell.split()) for cell in cells) >= MIN_TEXT_WORDS:
            yield variables.Text(column, corpus=cells, has_missing=has_missing)


def measure_dedupe(trial, budget, arguments):
    """Returns `budget`, and the scores after a session of active learning with that many answers."""
    import dedupe
    import numpy as np

    random.seed(trial.seed)
    np.random.seed(trial.seed)
    records = {row["id"]: {column: cell.lower().strip() or None for column, cell in row.items()} for row in trial.rows}
    for record_id, record in records.items():
        record["id"] = record_id
    source_column = arguments.source_column
    columns = [column for column in trial.rows[0] if column not in ("id", source_column)]
    variables = list(define_variables(list(records.values()), columns))
    if source_column:
        sources = sorted({record[source_column] for record in records.values()})
        tables = [{key: row for key, row in records.items() if row[source_column] == source} for source in sources]
        matcher = dedupe.RecordLink(variables, num_cores=0, in_memory=True)
        find_clusters = matcher.join
    else:
        tables, matcher = [records], dedupe.Dedupe(variables, num_cores=0, in_memory=True)
        find_clusters = matcher.partition
    matcher.prepare_training(*tables)
    is_match = pair_labeler.create_labeler(trial.truth_path, arguments.flip, trial.seed)
    for _ in range(budget):
        [(a, b)] = matcher.uncertain_pairs()
        verdict = "match" if is_match(a["id"], b["id"]) else "distinct"
        matcher.mark_pairs({"match": [], "distinct": [], verdict: [(a, b)]})
    matcher.train()
    clusters = enumerate(find_clusters(*tables, threshold=MATCH_THRESHOLD))
    return budget, trial.score_clusters({str(key): index for index, (keys, _) in clusters for key in keys})


def main():
    tools = {"akin": measure_akin, "dedupe": measure_dedupe}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", choices=tools)
    parser.add_argument("data_directory", type=Path, help="holds items.csv and truth.csv")
    parser.add_argument("--source-column", help="link the two tables that this column tells apart")
    parser.add_argument("--answers", type=int, nargs="+", default=[50, 200, 1000], help="each gets a new run")
    parser.add_argument("--flip", type=float, default=0, help="the probability of a wrong answer")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--akin-flags", default="", help="more flags for akin solve")
    arguments = parser.parse_args()
    for seed in arguments.seeds:
        with open_trial(arguments.data_directory, seed) as trial:
            for budget in arguments.answers:
                answer_count, score = tools[arguments.tool](trial, budget, arguments)
                scores = ", ".join(f"{name} {score[name]:.3f}" for name in ("f1", "precision", "recall"))
                label = f"{arguments.tool}, {arguments.data_directory.name}, seed {seed}"
                print(f"{label}: {answer_count} answers, {scores}", flush=True)


if __name__ == "__main__":
    main()
