"""Normalising text and splitting it into sentences, as operations that a SavedModel can carry."""

import tensorflow as tf
import tensorflow_text

from mtm_tf.text.graph_rewriting import rewrite
from mtm_tf.text.sentence_ends import CUT, sentence_ends
from mtm_tf.text.spans import INVISIBLE


def normalise(texts: tf.Tensor) -> tf.Tensor:
    """Composes accents, and makes every control or space character but LF and tab a plain space."""
    texts = tf.strings.unicode_transcode(texts, "UTF-8", "UTF-8", errors="replace")
    texts = tf.strings.regex_replace(texts, rf"{INVISIBLE}|\r+(\n)", r"\1")
    # A joiner means something in Persian or in an emoji, but not after a Latin letter.
    texts = tf.strings.regex_replace(texts, r"(\p{Latin})[\x{200C}\x{200D}]+", r"\1")
    texts = tf.strings.regex_replace(texts, r"[^\P{Cc}\n\t]|\p{Z}", " ")
    return tensorflow_text.normalize_utf8(texts, "NFC")


def split_sentences(texts: tf.Tensor, language: str = "") -> tf.RaggedTensor:
    """Splits normalised texts at sentence ends, line breaks, tabs and any `CUT` marks.

    The white space at a cut is a piece too, so that joining a text's pieces restores it.
    """
    return tf.strings.split(rewrite(texts, sentence_ends(language)), CUT)
