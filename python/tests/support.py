"""Items in three clusters, and labelers for them."""

import re
import subprocess
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path

from akin._process import find_binary


def make_rows(stop=60, start=0):
    return [{"id": f"x{i}", "number": i} for i in range(start, stop)]


def is_same_cluster(a, b):
    return int(a["number"]) % 3 == int(b["number"]) % 3


def group_by_name(items, names):
    groups = defaultdict(list)
    for item in items:
        groups[f"remainder {item['number'] % 3}"].append(item)
    return groups


class RecordingLabeler:
    """Records each pair that it answers. Its call number `fail_at` raises `exception`."""

    def __init__(self, fail_at=None, exception=None):
        self.pairs, self.call_count, self.fail_at, self.exception = [], 0, fail_at, exception

    def __call__(self, a, b):
        self.call_count += 1
        if self.call_count == self.fail_at:
            raise self.exception
        self.pairs.append(frozenset((a["number"], b["number"])))
        return is_same_cluster(a, b)

    def assert_no_repeated_pair(self):
        assert len(set(self.pairs)) == len(self.pairs)


def assert_exact(result, item_count=60):
    """Checks the result for items that are in the order of their numbers."""
    members = defaultdict(list)
    for number, clusters in enumerate(result.memberships):
        members[*clusters].append(number)
    assert sorted(members.values()) == [list(range(remainder, item_count, 3)) for remainder in range(3)]
    assert len(result.clusters) == 3


def write_csv_files(item_count=60):
    Path("items.csv").write_text("id,number\n" + "".join(f"x{i},{i}\n" for i in range(item_count)))
    Path("truth.csv").write_text("id,cluster\n" + "".join(f"x{i},{i % 3}\n" for i in range(item_count)))


@contextmanager
def start_server(*flags):
    """Yields the process of `akin serve` and its gRPC address."""
    command = [find_binary(), "serve", "--listen=127.0.0.1:0", "--http=", "--data=server-data", *flags]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process, next(match[1] for line in process.stderr if (match := re.search(r"grpc=(\S+)", line)))
        finally:
            process.kill()
