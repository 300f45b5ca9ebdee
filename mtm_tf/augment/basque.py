"""Basque noun inflection, in the definite singular."""

import re

CASES = {"absolutive": "", "ergative": "k", "genitive": "ren", "inessive": "n"}

# A final r doubles before a vowel (hezur, hezurra), except in these words (ur, ura).
_SOFT_R = frozenset({"ur", "zur", "hur", "or", "zer", "paper", "plater"})
# Endings that are spoken with a final consonant, after which the inessive is -ean.
_CONSONANT_ENDINGS = (
    r"[^\W\dA-Zaeiouy]",
    r"\bgau",
    # An acronym that is read as a word (GIB). Spelled out (PCR), it ends in a letter's name.
    r"[A-Z][AEIOU][B-DF-HJ-NP-TV-Z]",
    # Bat, bost, hamar and ehun. After an odd ten, a 1 is part of hamaika.
    r"(?<![13579])1|5|[135790]0",
)
_ENDS_IN_CONSONANT = re.compile(rf"(?:{'|'.join(_CONSONANT_ENDINGS)})$")


def inflect(term: str, case: str) -> str:
    """`inflect("birika", "inessive")` is `birikan`. A phrase inflects on its last word."""
    if term.endswith(("a", "A")):
        return term + CASES[case]
    if term.endswith("r") and re.split(r"[ -]", term.lower())[-1] not in _SOFT_R:
        term += "r"
    link = "e" if case == "inessive" and _ENDS_IN_CONSONANT.search(term) else ""
    return f"{term}{link}a{CASES[case]}"
