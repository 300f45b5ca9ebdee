"""A classifier that is any Python function from a list of texts to a list of answers."""

from collections.abc import Callable, Sequence
from functools import cached_property

from mtm_tf.errors import MtmError
from mtm_tf.files import fingerprint
from mtm_tf.rewards.answers import NotUnderstood
from mtm_tf.rewards.function_code import code_fingerprint, is_known_by_name, name_of
from mtm_tf.rewards.function_state import state_fingerprint
from mtm_tf.rewards.predictions import Classifier, Prediction
from mtm_tf.rewards.reader import AnswerReader
from mtm_tf.rewards.scores import ScoreFormat
from mtm_tf.rewards.shape import shape_of


class FunctionClassifier(Classifier):
    """`location` is the `module:function` that it was imported from, if any."""

    def __init__(self, function: Callable, form: ScoreFormat, location: str | None = None) -> None:
        self._function, self._form, self._location = function, form, location
        self._reader = AnswerReader(form)
        self.name, self.labels = location or name_of(function), form.labels
        self.former_identity = form.identity(code_fingerprint(function))

    @cached_property
    def identity(self) -> str:  # type: ignore[override]
        code = code_fingerprint(self._function)
        if is_known_by_name(self._function):
            return self._form.identity(code)
        # The methods of two objects have one name and one code, as two closures have.
        which_one = self._location or state_fingerprint(self._function)
        return self._form.identity(fingerprint(code, which_one))

    def __call__(self, texts: Sequence[str]) -> list[Prediction]:
        answers = self._function(list(texts))
        try:
            return self._reader.read(answers, len(texts))
        except NotUnderstood as what:
            raise MtmError(
                f"The classifier function {self.name} gave {what}. Its answers have the shape "
                f"{shape_of(answers, texts)}."
            ) from None

    def restored(self, stored: Prediction) -> Prediction | None:
        return self._reader.restored(stored)
