"""Soto (2018), Table 22: what a dictionary, an ontology and backtranslation add to general text."""

import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mtm_tf.experiments.domain.inputs import opened, print_plan, starting_models
from mtm_tf.experiments.eu_es_backtranslation.config import LadderConfig
from mtm_tf.experiments.eu_es_backtranslation.ladder import Ladder
from mtm_tf.experiments.eu_es_backtranslation.pretrained import PretrainedLadder
from mtm_tf.experiments.eu_es_backtranslation.recipe import add_best_rungs
from mtm_tf.experiments.sample import sample_notice
from mtm_tf.files import write_json


def run(
    data: str,
    data_dir: Path | None,
    scale: str,
    overrides: Mapping[str, Any],
    out: Path,
    dry_run: bool,
) -> None:
    is_sample = data == "sample"
    start = starting_models(data, data_dir, overrides.get("from_pretrained"))
    config = LadderConfig.load(scale, {"show_examples": is_sample, **overrides}, start)
    if dry_run:
        print_plan(data, data_dir, config, out)
        return

    with opened(data, data_dir, out) as files:
        ladder = (PretrainedLadder if start else Ladder)(config, files, out)
        trained = ladder.climb()
        add_best_rungs(ladder, trained)
        if config.score_test:
            ladder.other_tests = ladder.gather_other_tests()

        # Late, because plotting is slow to import and a mistake above should be reported at once.
        from mtm_tf.experiments.eu_es_backtranslation.results import (
            best_rung,
            build_report,
            score_direction,
        )

        directions = {
            str(pair): score_direction(ladder, rungs, out) for pair, rungs in trained.items()
        }
        forward = directions[str(files.languages)]
        results = {
            "synthetic": is_sample,
            "best_model": forward[best_rung(forward)]["model"],
            "directions": directions,
            "pairs": {role: stage.result for role, stage in ladder.data.items()},
            "checksums": files.checksums,
            "config": config.model_dump(),
        }
        notice = sample_notice("eu_es_backtranslation") if is_sample else []
        report = build_report(ladder, trained, results, notice)
        write_json(out / "results.json", results)
        report.write(out)
    print(report)
    print(f"Report: {out / 'report.html'}")
    print(
        f"Use the best model: mtm translate --model={shlex.quote(str(out / results['best_model']))}"
    )
