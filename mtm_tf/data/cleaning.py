"""Dropping pairs that would harm training or leak into evaluation."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from mtm_tf.config.schema import CleaningConfig
from mtm_tf.formats.pairs import Pair

REASONS = ("empty", "length", "ratio", "overlap", "duplicate")

_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
# Short texts, such as dictionary entries, differ in length by any ratio.
_RATIO_SLACK_CHARACTERS = 10


def overlap_key(text: str) -> str:
    """Equal for texts that differ only in case, spacing and punctuation."""
    return _NOT_ALPHANUMERIC.sub("", text).casefold() or text


def pair_hash(pair: Pair) -> bytes:
    return hashlib.blake2b("\t".join(pair).encode(), digest_size=8).digest()


class Cleaner:
    """Filters corpora one after another. A pair is a duplicate if any of them had it before."""

    def __init__(self, config: CleaningConfig, held_out: Iterable[Pair] = ()) -> None:
        self._config = config
        self._held_out = {overlap_key(side) for pair in held_out for side in pair}
        self._seen: set[bytes] = set()

    def clean(self, pairs: Iterable[Pair], counts: Counter[str]) -> Iterator[Pair]:
        """Yields the good pairs, and counts each pair as `kept` or under one of `REASONS`."""
        for pair in pairs:
            fault = self._fault(pair)
            counts[fault or "kept"] += 1
            if not fault:
                yield pair

    def _fault(self, pair: Pair) -> str | None:
        config = self._config
        shorter, longer = sorted(map(len, pair))
        words = 1 + max(side.count(" ") for side in pair)
        if not shorter:
            return "empty"
        if words > config.max_words or longer > config.max_characters:
            return "length"
        if longer > config.max_ratio * shorter + _RATIO_SLACK_CHARACTERS:
            return "ratio"
        if self._held_out and not self._held_out.isdisjoint(map(overlap_key, pair)):
            return "overlap"
        if (digest := pair_hash(pair)) in self._seen:
            return "duplicate"
        self._seen.add(digest)
        return None
