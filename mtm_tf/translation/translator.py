"""Text in, text out."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Self

import tensorflow as tf

from mtm_tf.checks.glossary import Glossary
from mtm_tf.checks.problems import Problems, find_problems
from mtm_tf.config.schema import SearchConfig
from mtm_tf.errors import MtmError
from mtm_tf.files import require_unused
from mtm_tf.formats.lines import checked_texts, chunks
from mtm_tf.layers import IMPOSSIBLE
from mtm_tf.models import build_model
from mtm_tf.pretrained import open_model
from mtm_tf.search.hints import Hints
from mtm_tf.storage.folder import ModelFolder
from mtm_tf.text.subwords import Subwords
from mtm_tf.translation.engines import CTRANSLATE2, INT8, TENSORFLOW, check_engine
from mtm_tf.translation.graph import TextGraph
from mtm_tf.translation.guidance import Guide, decoded
from mtm_tf.translation.memory import TranslationMemory
from mtm_tf.translation.outputs import Outputs

# Texts are sorted by length within a chunk, and memory does not grow beyond one.
CHUNK_TEXTS = 2048

_HINTS = Hints(*(tf.TensorSpec([None, None], t) for t in ("int32", "float32", "float32", "int32")))


class Candidate(NamedTuple):
    text: str
    score: float


class CheckedTranslation(NamedTuple):
    candidates: list[Candidate]  # best first
    confidence: float  # the geometric mean of the best one's token probabilities
    problems: Problems


class Translator(TextGraph):
    """A model with its vocabulary and search settings.

        translator = Translator.load("runs/eu-es", glossary="terms.csv")
        translator.translate(["Sukarrik ez."], beam=8)

    Keyword arguments override the model's `SearchConfig`.
    """

    glossary: Glossary | None = None
    memory: TranslationMemory | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self._graphs: dict[tuple[SearchConfig, bool], Callable] = {}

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
        """Opens a training run, a model folder or `hf://ID`.

        The languages are for a pretrained model that knows several.
        """
        translator = cls.from_folder(open_model(location, source_lang, target_lang), engine)
        languages = translator.card.languages
        translator.glossary = Glossary.read(glossary, languages) if glossary else None
        translator.memory = TranslationMemory.read(memory, languages) if memory else None
        return translator

    @classmethod
    def from_folder(cls, folder: ModelFolder, engine: str = TENSORFLOW) -> Self:
        check_engine(engine, folder.card.model, SearchConfig())
        try:
            subwords = Subwords(folder.vocabulary())
            model = build_model(folder.card.model, subwords.size)
            model.set_named_weights(folder.weights())
        except (RuntimeError, ValueError) as error:
            raise MtmError(f"The files in {folder.path} do not fit together: {error}") from None
        if engine == TENSORFLOW:
            return cls(model, subwords, folder.card)

        from mtm_tf.translation.engines.ctranslate import CTranslate2

        return cls(model, subwords, folder.card, CTranslate2(model, subwords, engine == INT8))

    def save(self, folder: str | Path) -> None:
        """Stores the model. A glossary and a memory stay files of their own."""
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
        return (_candidates(row) for _, row in self._outputs(texts, options))

    def checked(self, texts: Iterable[str], **options: Any) -> Iterator[CheckedTranslation]:
        """Like `candidates`, with the numbers and terms that the best one lost or gained."""
        for text, row in self._outputs(texts, options):
            confidence = math.exp(row.log_probs[0] / max(row.tokens[0], 1))
            problems = find_problems(text, row.translations[0], self.card.languages, self.glossary)
            yield CheckedTranslation(_candidates(row), confidence, problems)

    def _outputs(
        self, texts: Iterable[str], options: dict[str, Any]
    ) -> Iterator[tuple[str, Outputs]]:
        config = self.card.search.replace(**options)
        guided = bool(self.glossary or self.memory)
        if self.engine:
            check_engine(CTRANSLATE2, self.card.model, config, guided)
        for index, chunk in enumerate(chunks(checked_texts(texts), CHUNK_TEXTS)):
            run: Callable = partial(self._run, config, tf.constant([config.seed, index]))
            if guided:
                run = Guide(run, self.subwords, config.n_best, self.glossary, self.memory)
            yield from zip(chunk, map(Outputs, *run(chunk)), strict=True)

    def _run(
        self, config: SearchConfig, seed: tf.Tensor, texts: Sequence[str], *hints: Hints
    ) -> Outputs:
        if (key := (config.replace(seed=0), bool(hints))) not in self._graphs:
            inputs = tf.TensorSpec([None], tf.string), tf.TensorSpec([2], tf.int32)
            self._graphs[key] = tf.function(
                partial(self.outputs, config),
                input_signature=[*inputs, *[_HINTS] * len(hints)],
                autograph=False,
            )
        translations, *numbers = self._graphs[key](tf.constant(texts, tf.string), seed, *hints)
        return Outputs(decoded(translations), *(each.numpy() for each in numbers))


def _candidates(row: Outputs) -> list[Candidate]:
    best, *others = map(Candidate, row.translations, row.scores.tolist())
    return [best, *(other for other in others if other.score > IMPOSSIBLE)]
