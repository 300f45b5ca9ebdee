"""Training a translator on pairs. Mistakes surface before TensorFlow loads."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mtm_tf.config.schema import RunConfig, preset
from mtm_tf.config.settings import flatten, merge, read_yaml
from mtm_tf.data.prepare import Corpus, PreparedData, prepare_data
from mtm_tf.errors import MtmError
from mtm_tf.files import as_private_as, atomic, fingerprint, private_folder, removed_afterwards
from mtm_tf.languages import Languages
from mtm_tf.messages import say
from mtm_tf.pretrained import open_model
from mtm_tf.startup import load_tensorflow
from mtm_tf.storage.folder import ModelFolder
from mtm_tf.storage.source import ModelSource
from mtm_tf.storage.tensors import Weights
from mtm_tf.text.lexicon import Lexicon
from mtm_tf.text.names import sides_without_names
from mtm_tf.text.vocabulary import Vocabulary
from mtm_tf.training.cluster import this_worker
from mtm_tf.training.precision import fastest_precision
from mtm_tf.training.state import RunState
from mtm_tf.workflows.run_folder import RunFolder, Summary

if TYPE_CHECKING:
    import keras
    import tensorflow as tf

    from mtm_tf.training.resumable import ResumableFit

_DEV_BATCH_PAIRS = 64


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
    callbacks: "Sequence[keras.callbacks.Callback]" = (),
    strategy: "tf.distribute.Strategy | None" = None,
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
        init: A model to start from.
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
    listed = [corpora] if isinstance(corpora, str | Path) else corpora
    weighted = [corpus if isinstance(corpus, Corpus) else Corpus(corpus) for corpus in listed]

    # A model can memorise what it learns from.
    learned_from = [*(corpus.location for corpus in weighted), lexicon, init]
    with as_private_as(learned_from), RunFolder.open(out) as folder:
        if this_worker().has_peers:
            # Workers must connect before any other TensorFlow call, such as reading tfds://.
            strategy = strategy or _default_strategy()
        text = private_folder(private_folder(folder.path / "text") / this_worker().name)
        with removed_afterwards(text):
            data = prepare_data(weighted, dev, test, languages, run_config.cleaning, text)
            for corpus in data.corpora:
                say(str(corpus))
            if "precision" not in overrides.get("training", {}):
                # A run keeps its precision when it resumes on other hardware.
                precision = flatten(folder.begun_run()).get("config.training.precision")
                precision = precision or fastest_precision(run_config.model, start)
                run_config = run_config.replace(training={"precision": precision})
            job = _Training(data, languages, run_config, start, glosses, folder.path)
            return folder.complete(job.identity(), partial(job.fit, callbacks or (), strategy))


def resolve_config(
    arch: str | None, scale: str, start: ModelSource | None, overrides: Mapping[str, Any]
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
        raise MtmError(f"{start.name} fixes the architecture and sizes; only dropout can change.")
    return config


@dataclass(frozen=True)
class _Training:
    data: PreparedData
    languages: Languages
    config: RunConfig
    start: ModelSource | None
    lexicon: Lexicon | None
    out: Path

    def identity(self) -> dict[str, Any]:
        return {
            "languages": list(self.languages),
            "config": self.config.model_dump(),
            "data": self.data.fingerprint,
            "starting_model": self.start.fingerprint() if self.start else None,
            "lexicon": fingerprint(self.lexicon.model_dump()) if self.lexicon else None,
        }

    def fit(
        self,
        callbacks: "Sequence[keras.callbacks.Callback]",
        strategy: "tf.distribute.Strategy | None",
    ) -> Summary:
        load_tensorflow()
        from mtm_tf.data.stream import training_batches
        from mtm_tf.devices import announce_devices
        from mtm_tf.evaluation.metrics import quick_scores
        from mtm_tf.text.subwords import Subwords
        from mtm_tf.training.checkpoints import Checkpoints
        from mtm_tf.training.inputs import as_batches
        from mtm_tf.training.resumable import ResumableFit
        from mtm_tf.translation.translator import Translator

        announce_devices(strategy := strategy or _default_strategy())
        config, training, worker = self.config, self.config.training, this_worker()
        checkpoints = Checkpoints(self.out / "checkpoints")
        subwords = Subwords(self._vocabulary(has_begun=bool(checkpoints.stored())))
        with strategy.scope():
            translator = Translator.untrained(config, subwords, self.languages)
        if self.start:
            translator.model.set_named_weights(self.start.weights())

        # Dev data is scored by a float32 copy on one device: the model as users will load it.
        in_float32 = config.replace(training={"precision": "float32"})
        copy = Translator.untrained(in_float32, subwords, self.languages)
        sources, references = map(list, zip(*self.data.dev, strict=True))

        def score(weights: Weights) -> dict[str, float]:
            copy.model.set_named_weights(weights)
            outputs = copy.translate(sources, beam=1, n_best=1, keep_numbers=False)
            return quick_scores(outputs, references)

        def save(name: str, weights: Weights) -> None:
            ModelFolder.write(self.out / name, translator.card, weights, subwords.vocabulary)

        corpora = [corpus.part(*worker) for corpus in self.data.corpora]
        size = math.ceil(training.batch_size * training.accumulation / worker.workers)
        stream = corpora, subwords, size, training.batch_unit, config.seed
        run = ResumableFit(
            trainer=translator,
            config=training,
            batches_from=partial(training_batches, *stream, worker=worker.rank),
            score=lambda: score(translator.model.get_named_weights()),
            metric=training.dev_metric,
            checkpoints=checkpoints,
            tensorboard=self.out / "tensorboard",
            settings=config,
            callbacks=callbacks,
            validation_data=as_batches(sources, references, _DEV_BATCH_PAIRS),
            save_best=partial(save, "best"),
            unit="target_tokens",
        )
        count = translator.count_params()
        say(f"Training {count:,} weights in {training.precision}; {len(sources)} dev pairs.")
        state = run.run()
        return {
            "steps": state.step,
            "target_tokens": state.target_tokens,
            "cleaning": [{"corpus": corpus.name, **corpus.counts} for corpus in self.data.corpora],
            "history": state.history,
            "chosen": _choose_final(run, state, score, save) if worker.is_chief else None,
        }

    def _vocabulary(self, has_begun: bool) -> Vocabulary:
        from mtm_tf.text.subwords import MOST_PAIRS_TO_LEARN_FROM, Subwords

        path = self.out / "subwords.model"
        if self.start:
            vocabulary = self.start.vocabulary()
        elif has_begun:
            vocabulary = Vocabulary(path.read_bytes())
        else:
            sample = islice(self.data.pairs(), MOST_PAIRS_TO_LEARN_FROM)
            vocabulary = Subwords.learn(
                sides_without_names(sample), self.config.subwords
            ).vocabulary
            if this_worker().is_chief:
                with atomic(path) as draft:
                    draft.write_bytes(vocabulary.splitter)
        return replace(vocabulary, lexicon=self.lexicon or vocabulary.lexicon)


def _choose_final(
    run: "ResumableFit",
    state: RunState,
    score: Callable[[Weights], dict[str, float]],
    save: Callable[[str, Weights], None],
) -> dict[str, Any]:
    """Saves the best checkpoint as the run's model, or the averaged one if it scores more."""
    steps = state.ranked_steps(run.metric)[: run.config.average_best]
    best = max(entry[run.metric] for entry in state.history)
    chosen, weights = {"steps": steps[:1], run.metric: best}, run.best_weights(state)
    if len(steps) > 1:
        averaged = run.checkpoints.average(steps)
        save("averaged", averaged)
        if (own := score(averaged)[run.metric]) > best:
            chosen, weights = {"steps": sorted(steps), run.metric: own}, averaged
    save("model", weights)
    return chosen


def _default_strategy() -> "tf.distribute.Strategy":
    load_tensorflow()
    from mtm_tf.training.distribution import default_strategy

    return default_strategy()
