"""Training steps, on batches cut from the same tokenised pairs."""

import random
from collections.abc import Iterator
from pathlib import Path

from race import Contender, Setup, race, rows, spread

from mtm_tf.config.schema import RunConfig, preset
from mtm_tf.data.batches import training_batches
from mtm_tf.data.lines import read_lines
from mtm_tf.data.pairs import Corpus, Languages
from mtm_tf.data.prepare import prepare_data
from mtm_tf.data.subwords import Subwords

Batch = list[tuple[list[int], list[int]]]

BASE = RunConfig.resolve(preset("transformer", "cpu"))
BATCH_TOKENS = BASE.training.batch_size
_RECURRENT = {"model": {"embedding": 512, "units": 512}}
_LARGE = {"model": preset("transformer", "paper")["model"] | {"norm_first": True}}
# Each model's preset, its changes, the batches to time, and its peers with their batching.
MODELS = {
    "Transformer, cpu": ("transformer", {}, 6, [("transformers", "sorted"), ("joeynmt", "sorted")]),
    "Transformer, base": ("transformer", _LARGE, 2, [("transformers", "sorted")]),
    "GRU": ("gru", _RECURRENT, 4, [("joeynmt", "sorted"), ("joeynmt", "random")]),
    "LSTM": ("lstm", _RECURRENT, 4, [("joeynmt", "sorted")]),
}


def measure(setup: Setup) -> Iterator[list[str]]:
    batches = workloads(sorted(setup.data.glob("eu_es/train/*.tsv.gz")), setup.work)
    for case, (architecture, changes, count, peers) in MODELS.items():
        vocabulary = {"subwords": BASE.subwords.model_dump()}
        config = RunConfig.resolve(preset(architecture, "cpu"), changes, vocabulary)
        job = {
            "case": case,
            "config": config.model_dump(),
            "subwords": str(setup.work / "subwords.model"),
        }
        jobs = {name: {**job, "batches": spread(each, count)} for name, each in batches.items()}
        ours = Contender("train_mtm_tf", jobs["buckets"])
        others = [Contender(f"train_{tool}", jobs[how], setup.peers, how) for tool, how in peers]
        race([ours, *others], setup.repeats)
        for peer in others:
            yield from rows("Training", "tokens/s", ours, peer, _sizes_and_losses)


def _sizes_and_losses(ours: list[float], theirs: list[float]) -> str:
    return f"{ours[0] / 1e6:.1f}M / {theirs[0] / 1e6:.1f}M; loss {ours[1]:.1f} / {theirs[1]:.1f}"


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


def workloads(locations: list[Path], folder: Path) -> dict[str, list[Batch]]:
    """The batches of each way of batching, from the longest sentences to the shortest."""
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
    ways = {"buckets": ours, "sorted": cut(by_length), "random": cut(pairs)}
    return {name: sorted(batches, key=len) for name, batches in ways.items()}
