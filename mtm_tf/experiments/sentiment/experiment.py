"""Tebbifakhr et al. (2019): what adapting a translator to a frozen classifier gains."""

import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from mtm_tf.experiments.sample import sample_notice
from mtm_tf.experiments.sample.tweets import write_sample
from mtm_tf.experiments.sentiment.config import SentimentConfig
from mtm_tf.experiments.sentiment.manifest import Data
from mtm_tf.experiments.sentiment.systems import Systems
from mtm_tf.files import as_private_as, locked, private_folder, write_json
from mtm_tf.startup import prefer_onednn


def run(
    language: str,
    data: str,
    data_dir: Path | None,
    scale: str,
    overrides: Mapping[str, Any],
    out: Path,
    dry_run: bool,
) -> None:
    def configure(files: Data | None) -> SentimentConfig:
        shown = {"show_examples": data in ("sample", "public")}
        own = files.manifest.settings if files else {}
        return SentimentConfig.load(scale, shown, own, overrides)

    prefer_onednn()
    path = Path(__file__).with_name(f"public_{language}.yaml") if data == "public" else Path(data)
    files = None if data == "sample" else Data(path, data_dir)
    config = configure(files)
    if dry_run:
        # Checksums prove that the files are there, but would start the public downloads.
        found = files and (files.manifest.files() if data == "public" else files.checksums)
        plan = {"out": str(out), "data": found or data, **config.model_dump(mode="json")}
        print(yaml.safe_dump(plan, sort_keys=False))
        return

    with as_private_as(files.own_files() if files else []), locked(out):
        if files is None:
            files = Data(write_sample(private_folder(out / "text") / "sample", language), None)
            config = configure(files)
        checksums, systems = files.checksums, Systems(config, files, out)

        # Late, because plotting is slow to import and a mistake above should be reported at once.
        from mtm_tf.experiments.sentiment.report import best_row, build_report
        from mtm_tf.experiments.sentiment.results import collect

        results = collect(systems, out)
        best = best_row(results)["runs"][0]["model"]
        results |= {"synthetic": data == "sample", "best_model": best, "checksums": checksums}
        results["config"] = config.model_dump()
        notice = sample_notice(f"{language}_en_sentiment") if data == "sample" else []
        report = build_report(results, notice)
        write_json(out / "results.json", results)
        report.write(out)
    print(report)
    print(f"Report: {out / 'report.html'}")
    model = str(out / best) if (out / best).exists() else best
    flags = [f"--model={model}", f"--source_lang={files.languages.source}"]
    print(
        "Use the best model: mtm classify",
        shlex.join([*flags, f"--classifier={systems.classifier.location}"]),
    )
