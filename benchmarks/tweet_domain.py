"""Writes the manifest that adapts Flan-T5-small to tweets, with T5-small as the reverse model.

python benchmarks/tweet_domain.py --data=DATA --out=tweets
python -m mtm_tf.experiments.run --data=tweets/manifest.yaml --set backtranslation.limit=4000
"""

import random
from argparse import ArgumentParser
from pathlib import Path

import yaml
from rapidfuzz.fuzz import ratio
from rapidfuzz.process import extractOne
from rapidfuzz.utils import default_process as fold

from mtm_tf.formats.lines import read_lines, tidy
from mtm_tf.formats.pairs import write_pairs
from mtm_tf.formats.writing import write_lines
from mtm_tf.languages import Languages

DEV_TWEETS, TEST_TWEETS = 200, 600


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--other_tweets", action="store_true", help="on any subject, not football")
    arguments = parser.parse_args()
    folder, out = arguments.data.resolve() / "sentiment", arguments.out
    german, english = (
        [tidy(line.rpartition("|||")[0]) for line in read_lines(path)]
        for path in sorted(folder.glob("footweets/twitter.sent.*.txt.gz"))
    )
    pairs = list(zip(german, english, strict=True))
    pairs = random.Random(0).sample(pairs, DEV_TWEETS + TEST_TWEETS)
    write_pairs(out / "dev.tsv", pairs[:DEV_TWEETS], Languages("de", "en"))
    write_pairs(out / "test.tsv", pairs[DEV_TWEETS:], Languages("de", "en"))
    # Only their English side, and none that is nearly a dev or test tweet, as a retweet is.
    held_out = [fold(target) for _, target in pairs]
    write_lines(
        out / "football.en",
        (t for t in english if not extractOne(fold(t), held_out, scorer=ratio, score_cutoff=80)),
    )
    other_tweets = str(folder / "tweeteval/test_text.txt.gz")
    manifest = {
        "source_lang": "de",
        "target_lang": "en",
        "start": {"forward": "hf://google/flan-t5-small", "reverse": "hf://google-t5/t5-small"},
        "monolingual": other_tweets if arguments.other_tweets else "football.en",
        "dev": "dev.tsv",
        "test": "test.tsv",
    }
    write_lines(out / "manifest.yaml", [yaml.safe_dump(manifest, sort_keys=False)])


if __name__ == "__main__":
    main()
