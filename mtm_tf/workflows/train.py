"""Training a translator on pairs. Mistakes surface before TensorFlow loads."""

# So that a signature can be read without the late imports.
from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mtm_tf.config.settings import merge, read_yaml
from mtm_tf.data.prepare import Corpus, prepare_data
from mtm_tf.errors import MtmError
from mtm_tf.files import as_private_as, private_folder, removed_afterwards
from mtm_tf.languages import Languages
from mtm_tf.messages import say
from mtm_tf.pretrained import open_model
from mtm_tf.text.lexicon import Lexicon
from mtm_tf.training.cluster import this_worker
from mtm_tf.workflows.rehearsal import Rehearsal
from mtm_tf.workflows.run_folder import RunFolder, Summary
from mtm_tf.workflows.train_settings import resolve_config, settle
from mtm_tf.workflows.training_run import TrainingRun, any_strategy

if TYPE_CHECKING:
    import keras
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
    rehearse: Sequence[str | Path] | str | Path = (),
    rehearse_text: Sequence[str | Path] | str | Path = (),
    fall_back: bool = True,
    lexicon: str | Path | None = None,
    config: str | Path | None = None,
    settings: Mapping[str, Any] | None = None,
    callbacks: Sequence[keras.callbacks.Callback] = (),
    strategy: tf.distribute.Strategy | None = None,
) -> Summary:
    """Trains a translator, and gives the run's summary.

    Example:
        train(["pairs.tsv"], source_lang="eu", target_lang="es", out="runs/eu-es",
              settings={"training.steps": 2000})

    Args:
        corpora: Locations of pairs. A `Corpus` gives one a weight.
        source_lang: The code of the language that it reads.
        target_lang: The code of the language that it writes.
        out: A folder that stores the run, and from which the same call resumes it.
        dev: The pairs that choose the model. By default, some are held out.
        test: Pairs that are only kept out of the training data.
        arch: `transformer` (the default), `gru` or `lstm`.
        scale: `tiny`, `cpu` or `paper`.
        init: A model to start from. The steps and the rate then follow the amount of data.
        rehearse: With `init`, earlier pairs to mix in, so that the model does not forget them.
        rehearse_text: Likewise, text in the source language. `init` translates it first.
        fall_back: With `init`, whether that model is the result if nothing beats it on dev.
        lexicon: A file from `mtm augment lexicon`, which becomes part of the model.
        config: A YAML file of changes to the preset for `arch` and `scale`.
        settings: Further changes, which override those.
        callbacks: Keras callbacks. The `fit` has an epoch for each evaluation.
        strategy: By default, all workers in `TF_CONFIG`, or else all GPUs of this machine.
    """
    start = open_model(init, source_lang, target_lang) if init else None
    overrides = merge(read_yaml(config) if config else {}, settings or {})
    run_config = resolve_config(arch, scale, start, overrides)
    languages = Languages(source_lang, target_lang)
    glosses = Lexicon.read(lexicon, languages) if lexicon else None
    weighted = [each if isinstance(each, Corpus) else Corpus(each) for each in _listed(corpora)]
    rehearsal = Rehearsal(_listed(rehearse), _listed(rehearse_text))
    if rehearsal and not start:
        raise MtmError("Only a model that training starts from (init) has something to rehearse.")

    # A model can memorise what it learns from.
    files = [*(corpus.location for corpus in weighted), *rehearsal.pairs, *rehearsal.text]
    with as_private_as([*files, lexicon, init]), RunFolder.open(out) as folder:
        if this_worker().has_peers:
            # Workers must connect before any other TensorFlow call, such as reading tfds://.
            strategy = strategy or any_strategy()
        text = private_folder(private_folder(folder.path / "text") / this_worker().name)
        with removed_afterwards(text):
            data = prepare_data(weighted, dev, test, languages, run_config.cleaning, text)
            if rehearsal and start:
                data = rehearsal.added_to(data, start, languages, text)
            for corpus in data.corpora:
                say(str(corpus))
            begun = folder.begun_run().get("config")
            run_config = settle(run_config, overrides, start, data.tokens, begun)
            job = TrainingRun(data, languages, run_config, start, fall_back, glosses, folder.path)
            return folder.complete(job.identity(), partial(job.fit, callbacks or (), strategy))


def _listed(given: Any) -> Sequence[Any]:
    return [given] if isinstance(given, str | Path | Corpus) else given
