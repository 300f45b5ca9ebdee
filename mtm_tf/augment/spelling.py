"""Replacements that give a word and its borrowed form one skeleton: `hipertentsio` and
`hipertensión`. They apply to decomposed lower case, in Python and in TensorFlow alike."""

from mtm_tf.languages import Languages, rules_of

_ACCENTS = [("[\u0300-\u036f]", "")]
_SOUNDS = [
    ("ph", "f"),
    ("h", ""),
    ("c([ei])", r"s\1"),
    ("qu|c", "k"),
    ("g([ei])", r"j\1"),
    ("v", "b"),
    ("y", "i"),
    ("z", "s"),
    *((letter * 2, letter) for letter in "lmnrs"),
    ("[aeiou]s?$", ""),
]


def spelling(languages: Languages) -> list[tuple[str, str]]:
    own = [rule for language in sorted(languages) for rule in rules_of(language).borrowed_spellings]
    return [*_ACCENTS, *own, *_SOUNDS]
