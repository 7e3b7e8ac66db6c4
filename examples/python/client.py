"""Sorts numbers by their prime factors on one Solve stream. Usage: client.py HOST:PORT"""

import math
import queue
import sys

import grpc
from akin.labeler.v1.labeler_pb2 import VERDICT_NO, VERDICT_YES, Answer
from akin.solver.v1.inline_pb2 import Item, SolveRequest
from akin.solver.v1.solver_pb2_grpc import SolverServiceStub


def together(a: str, b: str) -> bool:
    return math.gcd(int(a), int(b)) > 1  # Ask your model, your database or your crowd here.


outbox: queue.Queue[SolveRequest] = queue.Queue()
# Under a run name the answers are stored, so the same call again asks none of them twice.
outbox.put(SolveRequest(run="python", items=[Item(id=str(n)) for n in range(2, 1000) if 210**9 % n == 0]))
for response in SolverServiceStub(grpc.insecure_channel(sys.argv[1])).Solve(iter(outbox.get, None)):
    if response.questions:
        outbox.put(SolveRequest(answers=[
            Answer(id=q.id, verdict=VERDICT_YES if together(q.a.id, q.b.id) else VERDICT_NO)
            for q in response.questions]))
    for item in response.result.items:
        print(item.id, *item.clusters)
