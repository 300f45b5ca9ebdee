"""Whole commands: a cold start, and each kind of input at a large size beside a small one.

A speed-up of 1 or more means that time grew no faster than the input.
"""

import random
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

from race import Command, Setup, race, rows
from training import CORPORA

from mtm_tf.formats.lines import read_lines
from mtm_tf.formats.pairs import Pair, read_pairs, write_pairs
from mtm_tf.formats.writing import write_lines
from mtm_tf.languages import Languages

LANGUAGES = Languages("eu", "es")
THESIS_PAIRS = 6_500_000
_BRIEFLY = "training.steps=20", "training.evaluate_every=20"


def measure(setup: Setup) -> Iterator[list[str]]:
    work = setup.work
    real = [
        pair for path in sorted(setup.data.glob(CORPORA)) for pair in read_pairs(path, LANGUAGES)
    ]
    tweets = list(read_lines(setup.data / "sentiment/umsab/german/train_text.txt.gz"))
    model = f"--model={work / 'run100000'}"

    def train(count: int) -> list[str]:
        write_pairs(corpus := work / "pairs.tsv", islice(_joined(real), count), LANGUAGES)
        flags = f"--train={corpus}", "--source_lang=eu", "--target_lang=es"
        return ["train", *flags, f"--out={work}/run{count}", "--set", *_BRIEFLY]

    def translate(count: int) -> list[str]:
        write_lines(work / "in.eu", (text for text, _ in random.Random(1).sample(real, count)))
        return ["translate", model, f"--input={work}/in.eu", f"--output={work}/out.es"]

    def adapt(count: int) -> list[str]:
        rows = (f"{index} {tweets[index % len(tweets)]}\t{index % 2}" for index in range(count))
        write_lines(work / "labelled.tsv", ["text\tlabel", *rows])
        flags = f"--train={work}/labelled.tsv", f"--out={work}/adapted{count}"
        epochs = "warm_start.epochs=1", "warm_start.min_steps=0", "policy.epochs=0"
        return ["adapt", model, "--classifier=growth:by_length", *flags, "--set", *epochs]

    yield from _grow("`mtm train`, 20 updates", "pairs", train, 100_000, [10**6, THESIS_PAIRS])
    yield from _grow("`mtm translate`", "lines", translate, 400, [4000])
    yield from _grow("`mtm adapt`, one epoch", "labels", adapt, 300, [3000])
    ours, bare = Command("mtm_command", {}), Command("import_tensorflow", {})
    race([ours, bare], [{"one line": {"arguments": translate(1), "amount": 1}}] * setup.repeats)
    yield from rows("Cold start", "s", ours, bare, lambda *_: "")


def by_length(texts: list[str]) -> list[int]:
    """A classifier that costs nothing."""
    return [len(text) % 2 for text in texts]


def _joined(pairs: list[Pair]) -> Iterator[Pair]:
    """Endless new pairs, each of two real ones."""
    rng = random.Random(1)
    while True:
        first, second = rng.choices(pairs, k=2)
        yield f"{first[0]} {second[0]}", f"{first[1]} {second[1]}"


def _grow(
    path: str, items: str, arguments: Callable[[int], list[str]], small: int, larger: list[int]
) -> Iterator[list[str]]:
    def run(count: int) -> Command:
        command = Command("mtm_command", {}, environment={"PYTHONPATH": str(Path(__file__).parent)})
        command.run({"": {"arguments": arguments(count), "amount": count}})
        return command

    def times(*_: list) -> str:
        return " / ".join(f"{each.results('', 'seconds')[0]:.0f} s" for each in (large, base))

    base = run(small)
    base.variant = f"on {small:,}"
    for count in larger:
        large = run(count)
        large.variant = f"{count:,} {items}"
        yield from rows(path, f"{items}/s", large, base, times)
