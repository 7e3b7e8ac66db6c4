"""A simulated labeler of pairs, as a function and as a program for exec:.

Usage: pair_labeler.py TRUTH_FILE FLIP_PROBABILITY SEED
"""

import json
import random
import sys

from trials import read_truth


def create_labeler(truth_path, flip_probability, seed):
    """Returns a function of two ids. Its answer depends only on the pair and `seed`, so a mistake repeats."""
    truth = read_truth(truth_path)

    def is_match(a, b):
        is_flipped = random.Random(repr((seed, sorted((a, b))))).random() < flip_probability
        return (truth[a] == truth[b]) != is_flipped

    return is_match


def serve_questions(is_match):
    """Answers the questions on standard input. `is_match` takes their two items."""
    for line in sys.stdin:
        question = json.loads(line)
        answer = "yes" if is_match(question["a"], question["b"]) else "no"
        print(json.dumps({"id": question["id"], "answer": answer}), flush=True)


if __name__ == "__main__":
    labeler = create_labeler(sys.argv[1], float(sys.argv[2]), int(sys.argv[3]))
    serve_questions(lambda a, b: labeler(a["id"], b["id"]))
