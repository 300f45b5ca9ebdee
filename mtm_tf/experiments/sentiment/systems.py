"""The experiment's stages: classifiers, translators, adaptations and their predictions."""

import os
import random
import shutil
from collections.abc import Mapping, Sequence
from functools import cache, cached_property, lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from mtm_tf.adaptation.job import Adaptation
from mtm_tf.config.adaptation import AdaptConfig, ClassifierConfig
from mtm_tf.data.cleaning import overlap_key
from mtm_tf.data.held_out import train_and_dev
from mtm_tf.errors import MtmError
from mtm_tf.experiments.sentiment.config import Original, SentimentConfig
from mtm_tf.experiments.sentiment.manifest import Data
from mtm_tf.experiments.stages import Stage, Stages
from mtm_tf.files import atomic, fingerprint
from mtm_tf.formats.labelled import Columns, Example
from mtm_tf.formats.pairs import read_pairs, write_pairs
from mtm_tf.pretrained import open_model
from mtm_tf.rewards import load_classifier
from mtm_tf.rewards.pipeline import classify
from mtm_tf.rewards.predictions import Prediction
from mtm_tf.startup import load_tensorflow
from mtm_tf.training.state import with_current_names
from mtm_tf.workflows.adapt import run_adaptation
from mtm_tf.workflows.train import train
from mtm_tf.workflows.train_classifier import train_classifier

if TYPE_CHECKING:
    from mtm_tf.translation.translator import Translator


class Model(NamedTuple):
    """A translator or a classifier."""

    location: str
    key: str
    summary: Mapping[str, Any] = {}

    @classmethod
    def of(cls, stage: Stage) -> Model:
        return cls(str(stage.folder), stage.key, with_current_names(stage.result))


