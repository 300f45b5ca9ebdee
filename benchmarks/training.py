"""Training steps, on batches cut from the same tokenised pairs."""

import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from race import Contender, Setup, dealt, race, rows

from mtm_tf.config.schema import RunConfig, preset
from mtm_tf.data.prepare import Corpus, prepare_data
from mtm_tf.data.stream import training_batches
from mtm_tf.formats.lines import read_lines
from mtm_tf.formats.pairs import Pair
from mtm_tf.languages import Languages
from mtm_tf.models import build_model
from mtm_tf.text.subwords import Subwords
from mtm_tf.training.precision import fastest_precision
from mtm_tf.training.schedules import WarmupDecay

Batch = list[tuple[list[int], list[int]]]

CORPORA = "eu_es/train/*.tsv.gz"
_BLOCKS = 4  # of the stream of batches: 80,000 pairs
BASE = RunConfig.resolve(preset("transformer", "cpu"))
BATCH_TOKENS = BASE.training.batch_size
_RECURRENT = {"model": {"embedding": 512, "units": 512}}
_LARGE = {"model": preset("transformer", "paper")["model"] | {"norm_first": True}}
# Each model's preset, its changes, and the batches in a round.
MODELS = {
    "Transformer, cpu": ("transformer", {}, 6),
    "Transformer, base": ("transformer", _LARGE, 2),
    "GRU": ("gru", _RECURRENT, 4),
    "LSTM": ("lstm", _RECURRENT, 4),
}
PEERS = "joeynmt", "eole", "transformers"


class Workload(NamedTuple):
    batches: dict[str, list[Batch]]  # for each way of batching, from long sentences to short
    dev: list[Pair]
    subwords: Subwords


def measure(setup: Setup) -> Iterator[list[str]]:
    workload = prepare_workload(setup)
    for case, (architecture, changes, count) in MODELS.items():
        config = config_of(architecture, changes)
        hands = {how: dealt(each, count, setup.repeats) for how, each in workload.batches.items()}
        rates = [float(WarmupDecay.of(config.training)(step)) for step in range(count)]
        rounds = [
            {case: {"rates": rates, **{how: each[index] for how, each in hands.items()}}}
            for index in range(setup.repeats)
        ]
        ours = contender("mtm_tf", config, workload, setup)
        tools = PEERS if architecture == "transformer" else PEERS[:2]
        others = [contender(tool, config, workload, setup) for tool in tools]
        weights = build_model(config.model, config.subwords.size).count_params()
        peak = Contender(
            "matrix_peak", {"weights": weights, "precision": config.training.precision}
        )
        peak.variant = config.training.precision
        race([ours, *others, peak], rounds)
        for peer in others:
            yield from rows("Training", "tokens/s", ours, peer, _sizes_and_losses)
        yield from rows("Training", "tokens/s", ours, peak, lambda *_: "")


def config_of(architecture: str, changes: dict[str, Any]) -> RunConfig:
    """In the precision that `mtm train` would choose here."""
    vocabulary = {"subwords": BASE.subwords.model_dump()}
    config = RunConfig.resolve(preset(architecture, "cpu"), changes, vocabulary)
    return config.replace(training={"precision": fastest_precision(config.model)})


def contender(tool: str, config: RunConfig, workload: Workload, setup: Setup) -> Contender:
    is_ours, batches = tool == "mtm_tf", workload.batches["sorted"]
    job = {
        "config": config.model_dump(),
        "subwords": str(setup.work / "subwords.model"),
        "batching": "buckets" if is_ours else "sorted",
        "warm_up": [batches[0], batches[-1]],
    }
    return Contender(f"train_{tool}", job, sys.executable if is_ours else setup.peers)


def _sizes_and_losses(ours: list[list[float]], theirs: list[list[float]]) -> str:
    (size, loss), (their_size, their_loss) = np.mean(ours, axis=0), np.mean(theirs, axis=0)
    return f"{size / 1e6:.1f}M / {their_size / 1e6:.1f}M; loss {loss:.1f} / {their_loss:.1f}"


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


def prepare_workload(setup: Setup) -> Workload:
    corpora, folder = list(map(Corpus, sorted(setup.data.glob(CORPORA)))), setup.work
    data = prepare_data(corpora, None, [], Languages("eu", "es"), BASE.cleaning, folder)
    lines = (
        line for corpus in data.corpora for shard in corpus.shards for line in read_lines(shard)
    )
    subwords = Subwords.learn((side for line in lines for side in line.split("\t")), BASE.subwords)
    (folder / "subwords.model").write_bytes(subwords.vocabulary.splitter)

    stream = training_batches(data.corpora, subwords, BATCH_TOKENS, "tokens", seed=1)
    ours = []
    epoch = stream.take_while(lambda _, position: position.block < _BLOCKS)
    for batch, _ in epoch.as_numpy_iterator():
        rows = zip(*batch, strict=True)
        ours.append([(s[s_mask].tolist(), t[t_mask].tolist()) for s, s_mask, t, t_mask in rows])
    pairs = [pair for batch in ours for pair in batch]
    by_length = sorted(pairs, key=lambda pair: (length(pair), len(pair[1])))
    ways = {"buckets": ours, "sorted": cut(by_length)}
    return Workload({how: sorted(each, key=len) for how, each in ways.items()}, data.dev, subwords)
