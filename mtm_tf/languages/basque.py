"""Basque: its endings, and noun inflection in the definite singular."""

import re
from functools import partial

from mtm_tf.languages import spanish_to_basque
from mtm_tf.languages.rules import Language, TimeUnit

# Number and definiteness, then a case, then -ko with an article of its own.
_ENDING = (
    "(?:a|ak|ek|e?ik|rik|e?k"
    "|(?:a|e|eta|ta)?(?:r?en|r?i|r?ekin|r?entzat|r?engan|r?engatik|gatik|z|n|ko|tik|ra|rako|raino"
    "|rantz|r?ekiko|zko|dun)"
    "|ean|tzat)(?:a|ak|an|aren|ek|en)??"
)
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


def _other_stems(stem: str, ending: str) -> list[str]:
    stems = []
    if ending.startswith("e"):
        # Birika loses its a in biriketan.
        stems.append(f"{stem}a")
    if stem.endswith("rr"):
        # Hezur doubles its r in hezurra.
        stems.append(stem[:-1])
    return stems


def _time_unit(word: str) -> TimeUnit:
    """A counted noun has no plural. The ending -ro means every: 8 orduro."""
    return TimeUnit(f"{word}(?:{_ENDING}|e?ro)?", word, word)


LANGUAGE = Language(
    code="eu",
    ending=_ENDING,
    other_stems=_other_stems,
    inflects_numbers=True,
    cases={case: partial(inflect, case=case) for case in CASES},
    borrowed_spellings=(
        ("tx", "ch"),
        ("t([sz])", r"\1"),
        ("^err", "r"),
        ("tate$", "dad"),
        ("mendu$", "miento"),
        ("([ai])tu$", r"\1d"),
    ),
    time_units={
        "year": _time_unit("urte"),
        "month": _time_unit("hilabete"),
        "week": _time_unit("aste"),
        "day": _time_unit("egun"),
        "hour": _time_unit("ordu"),
        "minute": _time_unit("minutu"),
    },
    rough_translators={"es": spanish_to_basque.translate},
)
