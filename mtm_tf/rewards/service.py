"""A classifier behind an HTTP API: the classifier-as-a-service of Tebbifakhr et al. (2019)."""

import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import jmespath

from mtm_tf.config.settings import read_yaml
from mtm_tf.errors import MtmError
from mtm_tf.formats.lines import chunks
from mtm_tf.rewards.answers import NotUnderstood
from mtm_tf.rewards.endpoint import Endpoint
from mtm_tf.rewards.predictions import Classifier, Prediction
from mtm_tf.rewards.reader import AnswerReader
from mtm_tf.rewards.scores import ScoreFormat
from mtm_tf.rewards.service_config import ServiceConfig
from mtm_tf.rewards.shape import shape_of
from mtm_tf.rewards.templates import ALL_TEXTS, INDEX, ONE_TEXT, filled, variables_in

# Services refuse an empty text, and a translator in training may write one.
_FOR_A_BLANK_TEXT = "."


class ServiceClassifier(Classifier):
    """Messages name the service by its file, because its address and headers may hold keys."""

    def __init__(self, config: ServiceConfig, name: str, form: ScoreFormat) -> None:
        form = ScoreFormat.checked(
            form.labels or config.labels, config.logits if form.logits is None else form.logits
        )
        self._config, self._name = config, f"The service in {name}"
        self.name, self.labels = Path(name).name, form.labels
        self.identity = form.identity(config.fingerprint())
        self.batch_size = config.batch_size if config.takes_batches else 1
        self._reader = AnswerReader(form, config.regression)
        self._keys = self._read_keys()
        url, headers = filled(config.url, self._keys), filled(config.headers, self._keys)
        self._endpoint = Endpoint(self._name, url, headers, config)
        self._has_answered_a_batch = False

    @classmethod
    def read(cls, path: str | Path, form: ScoreFormat) -> Self:
        return cls(ServiceConfig.checked(read_yaml(path), origin=path), str(path), form)

    def __call__(self, texts: Sequence[str]) -> list[Prediction]:
        sent = [text if text.strip() else _FOR_A_BLANK_TEXT for text in texts]
        return [each for batch in chunks(sent, self.batch_size) for each in self._ask(batch)]

    def restored(self, stored: Prediction) -> Prediction | None:
        return self._reader.restored(stored)

    def _ask(self, texts: list[str]) -> list[Prediction]:
        reply = self._endpoint.post(self._body(texts))
        try:
            predictions = self._reader.read(self._answers_in(reply), len(texts))
            self._require_separate_answers(predictions)
        except NotUnderstood as what:
            raise MtmError(
                f"{self._name} gave {what}. `answer` must lead to the answers in its reply, which "
                f"has the shape {shape_of(reply, [*texts, *self._keys.values()])}."
            ) from None
        return predictions

    def _body(self, texts: list[str]) -> Any:
        config = self._config
        if not config.takes_batches:
            return filled(config.body, self._keys | {ONE_TEXT: texts[0]})
        items = [
            filled(config.each or ONE_TEXT, self._keys | {ONE_TEXT: text, INDEX: str(index)})
            for index, text in enumerate(texts)
        ]
        return filled(config.body, {**self._keys, ALL_TEXTS: items})

    def _answers_in(self, reply: Any) -> Any:
        try:
            found = jmespath.search(self._config.answer, reply)
        except jmespath.exceptions.JMESPathError, TypeError:
            raise NotUnderstood("a reply that is not the JSON expected") from None
        return found if self._config.takes_batches else [found]

    def _require_separate_answers(self, predictions: list[Prediction]) -> None:
        """A service that takes two texts for one pair gives two labels, as if one for each text."""
        if self._has_answered_a_batch or len(predictions) == 1:
            return
        scored = [item for each in predictions if isinstance(each, dict) for item in each.items()]
        scores = dict(scored).values()
        one_label_each = len(scored) == len(scores) == len(predictions)
        if one_label_each and len(set(scores)) > 1 and math.isclose(sum(scores), 1, abs_tol=1e-5):
            raise NotUnderstood(
                "one set of probabilities for several texts. If it takes a list for each text, "
                f'add each: ["{ONE_TEXT}"]'
            )
        self._has_answered_a_batch = True

    def _read_keys(self) -> dict[str, str]:
        config = self._config
        names = variables_in([config.url, config.headers, config.body, config.each])
        if missing := [name for name in names if name not in os.environ]:
            raise MtmError(f"{self._name} needs the environment variable {', '.join(missing)}.")
        # A key that was read from a file ends in a line break.
        return {f"${{{name}}}": os.environ[name].strip() for name in names}
