"""Glossing a source word by word, before the model reads it.

A small model cannot remember a dictionary, but it can copy. Shown `hipertensión arterial -a` for
`hipertentsio arteriala`, it has only the grammar left to translate.
"""

import tensorflow as tf
import tensorflow_text

from mtm_tf.text.lexicon import SHORTEST_STEM, Lexicon
from mtm_tf.text.sentence_ends import CUT

_LONGEST_ENDING = 9
# Acronyms and anything with a digit stay as they are.
_GLOSSED = r"\pL\p{Ll}+|\p{Lu}{6,}"


class Glosser(tf.Module):
    def __init__(self, lexicon: Lexicon) -> None:
        super().__init__()
        self._ending, self._spelling = f"(?:{lexicon.ending})?", list(lexicon.spelling)
        self._by_stem, self._by_skeleton = _table(lexicon.by_stem), _table(lexicon.by_skeleton)

    def __call__(self, texts: tf.Tensor) -> tf.Tensor:
        marked = tf.strings.regex_replace(texts, r"[\pL\pN]+", rf"{CUT}\0{CUT}")
        pieces = tf.strings.split(marked, CUT)
        words, places = tf.unique(pieces.values)
        shown = pieces.with_values(tf.gather(self._gloss(words), places))
        return tf.strings.reduce_join(shown, axis=1)

    def _gloss(self, words: tf.Tensor) -> tf.Tensor:
        """The gloss of each word's longest known stem, in the word's case, and then its ending."""
        lower = tf.strings.lower(words, "utf-8")
        lengths = tf.strings.length(lower, "UTF8_CHAR")
        cuts = tf.maximum(lengths[:, None] - tf.range(_LONGEST_ENDING + 1), 0)  # [W, E]
        forms = tf.broadcast_to(lower[:, None], tf.shape(cuts))
        stems = tf.strings.substr(forms, 0 * cuts, cuts, "UTF8_CHAR")
        endings = tf.strings.substr(forms, cuts, 0 * cuts + _LONGEST_ENDING, "UTF8_CHAR")
        is_word = tf.strings.regex_full_match(words, _GLOSSED)[:, None] & (cuts >= SHORTEST_STEM)
        stems = tf.where(is_word & tf.strings.regex_full_match(endings, self._ending), stems, "")

        exact = self._by_stem.lookup(stems)
        glosses = tf.where(exact != "", exact, self._by_skeleton.lookup(self._skeletons(stems)))
        best = tf.argmax(tf.where(glosses != "", cuts, 0), axis=1)
        gloss, ending = (tf.gather(each, best, batch_dims=1) for each in (glosses, endings))
        shown = _in_case_of(words, gloss) + tf.where(ending != "", " -" + ending, "")
        return tf.where(gloss != "", shown, words)

    def _skeletons(self, stems: tf.Tensor) -> tf.Tensor:
        distinct, places = tf.unique(tf.reshape(stems, [-1]))
        skeletons = tensorflow_text.normalize_utf8(distinct, "NFD")
        for pattern, replacement in self._spelling:
            skeletons = tf.strings.regex_replace(skeletons, pattern, replacement)
        return tf.reshape(tf.gather(skeletons, places), tf.shape(stems))


def _table(entries: dict[str, str]) -> tf.lookup.StaticHashTable:
    # A table cannot be empty.
    keys, values = (tf.constant(each) for each in zip(*{**entries, "": ""}.items(), strict=True))
    return tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(keys, values), "")


def _in_case_of(words: tf.Tensor, glosses: tf.Tensor) -> tf.Tensor:
    upper = tf.strings.upper(glosses, "utf-8")
    initial = tf.strings.substr(upper, 0, 1, "UTF8_CHAR")
    titled = initial + tf.strings.regex_replace(glosses, "^.", "")
    cased = tf.where(tf.strings.regex_full_match(words, r"\p{Lu}.*"), titled, glosses)
    return tf.where(tf.strings.regex_full_match(words, r"\p{Lu}+"), upper, cased)
