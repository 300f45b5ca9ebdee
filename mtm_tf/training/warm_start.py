"""A supervised start for the policy gradient.

MO-Reinforce ends up saying a few phrases that the classifier rewards, such as "I'm happy", after
thousands of calls. Asking the classifier about single words finds such phrases in a few hundred.
"""

import random
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import chain

import numpy as np
import tensorflow as tf

from mtm_tf.config.adaptation import WarmStartConfig
from mtm_tf.data.batches import Batch, pad_batch
from mtm_tf.data.labelled import Example, number
from mtm_tf.errors import BudgetSpent, MtmError
from mtm_tf.rewards.reward import Reward
from mtm_tf.rewards.tasks import Task
from mtm_tf.translator import Translator

_TEXTS_FOR_PROBES = 512
# A more favoured word wins if it is rewarded almost as well.
_AS_GOOD = 0.03
_GOOD_ENOUGH = 0.9


def probe_words(
    translator: Translator, examples: Sequence[Example], task: Task, count: int
) -> dict[str, list[str]]:
    """For each label, the words that the translator favours most in that label's texts.

    It learns to say those with the least change. They are words of its vocabulary, so a name in
    users' text cannot become a model's answer.
    """
    subwords, words = translator.subwords, translator.subwords.words()
    examples = random.Random(0).sample(examples, min(len(examples), _TEXTS_FOR_PROBES))
    scores, text_of_row = _opening_scores(translator, [text for text, _ in examples], list(words))
    scores -= scores.mean(axis=1, keepdims=True)
    scores = (scores - scores.mean(axis=0)) / (scores.std(axis=0) + 1e-6)
    labels = np.array([task.nearest_label(label) for _, label in examples])[text_of_row]
    spelled, each = np.array(list(words.values())), max(count // len(task.labels), 1)

    def favoured(label: str) -> list[str]:
        own = spelled[np.argsort(-scores[labels == label].sum(axis=0))[:each]].tolist()
        (name,) = subwords.decode(subwords.encode_target(tf.constant([label]))).numpy()
        return own + ([label] if name.decode() == label and number(label) is None else [])

    return {label: favoured(label) for label in task.labels}


def _opening_scores(
    translator: Translator, texts: Sequence[str], tokens: Sequence[int]
) -> tuple[np.ndarray, np.ndarray]:
    """The log-probability that each segment's translation opens with each token, and its text."""
    subwords = translator.subwords
    source, layout = translator.prepare(tf.constant(texts), translator.card.search)
    if not source.nrows():
        raise MtmError("The training texts have no words that the translator can read.")

    @tf.function(input_signature=[tf.RaggedTensorSpec([None, None], tf.int32)], autograph=False)
    def score(rows: tf.RaggedTensor) -> tf.Tensor:
        start = tf.fill([rows.nrows(), 1], subwords.start_id)
        return tf.gather(translator.model(*subwords.pad_source(rows), start)[:, 0], tokens, axis=1)

    batches = [score(source[first : first + 32]) for first in range(0, source.nrows(), 32)]
    return np.concatenate(batches), layout.text_of_segment().numpy()


def rewarded_outputs(
    reward: Reward, probes: Mapping[str, Sequence[str]], config: WarmStartConfig
) -> dict[str, str]:
    """For each label, a short phrase that the classifier gives that label."""

    def best_phrase(label: str) -> str:
        words = list(dict.fromkeys(chain(probes[label], *probes.values())))
        phrases, rewards = list(words), reward(words, [label] * len(words))
        promising = [words[i] for i in np.argsort(-rewards, kind="stable")[: config.extensions]]
        for _ in range(config.max_words - 1):
            if rewards.max() >= _GOOD_ENOUGH:
                break
            longer = [f"{phrases[rewards.argmax()]} {word}" for word in promising]
            with suppress(BudgetSpent):
                rewards = np.concatenate([rewards, reward(longer, [label] * len(longer))])
                phrases += longer
        return phrases[np.argmax(rewards >= rewards.max() - _AS_GOOD)]

    return {label: best_phrase(label) for label in reward.task.labels}


def output_batches(
    translator: Translator, reward: Reward, outputs: Mapping[str, str]
) -> Callable[[Sequence[str], Sequence[str]], Batch]:
    """Gives a function from texts and labels to pairs: each segment with its label's output."""
    subwords = translator.subwords

    @tf.function(input_signature=[tf.TensorSpec([None], tf.string)] * 2, autograph=False)
    def pairs(texts: tf.Tensor, targets: tf.Tensor) -> Batch:
        source, layout = translator.prepare(texts, translator.card.search)
        target = subwords.encode_target(tf.gather(targets, layout.text_of_segment()))
        return pad_batch(source, target, subwords)

    return lambda texts, labels: pairs(
        tf.constant(texts), tf.constant([outputs[reward.task.nearest_label(x)] for x in labels])
    )
