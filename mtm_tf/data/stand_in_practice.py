"""Teaching a new model to copy stand-ins: a few of its training pairs get some on both sides.

Pairs have no word alignment, so a stand-in goes where a word is the same on both sides, such as a
name or a number. Without such a word, it goes equally far into each side.
"""

import random
import string
from collections import Counter

import numpy as np
import tensorflow as tf

from mtm_tf.text.stand_ins import LEARNED_STAND_INS

_SHARE_OF_PAIRS = 0.08
_MARKED_WORDS = 1, 1, 1, 2, 2, 3
# What becomes of a word: a placeholder takes its place, tags enclose it, or an emoji follows it.
_REPLACED, _ENCLOSED, _FOLLOWED = "{first}", "{first} {word} {second}", "{word} {first}"
_PRECEDED = "{first} {word}"


def with_some_stand_ins(
    sources: tf.Tensor, targets: tf.Tensor, seed: tf.Tensor
) -> tuple[tf.Tensor, tf.Tensor]:
    """`[N]` strings in and out. The two integers of `seed` decide everything."""
    # The caller draws from its seed too.
    seed = tf.random.fold_in(seed, -1, alg="philox")
    draws = tf.random.stateless_uniform(tf.shape(sources), seed, alg="philox")
    rows = tf.where(draws < _SHARE_OF_PAIRS)
    chosen = tf.gather_nd(tf.stack([sources, targets], axis=1), rows)
    changed = tf.numpy_function(_changed, [chosen, seed], tf.string, stateful=False)
    changed.set_shape([None, 2])
    return (
        tf.tensor_scatter_nd_update(sources, rows, changed[:, 0]),
        tf.tensor_scatter_nd_update(targets, rows, changed[:, 1]),
    )


def with_stand_ins(source: str, target: str, rng: random.Random) -> tuple[str, str]:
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


def _changed(pairs: np.ndarray, seed: np.ndarray) -> np.ndarray:
    rng = random.Random(str(seed.tolist()))
    texts = [[side.decode(errors="replace") for side in pair] for pair in pairs]
    changed = [with_stand_ins(source, target, rng) for source, target in texts]
    return np.array([side.encode() for pair in changed for side in pair], object).reshape(-1, 2)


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
