"""The recipe: makes each rung's data, trains the rungs and their controls, and translates."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from mtm_tf.augment.dictionary import dictionary_pairs
from mtm_tf.augment.ontology import ontology_pairs
from mtm_tf.config.schema import RunConfig
from mtm_tf.data.lines import read_lines, write_lines
from mtm_tf.data.pairs import Corpus, Languages, Pair, read_pairs, write_pairs
from mtm_tf.errors import MtmError
from mtm_tf.experiments.eu_es_backtranslation.config import LadderConfig
from mtm_tf.experiments.manifest import DataFiles
from mtm_tf.experiments.stages import Stage, Stages
from mtm_tf.terminal import load_tensorflow
from mtm_tf.training.run import train

_PAIRS = "pairs.tsv"


@dataclass(frozen=True)
class System:
    """A trained model, and the one whose training it continued."""

    languages: Languages
    stage: Stage
    parent: "System | None"

    @property
    def updates(self) -> int:
        return self.stage.result["steps"] + (self.parent.updates if self.parent else 0)


@dataclass(frozen=True)
class TrainedRung:
    name: str
    system: System
    # Trained on general text alone, for as long: a gain over it is the data's.
    control: System


class Ladder:
    def __init__(self, config: LadderConfig, files: DataFiles, out: Path) -> None:
        self.config, self.files, self.stages = config, files, Stages(out)
        self.data: dict[str, Stage] = {}

    def climb(self) -> dict[Languages, list[TrainedRung]]:
        """Trains both directions. The reverse one goes first, since it backtranslates."""
        self._gather_data()
        forward, reverse = self.files.languages, self.files.languages.reverse()
        names: list[str] = [
            name for name in ("general", "dictionary", "ontology") if name in self.data
        ]
        reverse_rungs = self._train_rungs(reverse, self.config.reverse_architecture, names)
        if "monolingual" in self.files.locations:
            self._backtranslate(reverse_rungs[1 if "dictionary" in names else 0].system)
            names.append("backtranslation")
        forward_rungs = self._train_rungs(forward, self.config.forward_architecture, names)
        return {forward: forward_rungs, reverse: reverse_rungs}

    def pairs(self, split: str, languages: Languages) -> list[Pair]:
        return list(read_pairs(self.data[split].folder / _PAIRS, languages))

    def translations(self, system: System, split: str) -> list[str]:
        def translate(folder: Path) -> None:
            load_tensorflow()
            from mtm_tf.translator import Translator

            translator = Translator.load(system.stage.folder)
            for name in splits:
                sources = [source for source, _ in self.pairs(name, system.languages)]
                write_lines(folder / f"{name}.txt", translator.translate(sources))

        splits = self.scored_splits
        inputs = system.stage.key, [self.data[name].key for name in splits]
        stage = self.stages.text(f"{system.stage.folder.stem}.translations", inputs, translate)
        return list(read_lines(stage.folder / f"{split}.txt"))

    @property
    def scored_splits(self) -> list[str]:
        return ["dev", "test"] if self.config.score_test and "test" in self.data else ["dev"]

    def _gather_data(self) -> None:
        languages, config = self.files.languages, self.config
        seed = config.run_config(config.forward_architecture, "general").seed

        def read(locations: list[str]) -> Iterable[Pair]:
            pairs = (pair for location in locations for pair in read_pairs(location, languages))
            return (pair for pair in pairs if all(pair))

        for role in "dev", "test", "general":
            self._gather(role, read)
        self._gather("dictionary", lambda locations: dictionary_pairs(locations, languages))
        self._gather(
            "ontology",
            lambda paths: ontology_pairs(
                paths[0], paths[1], languages, config.min_relation_count, seed
            ),
            settings=(config.min_relation_count, seed),
        )

    def _gather(
        self, role: str, make: Callable[[list[str]], Iterable[Pair]], settings: object = None
    ) -> None:
        def write(folder: Path) -> int:
            if count := write_pairs(folder / _PAIRS, make(files.locations[role]), files.languages):
                return count
            raise MtmError(f"The manifest's {role} files have no pairs.")

        files = self.files
        if role in files.locations:
            inputs = files.languages, list(files.checksums[role].items()), settings
            self.data[role] = self.stages.text(role, inputs, write)

    def _backtranslate(self, reverse: System) -> None:
        def write(folder: Path) -> int:
            load_tensorflow()
            from mtm_tf.augment.backtranslation import backtranslate

            text, out = self.files.locations["monolingual"], folder / _PAIRS
            return backtranslate(
                reverse.stage.folder, text, out, config.limit, config.max_words, **config.search
            )

        config = self.config.backtranslation
        inputs = (
            reverse.stage.key,
            list(self.files.checksums["monolingual"].items()),
            config.model_dump(),
        )
        self.data["backtranslation"] = self.stages.text("backtranslation", inputs, write)

    def _train_rungs(
        self, languages: Languages, architecture: str, names: list[str]
    ) -> list[TrainedRung]:
        def fit(label: str, rung: str, roles: list[str], parent: System | None) -> System:
            run = self.config.run_config(architecture, rung)
            return self._train(
                f"{languages}.{label}", languages, run, self._weights(rung, roles), parent
            )

        base = fit("general", "general", ["general"], None)
        rungs = [TrainedRung("general", base, base)]
        for count, name in enumerate(names[1:], 2):
            if self.config.from_scratch:
                system, control = fit(name, name, names[:count], None), base
            else:
                system = fit(name, name, names[:count], rungs[-1].system)
                control = fit(f"{name}_control", name, ["general"], rungs[-1].control)
            rungs.append(TrainedRung(name, system, control))
        return rungs

    def _weights(self, rung: str, roles: list[str]) -> dict[str, float]:
        """How often each kind of data must repeat to make up its share."""
        shares = {str(role): share for role, share in (self.config.rung(rung).shares or {}).items()}
        if not shares or len(roles) == 1:
            return dict.fromkeys(roles, 1.0)
        return {role: shares[role] / self.data[role].result for role in roles if role in shares}

    def _train(
        self,
        name: str,
        languages: Languages,
        run: RunConfig,
        weights: dict[str, float],
        parent: System | None,
    ) -> System:
        def fit(folder: Path) -> dict:
            return train(
                [
                    Corpus(self.data[role].folder / _PAIRS, weight)
                    for role, weight in weights.items()
                ],
                source_lang=languages.source,
                target_lang=languages.target,
                out=folder,
                dev=self.data["dev"].folder / _PAIRS,
                test=[self.data["test"].folder / _PAIRS] if "test" in self.data else [],
                scale=self.config.scale,
                init=parent.stage.folder if parent else None,
                settings=run.model_dump(),
            )

        read = [self.data[role].key for role in (*weights, "dev", "test") if role in self.data]
        inputs = run.model_dump(), read, weights, parent.stage.key if parent else None
        return System(languages, self.stages.model(name, inputs, fit), parent)