class Systems:
    def __init__(self, config: SentimentConfig, data: Data, out: Path) -> None:
        self.config, self.data, self._stages = config, data, Stages(out)
        self.train, dev = train_and_dev(
            data.examples("train"), data.examples("dev") or None, Columns()
        )
        test = data.examples("test")
        unseen = {overlap_key(text) for text, _ in test}
        self.train = [each for each in self.train if overlap_key(each.text) not in unseen]
        self.splits = {"dev": dev}
        if config.score_test and test:
            self.splits["test"] = test
        self.english_test = data.examples("english_test") if "test" in self.splits else []
        if self.english_test and _labels(self.english_test) != _labels(self.splits["test"]):
            raise MtmError("english_test must hold the test texts in English, in the same order.")
        self.references = list(islice(data.pairs("references"), config.reference_lines))
        self._load = cache(load_classifier)

    @cached_property
    def classifier(self) -> Model:
        """The frozen English classifier."""
        if given := self.data.manifest.classifier:
            location = self.data.model(given)
            return Model(location, self._load(location).identity)
        train, dev = (self.data.examples(role) for role in ("english_train", "english_dev"))
        config = self.config
        return self._classifier("classifier", config.classifier_init, train, dev, config.classifier)

    def original(self, name: str, spec: Original) -> Model:
        english = self.data.examples("english_train") if spec.with_english else []
        settings = {"regression": self.config.classifier.get("regression", False), **spec.settings}
        return self._classifier(name, spec.init, self.train + english, self.splits["dev"], settings)

    def translators(self) -> dict[str, Model]:
        """The manifest's own translator, or a Transformer for each share of the parallel text."""
        if given := self.data.manifest.translator:
            location = self.data.model(given)
            key = open_model(location, self.data.languages.source).fingerprint()
            return {Path(given).name: Model(location, key)}
        return {f"{share:.0%}": self._generic(share) for share in self.config.parallel_shares}

    def adapted(
        self,
        start: Model,
        config: AdaptConfig,
        examples: Sequence[Example],
        budget: int | None = None,
        earlier: Model | None = None,
    ) -> Model:
        """`earlier` is the same adaptation under a lower budget, which this one resumes."""
        if earlier and not earlier.summary["capped"]:
            return earlier

        def run(folder: Path) -> dict[str, Any]:
            if earlier and not folder.exists():
                with atomic(folder) as draft:
                    shutil.copytree(earlier.location, draft, copy_function=_link_or_copy)
                    (draft / "stage.json").unlink()
            model = open_model(start.location, self.data.languages.source)
            classifier = self._load(self.classifier.location)
            return run_adaptation(
                Adaptation(model, classifier, list(examples), dev, config), folder, budget
            )

        dev = self.splits["dev"]
        inputs = start.key, self.classifier.key, config.model_dump(), examples, dev
        resumed = budget, earlier and earlier.key
        return Model.of(self._stages.model("adapted", [inputs, resumed], run))

    def translations(self, translator: Model, texts: Sequence[str]) -> list[str]:
        def translate(_: Path) -> list[str]:
            return _load_translator(translator.location, self.data.languages.source).translate(
                texts, **self.config.search
            )

        inputs = translator.key, self.config.search, texts
        return self._stages.text("translations", inputs, translate).result

    def predictions(
        self, examples: Sequence[Example], translator: Model | None, classifier: Model | None = None
    ) -> list[Prediction]:
        """What a classifier, by default the English one, says of the texts or translations."""
        classifier, texts = classifier or self.classifier, [text for text, _ in examples]
        texts = self.translations(translator, texts) if translator else texts

        def predict(_: Path) -> list[Any]:
            # Only the English classifier is used often enough to keep in memory.
            load = self._load if classifier is self.classifier else load_classifier
            return [r.probabilities or r.label for r in classify(texts, load(classifier.location))]

        return self._stages.model("predictions", [classifier.key, texts], predict).result

    def _classifier(
        self,
        name: str,
        init: str,
        train: list[Example],
        dev: list[Example],
        settings: Mapping[str, Any],
    ) -> Model:
        fine_tune = partial(train_classifier, self.data.model(init), train, dev=dev or None)
        inputs = init, train, dev, ClassifierConfig.resolve(settings).model_dump()
        return Model.of(
            self._stages.model(name, inputs, lambda out: fine_tune(out=out, settings=settings))
        )

    @cached_property
    def _parallel(self) -> Stage:
        def write(folder: Path) -> int:
            pairs, held_out = list(self.data.pairs("parallel")), self.config.parallel_dev
            random.Random(0).shuffle(pairs)
            write_pairs(folder / "dev.tsv", pairs[:held_out], languages)
            write_pairs(folder / "references.tsv", self.data.pairs("references"), languages)
            return write_pairs(folder / "train.tsv", pairs[held_out:], languages)

        languages, files = self.data.languages, self.data.manifest.model_dump()["parallel"]
        checksums = [self.data.checksums.get(role) for role in ("parallel", "references")]
        inputs = languages, files, checksums, self.config.parallel_dev
        return self._stages.text("parallel", inputs, write)

    def _generic(self, share: float) -> Model:
        parallel, languages = self._parallel, self.data.languages
        config = self.config.run_config(share).model_dump()

        def run(folder: Path) -> dict[str, Any]:
            part = parallel.folder / f"train.{fingerprint(share)}.tsv"
            pairs = read_pairs(parallel.folder / "train.tsv", languages)
            write_pairs(part, islice(pairs, round(share * parallel.result)), languages)
            return train(
                part,
                source_lang=languages.source,
                target_lang=languages.target,
                out=folder,
                dev=parallel.folder / "dev.tsv",
                test=[parallel.folder / "references.tsv"],
                settings=config,
            )

        return Model.of(self._stages.model("generic", [parallel.key, share, config], run))


@lru_cache(1)
def _load_translator(location: str, language: str) -> Translator:
    load_tensorflow()
    from mtm_tf.translation.translator import Translator

    return Translator.load(location, language)


def _labels(examples: Sequence[Example]) -> list[str]:
    return [label for _, label in examples]


def _link_or_copy(source: str, target: str) -> None:
    """Weights are large, and are only ever replaced whole."""
    (os.link if source.endswith(".safetensors") else shutil.copy)(source, target)
