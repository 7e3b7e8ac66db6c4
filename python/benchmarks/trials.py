"""Data sets with known clusters, and the akin commands that solve and score them.

A data directory holds items.csv (id, then the items' columns) and truth.csv (id,cluster).
"""

import csv
import json
import random
import subprocess
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

EXIT_STOP_RULE_UNMET = 3


def read_rows(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def write_rows(path, rows):
    with open(path, "w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0].keys())
        writer.writeheader()
        writer.writerows(rows)


def read_truth(path):
    """Returns each item's cluster by its id. An item in no cluster gets one of its own."""
    return {row["id"]: row["cluster"] or ("singleton", row["id"]) for row in read_rows(path)}


@dataclass(frozen=True)
class Trial:
    """One data set in the row order of one seed, with a temporary directory for akin's files."""

    rows: list[dict[str, str]]
    truth_path: Path
    seed: int
    directory: Path

    def run_akin(self, *arguments):
        """Returns the standard output of the akin binary on the PATH."""
        command = ["akin", *map(str, arguments)]
        process = subprocess.run(command, check=False, cwd=self.directory, capture_output=True, text=True)
        if process.returncode not in (0, EXIT_STOP_RULE_UNMET):
            raise RuntimeError(process.stderr)
        return process.stdout

    def solve_items(self, run, *flags):
        """Returns the summary of `akin solve`, with the scores of its result under "score"."""
        flags = (*flags, f"--run={run}", f"--seed={self.seed}", "--data=runs", "--out=found.csv", "--json")
        summary = json.loads(self.run_akin("solve", "items.csv", *flags))
        return summary | {"score": self._score_result()}

    def score_clusters(self, cluster_by_id):
        """Returns the scores of another tool's result. An id that `cluster_by_id` lacks is in no cluster."""
        rows = [{"id": row["id"], "cluster": cluster_by_id.get(row["id"], "")} for row in self.rows]
        write_rows(self.directory / "found.csv", rows)
        return self._score_result()

    def _score_result(self):
        return json.loads(self.run_akin("score", "found.csv", self.truth_path, "--json"))


@contextmanager
def open_trial(data_directory, seed):
    rows = read_rows(data_directory / "items.csv")
    random.Random(seed).shuffle(rows)
    with tempfile.TemporaryDirectory() as directory:
        write_rows(Path(directory, "items.csv"), rows)
        yield Trial(rows, (data_directory / "truth.csv").resolve(), seed, Path(directory))
