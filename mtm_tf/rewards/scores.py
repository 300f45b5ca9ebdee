"""Arrays of scores, with a row for each text and a column for each class."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from mtm_tf.errors import MtmError
from mtm_tf.files import fingerprint
from mtm_tf.rewards.answers import ROUNDING, NotUnderstood
from mtm_tf.rewards.predictions import Prediction


class ScoreFormat(NamedTuple):
    """What the user has said about a classifier's outputs."""

    labels: tuple[str, ...] = ()
    logits: bool | None = None

    @classmethod
    def checked(cls, labels: Sequence[str | int] | None, logits: bool | None) -> Self:
        names = () if labels is None else tuple(map(str, labels))
        if isinstance(labels, str) or len(names) == 1 or len(set(names)) < len(names):
            raise MtmError("labels must be a list of two or more different names.")
        return cls(names, logits)

    def identity(self, of_classifier: str) -> str:
        """Stored answers hold the labels' names, so other names make another classifier."""
        return of_classifier if self == ScoreFormat() else fingerprint(of_classifier, *self)

    def names(self, columns: int, origin: str) -> tuple[str, ...]:
        """The classes behind that many columns. A regression has none.

        One column with two labels is the score of the second.
        """
        if self.labels and len(self.labels) != max(columns, 2):
            raise MtmError(
                f"{origin} gives {columns} scores a text, for {len(self.labels)} labels."
            )
        return self.labels or tuple(map(str, range(columns) if columns > 1 else ()))

    def read(self, scores: np.ndarray) -> list[Prediction]:
        """A function's or a service's rows of scores, or its class numbers."""
        if scores.ndim == 1 and scores.dtype.kind != "f" and not self.logits:
            if not np.isin(scores, range(len(self.labels))).all():
                raise NotUnderstood("a class number that has no name in labels")
            return [{self.labels[int(number)]: 1.0} for number in scores]
        return self._read_rows(scores.reshape(len(scores), -1).astype(float))

    def _read_rows(self, scores: np.ndarray) -> list[Prediction]:
        if not np.isfinite(scores).all():
            raise NotUnderstood("a score that is not a finite number")
        if not (names := self.names(scores.shape[1], "The classifier")):
            return scores[:, 0].tolist()
        if scores.shape[1] == 1:
            scores = np.hstack([np.zeros_like(scores) if self.logits else 1 - scores, scores])
        if self.logits:
            scores = np.exp(scores - np.logaddexp.reduce(scores, axis=1, keepdims=True))
        # Only someone who says that they are probabilities may have rows of independent ones.
        sums_fit = self.logits is False or np.allclose(scores.sum(axis=1), 1, atol=ROUNDING)
        if not (sums_fit and np.all((scores >= 0) & (scores <= 1))):
            raise NotUnderstood(
                "scores that are not probabilities. If they are logits, pass logits=True"
            )
        return [dict(zip(names, row, strict=True)) for row in scores.tolist()]


def as_array(answers: Any) -> np.ndarray | None:
    """`None` unless the answers are numbers, or rows of numbers of one length."""
    try:
        array = np.asarray(answers)
    except ValueError:
        return None
    return array if array.dtype.kind in "biuf" and array.ndim in (1, 2) and array.size else None
