"""Compares the wall time of akin.cluster with that of the command line, with the same function behind exec:."""

import argparse
import json
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from pair_labeler import serve_questions

CLUSTER_COUNT = 20


def is_same_cluster(a, b):
    return int(a["number"]) % CLUSTER_COUNT == int(b["number"]) % CLUSTER_COUNT


def measure_overhead(row_count, repeat_count):
    import pandas as pd

    import akin
    from akin._process import find_binary

    frame = pd.DataFrame({"id": [f"x{i}" for i in range(row_count)], "number": range(row_count)})
    labeler_spec = "exec:" + shlex.join([sys.executable, str(Path(__file__).resolve()), "--serve"])
    command = [find_binary(), "solve", "items.csv", "--labeler", labeler_spec, "--no-features", "--data=cli", "--json"]
    cli_seconds, python_seconds = [], []
    for _ in range(repeat_count):
        with tempfile.TemporaryDirectory() as directory:
            frame.to_csv(Path(directory, "items.csv"), index=False)
            start = time.perf_counter()
            output = subprocess.check_output(command, cwd=directory)
            cli_seconds.append(time.perf_counter() - start)
            start = time.perf_counter()
            result = akin.cluster(frame, labeler=is_same_cluster, no_features=True, data=Path(directory, "python"))
            result.to_frame()
            python_seconds.append(time.perf_counter() - start)
    cli, python = statistics.median(cli_seconds), statistics.median(python_seconds)
    print(
        f"{row_count} rows: command line {cli:.2f} s, {json.loads(output)['questions']} questions; "
        f"Python {python:.2f} s, {result.summary['questions']} questions; ratio {python / cli:.2f}",
        flush=True,
    )


if __name__ == "__main__":
    if sys.argv[1:] == ["--serve"]:
        serve_questions(lambda a, b: is_same_cluster(a["fields"], b["fields"]))
    else:
        parser = argparse.ArgumentParser(description=__doc__)
        parser.add_argument("row_counts", type=int, nargs="+")
        parser.add_argument("--repeats", type=int, default=3, help="the number of runs of which it prints the median")
        arguments = parser.parse_args()
        for row_count in arguments.row_counts:
            measure_overhead(row_count, arguments.repeats)
