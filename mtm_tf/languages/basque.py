"""Basque: its endings, its numbers, and noun inflection in the definite singular."""

import re
from functools import partial

from mtm_tf.languages import spanish_to_basque
from mtm_tf.languages.rules import Language, NumberWords, SentenceWords, numbered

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


_BELOW_TWENTY = numbered(
    "zero bat bi hiru lau bost sei zazpi zortzi bederatzi hamar hamaika hamabi hamahiru hamalau "
    "hamabost hamasei hamazazpi hemezortzi hemeretzi"
)
_SCORES = numbered("hogei berrogei hirurogei laurogei", 20, 20)
_CARDINALS = {
    **{a + b: f"{_SCORES[a]}ta {_BELOW_TWENTY[b]}" for a in _SCORES for b in range(1, 20)},
    **_BELOW_TWENTY,
    **_SCORES,
    **numbered("ehun berrehun hirurehun laurehun bostehun seiehun", 100, 100),
    **numbered("zazpiehun zortziehun bederatziehun", 700, 100),
}
_NUMBER_WORDS = NumberWords(
    cardinals=_CARDINALS,
    loose_numbers={
        **{n: f"{word}garren|{word}na" for n, word in _BELOW_TWENTY.items() if n > 2},
        0.5: "erdi",
        1: "lehen|lehenengo|behin|bana|bakar|bakarra",
        2: "bigarren|birritan|bina|bikoitz|bikote|pare",
        5: "bosgarren|bosna",
        10: "hamargarren|hamarr",
        12: "hamabigarren|dozena",
    },
    scales={3: "mila", 6: "milioi", 9: "mila milioi", 12: "bilioi"},
    units={
        "year": "urtez",
        "month": "hile",
        "hour": "orduoro",
        "minute": "minuturo",
        "µl": "mikrolitro",
        "ng": "nanogramo",
        "kg": "kilo",
        "u": "unitate",
        "eur": "euro",
        "dollar": "dolar",
        "pound": "libera|libra",
    },
    per="",
    rates={
        "hour": "orduro",
        "day": "egunero|eguneko|egunean|eguneroko",
        "week": "astero|asteko|astean|asteroko",
        "month": "hilero|hilabetero|hileko|hilean|hilabetean|hileroko",
        "year": "urtero|urteko|urtean|urteroko",
    },
    homonyms="bat|hamaika|ehun|lau|eguneko|egunean|asteko|astean|hileko|hilean|hilabetean|urteko"
    "|urtean|urria|urri",
    comparators={
        "≥": "gutxienez|gutxienik",
        "≤": "gehienez|gehienez ere",
        "-": "minus|zero azpitik",
    },
    comparators_after={
        ">": "baino gehiago|gorako|gora|gorakoa|gorakoak|baino handiagoa",
        "<": "baino gutxiago|beherako|behera|beherakoa|beherakoak|baino txikiagoa",
    },
    results={"+": "positibo", "-": "negatibo"},
    day_periods_before={"am": "goizeko|goizaldeko", "pm": "arratsaldeko", "night": "gaueko"},
    range_links="eta|edo",
)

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
    sentence_words=SentenceWords(
        titles="adib|ik|zk|or|orr|tel|esk|ezk|jn|and",
        abbreviations="etab|e.a|K.a|K.o|Jr|Inc",
        ordinal=r"[IVX]+",
        openers="Hau|Hori|Hura|Honek|Horrek|Hala|Beraz|Baina|Eta|Ez|Gainera|Ondoren|Gero|Orain"
        "|Bere|Bertan|Horrez|Hortaz|Pazientea|Pazienteak|Gaixoa|Gaixoak",
    ),
    number_words=_NUMBER_WORDS,
    rough_translators={"es": spanish_to_basque.translate},
)
