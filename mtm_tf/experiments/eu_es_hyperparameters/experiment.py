"""Soto (2018), Tables 9 to 17: the optimizer, unit type, beam, batch and embedding, in turn."""

import shlex
from collections.abc import Mapping
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mtm_tf.errors import MtmError
from mtm_tf.evaluation.metrics import METRIC_NAMES, Score, evaluate
from mtm_tf.evaluation.tables import Table
from mtm_tf.experiments.domain.inputs import opened, print_plan
from mtm_tf.experiments.domain.pipeline import DomainPipeline
from mtm_tf.experiments.eu_es_hyperparameters.config import Point, SweepConfig
from mtm_tf.experiments.eu_es_hyperparameters.sweep import sweep
from mtm_tf.experiments.locations import checksum_table
from mtm_tf.experiments.sample import sample_notice
from mtm_tf.files import write_json
from mtm_tf.languages import Languages

if TYPE_CHECKING:
    from mtm_tf.evaluation.report import Report

_FIRST_TABLE = 9


def run(
    data: str,
    data_dir: Path | None,
    scale: str,
    overrides: Mapping[str, Any],
    out: Path,
    dry_run: bool,
) -> None:
    config = SweepConfig.load(scale, overrides)
    if dry_run:
        print_plan(data, data_dir, config, out)
        return
    with opened(data, data_dir, out) as files:
        if "general" not in files.locations:
            raise MtmError(f"The search trains new models on general pairs, and {data} names none.")
        pipeline = DomainPipeline(files, out, config.score_test)
        directions = files.languages, files.languages.reverse()
        results: dict[str, Any] = {
            "synthetic": data == "sample",
            "directions": {str(each): _search(pipeline, config, each, out) for each in directions},
            "checksums": files.checksums,
            "config": config.model_dump(),
        }
        report = _report(results, pipeline.scored_splits)
        write_json(out / "results.json", results)
        report.write(out)
    best = results["directions"][str(files.languages)][-1]["rows"][-1]
    print(f"{report}\nReport: {out / 'report.html'}")
    flags = f"--model={out / best['model']}", f"--beam={best['settings']['beam']}"
    print("Use the best model: mtm translate", shlex.join(flags))


def _search(
    pipeline: DomainPipeline, config: SweepConfig, languages: Languages, out: Path
) -> list[dict[str, Any]]:
    @cache
    def measure(point: Point) -> dict[str, Any]:
        system = pipeline.train(
            str(languages), languages, config.run_config(point).model_dump(), {"general": 1.0}
        )
        row = {
            "settings": point._asdict(),
            "model": system.stage.folder.relative_to(out).as_posix(),
            "seconds": system.stage.result["seconds"],
        }
        for split in pipeline.scored_splits:
            references = [reference for _, reference in pipeline.pairs(split, languages)]
            outputs = {"": pipeline.translations(system, split, beam=point.beam)}
            row[split] = {name: asdict(s) for name, s in evaluate(outputs, references)[""].items()}
        return row

    return [
        {"title": title, "rows": [{"name": name, **measure(point)} for name, point in points]}
        for title, points in sweep(
            config, lambda point: measure(point)["dev"][config.metric]["value"]
        )
    ]


def _report(results: dict[str, Any], splits: list[str]) -> Report:
    # Late, because plotting is slow to import.
    from mtm_tf.evaluation.report import Report

    directions, tables = results["directions"], []
    scores = [(split, metric) for split in splits for metric in METRIC_NAMES]
    header = ["direction", "value", "training", *(f"{s} {METRIC_NAMES[m]}" for s, m in scores)]
    for number, comparisons in enumerate(zip(*directions.values(), strict=True), _FIRST_TABLE):
        rows = [
            [
                name,
                row["name"],
                f"{row['seconds']:.0f} s",
                *(str(Score(**row[s][m])) for s, m in scores),
            ]
            for name, comparison in zip(directions, comparisons, strict=True)
            for row in comparison["rows"]
        ]
        tables.append(Table(f"Table {number}: {comparisons[0]['title']}", header, rows))
    summary = [
        f"Best for {name}: "
        + ", ".join(f"{k} {v}" for k, v in each[-1]["rows"][-1]["settings"].items())
        + "."
        for name, each in directions.items()
    ]
    metric = METRIC_NAMES[results["config"]["metric"]]
    summary.append(f"Values were chosen by dev {metric}. ± is a 95% bootstrap interval.")
    notice = sample_notice("eu_es_hyperparameters") if results["synthetic"] else []
    appendix = [checksum_table(results["checksums"])]
    title = "Parameters of the recurrent model (after Soto 2018)"
    return Report(title, summary + notice, tables, [], appendix, results["config"])
