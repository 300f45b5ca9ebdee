"""Other libraries that can run the search. Text is prepared and finished as ever."""

from importlib.util import find_spec
from typing import Protocol

import numpy as np

from mtm_tf.config.schema import ModelConfig, SearchConfig
from mtm_tf.errors import MtmError

TENSORFLOW, CTRANSLATE2, INT8 = ENGINES = "tensorflow", "ctranslate2", "ctranslate2-int8"
# The length of the table of sinusoids that CTranslate2 is given.
MOST_POSITIONS = 2048


class Engine(Protocol):
    def search(
        self,
        config: SearchConfig,
        source: np.ndarray,
        mask: np.ndarray,
        limits: np.ndarray,
        seed: np.ndarray,
    ) -> tuple[np.ndarray, ...]:
        """The fields of `Hypotheses`, `[B, n_best, ...]`, for any number of sentences."""


def check_engine(name: str, model: ModelConfig, search: SearchConfig, guided: bool = False) -> None:
    """`guided` is with a glossary or a memory."""
    if name not in ENGINES:
        raise MtmError(f"'{name}' is not one of {', '.join(ENGINES)}.")
    if name == TENSORFLOW:
        return
    if model.architecture != "transformer":
        raise MtmError(f"CTranslate2 runs only Transformers, not {model.architecture} models.")
    if guided or search.coverage_penalty:
        raise MtmError("CTranslate2 cannot apply a glossary, a memory or a coverage penalty.")
    # The slack is for a prompt, and for what short sources are allowed.
    if search.max_source_tokens * max(search.max_length_ratio, 1) > MOST_POSITIONS - 100:
        raise MtmError("max_source_tokens or max_length_ratio is too high for CTranslate2.")
    if not find_spec("ctranslate2"):
        raise MtmError("CTranslate2 is not installed. Install mtm_tf with its ctranslate2 extra.")
