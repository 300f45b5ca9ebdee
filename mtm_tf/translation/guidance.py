"""Translating with a glossary and a memory. Unlike the numbers, these run in Python.

The model translates each sentence unaided, and guidance edits that translation where it safely
can. So the scores are always the model's own.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import TypedDict

import numpy as np
import tensorflow as tf

from mtm_tf.checks.glossary import Glossary
from mtm_tf.checks.problems import find_problems
from mtm_tf.config.schema import SearchConfig
from mtm_tf.search.hints import Hints, phrase_hints
from mtm_tf.text import segments
from mtm_tf.text.kept_terms import as_placeholder
from mtm_tf.translation.graph import TextGraph
from mtm_tf.translation.memory import Match, TranslationMemory
from mtm_tf.translation.missing_terms import MissingTerm, Probe, Translated, with_terms
from mtm_tf.translation.near_matches import NearMatch
from mtm_tf.translation.outputs import Outputs
from mtm_tf.translation.shown_terms import keeps_the_rest, source_showing

# In nats: the bonus of a term's first token, and of each later one.
_START_OF_TERM, _REST_OF_TERM = 3.0, 5.0
# Each costs three translations of its sentence.
_MOST_TERMS_IN_A_SENTENCE = 12


class MemoryUse(TypedDict):
    """An entry of the memory that matched, ready for JSON."""

    source: str
    translation: str
    similarity: float
    used: bool


@dataclass(frozen=True)
class Guide:
    graph: TextGraph
    config: SearchConfig
    seed: tf.Tensor
    glossary: Glossary | None
    memory: TranslationMemory | None

    def __call__(self, texts: Sequence[str]) -> tuple[Outputs, list[list[MemoryUse]]]:
        """Also gives the memory's entries that matched each text."""
        parts = self._parts(texts)
        sentences = [sentence for each in parts for sentence in each]
        exact = {row: match for row, each in enumerate(sentences) if (match := self._exact(each))}
        rows = [row for row, each in enumerate(sentences) if each.strip() and row not in exact]
        sources = [sentences[row] for row in rows]

        own = self.graph.run(self.config, self.seed, sources)
        unaided = own.translations[:, 0].tolist()
        if self.glossary:
            self._put_in_terms(sources, own.translations, self.glossary)
        near = self._use_near_matches(sources, unaided, own.translations)

        outputs = self._verbatim(sentences)
        for column, values in zip(outputs, own, strict=True):
            column[rows] = values
        uses = {rows[index]: use for index, use in near.items()}
        for row, match in exact.items():
            outputs.translations[row] = match.translation
            uses[row] = _use_of(match, used=True)

        *starts, _ = bounds = [0, *accumulate(map(len, parts))]
        by_text = map(range, starts, bounds[1:], strict=True)
        return (
            Outputs(*(np.add.reduceat(column, starts) for column in outputs)),
            [[uses[row] for row in each if row in uses] for each in by_text],
        )

    def _parts(self, texts: Sequence[str]) -> list[list[str]]:
        """Each text's sentences, unless the memory or the model takes it whole."""
        purpose = self.graph.card.purpose
        if purpose and purpose.whole_texts:
            return [[text] for text in texts]
        split = segments.sentences(
            tf.constant(texts, tf.string), self.graph.card.source_lang
        ).to_list()
        return [
            [text] if self._exact(text) or not pieces else [piece.decode() for piece in pieces]
            for text, pieces in zip(texts, split, strict=True)
        ]

    def _exact(self, source: str) -> Match | None:
        return self.memory.exact(source) if self.memory else None

    def _use_near_matches(
        self, sources: list[str], unaided: list[str], translations: np.ndarray
    ) -> dict[int, MemoryUse]:
        """Rewords each sentence's best candidate in place. The others stay the model's."""
        matches = {
            row: NearMatch(source, match)
            for row, source in enumerate(sources)
            if self.memory and (match := self.memory.near(source))
        }
        probes = dict.fromkeys(probe for near in matches.values() for probe in near.probes())
        translated = dict(zip(probes, self._best(list(probes)), strict=True))
        uses = {}
        for row, near in matches.items():
            uses[row] = _use_of(near.match, used=False)
            best = translations[row, 0]
            # The stored translation may bring the glossary's terms by itself.
            for draft in dict.fromkeys([best, unaided[row]]):
                reworded = near.reworded(draft, translated)
                if reworded and not self._adds_problem(sources[row], best, reworded):
                    translations[row, 0], uses[row] = reworded, _use_of(near.match, used=True)
                    break
        return uses

    def _adds_problem(self, source: str, draft: str, edited: str) -> bool:
        before, after = (
            find_problems(source, text, self.graph.card.languages, self.glossary)
            for text in (draft, edited)
        )
        return any(set(words) - set(before.words_of(kind)) for kind, words in after)

    def _put_in_terms(
        self, sources: list[str], translations: np.ndarray, glossary: Glossary
    ) -> None:
        """Edits each candidate that lacks a term, in place."""
        lacking = {
            (row, rank): [
                MissingTerm(sources[row], term, glossary)
                for term in glossary.missing(sources[row], draft)[:_MOST_TERMS_IN_A_SENTENCE]
            ]
            for (row, rank), draft in np.ndenumerate(translations)
        }
        terms = [term for each in lacking.values() for term in each]
        probes = dict.fromkeys(probe for term in terms for probe in term.probes)
        translated = dict(zip(probes, self._favouring(list(probes)), strict=True))
        for (row, rank), missing in lacking.items():
            if missing:
                translations[row][rank] = with_terms(translations[row][rank], missing, translated)
        best = {row: missing for (row, rank), missing in lacking.items() if rank == 0 and missing}
        self._translate_showing_terms(sources, translations, best, translated, glossary)

    def _translate_showing_terms(
        self,
        sources: list[str],
        translations: np.ndarray,
        lacking: dict[int, list[MissingTerm]],
        translated: Translated,
        glossary: Glossary,
    ) -> None:
        """Replaces a best candidate that still lacks a term, if that loses none of its words."""
        ways: list[Callable[[str], str]] = (
            [str, as_placeholder] if self.graph.subwords.stand_ins else [str]
        )
        for shown in ways:
            rows = [row for row in lacking if glossary.missing(sources[row], translations[row, 0])]
            texts = [source_showing(sources[row], lacking[row], shown) for row in rows]
            for row, new in zip(rows, self._best(texts), strict=True):
                source, draft = sources[row], translations[row, 0]
                if (
                    len(glossary.missing(source, new)) < len(glossary.missing(source, draft))
                    and keeps_the_rest(draft, new, lacking[row], translated)
                    and not self._adds_problem(source, draft, new)
                ):
                    translations[row, 0] = new

    def _favouring(self, probes: list[Probe]) -> list[str]:
        if not probes:
            return []
        sources, phrases = zip(*probes, strict=True)
        tokens = self.graph.subwords.encode_target(tf.constant(phrases, tf.string)).to_list()
        return self._best(sources, phrase_hints(tokens, _START_OF_TERM, _REST_OF_TERM))

    def _best(self, texts: Sequence[str], *hints: Hints) -> list[str]:
        if not texts:
            return []
        # These translations are compared with each other, so chance must play no part.
        config = self.config.greedy() if self.config.sample else self.config
        return self.graph.run(config, self.seed, texts, *hints).translations[:, 0].tolist()

    def _verbatim(self, texts: Sequence[str]) -> Outputs:
        translations = np.array(texts, object)[:, None].repeat(self.config.n_best, axis=1)
        return Outputs(translations, *np.zeros((len(Outputs._fields) - 1, *translations.shape)))


def _use_of(match: Match, used: bool) -> MemoryUse:
    source, translation, similarity = match
    return MemoryUse(source=source, translation=translation, similarity=similarity, used=used)
