"""A classifier that is any Python function from a list of texts to a list of answers."""

from collections.abc import Callable, Iterator, Sequence
from types import CodeType

from mtm_tf.files import fingerprint
from mtm_tf.rewards.predictions import Classifier, Prediction
from mtm_tf.rewards.scores import ScoreFormat


class FunctionClassifier(Classifier):
    def __init__(self, function: Callable, form: ScoreFormat) -> None:
        self._function, self._form, self.labels = function, form, form.labels
        named = function if hasattr(function, "__qualname__") else type(function)
        self.name = f"{named.__module__}:{named.__qualname__}"
        # An edited function is another classifier. What it calls or loads cannot be seen.
        code = getattr(function, "__code__", None)
        own, *nested = _parts(code) if code else [(None, [])]
        self.identity = form.identity(fingerprint(self.name, *own, *nested))

    def __call__(self, texts: Sequence[str]) -> list[Prediction]:
        return self._form.read(self._function(list(texts)), len(texts), "The classifier function")


def _parts(code: CodeType) -> Iterator[tuple[list, list]]:
    """Its instructions and constants, and then those of its comprehensions and inner functions."""
    constants = [each for each in code.co_consts if isinstance(each, str | float | int)]
    yield [code.co_code.hex(), code.co_names], constants
    for each in code.co_consts:
        if isinstance(each, CodeType):
            yield from _parts(each)
        elif isinstance(each, tuple | frozenset):
            yield [], sorted(map(repr, each)) if isinstance(each, frozenset) else [repr(each)]
