"""sacrebleu's BLEU and chrF, with bootstrap intervals and the paired bootstrap test."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, cast

import regex
from sacrebleu.metrics import BLEU, CHRF
from sacrebleu.metrics.base import Metric
from sacrebleu.significance import PairedTest

from mtm_tf.errors import MtmError
from mtm_tf.evaluation.bootstrap import RESAMPLES
from mtm_tf.languages import rules_of

METRIC_NAMES = {"bleu": "BLEU", "chrf": "chrF"}

# Letters of the scripts that put no spaces between words, as Unicode's line breaking knows them.
_UNSPACED_RUN = regex.compile(r"(?V1)[[\p{lb=ID}\p{lb=CJ}\p{lb=SA}]&&[\p{L}\p{M}]]{4,}")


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


def _metrics(references: Sequence[str], target_lang: str | None = None) -> dict[str, Metric]:
    return {"bleu": _bleu(references, target_lang), "chrf": CHRF()}


def _bleu(references: Sequence[str], target_lang: str | None) -> BLEU:
    code = rules_of(target_lang).code if target_lang else ""
    try:
        # `force` silences a warning about text that looks tokenised.
        bleu = BLEU(force=True, trg_lang=code)
    except RuntimeError:
        raise MtmError(
            f"BLEU for {code} needs sacrebleu's tokenizer for it: pip install 'sacrebleu[{code}]'"
        ) from None
    if bleu.tokenizer_signature == BLEU.TOKENIZER_DEFAULT and _is_unspaced(references):
        # The default would take a whole clause for one word.
        return BLEU(force=True, tokenize="char")
    return bleu


def _is_unspaced(texts: Sequence[str]) -> bool:
    in_runs = sum(len(run) for text in texts for run in _UNSPACED_RUN.findall(text))
    return in_runs > sum(map(len, texts)) / 3


def _composed(texts: Sequence[str]) -> Sequence[str]:
    return [unicodedata.normalize("NFC", text) for text in texts]


def _without_blanks(references: Sequence[Sequence[str]]) -> list[Any]:
    """sacrebleu skips `None`. A blank would be a reference that excuses any short output."""
    rows = [
        [line if line.strip() or not "".join(row).strip() else None for line in row]
        for row in zip(*references, strict=True)
    ]
    return list(zip(*rows, strict=True))


def quick_scores(hypotheses: Sequence[str], references: Sequence[str]) -> dict[str, float]:
    return {
        name: metric.corpus_score(hypotheses, [references]).score
        for name, metric in _metrics(references).items()
    }


def evaluate(
    systems: Mapping[str, Sequence[str]],
    references: Sequence[str],
    *more_references: Sequence[str],
    target_lang: str | None = None,
) -> dict[str, dict[str, Score]]:
    """Each system's `bleu` and `chrf`. Later systems are tested against the first.

    Example:
        evaluate({"old": old, "new": new}, references)["new"]["chrf"].p_value

    Args:
        systems: Each system's translations, by its name.
        references: A reference for each line.
        *more_references: Further such lists. A line may be blank in some of them.
        target_lang: Chooses BLEU's tokenizer, which the score's `signature` names.
    """
    if not references:
        raise MtmError("There are no references to score against.")
    if not all(isinstance(line, str) for line in references):
        raise MtmError("Give each further list of references as an argument of its own.")
    further = {f"Reference {place}": lines for place, lines in enumerate(more_references, 2)}
    for name, lines in [*further.items(), *systems.items()]:
        if len(lines) != len(references):
            raise MtmError(
                f"{name} has {len(lines)} lines, but the references have {len(references)}."
            )
    outputs = [(name, _composed(lines)) for name, lines in systems.items()]
    scores: dict[str, dict[str, Score]] = {name: {} for name in systems}
    all_references = _without_blanks(list(map(_composed, [references, *more_references])))
    for metric_name, metric in _metrics(references, target_lang).items():
        test = PairedTest(outputs, {metric_name: metric}, all_references, "bs", RESAMPLES)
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
