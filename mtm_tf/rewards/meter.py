"""Paying for each text once, and for no more texts than the user allows."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from mtm_tf.errors import BudgetSpent, MtmError
from mtm_tf.formats.lines import chunks
from mtm_tf.rewards.predictions import Classifier, Prediction


class MeteredClassifier(Classifier):
    """A call is a text that was sent. Answers are stored under hashes, as soon as they come.

    The count of calls is that of the answers stored under `run`, so it survives a crash. Without a
    `cache` file, they stay in memory.
    """

    def __init__(
        self, classifier: Classifier, cache: Path | None, run: str, max_calls: int | None = None
    ) -> None:
        self._classifier, self._cache, self._run = classifier, cache, run
        self.name, self.identity = classifier.name, classifier.identity
        self.labels, self.max_calls = classifier.labels, max_calls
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

    def __call__(self, texts: Sequence[str]) -> list[Prediction]:
        """Sends nothing unless the cap allows all of the new texts."""
        answers = {text: self._stored(text) for text in texts}
        new = [text for text, answer in answers.items() if answer is None]
        if new and self.max_calls is not None and self.calls + len(new) > self.max_calls:
            self.refusals += 1
            raise BudgetSpent(
                f"More than the {self.max_calls} classifier calls allowed are needed."
            )
        for batch in chunks(new, self._classifier.batch_size):
            answers |= zip(batch, map(json.dumps, self._classifier(batch)), strict=True)
            with self._naming_the_cache(), self._store:
                rows = [(self._key(text), answers[text], self._run) for text in batch]
                self._store.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?, ?)", rows)
            self.calls += len(batch)
        return [json.loads(answers[text] or "") for text in texts]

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

    def _stored(self, text: str) -> str | None:
        with self._naming_the_cache():
            key = self._key(text)
            found = self._store.execute("SELECT answer FROM answers WHERE key = ?", [key])
            return next((answer for (answer,) in found), None)

    def _key(self, text: str) -> bytes:
        return hashlib.sha256(f"{self.identity}\n{text}".encode()).digest()

    @contextmanager
    def _naming_the_cache(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise MtmError(f"Cannot use {self._cache} as a cache of answers: {error}.") from None


def metered(
    classifier: Classifier, cache: Path, run: str, max_calls: int | None
) -> closing[MeteredClassifier]:
    return closing(MeteredClassifier(classifier, cache, run, max_calls))
