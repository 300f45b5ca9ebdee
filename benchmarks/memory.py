"""What a large translation memory costs, and how often its index finds what a full scan finds.

python benchmarks/memory.py DATA/health/mono/codiesp.es.gz --entries=1000000

No public memory is that large, so each entry joins the start of one of the text's sentences to the
end of another. Times are CPU time.
"""

import argparse
import random
import re
import resource
import tempfile
import time
from pathlib import Path

from rapidfuzz import fuzz, process

from mtm_tf.formats.lines import read_lines
from mtm_tf.formats.pairs import read_pairs, write_pairs
from mtm_tf.languages import Languages
from mtm_tf.translation.memory import LEAST_SIMILARITY, TranslationMemory, comparable

LANGUAGES = Languages("es", "eu")
BANDS = [(LEAST_SIMILARITY, 80), (80, 90), (90, 101)]


def spliced(sentences: list[list[str]], rng: random.Random) -> str:
    first, second = rng.sample(sentences, 2)
    return " ".join(first[: rng.randint(1, len(first))] + second[rng.randrange(len(second)) :])


def edited(source: str, sentences: list[list[str]], rng: random.Random) -> str:
    """With up to a third of its words replaced."""
    words = source.split()
    for _ in range(rng.randint(1, max(len(words) // 3, 1))):
        words[rng.randrange(len(words))] = rng.choice(rng.choice(sentences))
    return " ".join(words)


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def compare(name: str, queries: list[str], memory: TranslationMemory, scanned: list[str]) -> None:
    start = time.process_time()
    matches = [memory.near(query) for query in queries]
    middle = time.process_time()
    wanted = list(map(comparable, queries))
    scans = [
        process.extractOne(each, scanned, scorer=fuzz.ratio, score_cutoff=LEAST_SIMILARITY)
        for each in wanted
    ]
    index_time, scan_time = middle - start, time.process_time() - middle
    print(
        f"{name}: {1000 * index_time / len(queries):.2f} ms a line; "
        f"a full scan takes {1000 * scan_time / len(queries):.0f} ms"
    )
    for low, high in BANDS:
        as_near = [
            match is not None and fuzz.ratio(query, comparable(match.source)) >= scan[1] - 1e-6
            for query, match, scan in zip(wanted, matches, scans, strict=True)
            if scan and low <= scan[1] < high
        ]
        print(f"  best match {low}-{min(high, 100)}% alike: found {sum(as_near)} of {len(as_near)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", help="a file of running text")
    parser.add_argument("--entries", type=int, default=1_000_000)
    parser.add_argument("--queries", type=int, default=200, help="of each kind")
    arguments = parser.parse_args()

    rng = random.Random(0)
    pieces = (each for line in read_lines(arguments.text) for each in re.split(r"(?<=\.) ", line))
    sentences = [words for piece in pieces if 3 <= len(words := piece.split()) <= 30]
    rng.shuffle(sentences)
    unseen, sentences = sentences[: arguments.queries], sentences[arguments.queries :]

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "memory.tsv"
        made = (spliced(sentences, rng) for _ in range(arguments.entries))
        write_pairs(path, ((source, source[::-1]) for source in made), LANGUAGES)
        before, start = peak_megabytes(), time.process_time()
        memory = TranslationMemory.read(path, LANGUAGES)
        print(
            f"{arguments.entries:,} entries, {path.stat().st_size / 2**20:.0f} MB: read in "
            f"{time.process_time() - start:.1f} s, with {peak_megabytes() - before:.0f} MB at most"
        )
        sources = [source for source, _ in read_pairs(path, LANGUAGES)]

    scanned = list(map(comparable, sources))
    changed = [edited(each, sentences, rng) for each in rng.sample(sources, arguments.queries)]
    compare("Edited entries", changed, memory, scanned)
    compare("Unseen sentences", [" ".join(words) for words in unseen], memory, scanned)


if __name__ == "__main__":
    main()
