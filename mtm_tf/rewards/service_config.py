"""The file that describes a service: where to post what, and where its answers are."""

from typing import Any, Self

import jmespath
from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    field_validator,
    model_validator,
)
from pydantic_core import to_jsonable_python

from mtm_tf.config.settings import Settings
from mtm_tf.files import fingerprint
from mtm_tf.rewards.templates import ALL_TEXTS, ONE_TEXT, strings_in


class ServiceConfig(Settings):
    url: str
    headers: dict[str, str] = Field(default_factory=dict)
    body: Any
    each: Any = None  # what stands for a text in the list of texts
    answer: str = "@"  # a JMESPath into the reply
    labels: list[str | int] | None = None
    logits: bool | None = None
    regression: bool | None = None
    batch_size: PositiveInt = 32
    timeout: PositiveFloat = 30
    retries: NonNegativeInt = 5
    max_wait: NonNegativeFloat = 300

    @field_validator("body", "each", mode="before")
    @classmethod
    def _as_json(cls, value: Any) -> Any:
        """YAML reads `2024-05-01` as a date, which JSON writes as text."""
        return to_jsonable_python(value)

    @field_validator("headers", mode="before")
    @classmethod
    def _as_text(cls, headers: Any) -> Any:
        if not isinstance(headers, dict):
            return headers
        return {name: str(to_jsonable_python(value)) for name, value in headers.items()}

    @model_validator(mode="after")
    def _usable(self) -> Self:
        if self.takes_batches == _holds_a_text(self.body):
            raise ValueError(f'body must hold either "{ONE_TEXT}" or "{ALL_TEXTS}", in quotes')
        if self.each is not None and not (self.takes_batches and _holds_a_text(self.each)):
            raise ValueError(f'each must hold "{ONE_TEXT}", and needs "{ALL_TEXTS}" in body')
        if self.regression and self.labels:
            raise ValueError("a regression has no labels")
        try:
            jmespath.compile(self.answer)
        except ValueError:
            raise ValueError("answer is not a JMESPath expression") from None
        return self

    @property
    def takes_batches(self) -> bool:
        return ALL_TEXTS in strings_in(self.body)

    def fingerprint(self) -> str:
        """Without the headers and the variables' values, so that a key can be replaced."""
        optional = self.model_dump(include={"each", "regression"}, exclude_none=True)
        return fingerprint(self.url, self.body, self.answer, *optional.items())


def _holds_a_text(template: Any) -> bool:
    return any(ONE_TEXT in string for string in strings_in(template))
