"""A K = 5 MO-Reinforce step beside the same loop in transformers, in sources per second.

    python benchmarks/policy.py --peers=PEER_ENV/bin/python --classifier=RUN/model --train=LABELLED

Both get the same translator, classifier, optimizer and length-sorted batches, and no cache.
"""

import argparse
import os
import sys
from statistics import median
from typing import Any

from launch import measure

from mtm_tf.config.adaptation import AdaptConfig
from mtm_tf.data.labelled import read_labelled
from mtm_tf.data.lines import chunks
from mtm_tf.data.links import without_links
from mtm_tf.evaluation.tables import Table
from mtm_tf.pretrained.checkpoint import Checkpoint
from mtm_tf.terminal import prefer_onednn

TRANSLATOR, PROMPT = "google/flan-t5-small", "Translate German to English: "
# The rate is too low to change the samples, so both sides keep doing the same amount of work.
POLICY = AdaptConfig.load(
    "default", {"policy": {"objective": "mo_reinforce", "learning_rate": 1e-7}}
).policy


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", required=True, help="the Python of the peers' environment")
    parser.add_argument("--classifier", required=True, help="a folder or hf://ID")
    parser.add_argument("--train", required=True, help="labelled German texts")
    parser.add_argument("--batches", type=int, default=3)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()

    prefer_onednn()  # as `mtm adapt` does
    classifier = Checkpoint.find(arguments.classifier)
    if classifier is None:
        sys.exit(f"{arguments.classifier} is not a classifier's folder or hf://ID.")
    # Speed does not depend on the labels, so the classifier's own are dealt out in turn.
    labels = classifier.labels()
    texts = sorted((without_links(text) for text, _ in read_labelled(arguments.train)), key=len)
    examples = [(text, labels[index % len(labels)]) for index, text in enumerate(texts)]
    batches, count = list(chunks(examples, POLICY.batch_size)), arguments.batches
    job = {
        "translator": TRANSLATOR,
        "prompt": PROMPT,
        "classifier": str(classifier.folder),
        "policy": {**POLICY.model_dump(), "samples": POLICY.k},
        "warm_up": batches[0],
        "batches": [batches[(2 * i + 1) * len(batches) // (2 * count)] for i in range(count)],
        "threads": os.cpu_count(),
    }
    pythons = {"mtm_tf": sys.executable, "transformers": arguments.peers}
    runs: dict[str, list[dict[str, Any]]] = {tool: [] for tool in pythons}
    for _ in range(arguments.repeats):
        for tool, python in pythons.items():
            runs[tool].append(measure(python, f"policy_{tool}", job))

    rows, ours = [], median(run["sources_per_second"] for run in runs["mtm_tf"])
    for results in runs.values():
        speeds, first = [run["sources_per_second"] for run in results], results[0]
        speed = f"{median(speeds):.2f} ({min(speeds):.2f} to {max(speeds):.2f})"
        checks = f"{first['length']:.1f}", f"{first['reward']:.2f}"
        rows.append([first["tool"], speed, f"{ours / median(speeds):.2f}x", *checks])
    print(Table("", ["tool", "sources/s", "ours / this", "tokens a sample", "mean reward"], rows))


if __name__ == "__main__":
    main()
