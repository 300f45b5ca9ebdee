"""A K = 5 MO-Reinforce step. Both sides get the same translator, classifier, optimizer and
length-sorted batches, and no cache."""

from collections.abc import Iterator
from statistics import fmean

from race import ONEDNN, Contender, Setup, dealt, race, rows
from rewards import classifier_of

from mtm_tf.config.adaptation import AdaptConfig
from mtm_tf.formats.lines import chunks, read_lines
from mtm_tf.text.links import without_links

# The rate is too low to change the samples, so both sides keep doing the same amount of work.
POLICY = AdaptConfig.load(
    "default", {"policy": {"objective": "mo_reinforce", "learning_rate": 1e-7}}
).policy


def measure(setup: Setup) -> Iterator[list[str]]:
    classifier = classifier_of(setup)
    tweets = read_lines(setup.data / "sentiment/umsab/german/train_text.txt.gz")
    # Speed does not depend on the labels, so the classifier's own are dealt out in turn.
    labels, texts = classifier.labels(), sorted(map(without_links, tweets), key=len)
    examples = [(text, labels[index % len(labels)]) for index, text in enumerate(texts)]
    batches = list(chunks(examples, POLICY.batch_size))
    job = {
        "translator": "google/flan-t5-small",
        "prompt": "Translate German to English: ",
        "classifier": str(classifier.folder),
        "policy": {**POLICY.model_dump(), "samples": POLICY.k},
        "warm_up": batches[0],
    }
    ours = Contender("policy_mtm_tf", job, environment=ONEDNN)
    peer = Contender("policy_transformers", job, setup.peers)
    race([ours, peer], ({"K = 5": hand} for hand in dealt(batches, 2, setup.repeats)))
    yield from rows("Policy step", "sources/s", ours, peer, _lengths)


def _lengths(ours: list[float], theirs: list[float]) -> str:
    return f"{fmean(ours):.0f} / {fmean(theirs):.0f} tokens a sample"
