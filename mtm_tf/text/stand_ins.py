"""Stand-ins: a model reads and writes `X1` in place of a span that it could only damage.

So the sentence is translated whole, and the span goes where the model put its stand-in. If the
model lost that, the span goes as far into the translation as it was into the source.
"""

import tensorflow as tf

from mtm_tf.text.graph_rewriting import Parts, holds
from mtm_tf.text.spans import EMOJI, LINK_END, TAG

LETTER = "X"
# The vocabularies that we learn have a piece for each of these.
LEARNED_STAND_INS = [f"{LETTER}{number}" for number in range(1, 10)]
# More than a sentence has.
MOST_STAND_INS = 99
# A model may give one an ending, as in the Basque X1ekin.
_STAND_IN = rf"\b{LETTER}[1-9][0-9]?"
_SPAN, _GLUE = "\x12", "\x13"
_NOTHING = r"[^\s\S]"
_OPENING, _CLOSING = r"<[^/][^<]*[^/]>|<[^/]>|\[", r"</.*|\].*"


class StandIns:
    """The spans of N sentences that match `pattern`.

    The model is shown at most `most` stand-ins in a sentence, which are all that it knows. It
    would take any other for a word.
    """

    def __init__(self, sentences: tf.Tensor, pattern: str, most: int = MOST_STAND_INS) -> None:
        self._stand_in = _STAND_IN if most else _NOTHING
        # A source's own word may look like a stand-in, and is then a span too.
        marked = _replace(sentences, rf"{pattern}|{self._stand_in}\w*", rf"{_SPAN}\0{_SPAN}")
        marked = _replace(marked, rf"\[([^\[\]{_SPAN}]*{_SPAN}{LINK_END})", rf"{_SPAN}[{_SPAN}\1")
        parts = Parts(marked, _SPAN)
        self._sentences, self._rows = sentences, parts.rows
        self._counts = _total(tf.ones_like(parts.rows), parts.rows, tf.size(sentences))
        self._numbers = _numbers_within(parts.rows, self._counts)
        self._is_tag = tf.strings.regex_full_match(parts.inner, rf"{TAG}|\[")
        self._is_emoji = tf.strings.regex_full_match(parts.inner, EMOJI)
        self._shares = parts.shares_before()
        self._spans = _glued(parts)
        names = tf.where(self._numbers < most, _names(self._numbers), "")
        shown = _spaced(parts.joined(_SPAN + names + _SPAN))
        self._has_words = holds(parts.joined(tf.zeros_like(names)), r"\pL")
        self.shown = tf.where(self._has_words, shown, "")

    def put_back(self, translations: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """`[N, K]` translations with their spans, and how many of those the model did not place.

        An emoji does not count, since it reads well enough anywhere.
        """
        shape, width = tf.shape(translations), translations.shape[1]
        # By candidate and then by sentence, so that the k-th candidates' spans follow each other.
        texts = tf.reshape(tf.transpose(translations), [-1])
        offsets = tf.range(width, dtype=tf.int64)[:, None] * tf.size(self._sentences, tf.int64)
        rows = tf.reshape(offsets + self._rows, [-1])
        counts, numbers, is_tag, is_emoji, shares, spans = (
            tf.tile(each, [width])
            for each in (
                self._counts,
                self._numbers,
                self._is_tag,
                self._is_emoji,
                self._shares,
                self._spans,
            )
        )

        written = Parts(_replace(texts, self._stand_in, rf"{_SPAN}\0{_SPAN}"), _SPAN)
        number = tf.strings.to_number(_replace(written.inner, LETTER, ""), tf.int64) - 1
        first = tf.gather(tf.cumsum(counts, exclusive=True), written.rows)
        is_known = number < tf.gather(counts, written.rows)
        # One past the last span, for a stand-in that stands for none.
        span = tf.where(is_known, first + number, tf.size(rows, tf.int64))
        once = _total(tf.ones_like(span), span, tf.size(rows) + 1)[:-1] == 1
        # Tags in another order may no longer nest.
        wanted = _join(tf.where(is_tag, _names(numbers), ""), rows, texts)
        made = _join(tf.where(_of(is_tag, span), written.inner, ""), written.rows, texts)
        placed = once & (~is_tag | tf.gather(wanted == made, rows))

        # A span may hold spaces, which must not count as those between words.
        whole = _replace(spans, " ", _SPAN)
        stray = tf.where(tf.gather(counts, written.rows) > 0, _GLUE + " ", written.inner)
        texts = written.joined(tf.where(_of(placed, span), _of(whole, span), stray))
        texts = _replace(texts, f"^{_GLUE}  ?| ?{_GLUE} ( |$|[.,;:!?])", r"\1")
        texts = _insert(texts, tf.where(placed, "", whole), rows, shares)
        texts = _replace(_replace(texts, f" *{_GLUE} *", ""), _SPAN, " ")
        guessed = _total(tf.cast(~placed & ~is_emoji, tf.float32), rows, tf.size(texts))

        texts, guessed = (tf.transpose(tf.reshape(x, [width, shape[0]])) for x in (texts, guessed))
        has_words = self._has_words[:, None]
        return tf.where(has_words, texts, self._sentences[:, None]), tf.where(has_words, guessed, 0)


def _glued(parts: Parts) -> tf.Tensor:
    """A tag that touched the words within it will do so again."""
    spans = parts.inner
    opens = tf.strings.regex_full_match(spans, _OPENING) & ~holds(parts.after(), "^ ")
    closes = tf.strings.regex_full_match(spans, _CLOSING) & ~holds(parts.before(), " $")
    return tf.where(closes, _GLUE, "") + spans + tf.where(opens, _GLUE, "")


def _spaced(texts: tf.Tensor) -> tf.Tensor:
    """Sets stand-ins apart from the letters and stand-ins that they touch."""
    texts = _replace(texts, rf"([\pL\pN]|{_SPAN}){_SPAN}({LETTER}[0-9]+{_SPAN})", rf"\1 {_SPAN}\2")
    texts = _replace(texts, rf"([0-9]){_SPAN}([\pL\pN]|{_SPAN})", r"\1 \2")
    texts = _replace(texts, f" {_SPAN}{_SPAN}([ .,;:!?])", r"\1")
    return _replace(texts, _SPAN, "")


def _insert(texts: tf.Tensor, spans: tf.Tensor, rows: tf.Tensor, shares: tf.Tensor) -> tf.Tensor:
    """Puts each span that is not empty between two words, that share of the way into its text."""
    stop = r"[.!?…]* *$"
    body, end = _replace(texts, stop, ""), _replace(texts, f"(?s)^.*?({stop})", r"\1")
    split = tf.raw_ops.StringSplitV2(input=body + " ", sep=" ")
    words, word_rows = split.values, split.indices[:, 0]
    # Each text has a last word that is empty.
    counts = _total(tf.ones_like(word_rows), word_rows, tf.size(texts))
    steps = tf.round(shares * tf.cast(tf.gather(counts, rows) - 1, tf.float32))
    places = tf.gather(tf.cumsum(counts, exclusive=True), rows) + tf.cast(steps, tf.int64)
    before = _join(tf.where(spans == "", "", spans + " "), places, words)
    return _replace(_join(before + words + " ", word_rows, texts), "  $", "") + end


def _names(numbers: tf.Tensor) -> tf.Tensor:
    return LETTER + tf.strings.as_string(numbers + 1)


def _numbers_within(rows: tf.Tensor, counts: tf.Tensor) -> tf.Tensor:
    return tf.range(tf.size(rows, tf.int64)) - tf.gather(tf.cumsum(counts, exclusive=True), rows)


def _of(values: tf.Tensor, indices: tf.Tensor) -> tf.Tensor:
    """An index past the end gives false, or an empty string."""
    return tf.gather(tf.concat([values, tf.zeros([1], values.dtype)], axis=0), indices)


def _join(parts: tf.Tensor, rows: tf.Tensor, like: tf.Tensor) -> tf.Tensor:
    return tf.ensure_shape(tf.strings.unsorted_segment_join(parts, rows, tf.size(like)), [None])


_replace, _total = tf.strings.regex_replace, tf.math.unsorted_segment_sum
