"""Lays the scores out as the paper's Table 2 and Figures 1 to 4."""

from collections import defaultdict
from collections.abc import Callable
from statistics import fmean
from typing import Any

from mtm_tf.evaluation.metrics import Score
from mtm_tf.evaluation.report import Plot, Report
from mtm_tf.evaluation.tables import Table
from mtm_tf.experiments.locations import checksum_table

_METRICS = {"f1": "macro-F1", "closeness": "closeness (100 less the mean error in % of the range)"}


def best_row(results: dict[str, Any]) -> dict[str, Any]:
    """The translator that scores best on dev."""
    rows = [row for row in results["rows"] if row["runs"]]
    return max(rows, key=lambda row: row["dev"]["seeds"][0])


def build_report(results: dict[str, Any], notice: list[str]) -> Report:
    split = "test" if "test" in results["texts"] else "dev"
    metric, best = _METRICS[results["metric"]], best_row(results)
    score = Score(**best[split]["score"])
    headline = (
        f"Best on dev: {_title(best)} from {best['translator']}, with {split} {metric} {score}."
    )
    plots = [
        _reward_curves(results),
        _label_curves(results, split),
        _trade_off(results, split),
    ]
    appendix = [_examples(results), _tuning(results), checksum_table(results["checksums"])]
    return Report(
        title="Translation for a frozen English classifier",
        summary=[headline, *notice],
        tables=[_table_2(results, split, metric)],
        plots=[plot for plot in plots if plot.curves],
        appendix=[table for table in appendix if table.rows],
        config=results["config"],
    )


def _title(row: dict[str, Any]) -> str:
    return row["title"] + (f", {row['budget']:,} calls allowed" if row["budget"] else "")


def _table_2(results: dict[str, Any], split: str, metric: str) -> Table:
    def difference(score: dict[str, Any]) -> str:
        return f"{score['value']:+.1f} ± {score['margin']:.1f}"

    def seeds(values: list[float]) -> str:
        return ", ".join(f"{value:.1f}" for value in values) if len(values) > 1 else ""

    columns: dict[str, Callable[[dict[str, Any]], str]] = {
        "translator": lambda row: row["translator"],
        "system": _title,
        "calls": lambda row: f"{fmean(run['calls'] for run in row['runs'] or [{}]):,.0f}",
        "dev": lambda row: str(Score(**row["dev"]["score"])),
        "test": lambda row: str(Score(**row["test"]["score"])),
        "seeds": lambda row: seeds(row[split]["seeds"]),
        "gain": lambda row: difference(row[split]["gain"]),
        "default's lead": lambda row: difference(row[split]["lead_of_default"]),
        "gap closed": lambda row: (
            "" if (share := row[split]["gap_closed"]) is None else f"{share:.0%}"
        ),
        "chrF": lambda row: str(Score(**row["references"]["chrf"])),
    }

    def cell(show: Callable[[dict[str, Any]], str], row: dict[str, Any]) -> str:
        try:
            return show(row)
        except KeyError:
            return ""

    cells = {name: [cell(show, row) for row in results["rows"]] for name, show in columns.items()}
    cells = {name: column for name, column in cells.items() if any(column)}
    notes = [
        f"Scores are {metric}, averaged over the seeds. Every choice was made on dev.",
        f"± is a 95% bootstrap interval over the texts. Differences are paired, on {split}.",
        "Gain is over Generic, and the gap is from Generic to English.",
        "chrF is the first seed's, on the reference translations.",
    ]
    rows = list(map(list, zip(*cells.values(), strict=True)))
    return Table("Classification (after Tebbifakhr et al. 2019, Table 2)", list(cells), rows, notes)


def _last_translator(results: dict[str, Any]) -> list[dict[str, Any]]:
    rows = [row for row in results["rows"] if row["runs"]]
    return [row for row in rows if row["translator"] == rows[-1]["translator"]]


def _reward_curves(results: dict[str, Any]) -> Plot:
    curves = {}
    for row in _last_translator(results)[1:]:
        history = row["runs"][0]["history"].get("policy", [])
        # MO-Reinforce learns from its best candidate, and the paper plots that one's reward.
        key = "best_reward" if row["name"] == "mo_reinforce" else "reward"
        if any(entry[key] != 1 for entry in history):
            curves[row["title"]] = [(entry["step"], entry[key]) for entry in history]
    title = "Rewards in training (Figures 1 and 2)"
    return Plot("rewards", title, "updates", "mean reward of the candidates learned from", curves)


def _label_curves(results: dict[str, Any], split: str) -> Plot:
    titles = {row["name"]: row["title"] for row in results["rows"]}
    curves = defaultdict(list)
    for point in results["label_curves"]:
        curves[titles[point["method"]]].append((point["labels"], point[split]["value"]))
    counts = [point["labels"] for point in results["label_curves"]]
    for row in results["rows"] if counts else []:
        if row["name"] in ("generic", "english"):
            value = row[split]["score"]["value"]
            curves[row["title"]] = [(min(counts), value), (max(counts), value)]
    title = "More labels (Figures 3 and 4)"
    return Plot("labels", title, "labelled texts", f"{split} {results['metric']}", curves)


def _trade_off(results: dict[str, Any], split: str) -> Plot:
    points = {
        _title(row): [(row["references"]["chrf"]["value"], row[split]["seeds"][0])]
        for row in _last_translator(results)
        if "references" in row
    }
    title = "Faithfulness against labels, first seed"
    return Plot(
        "trade_off", title, "chrF on the references", f"{split} {results['metric']}", points
    )


def _examples(results: dict[str, Any]) -> Table:
    examples = results.get("examples", [])
    header = list(examples[0]) if examples else []
    return Table("The first dev texts", header, [list(each.values()) for each in examples])


def _tuning(results: dict[str, Any]) -> Table:
    tried = {(row["translator"], row["title"]): row["trials"] for row in results["rows"]}
    rows = [
        [
            *system,
            ", ".join(f"{k}={v}" for k, v in trial["settings"].items()),
            f"{trial['dev']:.1f}",
        ]
        for system, trials in tried.items()
        for trial in trials
        if len(trials) > 1
    ]
    return Table("Tuning", ["translator", "system", "settings", "dev"], rows)
