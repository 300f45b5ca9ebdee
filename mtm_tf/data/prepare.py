"""From users' corpora to clean, shuffled shards and a dev set."""

import hashlib
import heapq
import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from mtm_tf.config.schema import CleaningConfig
from mtm_tf.data.cleaning import REASONS, Cleaner, pair_hash
from mtm_tf.errors import MtmError
from mtm_tf.files import fingerprint
from mtm_tf.formats.lines import read_lines
from mtm_tf.formats.pairs import Pair, read_pairs
from mtm_tf.languages import Languages
from mtm_tf.limits import check_text_length

# Pairs are dealt to shards at random, so shuffling a shard at a time shuffles the whole corpus.
_SHARDS = 64
_MOST_HELD_OUT = 500
_BYTES_A_TOKEN = 3.5


@dataclass(frozen=True)
class Corpus:
    """Training pairs, and how often `train` draws them.

    Example:
        train(["general.tsv", Corpus("terms.tsv", weight=3)], ...)

    Args:
        location: A file of pairs, `SOURCE_FILE,TARGET_FILE` or `tfds://NAME`.
        weight: With 3, each pair is drawn three times as often as one of weight 1.
    """

    location: str | Path
    weight: float = 1.0

    def __post_init__(self) -> None:
        if not 0 < self.weight < float("inf"):
            raise MtmError(f"The weight of {self.location} must be a positive number.")


@dataclass(frozen=True)
class PreparedCorpus:
    name: str
    weight: float
    shards: list[Path]  # `source TAB target` lines
    counts: Counter[str]
    checksum: str
    size: int  # in bytes

    def part(self, index: int, count: int) -> PreparedCorpus:
        """One worker's shards. A corpus with too few lines for that is read whole by all."""
        parts = [self.shards[first::count] for first in range(count)]
        divides = all(any(shard.stat().st_size for shard in part) for part in parts)
        return replace(self, shards=parts[index]) if divides else self

    def __str__(self) -> str:
        dropped = ", ".join(f"{self.counts[reason]} {reason}" for reason in REASONS)
        return f"{self.name}: kept {self.counts['kept']} pairs; dropped {dropped}"


@dataclass(frozen=True)
class PreparedData:
    corpora: list[PreparedCorpus]
    dev: list[Pair]
    cleaner: Cleaner  # keeps the dev and test pairs out of any further corpus

    @property
    def fingerprint(self) -> str:
        return fingerprint([(corpus.checksum, corpus.weight) for corpus in self.corpora], self.dev)

    @property
    def kept(self) -> int:
        return sum(corpus.counts["kept"] for corpus in self.corpora)

    @property
    def tokens(self) -> float:
        """About how many one side has, with each corpus counted by its weight."""
        size = sum(corpus.weight * corpus.size for corpus in self.corpora)
        return size / 2 / _BYTES_A_TOKEN

    def pairs(self) -> Iterator[list[str]]:
        """Shard by shard across the corpora, so that the first pairs are a fair sample of all."""
        for shards in zip(*(corpus.shards for corpus in self.corpora), strict=True):
            for shard in shards:
                yield from (line.split("\t") for line in read_lines(shard))


def prepare_data(
    corpora: Sequence[Corpus],
    dev: str | Path | None,
    test: Sequence[str | Path],
    languages: Languages,
    config: CleaningConfig,
    folder: Path,
) -> PreparedData:
    """Writes `corpora` to `folder`, less bad pairs and any that share a side with dev or test."""
    if dev is None:
        dev_pairs = _hold_out(corpora, languages, config)
    elif not (dev_pairs := [pair for pair in read_pairs(dev, languages) if all(pair)]):
        raise MtmError(f"{dev} has no pairs.")
    for number, pair in enumerate(dev_pairs, 1):
        check_text_length(max(pair, key=len), f"{dev or 'The dev set'}, pair {number}")
    cleaner = Cleaner(config, chain(dev_pairs, *(read_pairs(path, languages) for path in test)))
    prepared = [
        prepare_corpus(corpus, cleaner, languages, folder / f"corpus{index}")
        for index, corpus in enumerate(corpora)
    ]
    if not any(corpus.counts["kept"] for corpus in prepared):
        raise MtmError(f"No pairs are left to train on. {'. '.join(map(str, prepared))}")
    return PreparedData(prepared, dev_pairs, cleaner)


def prepare_corpus(
    corpus: Corpus, cleaner: Cleaner, languages: Languages, stem: Path
) -> PreparedCorpus:
    counts: Counter[str] = Counter()
    shards = [stem.with_suffix(f".{shard}.tsv") for shard in range(_SHARDS)]
    checksum = _deal(cleaner.clean(read_pairs(corpus.location, languages), counts), shards)
    size = sum(shard.stat().st_size for shard in shards)
    return PreparedCorpus(str(corpus.location), corpus.weight, shards, counts, checksum, size)


def _hold_out(
    corpora: Sequence[Corpus], languages: Languages, config: CleaningConfig
) -> list[Pair]:
    """A tenth of the clean pairs, up to a limit, chosen by hash and so the same on every run."""
    counts: Counter[str] = Counter()
    pairs = chain.from_iterable(read_pairs(corpus.location, languages) for corpus in corpora)
    chosen = heapq.nsmallest(_MOST_HELD_OUT, Cleaner(config).clean(pairs, counts), key=pair_hash)
    return chosen[: max(1, counts["kept"] // 10)]


def _deal(pairs: Iterable[Pair], shards: Sequence[Path]) -> str:
    """Writes each pair to one of the shards, and gives the checksum of them all."""
    dealer, digest = random.Random(0), hashlib.sha256()
    with ExitStack() as stack:
        files = [stack.enter_context(shard.open("wb")) for shard in shards]
        for source, target in pairs:
            line = f"{source}\t{target}\n".encode()
            dealer.choice(files).write(line)
            digest.update(line)
    return digest.hexdigest()
