"""Text in, text out."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, Self

import keras
import tensorflow as tf

from mtm_tf import lora
from mtm_tf.checks.glossary import Glossary
from mtm_tf.checks.problems import Problems, find_problems, placed_by_rule
from mtm_tf.config.schema import RunConfig, SearchConfig, preset
from mtm_tf.config.settings import flatten, merge
from mtm_tf.data.batches import Batch, make_batch
from mtm_tf.data.stand_in_practice import with_stand_ins
from mtm_tf.devices import warn_of_unused_gpu
from mtm_tf.errors import ArgumentError, MtmError
from mtm_tf.files import require_unused
from mtm_tf.formats.lines import checked_texts, chunks
from mtm_tf.formats.pairs import Pairs, pairs_in
from mtm_tf.languages import Languages
from mtm_tf.layers.component import serializable
from mtm_tf.layers.tensors import IMPOSSIBLE
from mtm_tf.limits import check_text_length
from mtm_tf.models import build_model
from mtm_tf.models.seq2seq import Seq2Seq
from mtm_tf.pretrained import open_model
from mtm_tf.pretrained.starting_point import base_for
from mtm_tf.storage import keras_file
from mtm_tf.storage.adapter import AdapterFolder
from mtm_tf.storage.card import ModelCard
from mtm_tf.storage.folder import ModelFolder
from mtm_tf.storage.readme import Provenance, short_name, write_readme
from mtm_tf.storage.source import ModelSource, Snapshot
from mtm_tf.text.names import sides_without_names
from mtm_tf.text.subwords import MOST_PAIRS_TO_LEARN_FROM, Subwords
from mtm_tf.training.likelihood import LikelihoodTrainer
from mtm_tf.translation.engines import CTRANSLATE2, INT8, TENSORFLOW, Engine, check_engine
from mtm_tf.translation.graph import TextGraph
from mtm_tf.translation.guidance import Guide, MemoryUse
from mtm_tf.translation.memory import TranslationMemory
from mtm_tf.translation.outputs import Outputs

# Texts are sorted by length within a chunk, and memory does not grow beyond one.
CHUNK_TEXTS = 2048
_SETTINGS_OF_A_STEP = "training.label_smoothing", "training.accumulation", "training.precision"


class Candidate(NamedTuple):
    text: str
    score: float


@dataclass(frozen=True)
class CheckedTranslation:
    """It unpacks as `candidates, confidence, problems`."""

    candidates: list[Candidate]  # best first
    confidence: float  # the geometric mean of the best one's token probabilities
    problems: Problems
    memory: list[MemoryUse]  # the entries that matched the text or its sentences

    def __iter__(self) -> Iterator[Any]:
        return iter((self.candidates, self.confidence, self.problems))


@serializable
class Translator(LikelihoodTrainer):
    """A network with its vocabulary and search settings: a Keras model that takes strings.

    Get one from `load` or `create`. `fit` and `evaluate` take batches of `(sources, targets)`.
    The keyword arguments of the methods that translate override the model's search settings.

    Example:
        translator = Translator.load("runs/eu-es")
        translator.compile(keras.optimizers.Adam(1e-4))
        translator.fit(["Sukarrik ez."], ["Sin fiebre."], epochs=3)
        translator.translate(["Sukarrik ez."], beam=8)

    Args:
        model: The network.
        subwords: Its tokenizer.
        card: Its languages and search settings.
        engine: Another library that runs the search.
        **kwargs: `label_smoothing`, `accumulation` and `seed`, as in `LikelihoodTrainer`.
    """

    def __init__(
        self,
        model: Seq2Seq,
        subwords: Subwords,
        card: ModelCard,
        engine: Engine | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(model, subwords.start_id, **kwargs)
        self.subwords = subwords
        self.graph = TextGraph(model, subwords, card, engine)
        self.glossary: Glossary | None = None
        self.memory: TranslationMemory | None = None
        self._loaded_from: str | None = None

    @property
    def card(self) -> ModelCard:
        return self.graph.card

    @classmethod
    def load(
        cls,
        location: str | Path,
        source_lang: str | None = None,
        target_lang: str | None = None,
        *,
        glossary: str | Path | None = None,
        memory: str | Path | None = None,
        engine: str = TENSORFLOW,
    ) -> Self:
        """Opens a stored or a pretrained translator.

        Example:
            Translator.load("hf://google/flan-t5-small", source_lang="de")

        Args:
            location: A training run, a model folder, a `.keras` file or `hf://ID`.
            source_lang: For a pretrained model that knows several languages.
            target_lang: Likewise.
            glossary: A file of terms that translations must use.
            memory: A file of earlier translations to reuse.
            engine: `tensorflow`, `ctranslate2` or `ctranslate2-int8`.
        """
        translator = cls.from_source(open_model(location, source_lang, target_lang), engine)
        languages = translator.card.languages
        translator.glossary = Glossary.read(glossary, languages) if glossary else None
        translator.memory = TranslationMemory.read(memory, languages) if memory else None
        return translator

    @classmethod
    def create(
        cls,
        pairs: Pairs,
        *,
        source_lang: str,
        target_lang: str,
        arch: str = "transformer",
        scale: str = "cpu",
        settings: Mapping[str, Any] | None = None,
    ) -> Self:
        """An untrained translator, whose subwords are learned from `pairs`.

        Example:
            Translator.create("pairs.tsv", source_lang="eu", target_lang="es", scale="tiny")

        Args:
            pairs: A location of pairs, or `(source, target)` tuples.
            source_lang: The code of the language that it reads.
            target_lang: The code of the language that it writes.
            arch: `transformer`, `gru` or `lstm`.
            scale: `tiny`, `cpu` or `paper`.
            settings: Changes to that preset: `seed`, `model.*`, `subwords.*`, `search.*`, and
                `training.label_smoothing`, `.accumulation` and `.precision`.
        """
        given = flatten(merge(settings or {}))
        for key in given:
            if key.startswith(("training.", "cleaning.")) and key not in _SETTINGS_OF_A_STEP:
                raise ArgumentError(f"{key} is for mtm_tf.train. Here, compile and fit decide it.")
        precision = {"training.precision": keras.config.dtype_policy().name}
        config = RunConfig.resolve(preset(arch, scale), precision, given)
        languages = Languages(source_lang, target_lang)
        sample = list(islice(pairs_in(pairs, languages), MOST_PAIRS_TO_LEARN_FROM))
        if not any(map(any, sample)):
            raise MtmError("There are no pairs to learn subwords from.")
        subwords = Subwords.learn(sides_without_names(sample), config.subwords)
        return cls.untrained(config, subwords, languages)

    @classmethod
    def untrained(cls, config: RunConfig, subwords: Subwords, languages: Languages) -> Self:
        """With the first weights that the run's seed gives."""
        training, (source, target) = config.training, languages
        return cls(
            build_model(config.model, subwords.size, seed=config.seed, dtype=training.precision),
            subwords,
            ModelCard(
                source_lang=source, target_lang=target, model=config.model, search=config.search
            ),
            label_smoothing=training.label_smoothing,
            accumulation=training.accumulation,
            seed=config.seed,
        )

    @classmethod
    def from_source(cls, source: ModelSource, engine: str = TENSORFLOW) -> Self:
        """From what `open_model` gives."""
        check_engine(engine, source.card.model, SearchConfig())
        try:
            subwords = Subwords(source.vocabulary())
            model = build_model(source.card.model, subwords.size, seed=0)
            model.set_named_weights(source.weights())
        except (RuntimeError, ValueError) as error:
            raise MtmError(f"The files in {source.name} do not fit together: {error}") from None
        if engine == TENSORFLOW:
            warn_of_unused_gpu()
            translator = cls(model, subwords, source.card)
        else:
            from mtm_tf.translation.engines.ctranslate import CTranslate2

            translator = cls(
                model, subwords, source.card, CTranslate2(model, subwords, engine == INT8)
            )
        translator._loaded_from = source.lasting_location()
        return translator

    def enable_lora(self, rank: int, target_layer_names: Sequence[str] | None = None) -> None:
        """Freezes the network, and gives it low-rank adapters for `fit` or a trainer to train.

        Example:
            translator.enable_lora(8)
            translator.compile(keras.optimizers.Adam(1e-3))
            translator.fit(sources, targets)
            translator.save_adapter("adapters/clinic")

        Args:
            rank: Of each adapter.
            target_layer_names: Such as `["query", "value"]`. By default, every linear layer.
        """
        self.graph.require_trainable()
        self.model.enable_lora(rank, target_layer_names)

    def translate(self, texts: Iterable[str], **options: Any) -> list[str]:
        """One translation for each text, which may be a word or several paragraphs."""
        return [candidates[0].text for candidates in self.candidates(texts, **options)]

    def candidates(self, texts: Iterable[str], **options: Any) -> Iterator[list[Candidate]]:
        """Yields each text's `n_best` translations or samples, reading `texts` a chunk at a time.

        For a text of several sentences, the i-th candidate joins the i-th of each sentence.
        """
        return (_candidates(row) for _, row, _ in self._outputs(texts, options))

    def checked(self, texts: Iterable[str], **options: Any) -> Iterator[CheckedTranslation]:
        """Like `candidates`, with what the best one lost, gained or changed."""
        kept_terms = self.card.search.replace(**options).do_not_translate
        for text, row, memory in self._outputs(texts, options):
            confidence = math.exp(row.log_probs[0] / max(row.tokens[0], 1))
            problems = find_problems(text, row.translations[0], self.card.languages, self.glossary)
            if row.forced[0]:
                problems = problems.and_also(placed_by_rule(text, self.card.languages, kept_terms))
            yield CheckedTranslation(_candidates(row), confidence, problems, memory)

    def call(self, inputs: tf.Tensor, training: bool = False) -> tf.Tensor:
        """The best translation of each string, `[B]`, as graph operations."""
        if self.glossary or self.memory:
            raise MtmError("A glossary and a memory work outside the graph. Call translate.")
        search = self.card.search
        graph = self.graph.traced(search.replace(seed=0), False)
        return graph(inputs, tf.constant([search.seed, 0])).translations[:, 0]

    def compute_output_spec(self, inputs: Any, training: bool = False) -> keras.KerasTensor:
        return keras.KerasTensor(inputs.shape, "string")

    def predict(self, x: Any, *arguments: Any, **options: Any) -> Any:
        """As in Keras, which does not take a list of strings by itself."""
        return super().predict(tf.constant(x) if isinstance(x, list) else x, *arguments, **options)

    def train_step(self, data: Any) -> dict[str, Any]:
        if self.subwords.stand_ins and not isinstance(data, Batch):
            data = with_stand_ins(*_strings(data), self.step_seed(), self.subwords)
        return super().train_step(data)

    def tokenized(self, data: Any) -> Batch:
        self.graph.require_trainable()
        return data if isinstance(data, Batch) else make_batch(*_strings(data), self.subwords)

    def save(self, filepath: str | Path, overwrite: bool = True, **kwargs: Any) -> None:
        """Writes a new model folder, or Keras's file if the name ends in `.keras`.

        A folder has any adapters merged. A glossary and a memory stay files of their own.
        """
        if keras_file.is_keras_file(filepath):
            super().save(filepath, overwrite, **kwargs)
            return
        require_unused(Path(filepath))
        weights = self.model.get_named_weights()
        ModelFolder.write(Path(filepath), self.card, weights, self.subwords.vocabulary)
        write_readme(Path(filepath), self.card, self._provenance(), {})

    def save_adapter(self, folder: str | Path) -> None:
        """Writes only the adapter, and where its base is. `load` opens the folder, merged."""
        if not self.model.lora_rank:
            raise ArgumentError("Call enable_lora, and train, before save_adapter.")
        require_unused(Path(folder))
        frozen = {n: w.numpy() for n, w in self.model.named_weights() if not lora.is_factor(n)}
        vocabulary, adapter = self.subwords.vocabulary, self.model.get_trained_weights()
        as_loaded = Snapshot(self.name, self.card, frozen, vocabulary, self._loaded_from)
        if (base := base_for(as_loaded, frozen)) is None:
            raise MtmError(
                "No stored model has this adapter's base weights. Call save, which merges them."
            )
        AdapterFolder.write(Path(folder), self.card, adapter, base, vocabulary.lexicon)
        write_readme(Path(folder), self.card, self._provenance(), {})

    def merged(self) -> Self:
        """A plain copy if it has adapters, or else itself."""
        return self.from_source(self.snapshot()) if self.model.lora_rank else self

    def snapshot(self) -> Snapshot:
        """The model as it is now, which further training does not change."""
        weights = self.model.get_named_weights()
        return Snapshot(self.name, self.card, weights, self.subwords.vocabulary, self._loaded_from)

    def get_config(self) -> dict[str, Any]:
        config = super().get_config() | keras_file.as_config(self.card, self.subwords.vocabulary)
        del config["start_id"]
        return config

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        card, vocabulary = keras_file.from_config(config, "The Keras file")
        others = {key: value for key, value in config.items() if key != "vocabulary"}
        return super().from_config(others | {"card": card, "subwords": Subwords(vocabulary)})

    def _provenance(self) -> Provenance:
        return Provenance(self._loaded_from and short_name(self._loaded_from))

    def _outputs(
        self, texts: Iterable[str], options: dict[str, Any]
    ) -> Iterator[tuple[str, Outputs, list[MemoryUse]]]:
        config = self.card.search.replace(**options)
        guided = bool(self.glossary or self.memory)
        if self.graph.engine:
            check_engine(CTRANSLATE2, self.card.model, config, guided)
        for index, chunk in enumerate(chunks(checked_texts(texts), CHUNK_TEXTS)):
            for number, text in enumerate(chunk, index * CHUNK_TEXTS):
                check_text_length(text, f"Text {number}")
            seed = tf.constant([config.seed, index])
            if guided:
                outputs, uses = Guide(self.graph, config, seed, self.glossary, self.memory)(chunk)
            else:
                outputs, uses = self.graph.run(config, seed, chunk), [[] for _ in chunk]
            yield from zip(chunk, map(Outputs, *outputs, strict=True), uses, strict=True)


def _strings(data: Any) -> tuple[tf.Tensor, tf.Tensor]:
    columns = [(column.dtype, column.shape.rank) for column in tf.nest.flatten(data)]
    if columns != [(tf.string, 1)] * 2:
        raise ArgumentError("A Translator takes batches of strings: (sources, targets).")
    sources, targets = data
    return sources, targets


def _candidates(row: Outputs) -> list[Candidate]:
    best, *others = map(Candidate, row.translations, row.scores.tolist(), strict=True)
    return [best, *(other for other in others if other.score > IMPOSSIBLE)]
