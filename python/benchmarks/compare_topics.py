"""Prints how well akin, k-means or BERTopic clusters the column `text`, from the same sentence embeddings."""

import argparse
import json
import shlex
from pathlib import Path

import numpy as np
from trials import open_trial, read_rows, read_truth

MODEL_REPOSITORY = "Xenova/all-MiniLM-L6-v2"
LISTED_NAME_WEIGHT = 0.3
# The search for akin's budget ends once a run shows this fraction of the limit, or after this many runs.
MIN_LIMIT_FRACTION, MAX_ATTEMPTS = 0.95, 6


def embed_texts(texts):
    """Returns unit vectors: the mean of the ONNX model's token embeddings."""
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL_REPOSITORY, "tokenizer.json"))
    tokenizer.padding = None
    encoder = tokenizer.compile()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(hf_hub_download(MODEL_REPOSITORY, "onnx/model.onnx"), options)
    vectors = []
    for text in texts:
        ids = np.array([encoder.encode(text).ids])
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        vectors.append(session.run(None, inputs)[0][0].mean(axis=0))
    return np.array(vectors) / np.linalg.norm(vectors, axis=1, keepdims=True)


def load_embeddings(data_directory, cache_path):
    """Returns each item's vector by its id. It writes `cache_path` if that does not exist."""
    rows = read_rows(data_directory / "items.csv")
    if not cache_path.exists():
        np.save(cache_path, embed_texts(row["text"] for row in rows))
    return dict(zip((row["id"] for row in rows), np.load(cache_path), strict=True))


def count_items_shown(trial, run):
    """Returns the items in the run's questions, plus LISTED_NAME_WEIGHT for each listed name."""
    trial.run_akin("runs", "export", run, "answers", "--data=runs", "--out=answers.jsonl")
    with open(trial.directory / "answers.jsonl", encoding="utf-8") as file:
        questions = [json.loads(line) for line in file]
    return sum(len(q["items"]) + LISTED_NAME_WEIGHT * len(q.get("names", ())) if "items" in q else 2 for q in questions)


def measure_akin(trial, vectors, arguments):
    """Yields a result for each limit on items shown. --budget counts questions, so it searches for the budget."""
    np.save(trial.directory / "vectors.npy", vectors)
    flags = [f"--labeler=truth:{trial.truth_path}?{arguments.labeler_settings}", "--embeddings=vectors.npy"]
    flags += [f"--set-size={arguments.set_size}", "--max-error=0.02", *shlex.split(arguments.akin_flags)]
    shown_per_question = arguments.set_size
    for shown_per_item in arguments.shown:
        limit, runs_by_budget = shown_per_item * len(vectors), {}
        while len(runs_by_budget) < MAX_ATTEMPTS and (budget := int(limit / shown_per_question)) not in runs_by_budget:
            run = f"shown-{shown_per_item}-budget-{budget}"
            summary = trial.solve_items(run, f"--budget={budget}", *flags)
            shown = count_items_shown(trial, run)
            runs_by_budget[budget] = shown, summary
            if shown <= limit and (shown >= MIN_LIMIT_FRACTION * limit or summary["stop"] != "budget"):
                break
            # The margin aims at the middle of the accepted range.
            shown_per_question = shown / summary["questions"] * 2 / (1 + MIN_LIMIT_FRACTION)
        shown, summary = max((run for run in runs_by_budget.values() if run[0] <= limit), key=lambda run: run[0])
        yield f"{shown / len(vectors):.2f} shown an item in {summary['questions']} questions", summary["score"]


def score_labels(trial, labels):
    """A negative label is an outlier."""
    pairs = zip(trial.rows, labels, strict=True)
    return trial.score_clusters({row["id"]: label for row, label in pairs if label >= 0})


def measure_kmeans(trial, vectors, _):
    from sklearn.cluster import KMeans

    cluster_count = len(set(read_truth(trial.truth_path).values()))
    labels = KMeans(cluster_count, n_init=10, random_state=trial.seed).fit_predict(vectors)
    yield "given the number of clusters", score_labels(trial, labels)


def measure_bertopic(trial, vectors, _):
    from bertopic import BERTopic

    texts, model = [row["text"] for row in trial.rows], BERTopic()
    model.umap_model.random_state = trial.seed
    topics, _ = model.fit_transform(texts, vectors)
    yield "defaults", score_labels(trial, topics)
    topics = model.reduce_outliers(texts, topics, strategy="embeddings", embeddings=vectors)
    yield "outliers assigned", score_labels(trial, topics)


def main():
    tools = {"akin": measure_akin, "kmeans": measure_kmeans, "bertopic": measure_bertopic}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", choices=tools)
    parser.add_argument("data_directory", type=Path, help="holds items.csv and truth.csv")
    parser.add_argument("embeddings", type=Path, help="a .npy file that caches the embeddings")
    parser.add_argument(
        "--shown", type=float, nargs="+", default=[0.25, 0.5, 1, 2], help="limits on items shown an item"
    )
    parser.add_argument("--set-size", type=int, default=10)
    parser.add_argument("--labeler-settings", default="misplace=0", help="the settings of akin's truth: labeler")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--akin-flags", default="", help="more flags for akin solve")
    arguments = parser.parse_args()
    vectors_by_id = load_embeddings(arguments.data_directory, arguments.embeddings)
    for seed in arguments.seeds:
        with open_trial(arguments.data_directory, seed) as trial:
            vectors = np.array([vectors_by_id[row["id"]] for row in trial.rows], dtype=np.float32)
            for setting, score in tools[arguments.tool](trial, vectors, arguments):
                scores = f"wrong {score['wrong'] / score['items']:.3f}, f1 {score['f1']:.3f}"
                print(
                    f"{arguments.tool}, seed {seed}, {setting}: {scores}, {score['found_clusters']} clusters",
                    flush=True,
                )


if __name__ == "__main__":
    main()
