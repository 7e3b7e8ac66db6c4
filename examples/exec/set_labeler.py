"""Answers akin's sets and pairs on standard input: groups numbers by their prime factors."""

import json
import math
import sys

for line in sys.stdin:
    question = json.loads(line)
    reply = {"id": question["id"]}
    if "items" in question:
        reply["groups"] = []
        for prime in (2, 3, 5, 7):
            name = f"multiples of {prime}"
            members = [item["id"] for item in question["items"] if int(item["fields"]["number"]) % prime == 0]
            if len(members) >= (1 if name in question.get("names", []) else 2):
                reply["groups"].append({"items": members, "name": name})
    else:
        a, b = (int(question[side]["fields"]["number"]) for side in "ab")
        reply["answer"] = "yes" if math.gcd(a, b) > 1 else "no"
    print(json.dumps(reply), flush=True)
