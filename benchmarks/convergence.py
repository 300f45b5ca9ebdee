"""Training time to a fixed dev chrF, in one run. Scoring is off the clock.

All contenders get the `cpu` preset's learning rates, and take turns of `_TURN` updates.
"""

import random
from collections.abc import Iterator
from itertools import cycle, islice

import sacrebleu
import tensorflow as tf
from race import Contender, Setup, rows
from training import Batch, Workload, config_of, contender, prepare_workload

from mtm_tf.formats.lines import chunks
from mtm_tf.messages import say
from mtm_tf.training.schedules import WarmupDecay

CHRF = 20
_TURN, _MOST_UPDATES = 50, 1000
PEERS = {"Transformer": "transformers", "GRU": "joeynmt"}


def measure(setup: Setup) -> Iterator[list[str]]:
    workload = prepare_workload(setup)
    for name, tool in PEERS.items():
        config = config_of(name.lower(), {})
        ours, peer = (contender(each, config, workload, setup) for each in ("mtm_tf", tool))
        others = [peer]
        if config.training.precision != "float32":
            exact = config.replace(training={"precision": "float32"})
            others.append(contender("mtm_tf", exact, workload, setup))
            others[-1].variant = "float32"
        rates = [float(WarmupDecay.of(config.training)(step)) for step in range(_MOST_UPDATES)]
        _train(f"{name}, cpu", [ours, *others], rates, workload)
        for other in others:
            yield from rows(f"Time to {CHRF} chrF", "s", ours, other, _updates_and_scores)


def _train(case: str, contenders: list[Contender], rates: list[float], workload: Workload) -> None:
    """Leaves each contender with one run: the sum of its turns."""
    streams = {
        how: cycle(random.Random(1).sample(each, len(each)))
        for how, each in workload.batches.items()
    }
    dev, references = _dev_batches(workload)
    scores: list[list[float]] = [[0.0] for _ in contenders]
    for turn in chunks(rates, _TURN):
        batches = {how: list(islice(stream, _TURN)) for how, stream in streams.items()}
        for each, own in zip(contenders, scores, strict=True):
            if own[-1] < CHRF:
                each.run({case: {**batches, "rates": turn, "dev": dev}})
                tokens = tf.ragged.constant(each.results(case, "translations")[-1], tf.int32)
                texts = [text.decode() for text in workload.subwords.decode(tokens).numpy()]
                own.append(sacrebleu.corpus_chrf(texts, [references]).score)
        say(f"{case}: chrF {', '.join(f'{own[-1]:.1f}' for own in scores)}")
        if all(own[-1] >= CHRF for own in scores):
            break
    for each, own in zip(contenders, scores, strict=True):
        each.stop()
        seconds, outputs = sum(each.results(case, "seconds")), [_TURN * len(each.runs), own[-1]]
        total = {"seconds": seconds, "amount": 1, "outputs": outputs}
        each.runs = [{**each.runs[-1], "cases": {case: total}}]


def _dev_batches(workload: Workload) -> tuple[list[Batch], list[str]]:
    sources, references = zip(
        *sorted(workload.dev, key=lambda pair: len(pair[0]))[::2], strict=True
    )
    end = [workload.subwords.end_id]
    pairs = [(row + end, end) for row in workload.subwords.encode(tf.constant(sources)).to_list()]
    return list(chunks(pairs, 50)), list(references)


def _updates_and_scores(ours: list[float], theirs: list[float]) -> str:
    return f"{ours[0]} / {theirs[0]} updates; chrF {ours[1]:.1f} / {theirs[1]:.1f}"
