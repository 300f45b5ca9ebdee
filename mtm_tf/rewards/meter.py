"""Paying for each text once, and for no more texts than the user allows."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path

from mtm_tf.errors import BudgetSpent, MtmError
from mtm_tf.formats.lines import chunks
from mtm_tf.rewards.predictions import Classifier, Prediction


class Meter:
    """The stored answers, the count of calls and its cap, which several classifiers may share.

    A call is a text that was sent. The count is that of the answers stored under `run`, so it
    survives a crash. Without a `cache` file, they stay in memory.
    """

    def __init__(self, cache: Path | None, run: str, max_calls: int | None = None) -> None:
        self._cache, self._run, self.max_calls = cache, run, max_calls
        self.refusals = 0
        if cache:
            cache.parent.mkdir(parents=True, exist_ok=True)
            # Whoever can read the hashes can test a guess at a text.
            cache.touch(0o600)
        with self._naming_the_cache():
            self._store = sqlite3.connect(cache or ":memory:", timeout=60, check_same_thread=False)
            self._store.execute("CREATE TABLE IF NOT EXISTS answers (key PRIMARY KEY, answer, run)")
            counted = self._store.execute("SELECT count() FROM answers WHERE run = ?", [run])
            (self.calls,) = counted.fetchone()

    def stored(self, identity: str, text: str) -> Prediction | None:
        with self._naming_the_cache():
            key = _key(identity, text)
            found = self._store.execute("SELECT answer FROM answers WHERE key = ?", [key])
            return next((json.loads(answer) for (answer,) in found), None)

    def require_room(self, calls: int) -> None:
        if calls and self.max_calls is not None and self.calls + calls > self.max_calls:
            self.refusals += 1
            raise BudgetSpent(
                f"More than the {self.max_calls} classifier calls allowed are needed."
            )

    def record(self, identity: str, answers: Mapping[str, Prediction]) -> None:
        rows = [
            (_key(identity, text), json.dumps(answer), self._run)
            for text, answer in answers.items()
        ]
        with self._naming_the_cache(), self._store:
            self._store.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?, ?)", rows)
        self.calls += len(rows)

    @contextmanager
    def reserving(self, calls: int) -> Iterator[None]:
        """Lowers the cap for a while."""
        cap = self.max_calls
        self.max_calls = None if cap is None else cap - calls
        try:
            yield
        finally:
            self.max_calls = cap

    def close(self) -> None:
        self._store.close()

    @contextmanager
    def _naming_the_cache(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise MtmError(f"Cannot use {self._cache} as a cache of answers: {error}.") from None


class MeteredClassifier(Classifier):
    """Sends only new texts, and stores their answers under `identity` as soon as they come."""

    def __init__(self, classifier: Classifier, meter: Meter, identity: str) -> None:
        self._classifier, self.meter, self.identity = classifier, meter, identity
        self.name, self.labels = classifier.name, classifier.labels
        self.multi_label = classifier.multi_label

    def __call__(self, texts: Sequence[str]) -> list[Prediction]:
        """Sends nothing unless the cap allows all of the new texts."""
        stored = {text: self._stored(text) for text in texts}
        answers = {text: answer for text, answer in stored.items() if answer is not None}
        new = [text for text in stored if text not in answers]
        self.meter.require_room(len(new))
        for batch in chunks(new, self._classifier.batch_size):
            fresh = dict(zip(batch, self._classifier(batch), strict=True))
            self.meter.record(self.identity, fresh)
            answers |= fresh
        return [answers[text] for text in texts]

    @property
    def calls(self) -> int:
        return self.meter.calls

    def reserving(self, calls: int) -> AbstractContextManager[None]:
        return self.meter.reserving(calls)

    def _stored(self, text: str) -> Prediction | None:
        answer = self.meter.stored(self.identity, text)
        return None if answer is None else self._classifier.restored(answer)


@contextmanager
def metered(
    classifier: Classifier, cache: Path, run: str, max_calls: int | None
) -> Iterator[MeteredClassifier]:
    """One classifier with a meter of its own."""
    with closing(Meter(cache, run, max_calls)) as meter:
        yield MeteredClassifier(classifier, meter, classifier.identity)


def _key(identity: str, text: str) -> bytes:
    return hashlib.sha256(f"{identity}\n{text}".encode()).digest()
