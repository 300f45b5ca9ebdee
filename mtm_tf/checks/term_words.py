"""Text as the words and symbols that terms are made of, and the forms in which they compare."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

import regex

from mtm_tf.languages import Language
from mtm_tf.text.links import links_in

# These scripts put no spaces between words, so a term may start at any character.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]"
# A run of katakana is one borrowed word.
_KATAKANA = r"[\p{Katakana}ーｰﾞﾟ]"
_LETTER = rf"[[\pL\pN_]--{_UNSPACED}--{_KATAKANA}]"
# Accents, and invisible characters such as the soft hyphen.
_MARK = r"[\pM\p{Cf}]"
_WORD = rf"{_LETTER}(?:{_LETTER}|{_MARK}|(?<=\d)[.,](?=\d))*+|{_KATAKANA}++|{_UNSPACED}{_MARK}*+"
# Normalising an endless run of accents would take quadratic time.
_SYMBOL = r"\++|[^\p{Z}\p{Cf}]\pM{0,8}"
WORD_OR_SYMBOL = regex.compile(f"(?P<word>{_WORD})|{_SYMBOL}", regex.V1)

_ONE_SPELLING = str.maketrans("−‐‑–’", "----'")
# Between two words these count as a space: hezur-muin is hezur muin.
_JOINERS = {"-", "/", "'"}
# A tilde or a diaeresis makes another letter: año is not ano.
_IGNORED = regex.compile(r"[\u0300-\u0302\p{Cf}]")
_LONGEST_ACRONYM = 5
LONGEST_ENDING = 20
# A shorter stem with an ending is too often another word.
_SHORTEST_STEM = 3


class Word(NamedTuple):
    start: int
    end: int
    text: str
    is_sign: bool = False  # it changes the word before it, as in Rh-, K+ and C#


def words_of(text: str) -> Iterator[Word]:
    """A link is one word, so no term is found inside it."""
    position = 0
    for link in links_in(text):
        yield from _words_between(text, position, link.start())
        yield Word(*link.span(), link[0])
        position = link.end()
    yield from _words_between(text, position, len(text))


def _words_between(text: str, first: int, last: int) -> Iterator[Word]:
    for match in WORD_OR_SYMBOL.finditer(text, first, last):
        start, end = match.span()
        if match["word"]:
            yield Word(start, end, match[0])
            continue
        symbol = unicodedata.normalize("NFKC", match[0]).translate(_ONE_SPELLING)
        before, after = text[max(start - 1, 0) : start], text[end : end + 1]
        if symbol in _JOINERS and before.isalnum() and after.isalnum():
            continue
        if not symbol.startswith(("+", "-", "#")):
            yield Word(start, end, symbol)
        elif before.isspace() and text[end : end + 2].lstrip()[:1].isalnum():
            # The space keeps the plus of "K + D" apart from that of "K+".
            yield Word(start, end, f" {symbol}")
        else:
            yield Word(start, end, symbol, is_sign=before.isalnum() and not after.isalnum())


def key_of(word: str) -> str:
    """A glossary's word as it is looked up. Only a short acronym keeps its capitals."""
    return word if word.isupper() and len(word) <= _LONGEST_ACRONYM else _fold(word)


def stems_of(word: str, language: Language) -> list[str]:
    """The keys that a text's word may be a form of, the least inflected first."""
    stems = []
    for form in dict.fromkeys([word, _fold(word)]):
        stems.append(form)
        for cut in reversed(range(max(len(form) - LONGEST_ENDING, 1), len(form))):
            stem, ending = form[:cut], form[cut:]
            if re.fullmatch(language.ending, ending) and _can_be_a_stem(stem):
                stems += [stem, *language.other_stems(stem, ending)]
    return list(dict.fromkeys(stems))


def _can_be_a_stem(stem: str) -> bool:
    # Decomposed, a syllable of Hangul counts as its letters.
    return stem.isupper() or len(unicodedata.normalize("NFD", stem)) >= _SHORTEST_STEM


def _fold(word: str) -> str:
    plain = _IGNORED.sub("", unicodedata.normalize("NFKD", word).casefold())
    return unicodedata.normalize("NFC", plain)
