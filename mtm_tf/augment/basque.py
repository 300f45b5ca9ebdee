"""Basque noun inflection, in the definite singular."""

# A final r doubles before a vowel (hezur, hezurra), except in these words (ur, ura).
_SOFT_R = frozenset({"ur", "zur", "hur", "or", "paper", "plater"})
_ENDINGS = {"absolutive": "", "ergative": "k", "genitive": "ren", "inessive": "n"}


def inflect(term: str, case: str) -> str:
    """`inflect("birika", "inessive")` is `birikan`. A phrase inflects on its last word."""
    ending, word = _ENDINGS[case], term.rsplit(" ", 1)[-1]
    last = word[-1].lower()
    if last == "a":
        return term + ending
    if word.endswith("r") and word.lower().rsplit("-", 1)[-1] not in _SOFT_R:
        term += "r"
    link = "e" if case == "inessive" and last.isalpha() and last not in "eiou" else ""
    return f"{term}{link}a{ending}"
