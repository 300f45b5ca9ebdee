"""A supervised start for the policy gradient.

MO-Reinforce ends up saying a few phrases that the classifier rewards, such as "I'm happy", after
thousands of calls. Asking the classifier about single words finds such phrases in a few hundred.
"""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence

import numpy as np
import tensorflow as tf

from mtm_tf.config.adaptation import WarmStartConfig
from mtm_tf.data.batches import Batch, pad_batch
from mtm_tf.data.subwords import Subwords
from mtm_tf.rewards.reward import Reward
from mtm_tf.translator import Translator

# A plainer word that is rewarded almost as well is easier to learn.
_AS_GOOD = 0.03
_GOOD_ENOUGH = 0.9


def probe_words(
    subwords: Subwords, labels: Sequence[str], translations: Sequence[str], count: int
) -> list[str]:
    """The labels' own names, then the vocabulary's words, those commonest in `translations` first.

    Taking only words of the vocabulary keeps names in users' text from becoming a model's answers.
    """
    names = subwords.decode(subwords.encode_target(tf.constant(labels, tf.string))).numpy()
    sayable = [label for label, name in zip(labels, names, strict=True) if label == name.decode()]
    used = Counter(word for text in translations for word in set(re.findall(r"\w+", text.lower())))
    words = sorted(filter(str.islower, subwords.words()), key=lambda word: -used[word])
    return list(dict.fromkeys([*sayable, *words]))[: len(sayable) + count]


def rewarded_outputs(
    reward: Reward, words: Sequence[str], config: WarmStartConfig
) -> dict[str, str]:
    """For each label, a short phrase of `words` that the classifier gives that label."""

    def best_phrase(label: str) -> str:
        phrases, rewards = list(words), reward(words, [label] * len(words))
        promising = [words[i] for i in np.argsort(-rewards, kind="stable")[: config.extensions]]
        for _ in range(config.max_words - 1):
            if rewards.max() >= _GOOD_ENOUGH:
                break
            longer = [f"{phrases[rewards.argmax()]} {word}" for word in promising]
            phrases += longer
            rewards = np.concatenate([rewards, reward(longer, [label] * len(longer))])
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
