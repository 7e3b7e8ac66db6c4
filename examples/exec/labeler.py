"""Answers akin's questions on standard input: do two numbers share a prime factor?"""

import json
import math
import sys

for line in sys.stdin:
    question = json.loads(line)
    a, b = (int(question[side]["fields"]["number"]) for side in "ab")
    print(json.dumps({"id": question["id"], "answer": "yes" if math.gcd(a, b) > 1 else "no"}), flush=True)
