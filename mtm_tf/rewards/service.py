"""A classifier behind an HTTP API: the classifier-as-a-service of Tebbifakhr et al. (2019)."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from string import Template
from typing import Any, Self

import jmespath
import requests
from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, model_validator
from requests.adapters import HTTPAdapter, Retry

from mtm_tf.config.settings import Settings, read_yaml
from mtm_tf.errors import MtmError
from mtm_tf.files import fingerprint
from mtm_tf.formats.lines import chunks
from mtm_tf.rewards.predictions import Classifier, Prediction
from mtm_tf.rewards.scores import ScoreFormat

_ONE_TEXT, _ALL_TEXTS = "{text}", "{texts}"


class ServiceConfig(Settings):
    url: str
    headers: dict[str, str] = Field(default_factory=dict)
    body: Any
    answer: str = "@"  # a JMESPath into the reply
    batch_size: PositiveInt = 32
    timeout: PositiveFloat = 30
    retries: NonNegativeInt = 5

    @model_validator(mode="after")
    def _usable(self) -> Self:
        if self.takes(_ONE_TEXT) == self.takes(_ALL_TEXTS):
            raise ValueError(f'body must hold either "{_ONE_TEXT}" or "{_ALL_TEXTS}", in quotes')
        try:
            jmespath.compile(self.answer)
        except ValueError:
            raise ValueError("answer is not a JMESPath expression") from None
        return self

    def takes(self, slot: str) -> bool:
        return json.dumps(slot) in json.dumps(self.body)


class ServiceClassifier(Classifier):
    """Messages name the service by its file, because its address and headers may hold keys."""

    def __init__(self, config: ServiceConfig, name: str, form: ScoreFormat) -> None:
        self._form, self.labels = form, form.labels
        self._config, self._name = config, f"The service in {name}"
        self.name = Path(name).name
        self.identity = form.identity(fingerprint(config.url, config.body, config.answer))
        self.batch_size = 1 if config.takes(_ONE_TEXT) else config.batch_size
        self._url = self._with_keys(config.url)
        self._session = requests.Session()
        self._session.headers.update({k: self._with_keys(v) for k, v in config.headers.items()})
        # urllib3 waits as long as a Retry-After header asks, and otherwise backs off.
        retry = Retry(
            config.retries,
            allowed_methods=["POST"],
            status_forcelist=[408, 429, 500, 502, 503, 504],
            backoff_factor=0.5,
            raise_on_status=False,
        )
        self._session.mount("http://", HTTPAdapter(max_retries=retry))
        self._session.mount("https://", HTTPAdapter(max_retries=retry))

    @classmethod
    def read(cls, path: str | Path, form: ScoreFormat) -> "ServiceClassifier":
        return cls(ServiceConfig.checked(read_yaml(path), origin=path), str(path), form)

    def __call__(self, texts: Sequence[str]) -> list[Prediction]:
        if self._config.takes(_ONE_TEXT):
            answers = [self._ask(_ONE_TEXT, text) for text in texts]
            return self._form.read(answers, len(texts), self._name)
        predictions = []
        for batch in chunks(texts, self._config.batch_size):
            predictions += self._form.read(self._ask(_ALL_TEXTS, batch), len(batch), self._name)
        return predictions

    def _ask(self, slot: str, value: str | list[str]) -> Any:
        config = self._config
        body = json.dumps(config.body).replace(json.dumps(slot), json.dumps(value))
        try:
            # A redirect would send the text to an address that the user did not name.
            reply = self._session.post(
                self._url, json=json.loads(body), timeout=config.timeout, allow_redirects=False
            )
            if not 200 <= reply.status_code < 300:
                raise MtmError(f"{self._name} answered with status {reply.status_code}.")
            return jmespath.search(config.answer, reply.json())
        except (requests.JSONDecodeError, jmespath.exceptions.JMESPathError, RecursionError):
            raise MtmError(f"{self._name} gave a reply that is not the JSON expected.") from None
        except requests.RequestException as error:
            raise MtmError(f"{self._name} gave no answer ({type(error).__name__}).") from None

    def _with_keys(self, text: str) -> str:
        template = Template(text)
        if missing := [name for name in template.get_identifiers() if name not in os.environ]:
            raise MtmError(f"{self._name} needs the environment variable {', '.join(missing)}.")
        return template.safe_substitute(os.environ)
