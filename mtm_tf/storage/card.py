"""What a model says about itself: the content of `config.json`."""

from typing import Any, Literal

from mtm_tf.config.schema import ModelConfig, SearchConfig
from mtm_tf.config.settings import Settings
from mtm_tf.languages import Languages

FAITHFUL_CHRF = 50


class AdaptedTo(Settings):
    """The classifier that a model was adapted to."""

    classifier: str
    labels: tuple[str, ...]
    whole_texts: bool  # reads a text as one segment, not sentence by sentence
    drift_chrf: float = 100.0  # of its dev output, against the starting model's

    @property
    def is_faithful(self) -> bool:
        return self.drift_chrf >= FAITHFUL_CHRF


class ModelCard(Settings):
    format_version: Literal[1, 2] = 1
    source_lang: str
    target_lang: str
    model: ModelConfig
    search: SearchConfig = SearchConfig()
    purpose: AdaptedTo | None = None

    @property
    def languages(self) -> Languages:
        return Languages(self.source_lang, self.target_lang)

    def stored(self) -> dict[str, Any]:
        """Without an absent purpose, so that a model's fingerprint is the same in every release."""
        return self.model_dump(exclude=None if self.purpose else {"purpose"})

    def notice(self) -> str | None:
        """What to tell someone who is about to read the model's output."""
        if self.purpose is None or self.purpose.is_faithful:
            return None
        return (
            f"Note: this model was adapted to the classifier {self.purpose.classifier}, and its "
            "output is not a faithful translation. Use it with mtm classify."
        )
