"""Finding sentence ends, with string operations that a SavedModel can carry."""

import tensorflow as tf
import tensorflow_text

# Control characters are free to serve as marks: `normalise` removes them from the text.
CUT = "\x01"
_BOUND_SPACE = "\x02"

_ABBREVIATION = r"(^|[\s(\x01\x02])(\p{Lu}|Dra?|Sra?|Srta|Mrs?|Ms|Prof|Sta?|Fig|Dott|Sig|Nr|vs)\. "
_SENTENCE_END = r"""([.!?…]["'»”’)\]]*)( +)([¿¡"'«“„(\[]*\p{Lu})"""


def normalise(texts: tf.Tensor) -> tf.Tensor:
    """Composes accents, and makes every control or space character but LF and tab a plain space."""
    texts = tf.strings.unicode_transcode(texts, "UTF-8", "UTF-8", errors="replace")
    texts = tf.strings.regex_replace(texts, r"\x{FEFF}|\r+(\n)", r"\1")
    texts = tf.strings.regex_replace(texts, r"[^\P{Cc}\n\t]|\p{Z}", " ")
    return tensorflow_text.normalize_utf8(texts, "NFC")


def split_sentences(texts: tf.Tensor) -> tf.RaggedTensor:
    """Splits normalised texts at sentence ends, line breaks, tabs and any `CUT` marks.

    The white space at a cut is a piece too, so that joining a text's pieces restores it.
    """
    # Twice, because neighbouring initials share the space between them.
    for _ in range(2):
        texts = tf.strings.regex_replace(texts, _ABBREVIATION, rf"\1\2.{_BOUND_SPACE}")
    texts = tf.strings.regex_replace(texts, _SENTENCE_END, rf"\1{CUT}\2{CUT}\3")
    texts = tf.strings.regex_replace(texts, _BOUND_SPACE, " ")
    texts = tf.strings.regex_replace(texts, r"\s*[\n\t]\s*|^ +| +$", rf"{CUT}\0{CUT}")
    return tf.strings.split(texts, CUT)
