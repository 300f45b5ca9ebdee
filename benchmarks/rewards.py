"""Scoring English tweets with the frozen classifier."""

from collections.abc import Iterator

import numpy as np
from race import ONEDNN, Contender, Setup, dealt, race, rows

from mtm_tf.formats.lines import read_lines
from mtm_tf.pretrained.checkpoint import Checkpoint


def classifier_of(setup: Setup) -> Checkpoint:
    if (checkpoint := Checkpoint.find(setup.classifier)) is None:
        raise SystemExit(f"{setup.classifier} is not a classifier's folder or hf://ID.")
    return checkpoint


def measure(setup: Setup) -> Iterator[list[str]]:
    texts = list(read_lines(setup.data / "sentiment/umsab/english/test_text.txt.gz"))
    job = {"classifier": str(classifier_of(setup).folder), "warm_up": texts[-16:]}
    small, large = dealt(texts[:270], 16, setup.repeats), dealt(texts[270:], 200, setup.repeats)
    ours = Contender("rewards_mtm_tf", job, environment=ONEDNN)
    peer = Contender("rewards_transformers", job, setup.peers)
    rounds = zip(small, large, strict=True)
    race([ours, peer], ({"16 tweets": few, "200 tweets": many} for few, many in rounds))
    yield from rows("Rewards", "texts/s", ours, peer, _difference)


def _difference(ours: list[list[float]], theirs: list[list[float]]) -> str:
    return f"within {np.abs(np.subtract(ours, theirs)).max():.0e}"
