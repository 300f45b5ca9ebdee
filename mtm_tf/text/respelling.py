"""Plainer spellings for characters that a pretrained vocabulary lacks."""

import unicodedata
from collections.abc import Collection

# OPUS-MT's training text had these replaced, by scripts/preprocess-spm.sh in OPUS-MT-train.
_AS_IN_OPUS = {
    '"': "“”《》「」",
    "'": "’",
    "...": "…",
    ". ": "。",
    ",": "、",
    ":": "∶",
    "-": "━",
    "<": "〈",
    ">": "〉",
    "[": "【",
    "]": "】",
}
_OTHER_PUNCTUATION = {'"': "„‟«»″", "'": "‘‚‛‹›′´ʼ", "-": "‐‑‒–—―−"}
_END_OF_LATIN = 0x250


def respellings(known: Collection[str], as_in_opus: bool) -> dict[str, str]:
    """Each plain spelling, and the characters that give way to it.

    `as_in_opus` replaces what OPUS-MT's training replaced, even where the vocabulary has it.
    """
    chosen: dict[str, str] = {}
    for table in _AS_IN_OPUS, _OTHER_PUNCTUATION, _accented_vowels():
        always = as_in_opus and table is _AS_IN_OPUS
        for plain, characters in table.items():
            replaced = "".join(each for each in characters if always or each not in known)
            if replaced and all(each in known for each in plain.strip()):
                chosen[plain] = chosen.get(plain, "") + replaced
    return chosen


def _accented_vowels() -> dict[str, str]:
    """T5, for one, lacks Italian's ì and ò."""
    accented = dict.fromkeys("aeiouAEIOU", "")
    for letter in map(chr, range(_END_OF_LATIN)):
        base = unicodedata.normalize("NFD", letter)[0]
        if base != letter and base in accented:
            accented[base] += letter
    return accented
