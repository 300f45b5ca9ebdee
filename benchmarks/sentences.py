"""How well sentence ends are found in NTREX, whose lines are joined into paragraphs of five.

pip install sentencex
python benchmarks/sentences.py --data=DATA
"""

import random
import statistics
from argparse import ArgumentParser
from collections.abc import Iterable
from itertools import accumulate
from pathlib import Path

import regex
import sentencex

from mtm_tf.formats.lines import chunks, read_lines, tidy
from mtm_tf.text.sentence_ends import CUT, sentence_ends

FILES = {
    "de": "de_en/ntrex/newstest2019-ref.deu.txt.gz",
    "it": "it_en/ntrex/newstest2019-ref.ita.txt.gz",
    "en": "de_en/ntrex/newstest2019-src.eng.txt.gz",
    "es": "eu_es/eval/ntrex128.es.gz",
    "eu": "eu_es/eval/ntrex128.eu.gz",
}


def ends(sentences: Iterable[str]) -> set[int]:
    """Counted in letters and digits, so that it does not matter which side a quote goes to."""
    *inner, last = accumulate(len(regex.findall(r"\w", each)) for each in sentences)
    return set(inner) - {0, last}


def f1(counts: list[tuple[int, int]]) -> float:
    return 200 * sum(right for right, _ in counts) / sum(both for _, both in counts)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--half", type=int, choices=(0, 1), default=1, help="0 is for tuning")
    arguments = parser.parse_args()
    print("language | F1 | sentencex | difference, with its 95% interval")
    for language, file in FILES.items():
        lines = list(map(tidy, read_lines(arguments.data / file)))
        half = lines[1000:] if arguments.half else lines[:1000]
        # A headline has no stop, so nothing could find its end.
        stopped = [line for line in half if regex.search(r"[.!?]\W*$", line)]
        ours, theirs = [], []
        for paragraph in chunks(stopped, 5):
            text, true = " ".join(paragraph), ends(paragraph)
            splits = sentence_ends(language)(text).split(CUT), sentencex.segment(language, text)
            for counts, found in zip((ours, theirs), map(ends, splits), strict=True):
                counts.append((len(true & found), len(true) + len(found)))
        rng = random.Random(0)
        draws = (rng.choices(range(len(ours)), k=len(ours)) for _ in range(1000))
        gaps = [f1([ours[i] for i in rows]) - f1([theirs[i] for i in rows]) for rows in draws]
        low, *_, high = statistics.quantiles(gaps, n=40)
        gap = f"{f1(ours) - f1(theirs):+.1f} ({low:+.1f} to {high:+.1f})"
        print(f"{language} | {f1(ours):.1f} | {f1(theirs):.1f} | {gap}")


if __name__ == "__main__":
    main()
