"""sacrebleu's BLEU and chrF, with bootstrap intervals and the paired bootstrap test."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, cast

from sacrebleu.metrics import BLEU, CHRF
from sacrebleu.metrics.base import Metric
from sacrebleu.significance import PairedTest

from mtm_tf.errors import MtmError
from mtm_tf.evaluation.bootstrap import RESAMPLES

METRIC_NAMES = {"bleu": "BLEU", "chrf": "chrF"}


@dataclass(frozen=True)
class Score:
    value: float
    margin: float  # half the width of the 95% interval
    p_value: float | None  # of the difference from the first system
    signature: str

    def __str__(self) -> str:
        return f"{self.value:.1f} ± {self.margin:.1f}"

    @property
    def significance(self) -> str:
        return "" if self.p_value is None else f"(p = {self.p_value:.3f})"


def _metrics() -> dict[str, Metric]:
    # `force` silences a warning about text that looks tokenised.
    return {"bleu": BLEU(force=True), "chrf": CHRF()}


def _composed(texts: Sequence[str]) -> Sequence[str]:
    return [unicodedata.normalize("NFC", text) for text in texts]


def quick_scores(hypotheses: Sequence[str], references: Sequence[str]) -> dict[str, float]:
    return {
        name: metric.corpus_score(hypotheses, [references]).score
        for name, metric in _metrics().items()
    }


def evaluate(
    systems: Mapping[str, Sequence[str]], references: Sequence[str]
) -> dict[str, dict[str, Score]]:
    """Each system's `bleu` and `chrf`. Later systems are tested against the first.

    Example:
        evaluate({"old": old, "new": new}, references)["new"]["chrf"].p_value

    Args:
        systems: Each system's translations, by its name.
        references: A reference for each line.
    """
    if not references:
        raise MtmError("There are no references to score against.")
    for name, lines in systems.items():
        if len(lines) != len(references):
            raise MtmError(
                f"{name} has {len(lines)} lines, but the references have {len(references)}."
            )
    outputs = [(name, _composed(lines)) for name, lines in systems.items()]
    scores: dict[str, dict[str, Score]] = {name: {} for name in systems}
    for metric_name, metric in _metrics().items():
        test = PairedTest(outputs, {metric_name: metric}, [_composed(references)], "bs", RESAMPLES)
        signatures, table = test()
        ((label, signature),) = signatures.items()
        results = cast(list[Any], table[label])
        for name, result in zip(systems, results, strict=True):
            # sacrebleu counts strictly larger differences, so it finds a system significantly
            # different from a copy of itself.
            tied = result.p_value is not None and result.score == results[0].score
            p_value = 1.0 if tied else result.p_value
            scores[name][metric_name] = Score(
                result.score, float(result.ci), p_value, str(signature)
            )
    return scores
