"""An index that narrows millions of texts down to the few that are most like a given one.

It lists the texts that hold each run of six bytes. A query counts the runs that each text shares
with it, the rarest first, and stops at a fixed amount of work.
"""

from collections.abc import Iterable

import numpy as np

from mtm_tf.formats.lines import chunks

# Six Latin letters, three Cyrillic ones or two Chinese characters.
_RUN_BYTES = 6
# A query looks up all its runs, so the index need hold only every third.
_STRIDE = 3
_PADDING = b" " * _STRIDE
_MOST_POSTINGS = 40_000
_CHUNK_TEXTS = 5_000
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)


class MemoryIndex:
    def __init__(self, texts: Iterable[str]) -> None:
        # These grow in place, where joining NumPy's arrays would take twice the memory.
        postings, lengths = bytearray(), bytearray()
        for number, chunk in enumerate(chunks(texts, _CHUNK_TEXTS)):
            runs, rows, sizes = _runs(chunk, _STRIDE)
            postings += (runs | (rows + number * _CHUNK_TEXTS).astype(np.uint64)).tobytes()
            lengths += sizes.tobytes()
        # Each is a run's hash in its upper half, and the row of a text in its lower.
        self._postings = np.frombuffer(postings, np.uint64)
        self._postings.sort()
        self._lengths = np.frombuffer(lengths, np.int64)

    def candidates(self, text: str, count: int) -> np.ndarray:
        """The rows of up to `count` texts, in ascending order."""
        if len(self._lengths) <= count:
            return np.arange(len(self._lengths))
        runs, _, (length,) = _runs([text], 1)
        runs = np.unique(runs)
        starts = np.searchsorted(self._postings, runs)
        ends = np.searchsorted(self._postings, runs | np.uint64(2**32 - 1), "right")

        rarest_first = np.argsort(ends - starts, kind="stable")
        ends, sizes = ends[rarest_first], (ends - starts)[rarest_first]
        work_left = np.maximum(_MOST_POSTINGS - (np.cumsum(sizes) - sizes), 0)
        sizes = np.minimum(sizes, work_left)
        places = np.repeat(ends - np.cumsum(sizes), sizes) + np.arange(sizes.sum())
        rows, shared = np.unique(self._postings[places].astype(np.uint32), return_counts=True)
        if len(rows) <= count:
            return rows
        lengths = self._lengths[rows]
        likeness = shared / np.maximum(lengths, length)
        # Of texts that are equally alike, those of about the same length have the best chance.
        likeness -= 1e-6 * np.abs(lengths - length) / length
        return np.sort(rows[np.argpartition(-likeness, count)[:count]])


def _runs(texts: list[str], stride: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The hash of each run in an upper half, the row that it is from, and each text's length."""
    encoded = [_PADDING + text.encode(errors="replace") + _PADDING for text in texts]
    lengths = np.fromiter(map(len, encoded), np.int64, len(encoded))
    counts = (lengths - _RUN_BYTES) // stride + 1
    rows = np.repeat(np.arange(len(texts)), counts)
    number_in_text = np.arange(len(rows)) - (np.cumsum(counts) - counts)[rows]
    starts = (np.cumsum(lengths) - lengths)[rows] + stride * number_in_text

    data = np.frombuffer(b"".join(encoded), np.uint8)
    hashes = np.zeros(len(rows), np.uint64)
    for offset in range(_RUN_BYTES):
        hashes = (hashes + data[starts + offset]) * _HASH_MULTIPLIER
    return hashes >> _HALF << _HALF, rows, lengths
