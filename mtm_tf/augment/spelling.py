"""Replacements that give a word and its borrowed form one skeleton: `hipertentsio` and
`hipertensión`. They apply to decomposed lower case, in Python and in TensorFlow alike."""

from mtm_tf.data.pairs import Languages

_ACCENTS = [("[\u0300-\u036f]", "")]
_SUFFIXES = {
    "eu": [
        ("tx", "ch"),
        ("t([sz])", r"\1"),
        ("^err", "r"),
        ("tate$", "dad"),
        ("mendu$", "miento"),
        ("([ai])tu$", r"\1d"),
    ],
    "es": [("ion(es)?$", "io"), ("dades$", "dad")],
}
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
    own = [rule for language in sorted(languages) for rule in _SUFFIXES.get(language, [])]
    return [*_ACCENTS, *own, *_SOUNDS]
