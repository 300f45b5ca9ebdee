"""Scores the ladder, and lays the scores out as Table 22 and learning curves."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from mtm_tf.evaluation.metrics import METRIC_NAMES, Score, evaluate
from mtm_tf.evaluation.report import Plot, Report
from mtm_tf.evaluation.tables import Table
from mtm_tf.experiments.domain.pipeline import System
from mtm_tf.experiments.eu_es_backtranslation.ladder import Ladder, TrainedRung
from mtm_tf.experiments.locations import checksum_table
from mtm_tf.languages import Languages

_LABELS = {
    "copy": "copy the source",
    "general": "out-of-domain",
    "dictionary": "+ dictionary",
    "ontology": "+ ontology sentences",
    "backtranslation": "+ backtranslation",
    "best": "lexicon recipe",
    "control": "out-of-domain, trained as long",
}
_RIVAL = "rival: "
_EXAMPLES = 5


def score_direction(ladder: Ladder, rungs: list[TrainedRung], out: Path) -> dict[str, Any]:
    """A row for copying, each rival, each rung and the last control, for `results.json`."""
    languages, last = rungs[0].system.languages, rungs[-1]
    systems = {rung.name: rung.system for rung in rungs}
    if last.control is not rungs[0].system:
        systems["control"] = last.control
    rivals = {_RIVAL + name: c for name, c in ladder.config.rivals.get(str(languages), {}).items()}
    rows: dict[str, Any] = {name: {"updates": 0} for name in ("copy", *rivals)}
    for name, system in systems.items():
        rows[name] = {
            "updates": system.updates,
            "model": system.stage.folder.relative_to(out).as_posix(),
            "curve": _curve(system, whole=name == "control"),
        }
    for split in ladder.scored_splits + ladder.other_tests:
        sources, references = zip(*ladder.pairs(split, languages), strict=True)
        outputs = {name: ladder.translations(system, split) for name, system in systems.items()}
        outputs |= {n: ladder.translations_by(c, split, languages) for n, c in rivals.items()}
        # With copying first, each score's p-value is against copying.
        for name, scores in evaluate({"copy": sources, **outputs}, references).items():
            rows[name][split] = {metric: asdict(score) for metric, score in scores.items()}
        for rung in rungs[1:]:
            pair = {"control": ladder.translations(rung.control, split), "rung": outputs[rung.name]}
            control, own = (scores["chrf"] for scores in evaluate(pair, references).values())
            rows[rung.name][split]["chrf_gain"] = {
                "value": own.value - control.value,
                "p_value": own.p_value,
            }
    return rows


def _curve(system: System, whole: bool) -> list[dict[str, float]]:
    """Dev scores against updates. `whole` adds those of earlier continuations."""
    parent = system.parent
    earlier = _curve(parent, whole) if whole and parent and parent.parent else []
    offset = parent.updates if parent else 0
    return earlier + [{**e, "step": e["step"] + offset} for e in system.stage.result["history"]]


def best_rung(rows: dict[str, Any]) -> str:
    ours = [name for name, row in rows.items() if "model" in row]
    return max(ours, key=lambda name: (rows[name]["dev"]["chrf"]["value"], name))


def build_report(
    ladder: Ladder,
    trained: dict[Languages, list[TrainedRung]],
    results: dict[str, Any],
    notice: list[str],
) -> Report:
    directions, forward = results["directions"], ladder.files.languages
    rows = directions[str(forward)]
    best = best_rung(rows)
    dev, copy = (Score(**rows[name]["dev"]["chrf"]) for name in (best, "copy"))
    headline = (
        f"Best {forward} model on dev: {_LABELS[best]}, with chrF {dev}. Copying scores {copy}."
    )
    examples = [_examples(ladder, trained[forward])] if ladder.config.show_examples else []
    curves = [_learning_curves(direction, rows) for direction, rows in directions.items()]
    sizes = [[role, f"{count:,}"] for role, count in results["pairs"].items()]
    return Report(
        title="Translation in the health domain with different training corpora",
        summary=[headline, *notice],
        tables=[
            _table_22(directions, ladder.scored_splits),
            *(_scores(directions, [split], f"On {split}") for split in ladder.other_tests),
        ],
        plots=[plot for plot in curves if plot.curves],
        appendix=[
            *examples,
            Table("Pairs before cleaning", ["role", "pairs"], sizes),
            checksum_table(results["checksums"]),
        ],
        config=results["config"],
    )


def _scores(directions: dict[str, Any], splits: list[str], title: str) -> Table:
    def cells(scores: dict[str, Any]) -> list[str]:
        gain = scores.get("chrf_gain")
        shown = f"{gain['value']:+.1f} (p = {gain['p_value']:.3f})" if gain else ""
        return [*(str(Score(**scores[metric])) for metric in METRIC_NAMES), shown]

    columns = [f"{split} {name}" for split in splits for name in (*METRIC_NAMES.values(), "gain")]
    rows = [
        [
            direction,
            _LABELS.get(name, name),
            str(row["updates"]),
            *(c for s in splits for c in cells(row[s])),
        ]
        for direction, rows in directions.items()
        for name, row in rows.items()
    ]
    return Table(title, ["direction", "training corpus", "updates", *columns], rows)


def _table_22(directions: dict[str, Any], splits: list[str]) -> Table:
    first = next(iter(directions.values()))["copy"]["dev"]
    notes = [
        "± is a 95% bootstrap interval. Checkpoints were chosen on dev.",
        "Gain is chrF over the pretrained model, or an out-of-domain one trained at least as long.",
        "p is paired.",
        *(f"{name}: {first[metric]['signature']}" for metric, name in METRIC_NAMES.items()),
    ]
    return replace(
        _scores(directions, splits, "The ladder (after Soto 2018, Table 22)"), notes=notes
    )


def _learning_curves(direction: str, rows: dict[str, Any]) -> Plot:
    # The control goes first, so that a row has the same colour in both directions.
    names = sorted(
        (name for name in rows if rows[name].get("curve")), key=lambda name: name != "control"
    )
    curves = {
        _LABELS[n]: [(point["step"], point["chrf"]) for point in rows[n]["curve"]] for n in names
    }
    return Plot(f"curves.{direction}", direction, "updates", "dev chrF, greedy search", curves)


def _examples(ladder: Ladder, rungs: list[TrainedRung]) -> Table:
    sources, references = zip(*ladder.pairs("dev", rungs[0].system.languages), strict=True)
    columns = [sources, *(ladder.translations(rung.system, "dev") for rung in rungs), references]
    header = ["source", *(_LABELS[rung.name] for rung in rungs), "reference"]
    return Table(
        "The first dev sentences", header, list(map(list, zip(*columns, strict=True)))[:_EXAMPLES]
    )
