"""The share of the sources' numbers and glossary terms that translations keep."""

from collections.abc import Mapping, Sequence

from mtm_tf.checks.glossary import Glossary
from mtm_tf.checks.problems import find_problems
from mtm_tf.evaluation.bootstrap import ratio
from mtm_tf.evaluation.metrics import Score
from mtm_tf.languages import Languages


def accuracies(
    systems: Mapping[str, Sequence[str]],
    sources: Sequence[str],
    languages: Languages | None = None,
    glossary: Glossary | None = None,
) -> dict[str, dict[str, Score]]:
    """Each system's `numbers` and `terms`, in percent, where the sources have any."""
    # An empty translation misses all that there is.
    everything = [find_problems(source, "", languages, glossary) for source in sources]
    scores: dict[str, dict[str, Score]] = {name: {} for name in systems}
    for name, lines in systems.items():
        problems = [
            find_problems(a, b, languages, glossary) for a, b in zip(sources, lines, strict=True)
        ]
        for metric in "numbers", "terms":
            counts = [
                (len(getattr(had, f"missing_{metric}")), len(getattr(lost, f"missing_{metric}")))
                for had, lost in zip(everything, problems, strict=True)
            ]
            if lines_with := [(100 * (had - lost), had) for had, lost in counts if had]:
                signature = f"{sum(had for _, had in lines_with)} in the source"
                scores[name][metric] = Score(*ratio(lines_with), None, signature)
    return scores
