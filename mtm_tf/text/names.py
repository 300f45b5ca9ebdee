"""Keeping people's names and addresses out of vocabularies and lexicons, which anyone can read."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

WORD = re.compile(r"[^\W\d_]+")

# Wider than a link: ftp://..., example.org/ana and ana_ruiz.pdf name people too.
_ADDRESS_MARK = re.compile(r"@|://|(?i:www\.)|\w\.[a-z]{2}")
_WORD_INSIDE_A_SENTENCE = re.compile(rf"(?<=[\w,] ){WORD.pattern}")
_ACCENT = re.compile("[\u0300-\u036f]")
# Anything longer is data, such as a gene's sequence.
_LONGEST_WORD = 100
_SHORTEST_NAME = 3
# A word in capitals of up to this length is taken for an acronym.
_LONGEST_ACRONYM = 4
# As in the Basque Etxeberriarengandik, from Etxeberria.
_LONGEST_ENDING = 10
# Far from all, because a backtranslation garbles many of its names.
_LEAST_SHARE_COPIED = 0.1
# A word with a capital inside a sentence this many times as often as without one is a name.
_CAPITALS_OF_A_NAME = 10
# Words that begin with this many same letters are of one family.
_FAMILY_LETTERS = 7


def without_addresses(text: str) -> str:
    """Drops all that stands between the spaces around a link, a host's name or a file's name."""
    if not _ADDRESS_MARK.search(text):
        return text
    return " ".join(part for part in text.split() if not _ADDRESS_MARK.search(part))


class WordCounts:
    """Counts the lines of one language that have each word in lower case."""

    def __init__(self) -> None:
        self.lower_case, self._capitalised = Counter[str](), Counter[str]()

    def add(self, line: str) -> None:
        self.lower_case.update(lower_case_words(line))
        inside = filter(str.istitle, _WORD_INSIDE_A_SENTENCE.findall(line))
        self._capitalised.update({word.lower() for word in inside})

    def is_name(self, word: str) -> bool:
        """Whether its lower case is only a slip, as in `dr. etxeberria`."""
        return self._capitalised[word] >= _CAPITALS_OF_A_NAME * self.lower_case[word]

    def common_words(self, fewest_lines: int) -> Counter[str]:
        """Without names. `Oncología` usually has a capital, but `oncológico` shows it is none."""
        common = {word: count for word, count in self.lower_case.items() if count >= fewest_lines}
        families = {_family(word) for word in common if not self.is_name(word)}
        return Counter({word: count for word, count in common.items() if _family(word) in families})


def lower_case_words(text: str) -> list[str]:
    """Each once, in their order, less those of addresses."""
    words = dict.fromkeys(WORD.findall(without_addresses(text)))
    return [word for word in words if word.islower() and len(word) <= _LONGEST_WORD]


def sides_without_names(pairs: Iterable[Sequence[str]]) -> Iterator[str]:
    """The text to learn subwords from. A name's letters stay, apart, since the model needs them."""
    pairs = list(pairs)
    names = _names_in(pairs)

    def spelled_out(word: re.Match[str]) -> str:
        return " ".join(word[0]) if _plain(word[0]) in names else word[0]

    return (WORD.sub(spelled_out, without_addresses(side)) for pair in pairs for side in pair)


def _names_in(pairs: Iterable[Sequence[str]]) -> set[str]:
    """The capitalised words that translators copy more often than they write them in lower case.

    A capital alone says too little: every German noun has one.
    """
    lower_case, capitalised, copied = Counter[str](), Counter[str](), Counter[str]()
    for pair in pairs:
        sides = [WORD.findall(without_addresses(side)) for side in pair]
        source, target = ({_plain(w) for w in words if _may_be_name(w)} for words in sides)
        lower_case.update({_plain(word) for words in sides for word in words if word.islower()})
        capitalised.update(source | target)
        copied.update({*_copies(source, target), *_copies(target, source)})
    return {
        word
        for word, count in copied.items()
        if count > lower_case[word] and count >= _LEAST_SHARE_COPIED * capitalised[word]
    }


def _may_be_name(word: str) -> bool:
    is_acronym = word.isupper() and len(word) <= _LONGEST_ACRONYM
    return word[0].isupper() and not is_acronym


def _copies(words: set[str], others: set[str]) -> Iterator[str]:
    """Each word that is one of `others`, with or without an ending, and that other word."""
    for word in words:
        for length in range(max(_SHORTEST_NAME, len(word) - _LONGEST_ENDING), len(word) + 1):
            if word[:length] in others:
                yield from (word, word[:length])


def _family(word: str) -> str:
    return _plain(word)[:_FAMILY_LETTERS]


@lru_cache(maxsize=2**16)
def _plain(word: str) -> str:
    """The same for Fernández, Fernandez and FERNANDEZ."""
    return _ACCENT.sub("", unicodedata.normalize("NFD", word.lower()))
