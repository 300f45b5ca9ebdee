"""Checking pairs whose file does not say which side is which language."""

from collections.abc import Iterator
from functools import cache
from itertools import chain, islice

from mtm_tf.errors import MtmError
from mtm_tf.languages import Languages
from mtm_tf.languages.codes import english_name
from mtm_tf.languages.direction import looks_backwards
from mtm_tf.messages import warn

_PAIRS_JUDGED = 200


def in_checked_direction(
    pairs: Iterator[tuple[str, str]], languages: Languages, path: str, advice: str
) -> Iterator[tuple[str, str]]:
    """Refuses pairs that are plainly backwards, and says so where that cannot be told."""
    opening = tuple(islice(pairs, _PAIRS_JUDGED))
    if opening and all(map(english_name, languages)) and languages.source != languages.target:
        if looks_backwards(opening, *languages):
            raise MtmError(
                f"{path} does not name its languages, and by its spelling it is "
                f"{languages.reverse()}, not {languages}. {advice}"
            )
        if not looks_backwards(opening, *languages.reverse()):
            warn_once(f"{path} does not name its languages, so it is read as {languages}. {advice}")
    return chain(opening, pairs)


@cache
def warn_once(message: str) -> None:
    """Training reads a file several times."""
    warn(message)
