"""A classifier that is any Python function from a list of texts to a list of answers."""

import pkgutil
import sys
from collections.abc import Callable, Sequence

from mtm_tf.errors import MtmError
from mtm_tf.rewards.predictions import Classifier, Prediction, read_predictions


class FunctionClassifier(Classifier):
    def __init__(self, function: Callable) -> None:
        self._function = function

    @classmethod
    def named(cls, name: str) -> "FunctionClassifier":
        """Imports `module:function`, from the working folder too."""
        sys.path.append(".")
        try:
            return cls(pkgutil.resolve_name(name))
        except (ImportError, AttributeError, ValueError) as error:
            raise MtmError(f"Cannot import {name}: {error}") from None

    def __call__(self, texts: Sequence[str]) -> list[Prediction]:
        return read_predictions(self._function(list(texts)), len(texts), "The classifier function")
