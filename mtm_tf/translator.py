"""Text in, text out."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import tensorflow as tf

from mtm_tf.config.schema import SearchConfig
from mtm_tf.data import segments
from mtm_tf.data.lines import checked_texts, chunks
from mtm_tf.data.subwords import Subwords
from mtm_tf.errors import MtmError
from mtm_tf.files import require_unused
from mtm_tf.layers import IMPOSSIBLE
from mtm_tf.model_folder import ModelCard, ModelFolder
from mtm_tf.models import build_model
from mtm_tf.models.seq2seq import Seq2Seq
from mtm_tf.pretrained import open_model
from mtm_tf.search.hypotheses import Hypotheses, TokenRules
from mtm_tf.search.loop import search

# Texts are sorted by length within a chunk, and memory does not grow beyond one.
CHUNK_TEXTS = 2048
# Short sources need room beyond any ratio: an abbreviation may become a phrase.
_EXTRA_TOKENS = 10


class Candidate(NamedTuple):
    text: str
    score: float


class Found(NamedTuple):
    """A search's result, with the steps that led to it."""

    source: tf.RaggedTensor  # [segments, (tokens)]
    layout: segments.Layout
    limits: tf.Tensor  # [segments]
    hypotheses: Hypotheses  # [segments, n_best, ...]
    translations: tf.Tensor  # [texts, n_best]


class Translator:
    """A model with its vocabulary and search settings.

        translator = Translator.load("runs/eu-es")
        translator.translate(["Sukarrik ez."], beam=8)

    Keyword arguments override the model's `SearchConfig`.
    """

    def __init__(self, model: Seq2Seq, subwords: Subwords, card: ModelCard) -> None:
        self.model, self.subwords, self.card = model, subwords, card
        self.rules = TokenRules(subwords.start_id, subwords.end_id, subwords.banned, subwords.blank)
        self._graphs: dict[SearchConfig, Callable] = {}

    @classmethod
    def load(
        cls, location: str | Path, source_lang: str | None = None, target_lang: str | None = None
    ) -> "Translator":
        """Opens a training run, a model folder or `hf://ID`.

        The languages are for a pretrained model that knows several.
        """
        return cls.from_folder(open_model(location, source_lang, target_lang))

    @classmethod
    def from_folder(cls, folder: ModelFolder) -> "Translator":
        try:
            subwords = Subwords(folder.vocabulary())
            model = build_model(folder.card.model, subwords.size)
            model.set_named_weights(folder.weights())
        except (RuntimeError, ValueError) as error:
            raise MtmError(f"The files in {folder.path} do not fit together: {error}") from None
        return cls(model, subwords, folder.card)

    def save(self, folder: str | Path) -> None:
        require_unused(Path(folder))
        weights = self.model.get_named_weights()
        ModelFolder.write(Path(folder), self.card, weights, self.subwords.vocabulary)

    def translate(self, texts: Iterable[str], **options: Any) -> list[str]:
        """One translation for each text, which may be a word or several paragraphs."""
        return [candidates[0].text for candidates in self.candidates(texts, **options)]

    def candidates(self, texts: Iterable[str], **options: Any) -> Iterator[list[Candidate]]:
        """Yields each text's `n_best` translations or samples, reading `texts` a chunk at a time.

        For a text of several sentences, the i-th candidate joins the i-th of each sentence.
        """
        config = self.card.search.replace(**options)
        graph = self._graph(config)
        for index, chunk in enumerate(chunks(checked_texts(texts), CHUNK_TEXTS)):
            seed = tf.constant([config.seed, index])
            translations, scores = graph(tf.constant(chunk, tf.string), seed)
            for row in zip(translations.numpy(), scores.numpy().tolist(), strict=True):
                found = [Candidate(text.decode(), score) for text, score in zip(*row, strict=True)]
                yield found[:1] + [other for other in found[1:] if other.score > IMPOSSIBLE]

    def translate_tensor(
        self, texts: tf.Tensor, seed: tf.Tensor, config: SearchConfig
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """The whole path as graph operations: `[texts]` to `[texts, n_best]` strings and scores."""
        found = self.search_texts(texts, seed, config)
        return found.translations, segments.sum_by_text(found.hypotheses.scores, found.layout)

    def prepare(
        self, texts: tf.Tensor, config: SearchConfig
    ) -> tuple[tf.RaggedTensor, segments.Layout]:
        whole_texts = bool(self.card.purpose and self.card.purpose.whole_texts)
        return segments.prepare(texts, self.subwords, config.max_source_tokens, whole_texts)

    def search_texts(self, texts: tf.Tensor, seed: tf.Tensor, config: SearchConfig) -> Found:
        source, layout = self.prepare(texts, config)
        limits = config.max_length_ratio * tf.cast(source.row_lengths(), tf.float32)
        limits = tf.cast(limits, tf.int32) + _EXTRA_TOKENS
        tokens, lengths, _ = hypotheses = self._search_in_batches(source, limits, seed, config)
        translations = [
            segments.finish(
                tf.RaggedTensor.from_tensor(tokens[:, rank], lengths[:, rank]),
                layout,
                self.subwords,
            )
            for rank in range(config.n_best)
        ]
        return Found(source, layout, limits, hypotheses, tf.stack(translations, axis=1))

    def as_policy(self, temperature: float) -> "Translator":
        """The same model, whose samples are scored by the probability of drawing them."""
        policy = Translator(self.model, self.subwords, self.card)
        policy.rules = replace(self.rules, temperature=temperature)
        return policy

    def _graph(self, config: SearchConfig) -> Callable:
        config = config.replace(seed=0)
        if config not in self._graphs:
            self._graphs[config] = tf.function(
                partial(self.translate_tensor, config=config),
                input_signature=[tf.TensorSpec([None], tf.string), tf.TensorSpec([2], tf.int32)],
                autograph=False,
            )
        return self._graphs[config]

    def _search_in_batches(
        self, source: tf.RaggedTensor, limits: tf.Tensor, seed: tf.Tensor, config: SearchConfig
    ) -> Hypotheses:
        """Searches segments of like length together, and gives the results in the given order."""
        order, count = tf.argsort(source.row_lengths(), stable=True), tf.size(limits)
        longest = tf.maximum(tf.reduce_max(limits), 0)

        def search_batch(start: tf.Tensor, found: Hypotheses) -> tuple[tf.Tensor, Hypotheses]:
            rows = order[start : start + config.batch_size]
            tokens, mask = self.subwords.pad_source(tf.gather(source, rows))
            memory = self.model.encode(tokens, mask)
            batch = search(
                self.model.step,
                memory,
                self.model.initial_state(memory),
                mask,
                tf.gather(limits, rows),
                self.rules,
                config,
                tf.random.fold_in(seed, start, alg="philox"),
            )
            padding = [[0, 0], [0, 0], [0, longest - tf.shape(batch.tokens)[2]]]
            batch = batch._replace(tokens=tf.pad(batch.tokens, padding))
            found = tf.nest.map_structure(
                lambda old, new: tf.tensor_scatter_nd_update(old, rows[:, None], new), found, batch
            )
            return start + config.batch_size, found

        shape = [count, config.n_best]
        empty = Hypotheses(
            tf.zeros([*shape, longest], tf.int32), tf.zeros(shape, tf.int32), tf.zeros(shape)
        )
        return tf.while_loop(
            lambda start, _: start < count, search_batch, (0, empty), parallel_iterations=1
        )[1]
