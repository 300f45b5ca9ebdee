"""From texts to translations in graph operations: prepare, search, finish."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import NamedTuple

import tensorflow as tf

from mtm_tf.checks.quantities import quantities_of
from mtm_tf.config.schema import SearchConfig
from mtm_tf.errors import ArgumentError
from mtm_tf.models.seq2seq import Seq2Seq
from mtm_tf.search.batch import BatchSearch, length_limits
from mtm_tf.search.hints import Hints
from mtm_tf.search.hypotheses import Hypotheses, TokenRules
from mtm_tf.storage.card import ModelCard
from mtm_tf.text import segments
from mtm_tf.text.capitals import in_capitals, in_ordinary_case
from mtm_tf.text.kept_terms import mark_terms, unmark_terms
from mtm_tf.text.spans import SPAN
from mtm_tf.text.stand_ins import StandIns
from mtm_tf.text.subwords import Subwords
from mtm_tf.translation.compiled_search import CompiledSearch
from mtm_tf.translation.engines import Engine
from mtm_tf.translation.numbers import translate_with_retries
from mtm_tf.translation.outputs import Outputs, decoded

# A step reads all the decoder's weights, however few its rows. Greedy search has one row for each
# sentence, so it joins batches until it has as many rows as the default beam.
_GREEDY_BATCHES = 4
_HINTS = Hints(*(tf.TensorSpec([None, None], t) for t in ("int32", "float32", "float32", "int32")))


class SearchResult(NamedTuple):
    """A search's result, with the steps that led to it."""

    source: tf.RaggedTensor  # [segments, (tokens)]
    layout: segments.Layout
    limits: tf.Tensor  # [segments]
    hypotheses: Hypotheses  # [segments, n_best, ...]
    translations: tf.Tensor  # [texts, n_best]


