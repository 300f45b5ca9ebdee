"""Translating with a glossary and a memory. Unlike the numbers, these run in Python."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from mtm_tf.checks.glossary import Glossary, Term
from mtm_tf.search.hints import Hints
from mtm_tf.text import segments
from mtm_tf.text.subwords import Subwords
from mtm_tf.translation.memory import TranslationMemory
from mtm_tf.translation.numbers import fit_into_sentence
from mtm_tf.translation.outputs import Outputs, decoded

# In nats. A term is hinted gently at first, and firmly once it stands in the source to be copied.
_TERM, _COPIED_TERM, _REST_OF_TERM = 2.0, 3.0, 5.0
_MEMORY_WORD, _MEMORY_SEQUENCE = 1.5, 3.0


class _Phrase(NamedTuple):
    text: str
    anywhere: float  # the bonus of its first token
    after_last_phrase: float
    once_begun: float


@dataclass(frozen=True)
class Guide:
    translate: Callable[[Sequence[str], Hints], Outputs]
    subwords: Subwords
    n_best: int
    glossary: Glossary | None
    memory: TranslationMemory | None

    def __call__(self, texts: Sequence[str]) -> Outputs:
        """An exact match, of a whole text or of a sentence, is used as it is."""
        split = segments.sentences(tf.constant(texts, tf.string)).to_list()
        parts = [
            [text] if self._exact(text) else [piece.decode() for piece in pieces]
            for text, pieces in zip(texts, split, strict=True)
        ]
        sentences = [sentence for each in parts for sentence in each]
        outputs = self._verbatim([self._exact(sentence) or sentence for sentence in sentences])
        rows = [i for i, each in enumerate(sentences) if each.strip() and not self._exact(each)]
        _assign(outputs, rows, self._with_terms([sentences[row] for row in rows]))
        return _join(outputs, parts)

    def _with_terms(self, sentences: list[str]) -> Outputs:
        """If a term goes missing, the model is shown its translation in the source. If it goes
        missing again, the sentence is translated around its terms."""
        outputs = self._hinted(sentences, [self._phrases(each, _TERM) for each in sentences])

        def failed() -> list[int]:
            pairs = zip(sentences, outputs.translations[:, 0], strict=True)
            return [row for row, pair in enumerate(pairs) if self._missing(*pair)]

        if rows := failed():
            shown = [
                "".join(
                    _around(
                        sentences[row], self._missing(sentences[row], outputs.translations[row, 0])
                    )
                )
                for row in rows
            ]
            phrases = [self._phrases(sentences[row], _COPIED_TERM) for row in rows]
            _assign(outputs, rows, self._hinted(shown, phrases))
        if rows := failed():
            parts = [_around(sentences[row], self._terms(sentences[row])) for row in rows]
            pieces = [piece for each in parts for piece in each]
            between = np.flatnonzero([i % 2 == 0 for each in parts for i in range(len(each))])
            sources = [pieces[index] for index in between]
            new = self._hinted(sources, [[]] * len(sources))
            fitted = fit_into_sentence(tf.constant(new.translations), tf.constant(sources))
            _assign(
                whole := self._verbatim(pieces), between, new._replace(translations=decoded(fitted))
            )
            _assign(outputs, rows, _join(whole, parts))
        return outputs

    def _exact(self, source: str) -> str | None:
        return self.memory.exact(source) if self.memory else None

    def _terms(self, source: str) -> list[Term]:
        return self.glossary.find(source) if self.glossary else []

    def _missing(self, source: str, translation: str) -> list[Term]:
        return self.glossary.missing(source, translation) if self.glossary else []

    def _phrases(self, source: str, strength: float) -> list[_Phrase]:
        terms = dict.fromkeys(term.targets[0] for term in self._terms(source))
        phrases = [_Phrase(term, strength, 0, _REST_OF_TERM) for term in terms]
        if self.memory and (match := self.memory.near(source)):
            alone, next_one = (match.similarity * each for each in (_MEMORY_WORD, _MEMORY_SEQUENCE))
            phrases += [_Phrase(word, alone, next_one, next_one) for word in match.words]
        return phrases

    def _hinted(self, sources: Sequence[str], phrases: Sequence[Sequence[_Phrase]]) -> Outputs:
        texts = tf.constant([phrase.text for each in phrases for phrase in each], tf.string)
        spellings = iter(self.subwords.encode_target(texts).to_list() if len(texts) else [])
        rows = []
        for each in phrases:
            row: list[tuple[int, float, float, int]] = []
            rows.append(row)
            for phrase in each:
                end = len(row) + len(tokens := next(spellings)) - 1
                row += [
                    (token, phrase.anywhere, phrase.after_last_phrase, end) for token in tokens[:1]
                ]
                row += [(token, 0, phrase.once_begun, end) for token in tokens[1:]]
        table = np.zeros((4, len(rows), max(map(len, rows), default=0) + 1), "float32")
        for index, row in enumerate(rows):
            table[:, index, : len(row)] = np.transpose(row)
        hints = Hints(table[0].astype("int32"), table[1], table[2], table[3].astype("int32"))
        return self.translate(sources, hints)

    def _verbatim(self, texts: Sequence[str]) -> Outputs:
        translations = np.array(texts, object)[:, None].repeat(self.n_best, axis=1)
        return Outputs(translations, *np.zeros((3, *translations.shape)))


def _around(source: str, terms: Sequence[Term]) -> list[str]:
    """The text before each term and the term's translation, by turns, and then the rest."""
    parts, position = [], 0
    for start, end, (target, *_) in terms:
        opens = (
            source[start].isupper() and not source[:start].strip() and target.split()[0].islower()
        )
        parts += [source[position:start], target[0].upper() + target[1:] if opens else target]
        position = end
    return [*parts, source[position:]]


def _assign(outputs: Outputs, rows: Sequence[int] | np.ndarray, new: Outputs) -> None:
    for column, values in zip(outputs, new, strict=True):
        column[rows] = values


def _join(outputs: Outputs, parts: Sequence[Sequence[str]]) -> Outputs:
    starts = [0, *accumulate(map(len, parts[:-1]))]
    return Outputs(*(np.add.reduceat(column, starts) for column in outputs))
