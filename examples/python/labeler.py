"""Answers akin's questions as a gRPC service. Usage: labeler.py HOST:PORT"""

import math
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import grpc
from akin.labeler.v1.labeler_pb2 import VERDICT_NO, VERDICT_YES, Answer, LabelRequest, LabelResponse, Question
from akin.labeler.v1.labeler_pb2_grpc import LabelerServiceServicer, add_LabelerServiceServicer_to_server


def answer(question: Question) -> Answer:
    shared = math.gcd(int(question.a.fields["number"]), int(question.b.fields["number"]))
    return Answer(id=question.id, verdict=VERDICT_YES if shared > 1 else VERDICT_NO)


class Labeler(LabelerServiceServicer):
    def Label(self, request_iterator: Iterator[LabelRequest], context: grpc.ServicerContext) -> Iterator[LabelResponse]:
        for request in request_iterator:
            yield LabelResponse(answers=[answer(question) for question in request.questions])


server = grpc.server(ThreadPoolExecutor())
add_LabelerServiceServicer_to_server(Labeler(), server)
port = server.add_insecure_port(sys.argv[1])
server.start()
print(f"grpc://{sys.argv[1].rpartition(':')[0]}:{port}", flush=True)
server.wait_for_termination()