@dataclass(eq=False, repr=False)
class TextGraph:
    model: Seq2Seq
    subwords: Subwords
    card: ModelCard
    engine: Engine | None = None  # runs the search in place of TensorFlow

    def __post_init__(self) -> None:
        subwords = self.subwords
        self.rules = TokenRules(subwords.start_id, subwords.end_id, subwords.banned, subwords.blank)
        self._traces = cache(self._trace)

    def traced(self, config: SearchConfig, hinted: bool) -> Callable:
        # Adapters change the network's graph.
        return self._traces(config, hinted, self.model.lora_rank)

    def run(
        self, config: SearchConfig, seed: tf.Tensor, texts: Sequence[str], *hints: Hints
    ) -> Outputs:
        """`outputs` from Python. It is traced once for each config, whatever the texts."""
        graph = self.traced(config.replace(seed=0), bool(hints))
        translations, *numbers = graph(tf.constant(texts, tf.string), seed, *hints)
        return Outputs(decoded(translations), *(each.numpy() for each in numbers))

    def outputs(
        self, config: SearchConfig, texts: tf.Tensor, seed: tf.Tensor, hints: Hints | None = None
    ) -> Outputs:
        """The whole path. `hints` have a row for each text."""
        # A model that no longer translates reads text as it did in its adaptation.
        if self._whole_texts or self.card.notice():
            return self._plain_outputs(texts, seed, config, hints)
        # Samples must be the model's own.
        keeps_numbers = config.keep_numbers and not config.sample
        searched = config if config.sample else config.replace(n_best=config.beam)
        texts = mark_terms(texts, config.do_not_translate, self.card.source_lang)
        outputs = translate_with_retries(
            segments.sentences(texts, self.card.source_lang),
            lambda pieces, rows: self._whole_sentences(pieces, seed, searched, _rows(hints, rows)),
            quantities_of(self.card.languages) if keeps_numbers else None,
            config.n_best,
        )
        return outputs._replace(translations=unmark_terms(outputs.translations))

    def prepare(
        self, texts: tf.Tensor, config: SearchConfig
    ) -> tuple[tf.RaggedTensor, segments.Layout]:
        return segments.prepare(
            texts, self.subwords, config.max_source_tokens, self._whole_texts, self.card.source_lang
        )

    def search_texts(
        self, texts: tf.Tensor, seed: tf.Tensor, config: SearchConfig, hints: Hints | None = None
    ) -> SearchResult:
        source, layout = self.prepare(texts, config)
        limits = length_limits(source.row_lengths(), config)
        hints = _rows(hints, layout.text_of_segment())
        if self.engine:
            inputs = *self.subwords.pad_source(source), limits, seed
            hypotheses = _search_outside(self.engine, config, inputs)
        else:
            hypotheses = self._search_in_batches(source, limits, hints, seed, config)
        translations = segments.finish(hypotheses.tokens, hypotheses.lengths, layout, self.subwords)
        translations.set_shape([None, config.n_best])
        return SearchResult(source, layout, limits, hypotheses, translations)

    def require_trainable(self) -> None:
        if self.engine:
            raise ArgumentError(
                "An engine has its own copy of the weights. Load the model without."
            )

    def as_policy(self, temperature: float, model: Seq2Seq | None = None) -> TextGraph:
        """A graph whose samples are scored by the probability of drawing them.

        Another `model` cuts texts into the same segments as this one, so that their scores compare.
        """
        policy = TextGraph(self.model if model is None else model, self.subwords, self.card)
        policy.rules = replace(self.rules, temperature=temperature)
        return policy

    def _trace(self, config: SearchConfig, hinted: bool, _lora_rank: int) -> Callable:
        inputs = [tf.TensorSpec([None], tf.string), tf.TensorSpec([2], tf.int32)]
        signature = [*inputs, _HINTS] if hinted else inputs
        return tf.function(
            partial(self.outputs, config), input_signature=signature, autograph=False
        )

    @property
    def _whole_texts(self) -> bool:
        return bool(self.card.purpose and self.card.purpose.whole_texts)

    def _whole_sentences(
        self, sentences: tf.Tensor, seed: tf.Tensor, config: SearchConfig, hints: Hints | None
    ) -> Outputs:
        """Shows the model only what it can read, and restores the rest in its translations."""
        spans = f"{SPAN}|{segments.unseen(self.subwords.source.characters)}"
        stand_ins = StandIns(sentences, spans, self.subwords.stand_ins)
        shown, shouted = stand_ins.shown, tf.zeros_like(sentences, tf.bool)
        # A lexicon glosses words in capitals itself.
        if not self.subwords.vocabulary.lexicon:
            shouted = in_capitals(shown)
            cased = in_ordinary_case(tf.where(shouted, shown, ""), self.subwords)
            shown = tf.where(shouted, cased, shown)
        outputs = self._plain_outputs(shown, seed, config, hints)
        upper = tf.strings.upper(outputs.translations, "utf-8")
        texts, forced = stand_ins.put_back(tf.where(shouted[:, None], upper, outputs.translations))
        return outputs._replace(translations=texts, forced=forced)

    def _plain_outputs(
        self, texts: tf.Tensor, seed: tf.Tensor, config: SearchConfig, hints: Hints | None
    ) -> Outputs:
        found = self.search_texts(texts, seed, config, hints)
        scores, tokens = found.hypotheses.scores, tf.cast(found.hypotheses.lengths + 1, tf.float32)
        is_beam = config.beam > 1 and not config.sample
        log_probs = scores * tokens**config.length_penalty if is_beam else scores
        sums = (segments.sum_by_text(each, found.layout) for each in (scores, log_probs, tokens))
        scores, log_probs, tokens = sums
        return Outputs(found.translations, scores, log_probs, tokens, tf.zeros_like(scores))

    def _search_in_batches(
        self,
        source: tf.RaggedTensor,
        limits: tf.Tensor,
        hints: Hints | None,
        seed: tf.Tensor,
        config: SearchConfig,
    ) -> Hypotheses:
        """Searches segments of like length together, and gives the results in the given order."""
        order, count = tf.argsort(source.row_lengths(), stable=True), tf.size(limits)
        longest = tf.maximum(tf.reduce_max(limits), 0)
        size = config.batch_size * (_GREEDY_BATCHES if config == config.greedy() else 1)
        kernel = self.model.embedding.output_kernel()
        plain = BatchSearch(self.model, self.rules, config)
        search = CompiledSearch(plain, size) if config.jit_compile else plain

        def search_batch(start: tf.Tensor, found: Hypotheses) -> tuple[tf.Tensor, Hypotheses]:
            rows = order[start : start + size]
            tokens, mask = self.subwords.pad_source(tf.gather(source, rows))
            own_seed = tf.random.fold_in(seed, start, alg="philox")
            batch = search(
                tokens, mask, tf.gather(limits, rows), own_seed, kernel, _rows(hints, rows)
            )
            padding = [[0, 0], [0, 0], [0, longest - tf.shape(batch.tokens)[2]]]
            batch = batch._replace(tokens=tf.pad(batch.tokens, padding))
            found = tf.nest.map_structure(
                lambda old, new: tf.tensor_scatter_nd_update(old, rows[:, None], new), found, batch
            )
            return start + size, found

        shape = [count, config.n_best]
        empty = Hypotheses(
            tf.zeros([*shape, longest], tf.int32), tf.zeros(shape, tf.int32), tf.zeros(shape)
        )
        return tf.while_loop(
            lambda start, _: start < count, search_batch, (0, empty), parallel_iterations=1
        )[1]


def _search_outside(engine: Engine, config: SearchConfig, inputs: tuple) -> Hypotheses:
    types = tf.int32, tf.int32, tf.float32
    tokens, *others = tf.numpy_function(partial(engine.search, config), inputs, types)
    return Hypotheses(
        tf.ensure_shape(tokens, [None, config.n_best, None]),
        *(tf.ensure_shape(each, [None, config.n_best]) for each in others),
    )


def _rows(hints: Hints | None, rows: tf.Tensor) -> Hints | None:
    return hints and Hints(*(tf.gather(each, rows) for each in hints))
