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

from mtm_tf.config.adaptation import WORD_ROUNDS, WarmStartConfig
from mtm_tf.data.batches import BATCH_SPEC, Batch, pad_batch
from mtm_tf.errors import BudgetSpent, MtmError
from mtm_tf.formats.labelled import Example, number
from mtm_tf.formats.lines import chunks
from mtm_tf.rewards.tasks import Task
from mtm_tf.training.losses import shifted
from mtm_tf.translation.translator import Translator

_TEXTS_FOR_PROBES, _TEXTS_FOR_BIAS, _BATCH_TEXTS = 512, 96, 32
_BIAS_ROUNDS = 100
# A more favoured word wins if it is rewarded almost as well.
_AS_GOOD = 0.03
_GOOD_ENOUGH = 0.9


class WarmStart:
    """Finds an output for each label, and readies `translator` to learn them.

    `reward` scores phrases for a label.
    """

    def __init__(
        self,
        translator: Translator,
        reward: Callable[[Sequence[str], str], np.ndarray],
        task: Task,
        examples: Sequence[Example],
        config: WarmStartConfig,
    ) -> None:
        self._translator, self._reward, self._config = translator, reward, config
        self._task = task
        texts = tf.TensorSpec([None], tf.string)
        self._pairs = tf.function(self._pair_up, input_signature=[texts] * 2, autograph=False)
        self._scores = tf.function(self._log_probs, input_signature=[BATCH_SPEC], autograph=False)

        shuffled = random.Random(0).sample(examples, len(examples))
        words = self._favoured_words(shuffled[:_TEXTS_FOR_PROBES])
        self._outputs = {label: self._rewarded_phrase(label, words) for label in words}
        self._fit_output_bias(shuffled[:_TEXTS_FOR_BIAS])

    def as_pair(self, example: Example) -> tuple[str, str]:
        """The text, and the output for its label."""
        return example.text, self._outputs[self._task.nearest_label(example.label)]

    def tokenized(self, stream: tf.data.Dataset) -> tf.data.Dataset:
        """From batches of those pairs to each segment of the texts with its text's output."""
        batches = stream.map(lambda pairs, position: (self._pairs(*pairs)[0], position))
        # A batch of nothing but links and symbols has no segment.
        return batches.filter(lambda batch, _: tf.shape(batch.source)[0] > 0)

    def _favoured_words(self, examples: Sequence[Example]) -> dict[str, list[list[str]]]:
        """For each label, its name and the words that best open its translations, round by round.

        The model learns to say those with the least change. They are words of its vocabulary, so
        a name in users' text cannot become one of its answers.
        """
        subwords, task = self._translator.subwords, self._task
        words, openings, labels = subwords.words(), [], []
        for part in chunks(examples, _BATCH_TEXTS):
            batch, text_of_row = self._pairs([text for text, _ in part], [""] * len(part))
            if len(text_of_row):
                openings.append(self._scores(batch).numpy()[:, list(words)])
                labels += [task.nearest_label(part[row].label) for row in text_of_row.numpy()]
        if not openings:
            raise MtmError("The training texts have no words that the translator can read.")
        scores = np.concatenate(openings)
        scores -= scores.mean(axis=1, keepdims=True)
        scores = (scores - scores.mean(axis=0)) / (scores.std(axis=0) + 1e-6)

        def favoured(label: str) -> list[list[str]]:
            order = np.argsort(-scores[np.array(labels) == label].sum(axis=0))
            ranked = np.array(list(words.values()))[order].tolist()
            (name,) = subwords.decode(subwords.encode_target(tf.constant([label]))).numpy()
            can_say_the_name = name.decode() == label and number(label) is None
            first, *others = chunks(ranked, max(self._config.probes // len(task.labels), 1))
            return [[*first, label] if can_say_the_name else first, *others[: WORD_ROUNDS - 1]]

        return {label: favoured(label) for label in task.labels}

    def _rewarded_phrase(self, label: str, favoured: Mapping[str, list[list[str]]]) -> str:
        """Tries further words, and then longer phrases, only while none is good enough."""
        rewards: dict[str, float] = {}

        def ask(phrases: Sequence[str]) -> None:
            if max(rewards.values(), default=0) < _GOOD_ENOUGH:
                rewards.update(zip(phrases, self._reward(phrases, label), strict=True))

        first, *further = favoured[label]
        ask(list(chain(first, *(rounds[0] for rounds in favoured.values()))))
        with suppress(BudgetSpent):
            for words in further:
                ask(words)
            promising = sorted(rewards, key=rewards.__getitem__, reverse=True)
            for _ in range(self._config.max_words - 1):
                best = max(rewards, key=rewards.__getitem__)
                ask([f"{best} {word}" for word in promising[: self._config.extensions]])
        least = max(rewards.values()) - _AS_GOOD
        return next(phrase for phrase, reward in rewards.items() if reward >= least)

    def _fit_output_bias(self, examples: Sequence[Example]) -> None:
        """Makes the outputs' tokens as likely as they are frequent, by iterative scaling.

        Left to the gradient, that one large change would disturb every layer.
        """
        parts = chunks(map(self.as_pair, examples), _BATCH_TEXTS)
        batches = [self._pairs(*map(list, zip(*part, strict=True)))[0] for part in parts]
        if not (batches := [batch for batch in batches if len(batch.source)]):
            return
        gold = np.concatenate([batch.target[batch.target_mask] for batch in batches])
        tokens, counts = np.unique(gold, return_counts=True)
        probs = np.exp(np.concatenate(list(map(self._scores, batches))), dtype="float64")
        own, rest = probs[:, tokens], np.delete(probs, tokens, axis=1).sum(axis=1, keepdims=True)
        factors = np.ones(len(tokens))
        for _ in range(_BIAS_ROUNDS):
            scaled = own * factors
            factors *= counts / (scaled / (rest + scaled.sum(axis=1, keepdims=True))).sum(axis=0)
        bias = self._translator.model.embedding.bias
        bias.assign(bias + np.bincount(tokens, np.log(factors), bias.shape[0]).astype("float32"))

    def _pair_up(self, texts: tf.Tensor, targets: tf.Tensor) -> tuple[Batch, tf.Tensor]:
        translator, subwords = self._translator, self._translator.subwords
        source, layout = translator.graph.prepare(texts, translator.card.search)
        text_of_row = layout.text_of_segment()
        target = subwords.encode_target(tf.gather(targets, text_of_row))
        return pad_batch(source, target, subwords), text_of_row

    def _log_probs(self, batch: Batch) -> tf.Tensor:
        """`[N, V]`, at each real target position."""
        previous = shifted(batch.target, self._translator.subwords.start_id)
        return self._translator.model((batch.source, batch.source_mask, previous))[
            batch.target_mask
        ]
