"""Paying for each text once, and for no more texts than the user allows."""

import hashlib
import json
import math
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from mtm_tf.errors import BudgetSpent, MtmError
from mtm_tf.formats.lines import chunks
from mtm_tf.rewards.predictions import Classifier, Prediction


class MeteredClassifier(Classifier):
    """A call is a text that was sent. Answers are stored under hashes, as soon as they come.

    The count of calls is that of the answers stored under `run`, so it survives a crash.
    """

    def __init__(
        self, classifier: Classifier, store: sqlite3.Connection, run: str, max_calls: int | None
    ) -> None:
        self._classifier, self._store, self._run = classifier, store, run
        self._max_calls = math.inf if max_calls is None else max_calls
        self.name, self.identity = classifier.name, classifier.identity
        store.execute("CREATE TABLE IF NOT EXISTS answers (key PRIMARY KEY, answer, run)")
        (self.calls,) = store.execute("SELECT count() FROM answers WHERE run = ?", [run]).fetchone()

    def __call__(self, texts: Sequence[str], reserve: int = 0) -> list[Prediction]:
        """Sends nothing if that would leave fewer than `reserve` calls."""
        answers = {text: self._stored(text) for text in texts}
        new = [text for text, answer in answers.items() if answer is None]
        if new and self.calls + len(new) + reserve > self._max_calls:
            raise BudgetSpent(
                f"More than the {self._max_calls} classifier calls allowed are needed."
            )
        for batch in chunks(new, self._classifier.batch_size):
            answers |= zip(batch, map(json.dumps, self._classifier(batch)), strict=True)
            with self._store:
                rows = [(self._key(text), answers[text], self._run) for text in batch]
                self._store.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?, ?)", rows)
            self.calls += len(batch)
        return [json.loads(answers[text] or "") for text in texts]

    def _stored(self, text: str) -> str | None:
        found = self._store.execute("SELECT answer FROM answers WHERE key = ?", [self._key(text)])
        return next((answer for (answer,) in found), None)

    def _key(self, text: str) -> bytes:
        return hashlib.sha256(f"{self.identity}\n{text}".encode()).digest()


@contextmanager
def metered(
    classifier: Classifier, cache: Path, run: str, max_calls: int | None
) -> Iterator[MeteredClassifier]:
    cache.parent.mkdir(parents=True, exist_ok=True)
    # Whoever can read the hashes can test a guess at a text.
    cache.touch(0o600)
    try:
        with closing(sqlite3.connect(cache, timeout=60)) as store:
            yield MeteredClassifier(classifier, store, run, max_calls)
    except sqlite3.Error as error:
        raise MtmError(f"Cannot use {cache} as a cache of answers: {error}.") from None
