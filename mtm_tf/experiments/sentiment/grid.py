"""Every system of the experiment, trained and with its predictions."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mtm_tf.errors import MtmError
from mtm_tf.experiments.sentiment.config import Method
from mtm_tf.experiments.sentiment.systems import Model, Systems
from mtm_tf.formats.labelled import Example, by_label
from mtm_tf.rewards.predictions import Prediction

GENERIC, ENGLISH = "generic", "english"


@dataclass(frozen=True)
class Row:
    name: str
    title: str
    predictions: dict[str, list[list[Prediction]]]  # by split, then by seed
    translator: str = ""
    models: list[Model] = field(default_factory=list)  # by seed
    budget: int | None = None
    trials: list[dict[str, Any]] = field(default_factory=list)


def table_rows(systems: Systems) -> Iterator[Row]:
    """Table 2, with the systems that we add to it."""
    for translator, start in systems.translators().items():
        yield Row(GENERIC, "Generic", _predict(systems, [start]), translator, [start])
        for name, method in systems.config.methods.items():
            yield from _method_rows(systems, translator, start, name, method)
    yield Row("untranslated", "No translation", _predict(systems, [None]))
    if systems.english_test:
        yield Row(ENGLISH, "English", {"test": [systems.predictions(systems.english_test, None)]})
    for name, spec in systems.config.originals.items():
        yield Row(name, spec.title, _predict(systems, [None], systems.original(name, spec)))


def label_curves(systems: Systems) -> Iterator[tuple[str, int, list[list[Prediction]]]]:
    """Figures 3 and 4: a method, a number of labels, and each shuffle's predictions."""
    config, curve = systems.config, systems.config.label_curve
    if unknown := set(curve.methods) - config.methods.keys():
        raise MtmError(f"label_curve.methods names {', '.join(unknown)}, which methods lacks.")
    *_, start = systems.translators().values()
    *_, scored = systems.splits.values()
    for name in curve.methods:
        method = config.methods[name]
        trial, _ = _tune(systems, start, method)
        for share in curve.shares:
            runs = []
            for seed in range(1, curve.shuffles + 1):
                examples = _subset(systems.train, share, seed)
                settings = config.adapt_config(method, trial, seed)
                model = systems.adapted(start, settings, examples, method.budgets[0])
                runs.append(systems.predictions(scored, model))
            yield name, len(examples), runs


def _method_rows(
    systems: Systems, translator: str, start: Model, name: str, method: Method
) -> Iterator[Row]:
    trial, trials = _tune(systems, start, method)
    configs = [systems.config.adapt_config(method, trial, 1 + i) for i in range(method.seeds)]
    models: list[Any] = [None] * method.seeds
    for budget in method.budgets:
        models = [
            systems.adapted(start, config, systems.train, budget, earlier)
            for config, earlier in zip(configs, models, strict=False)
        ]
        if budget == method.budgets[0] and all(halfway := list(map(_warm_start_of, models))):
            title = f"{method.title}, warm start alone"
            yield Row(f"{name}_warm_start", title, _predict(systems, halfway), translator)
        yield Row(name, method.title, _predict(systems, models), translator, models, budget, trials)
        configs = configs[: method.later_seeds]


def _tune(systems: Systems, start: Model, method: Method) -> tuple[dict, list[dict[str, Any]]]:
    """The trial with the best dev score under the first seed and budget, and all their scores."""
    trials: list[dict[str, Any]] = []
    for trial in method.trials():
        config = systems.config.adapt_config(method, trial, seed=1)
        model = systems.adapted(start, config, systems.train, method.budgets[0])
        trials.append({"settings": trial, "dev": model.summary["chosen"]["selection_score"]})
    return max(trials, key=lambda each: each["dev"])["settings"], trials


def _warm_start_of(model: Model) -> Model | None:
    folder, phases = Path(model.location, "warm_start"), model.summary["history"]
    return Model(str(folder), f"{model.key} warm") if folder.exists() and len(phases) > 1 else None


def _predict(
    systems: Systems, translators: list[Any], classifier: Model | None = None
) -> dict[str, list[list[Prediction]]]:
    # A translator's splits go together, so that it is loaded once.
    runs = [
        {
            split: systems.predictions(texts, translator, classifier)
            for split, texts in systems.splits.items()
        }
        for translator in translators
    ]
    return {split: [run[split] for run in runs] for split in systems.splits}


def _subset(examples: list[Example], share: float, seed: int) -> list[Example]:
    """That share of each label's examples."""
    if share == 1:
        return examples
    rng, groups = random.Random(seed), by_label(examples).values()
    return [e for group in groups for e in rng.sample(group, max(round(share * len(group)), 1))]
