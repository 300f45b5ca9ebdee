"""Scores the systems, as `results.json` holds them."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from mtm_tf.evaluation.labels import compare, metric_name
from mtm_tf.evaluation.metrics import evaluate
from mtm_tf.experiments.sentiment.grid import ENGLISH, GENERIC, Row, label_curves, table_rows
from mtm_tf.experiments.sentiment.systems import Systems
from mtm_tf.rewards.tasks import Task, infer_task

_OURS = "default"
_EXAMPLES = 6


def collect(systems: Systems, out: Path) -> dict[str, Any]:
    rows = list(table_rows(systems))
    task = infer_task(systems.train + systems.splits["dev"], rows[0].predictions["dev"][0])
    *_, last = systems.splits
    gold = [label for _, label in systems.splits[last]]
    results = {
        "metric": metric_name(task),
        "texts": {"train": len(systems.train)} | {k: len(v) for k, v in systems.splits.items()},
        "classifier": systems.classifier.summary.get("chosen"),
        "rows": [_scored(row, rows, systems, task, out) for row in rows],
        "label_curves": [
            {"method": name, "labels": count, last: asdict(compare(task, runs, gold))}
            for name, count, runs in label_curves(systems)
        ],
    }
    return results | (
        {"examples": _examples(rows, systems)} if systems.config.show_examples else {}
    )


def _scored(row: Row, rows: list[Row], systems: Systems, task: Task, out: Path) -> dict[str, Any]:
    def sibling(name: str) -> Row | None:
        """That system from the same translator, under this row's budget if it has such a row."""
        found = [r for r in rows if r.name == name and r.translator in (row.translator, "")]
        return next((r for r in found if r.budget == row.budget), found[-1] if found else None)

    scored: dict[str, Any] = {
        key: getattr(row, key) for key in ("name", "title", "translator", "budget", "trials")
    }
    generic, english = sibling(GENERIC), sibling(ENGLISH)
    ours = (
        sibling(_OURS) if row.translator else next((r for r in rows[::-1] if r.name == _OURS), None)
    )
    for split, runs in row.predictions.items():
        gold = [label for _, label in systems.splits[split]]
        scores = scored[split] = {
            "score": asdict(compare(task, runs, gold)),
            "seeds": [compare(task, [run], gold).value for run in runs],
        }
        if generic and generic is not row:
            before = generic.predictions[split]
            scores["gain"] = asdict(compare(task, runs, gold, before))
            if english and split in english.predictions:
                gap = compare(task, english.predictions[split], gold, before).value
                scores["gap_closed"] = scores["gain"]["value"] / gap if gap > 0 else None
        if ours and row.name != _OURS:
            scores["lead_of_default"] = asdict(compare(task, ours.predictions[split], gold, runs))
    if row.models and systems.references:
        sources, references = zip(*systems.references, strict=True)
        outputs = {"first seed": systems.translations(row.models[0], sources)}
        scores = evaluate(outputs, references)["first seed"]
        scored["references"] = {metric: asdict(score) for metric, score in scores.items()}
    scored["runs"] = [
        {"model": _relative(model.location, out), **model.summary} for model in row.models
    ]
    for run in scored["runs"]:
        # It names the corpus by its path on this machine.
        run.pop("cleaning", None)
    return scored


def _relative(location: str, out: Path) -> str:
    path = Path(location)
    return path.relative_to(out).as_posix() if path.is_relative_to(out) else location


def _examples(rows: list[Row], systems: Systems) -> list[dict[str, str]]:
    dev = systems.splits["dev"]
    last = {row.title: row for row in rows if row.models}
    texts = [text for text, _ in dev]
    outputs = {title: systems.translations(row.models[0], texts) for title, row in last.items()}
    return [
        {"text": text, "label": label, **{title: each[i] for title, each in outputs.items()}}
        for i, (text, label) in enumerate(dev[:_EXAMPLES])
    ]
