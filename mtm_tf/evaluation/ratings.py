"""Each system's scores from filled rating sheets, and how far the raters agree."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mtm_tf.errors import MtmError
from mtm_tf.evaluation.bootstrap import ratio
from mtm_tf.evaluation.sheets import QUESTIONS
from mtm_tf.files import read_json
from mtm_tf.formats.labelled import number
from mtm_tf.formats.tables import read_numbered_columns

MEASURES = "fluency", "adequacy", "term accuracy", "best"


class _Rating(NamedTuple):
    measure: str
    line: int
    systems: tuple[str, ...]
    amount: float
    out_of: float = 1


def score_sheets(key_file: Path, sheets: Sequence[str | Path]) -> dict[str, Any]:
    """Means with 95% intervals over the source lines, and Krippendorff's alpha for each measure.

    Term accuracy and best are percentages. What nobody rated is `None`.
    """
    key = read_json(key_file)
    if not isinstance(key, dict) or key.keys() != {"systems", "rows"}:
        raise MtmError(f"{key_file} was not written by mtm rate prepare.")
    answers = _read_answers(key["rows"], sheets)
    ratings = list(_ratings(key["rows"], answers))
    if not ratings:
        raise MtmError("The sheets hold no ratings.")
    of = {name: [rating for rating in ratings if rating.measure == name] for name in MEASURES}
    return {
        "raters": len({key["rows"][row]["rater"] for row in answers}),
        "lines": len({rating.line for rating in ratings}),
        "systems": {
            system: {name: _mean([r for r in of[name] if system in r.systems]) for name in MEASURES}
            for system in key["systems"]
        },
        "agreement": {name: krippendorff_alpha(_by_translation(of[name])) for name in MEASURES},
    }


def krippendorff_alpha(units: Iterable[Sequence[float]]) -> float | None:
    """For interval data, from the values that each unit got. 1 is full agreement, 0 is chance."""
    shared = [np.array(values) for values in units if len(values) > 1]
    if not shared or not (total := np.concatenate(shared).var(ddof=1)):
        return None
    within = np.average([unit.var(ddof=1) for unit in shared], weights=list(map(len, shared)))
    return float(1 - within / total)


def _read_answers(
    rows: dict[str, Any], sheets: Sequence[str | Path]
) -> dict[str, dict[str, float]]:
    answers: dict[str, dict[str, float]] = {}
    for sheet in sheets:
        for line, (row, *cells) in read_numbered_columns(sheet, ["id", *QUESTIONS]):
            place = f"{sheet}, line {line}"
            if row not in rows:
                raise MtmError(f"{place}: the id is not in the key.")
            given = {}
            for (name, (least, most, _)), cell in zip(QUESTIONS.items(), cells, strict=True):
                if (value := number(cell)) is not None and value in range(least, most + 1):
                    given[name] = value
                elif cell:
                    raise MtmError(f"{place}: {name} must be a whole number, {least} to {most}.")
            if given.get("correct terms", 0) > given.get("terms", 0) or (
                given.get("terms") and "correct terms" not in given
            ):
                raise MtmError(f"{place}: give both terms and correct terms, which cannot be more.")
            if given and answers.setdefault(row, given) is not given:
                raise MtmError(
                    f"{place}: this row is rated twice. Each rater needs their own sheet."
                )
    return answers


def _ratings(rows: dict[str, Any], answers: dict[str, dict[str, float]]) -> Iterable[_Rating]:
    top: dict[tuple[str, int], float] = {}
    for row, given in answers.items():
        if "rank" in given:
            group = rows[row]["rater"], rows[row]["line"]
            top[group] = min(given["rank"], top.get(group, given["rank"]))
    for row, entry in rows.items():
        given, about = answers.get(row, {}), (entry["line"], tuple(entry["systems"]))
        yield from (_Rating(name, *about, given[name]) for name in MEASURES[:2] if name in given)
        if given.get("terms"):
            yield _Rating("term accuracy", *about, 100 * given["correct terms"], given["terms"])
        # A rater may mark the best alone, so a row without a rank has lost.
        if best := top.get((entry["rater"], entry["line"])):
            yield _Rating("best", *about, 100 * (given.get("rank") == best))


def _mean(ratings: Sequence[_Rating]) -> dict[str, float] | None:
    if not ratings:
        return None
    by_line: dict[int, np.ndarray] = defaultdict(lambda: np.zeros(2))
    for rating in ratings:
        by_line[rating.line] += rating.amount, rating.out_of
    return dict(zip(("value", "margin"), ratio(list(map(list, by_line.values()))), strict=True))


def _by_translation(ratings: Iterable[_Rating]) -> Iterable[list[float]]:
    units = defaultdict(list)
    for rating in ratings:
        units[rating.line, rating.systems].append(rating.amount / rating.out_of)
    return units.values()
