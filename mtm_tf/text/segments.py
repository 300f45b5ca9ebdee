"""Text to model-sized segments of tokens, and their translations back to text."""

from itertools import groupby
from typing import NamedTuple

import tensorflow as tf

from mtm_tf.text.graph_rewriting import Parts, rewrite
from mtm_tf.text.links import LINK
from mtm_tf.text.sentence_ends import BOUND_SPACE, CUT, sentence_ends
from mtm_tf.text.sentences import normalise, split_sentences
from mtm_tf.text.spans import BLOCK_TAG, EMOJI, PLACEHOLDER, TAG
from mtm_tf.text.subwords import Subwords

_FIRST_EMOJI = "\N{BLACK SUN WITH RAYS}"


class Layout(NamedTuple):
    """How to put translated segments back."""

    pieces: tf.RaggedTensor  # [texts, (pieces)]: joined, they give the normalised texts
    piece_of_segment: tf.Tensor  # [segments]: indices into the flat pieces

    def text_of_segment(self) -> tf.Tensor:
        return tf.gather(self.pieces.value_rowids(), self.piece_of_segment)


def sentences(texts: tf.Tensor, language: str = "") -> tf.RaggedTensor:
    """Each text's sentences and what is between them: white space, tags, links and emoji."""
    spans = Parts(_cut_out(texts, f"{TAG}|{PLACEHOLDER}"), CUT)
    texts = spans.joined(tf.strings.regex_replace(spans.inner, " ", BOUND_SPACE))
    # A link that stands between two sentences belongs to neither.
    texts = tf.strings.regex_replace(
        texts, rf"([.!?…])((?: +(?:{LINK}))+ +)(\p{{Lu}})", rf"\1{CUT}\2{CUT}\3"
    )
    texts = rewrite(texts, sentence_ends(language))
    around = f"{TAG}|{LINK}|{EMOJI}"
    texts = tf.strings.regex_replace(texts, f" *{BLOCK_TAG} *", rf"{CUT}\0{CUT}")
    texts = tf.strings.regex_replace(texts, f"(?:^|{CUT})(?:(?:{around}) *)+", rf"\0{CUT}")
    texts = tf.strings.regex_replace(texts, f"(?: *(?:{around}))+(?:$|{CUT})", rf"{CUT}\0")
    return tf.strings.split(texts, CUT)


def unseen(characters: str) -> str:
    """A pattern for a word with a letter that is not among `characters`, or a run of such signs."""
    known = _as_ranges([ord(c) for c in characters if c.isalnum() or c < _FIRST_EMOJI])
    word = r"[\pL\pM\pN]*"
    return rf"{word}[^\PL{known}]{word}|[^\s\pL{known}]+"


def prepare(
    texts: tf.Tensor,
    subwords: Subwords,
    max_tokens: int,
    whole_texts: bool = False,
    language: str = "",
) -> tuple[tf.RaggedTensor, Layout]:
    """The tokens of each segment that needs translating.

    Links, emoji, words with characters outside the vocabulary, and pieces without a letter never
    reach the model, which could only lose them or invent something. With `whole_texts`, a text is
    not split into sentences, and what the model must not see follows the translation.
    """
    protected = rf"\s*(?:{LINK}|{unseen(subwords.source.characters)})\s*"
    marked = _cut_out(texts, protected)
    pieces = _body_and_rest(marked, protected) if whole_texts else split_sentences(marked, language)
    has_letter = tf.strings.regex_full_match(pieces.values, r"(?s).*\pL.*")
    wanted = tf.where(has_letter & ~tf.strings.regex_full_match(pieces.values, protected))[:, 0]
    tokens = subwords.encode(tf.gather(pieces.values, wanted))
    segments, sentence_of_segment = _cut_long(tokens, subwords, max_tokens)
    return segments, Layout(pieces, tf.gather(wanted, sentence_of_segment))


