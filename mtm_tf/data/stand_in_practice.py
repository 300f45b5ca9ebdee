"""Teaching a model to copy stand-ins.

Tags, placeholders, links and emoji become stand-ins in training, as they do in translation. They
are rare, so a new model also gets made-up ones in a few pairs. Pairs have no word alignment, so
such a stand-in goes where a word is the same on both sides, such as a name or a number. Without
such a word, it goes equally far into each side.
"""

import random
import re
import string
from collections import Counter

import numpy as np
import tensorflow as tf

from mtm_tf.text.graph_rewriting import holds
from mtm_tf.text.spans import SPAN, spans_in
from mtm_tf.text.stand_ins import LEARNED_STAND_INS
from mtm_tf.text.subwords import Subwords

_SHARE_OF_PAIRS = 0.08
_MARKED_WORDS = 1, 1, 1, 2, 2, 3
# What becomes of a word: a placeholder takes its place, tags enclose it, or an emoji follows it.
_REPLACED, _ENCLOSED, _FOLLOWED = "{first}", "{first} {word} {second}", "{word} {first}"
_PRECEDED = "{first} {word}"


def with_stand_ins(
    sources: tf.Tensor, targets: tf.Tensor, seed: tf.Tensor, subwords: Subwords
) -> tuple[tf.Tensor, tf.Tensor]:
    """`[N]` strings in and out. The two integers of `seed` decide everything."""
    # The caller draws from its seed too.
    seed = tf.random.fold_in(seed, -1, alg="philox")
    draws = tf.random.stateless_uniform(tf.shape(sources), seed, alg="philox")
    share = _SHARE_OF_PAIRS if subwords.learns_stand_ins else 0
    rows = tf.where(holds(sources, SPAN) | (draws < share))
    chosen = tf.gather_nd(tf.stack([sources, targets], axis=1), rows)
    changed = tf.numpy_function(_changed, [chosen, seed], tf.string, stateful=False)
    changed.set_shape([None, 2])
    return (
        tf.tensor_scatter_nd_update(sources, rows, changed[:, 0]),
        tf.tensor_scatter_nd_update(targets, rows, changed[:, 1]),
    )


def _changed(pairs: np.ndarray, seed: np.ndarray) -> np.ndarray:
    rng = random.Random(str(seed.tolist()))
    changed: list[str] = []
    for pair in pairs:
        source, target = (side.decode(errors="replace") for side in pair)
        has_spans = spans_in(source)
        changed += for_spans(source, target) if has_spans else made_up(source, target, rng)
    return np.array([side.encode() for side in changed], np.object_).reshape(-1, 2)


def for_spans(source: str, target: str) -> tuple[str, str]:
    """Only where both sides have the same spans."""
    spans = spans_in(source)
    if len(spans) > len(LEARNED_STAND_INS) or sorted(spans) != sorted(spans_in(target)):
        return source, target
    pattern = "|".join(map(re.escape, sorted(spans, key=len, reverse=True)))
    in_order = re.findall(pattern, source)
    if sorted(in_order) != sorted(re.findall(pattern, target)) or len(in_order) != len(spans):
        return source, target

    def named(text: str) -> str:
        unused: list[str | None] = list(in_order)

        def name(match: re.Match[str]) -> str:
            index = unused.index(match[0])
            unused[index] = None
            return f" {LEARNED_STAND_INS[index]} "

        # A stand-in stands apart from words, but not from punctuation.
        return re.sub(r"(X\d) ([.,;:!?)])", r"\1\2", " ".join(re.sub(pattern, name, text).split()))

    return named(source), named(target)


def made_up(source: str, target: str, rng: random.Random) -> tuple[str, str]:
    sources, targets = source.split(), target.split()
    if not sources or not targets:
        return source, target
    count = rng.choice(_MARKED_WORDS)
    if shared := _shared_words(sources, targets):
        places, patterns = shared, [_REPLACED, _REPLACED, _ENCLOSED, _FOLLOWED]
    else:
        places, patterns = _equally_far(sources, targets), [_ENCLOSED, _FOLLOWED, _PRECEDED]
    # Real sentences count from 1, but seldom reach the last stand-ins.
    first = rng.choice([0, rng.randrange(len(LEARNED_STAND_INS) - 2 * count + 1)])
    unused = iter(LEARNED_STAND_INS[first:])
    for in_source, in_target in sorted(rng.sample(places, min(count, len(places)))):
        pattern = rng.choice(patterns)
        names = {"first": next(unused), "second": next(unused) if pattern == _ENCLOSED else ""}
        for words, place in (sources, in_source), (targets, in_target):
            word = _bare(words[place]) or words[place]
            words[place] = words[place].replace(word, pattern.format(word=word, **names), 1)
    return " ".join(sources), " ".join(targets)


def _shared_words(sources: list[str], targets: list[str]) -> list[tuple[int, int]]:
    """The two places of each word that is once on each side."""
    sources, targets = list(map(_bare, sources)), list(map(_bare, targets))
    in_source, in_target = Counter(sources), Counter(targets)
    return [
        (place, targets.index(word))
        for place, word in enumerate(sources)
        if word and in_source[word] == in_target[word] == 1
    ]


def _equally_far(sources: list[str], targets: list[str]) -> list[tuple[int, int]]:
    count = min(len(sources), len(targets))
    return [(i * len(sources) // count, i * len(targets) // count) for i in range(count)]


def _bare(word: str) -> str:
    return word.strip(string.punctuation)
