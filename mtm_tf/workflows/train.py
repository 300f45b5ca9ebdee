"""A training run: its settings, data and folder. Mistakes surface before TensorFlow loads."""

import shutil
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mtm_tf.config.schema import RunConfig, preset
from mtm_tf.config.settings import flatten, merge, read_yaml
from mtm_tf.data.prepare import Corpus, prepare_data
from mtm_tf.errors import MtmError
from mtm_tf.files import fingerprint, locked, private_folder
from mtm_tf.languages import Languages
from mtm_tf.pretrained import open_model
from mtm_tf.storage.folder import ModelFolder
from mtm_tf.terminal import load_tensorflow, say
from mtm_tf.text.lexicon import Lexicon
from mtm_tf.training.cluster import this_worker
from mtm_tf.training.precision import fastest_precision
from mtm_tf.workflows.run_folder import begun_run, claim, refuse_foreign_folder

if TYPE_CHECKING:
    import tensorflow as tf


def train(
    corpora: Sequence[str | Path | Corpus] | str | Path,
    *,
    source_lang: str,
    target_lang: str,
    out: str | Path,
    dev: str | Path | None = None,
    test: Sequence[str | Path] = (),
    arch: str | None = None,
    scale: str = "cpu",
    init: str | Path | None = None,
    lexicon: str | Path | None = None,
    config: str | Path | None = None,
    settings: Mapping[str, Any] | None = None,
    strategy: "tf.distribute.Strategy | None" = None,
) -> dict[str, Any]:
    """Trains a translator in `out`, or resumes the run there, and gives the run's summary.

        train(["pairs.tsv"], source_lang="eu", target_lang="es", out="runs/eu-es",
              settings={"training.steps": 2000})

    `settings` override the YAML file `config`, which overrides the preset for `arch` and `scale`.
    `test` sets are only kept out of the training data. `init` is a model to start from.
    `lexicon`, from `mtm augment lexicon`, becomes part of the model.
    """
    out, worker = Path(out), this_worker()
    start = open_model(init, source_lang, target_lang) if init else None
    overrides = merge(read_yaml(config) if config else {}, settings or {})
    run_config = resolve_config(arch, scale, start, overrides)
    languages = Languages(source_lang, target_lang)
    glosses = Lexicon.read(lexicon, languages) if lexicon else None
    listed = [corpora] if isinstance(corpora, str | Path) else corpora
    weighted = [corpus if isinstance(corpus, Corpus) else Corpus(corpus) for corpus in listed]

    if worker.is_chief:
        refuse_foreign_folder(out)
    with locked(out) if worker.is_chief else nullcontext():
        if worker.has_peers and strategy is None:
            # Workers must connect before any other TensorFlow call, such as reading tfds://.
            load_tensorflow()
            from mtm_tf.training.distribution import default_strategy

            default_strategy()
        text = private_folder(private_folder(out / "text") / worker.name)
        try:
            data = prepare_data(weighted, dev, test, languages, run_config.cleaning, text)
            for corpus in data.corpora:
                say(str(corpus))
            if "precision" not in overrides.get("training", {}):
                # A run keeps its precision when it resumes on other hardware.
                precision = flatten(begun_run(out) or {}).get("config.training.precision")
                precision = precision or fastest_precision(run_config.model, start)
                run_config = run_config.replace(training={"precision": precision})
            identity = {
                "languages": list(languages),
                "config": run_config.model_dump(),
                "data": data.fingerprint,
                "starting_model": start.fingerprint() if start else None,
                "lexicon": fingerprint(glosses.model_dump()) if glosses else None,
            }
            if summary := claim(out, identity, record=worker.is_chief):
                return summary

            load_tensorflow()
            from mtm_tf.training.supervised import train_on

            return train_on(data, languages, run_config, start, glosses, out, strategy)
        finally:
            shutil.rmtree(text)


def resolve_config(
    arch: str | None, scale: str, start: ModelFolder | None, overrides: Mapping[str, Any]
) -> RunConfig:
    """The preset, then the starting model's own settings, then the user's."""
    model = merge(overrides).get("model")
    arch = arch or (model.get("architecture") if isinstance(model, dict) else None)
    if start is None:
        return RunConfig.resolve(preset(arch or "transformer", scale), overrides)
    own = start.card.model
    inherited = start.card.model_dump(include={"model", "search"})
    defaults = preset(own.architecture, scale, pretrained=start.vocabulary().numbering is not None)
    config = RunConfig.resolve(defaults, inherited, overrides)
    if arch not in (None, own.architecture) or config.model.replace(dropout=own.dropout) != own:
        raise MtmError(f"{start.path} fixes the architecture and sizes; only dropout can change.")
    return config