def finish(tokens: tf.Tensor, lengths: tf.Tensor, layout: Layout, subwords: Subwords) -> tf.Tensor:
    """`[texts, K]` strings, from K translations of each segment: `[segments, K, T]` tokens."""
    pieces, piece_of_segment = layout
    rows = tf.boolean_mask(tokens, tf.sequence_mask(lengths, tf.shape(tokens)[2]))
    rows = tf.RaggedTensor.from_row_lengths(rows, tf.reshape(lengths, [-1]), validate=False)
    segments = tf.reshape(subwords.decode(rows), tf.shape(lengths))
    count = tf.size(pieces.values, tf.int64)
    by_piece = tf.RaggedTensor.from_value_rowids(segments, piece_of_segment, count, validate=False)
    translated = tf.strings.unsorted_segment_join(segments, piece_of_segment, count, " ")
    chosen = tf.where(by_piece.row_lengths()[:, None] > 0, translated, pieces.values[:, None])
    return tf.strings.unsorted_segment_join(chosen, pieces.value_rowids(), pieces.nrows())


def sum_by_text(values: tf.Tensor, layout: Layout) -> tf.Tensor:
    """Adds up a value of each segment, such as its score."""
    return tf.math.unsorted_segment_sum(values, layout.text_of_segment(), layout.pieces.nrows())


def _as_ranges(codes: list[int]) -> str:
    """Sorted code points for a character class. A multilingual vocabulary has thousands."""
    runs = groupby(enumerate(codes), key=lambda pair: pair[1] - pair[0])
    ranges = ([code for _, code in run] for _, run in runs)
    return "".join(rf"\x{{{run[0]:X}}}-\x{{{run[-1]:X}}}" for run in ranges)


def _cut_out(texts: tf.Tensor, pattern: str) -> tf.Tensor:
    return tf.strings.regex_replace(normalise(texts), pattern, rf"{CUT}\0{CUT}")


def _body_and_rest(marked: tf.Tensor, protected: str) -> tf.RaggedTensor:
    """Each text's unprotected pieces as one, followed by the protected ones."""
    pieces = tf.strings.split(marked, CUT)
    is_kept = tf.strings.regex_full_match(pieces, protected)
    body = tf.strings.reduce_join(tf.ragged.boolean_mask(pieces, ~is_kept), axis=1, separator=" ")
    body = tf.strings.strip(tf.strings.regex_replace(body, r"\s+", " "))
    kept = tf.ragged.boolean_mask(pieces, is_kept)
    follows = (tf.ragged.range(kept.row_lengths()) > 0) | (body != "")[:, None]
    spaced = tf.where(follows.values, " ", "") + tf.strings.strip(kept.values)
    return tf.concat([body[:, None], kept.with_values(spaced)], axis=1)


def _cut_long(
    sentences: tf.RaggedTensor, subwords: Subwords, max_tokens: int
) -> tuple[tf.RaggedTensor, tf.Tensor]:
    """Cuts overlong sentences into even parts. Also gives the sentence that each part is from."""
    slack = max_tokens // 4
    tokens, lengths = sentences.values, sentences.row_lengths()
    parts = tf.where(lengths > max_tokens, -(-lengths // (max_tokens - slack)), 1)
    numbers = tf.ragged.range(parts)
    sentence, number = numbers.value_rowids(), numbers.values
    even_starts = tf.gather(sentences.row_starts(), sentence) + (
        number * tf.gather(lengths, sentence) // tf.gather(parts, sentence)
    )
    # A cut moves back by up to `slack` tokens: to a new clause if it can, else to a new word.
    starts_word = tf.gather(subwords.source.starts_word, tokens)
    starts_clause = starts_word & tf.roll(tf.gather(subwords.source.ends_clause, tokens), 1, axis=0)
    cut_quality = tf.cast(starts_word, tf.int32) + tf.cast(starts_clause, tf.int32)
    options = tf.maximum(even_starts[:, None] - tf.range(slack, dtype=tf.int64), 0)
    moves = tf.argmax(tf.gather(cut_quality, options) * slack - tf.range(slack), axis=1)
    starts = tf.where(number > 0, even_starts - moves, even_starts)
    return tf.RaggedTensor.from_row_starts(tokens, starts, validate=False), sentence
