"""Training speed beside transformers and Joey NMT, in real target tokens per second.

    python benchmarks/training.py --peers=PEER_ENV/bin/python --train eu_es/train/*.tsv.gz

Each contender runs in its own process, in turn, on batches cut from the same tokenised pairs.
"""

import argparse
import os
import random
import sys
import tempfile
from pathlib import Path
from statistics import median
from typing import Any

from launch import measure

from mtm_tf.config.schema import RunConfig, preset
from mtm_tf.data.batches import training_batches
from mtm_tf.data.lines import read_lines
from mtm_tf.data.pairs import Corpus, Languages
from mtm_tf.data.prepare import prepare_data
from mtm_tf.data.subwords import Subwords
from mtm_tf.evaluation.tables import Table

Batch = list[tuple[list[int], list[int]]]

MODELS = {
    "Transformer": RunConfig.resolve(preset("transformer", "cpu")),
    "GRU": RunConfig.resolve(preset("gru", "cpu"), {"model": {"embedding": 512, "units": 512}}),
}
# Model, tool, batching. A model's first row is ours, which the ratios refer to.
ROWS = [
    ("Transformer", "mtm_tf", "buckets"),
    ("Transformer", "transformers", "sorted"),
    ("Transformer", "joeynmt", "random"),
    ("GRU", "mtm_tf", "buckets"),
    ("GRU", "joeynmt", "random"),
    ("GRU", "joeynmt", "sorted"),
]
BASE = MODELS["Transformer"]
BATCH_TOKENS = BASE.training.batch_size


def length(pair: tuple[list[int], list[int]]) -> int:
    return max(map(len, pair))


def cut(pairs: Batch) -> list[Batch]:
    """Batches of `BATCH_TOKENS` with padding, in the given order: Joey NMT's own rule."""
    batches: list[Batch] = [[]]
    for pair in pairs:
        batches[-1].append(pair)
        if len(batches[-1]) * max(map(length, batches[-1])) >= BATCH_TOKENS:
            batches.append([])
    return batches[:-1]


def workloads(locations: list[str], folder: Path, count: int) -> dict[str, list[Batch]]:
    """`count` batches for each way of batching, spread evenly over its range of lengths."""
    corpora = list(map(Corpus, locations))
    data = prepare_data(corpora, None, [], Languages("eu", "es"), BASE.cleaning, folder)
    lines = (
        line for corpus in data.corpora for shard in corpus.shards for line in read_lines(shard)
    )
    subwords = Subwords.learn((side for line in lines for side in line.split("\t")), BASE.subwords)
    (folder / "subwords.model").write_bytes(subwords.vocabulary.splitter)

    stream = training_batches(data.corpora, subwords, BATCH_TOKENS, "tokens", seed=1)
    ours = []
    for batch, _ in stream.take_while(lambda _, position: position.block == 0).as_numpy_iterator():
        rows = zip(*batch, strict=True)
        ours.append([(s[s_mask].tolist(), t[t_mask].tolist()) for s, s_mask, t, t_mask in rows])
    pairs = [pair for batch in ours for pair in batch]
    random.Random(1).shuffle(pairs)
    by_length = sorted(pairs, key=lambda pair: (length(pair), len(pair[1])))

    def spread(batches: list[Batch]) -> list[Batch]:
        batches = sorted(batches, key=len)
        return [batches[(2 * i + 1) * len(batches) // (2 * count)] for i in range(count)]

    return {"buckets": spread(ours), "sorted": spread(cut(by_length)), "random": spread(cut(pairs))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", required=True, help="the Python of the peers' environment")
    parser.add_argument("--train", required=True, nargs="+", help="Basque-Spanish pairs")
    parser.add_argument("--batches", type=int, default=6)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()

    runs: dict[tuple[str, str, str], list[dict[str, Any]]] = {row: [] for row in ROWS}
    with tempfile.TemporaryDirectory() as folder:
        batches = workloads(arguments.train, Path(folder), arguments.batches)
        for _ in range(arguments.repeats):
            for model, tool, batching in ROWS:
                job = {
                    "config": MODELS[model]
                    .replace(subwords=BASE.subwords.model_dump())
                    .model_dump(),
                    "subwords": str(Path(folder, "subwords.model")),
                    "batches": batches[batching],
                    "threads": os.cpu_count(),
                }
                python = sys.executable if tool == "mtm_tf" else arguments.peers
                runs[model, tool, batching].append(measure(python, f"train_{tool}", job))

    rows = []
    for (model, _, batching), results in runs.items():
        speeds = [result["tokens_per_second"] for result in results]
        ours = median(result["tokens_per_second"] for result in runs[model, "mtm_tf", "buckets"])
        speed = f"{median(speeds):.0f} ({min(speeds):.0f} to {max(speeds):.0f})"
        weights = f"{results[0]['weights'] / 1e6:.1f}M"
        rows.append(
            [model, results[0]["tool"], batching, weights, speed, f"{ours / median(speeds):.2f}x"]
        )
    print(Table("", ["model", "tool", "batches", "weights", "tokens/s", "ours / this"], rows))


if __name__ == "__main__":
    main()
