"""The recipe: makes each rung's data, trains the rungs and their controls, and translates."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from mtm_tf.augment.ontology import Ontology, ontology_pairs
from mtm_tf.augment.snomed import Release, read_snomed
from mtm_tf.data.dictionary import dictionary_pairs
from mtm_tf.data.pairs import Languages, Pair
from mtm_tf.experiments.domain.manifest import DataFiles
from mtm_tf.experiments.domain.workbench import BARE, PAIRS, System, Workbench
from mtm_tf.experiments.eu_es_backtranslation.config import LadderConfig
from mtm_tf.terminal import load_tensorflow


@dataclass(frozen=True)
class TrainedRung:
    name: str
    system: System
    # Trained on general text alone, for as long: a gain over it is the data's.
    control: System


class Ladder(Workbench):
    def __init__(self, config: LadderConfig, files: DataFiles, out: Path) -> None:
        super().__init__(files, out, config.score_test)
        self.config = config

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

    def _gather_data(self) -> None:
        config, files = self.config, self.files
        seed = config.run_config(config.forward_architecture, "general").seed
        (templates,) = files.locations.get("templates", [None])

        def entries() -> list[Pair]:
            tables = files.locations.get("dictionary")
            listed = dictionary_pairs(tables, files.languages) if tables else []
            return listed + (self._ontology.term_pairs() if "snomed" in files.locations else [])

        def sentences() -> list[Pair]:
            return ontology_pairs(self._ontology, config.min_relation_count, seed, templates)

        terms = ("synonyms",) if config.all_synonyms else ()
        self.gather("dictionary", entries, ["dictionary", "snomed"], terms or None)
        if files.locations.keys() & {"ontology", "snomed"}:
            settings = config.min_relation_count, seed, *terms
            self.gather("ontology", sentences, ["ontology", "snomed", "templates"], settings)

    @cached_property
    def _ontology(self) -> Ontology:
        locations, languages = self.files.locations, self.files.languages
        if "ontology" in locations:
            concepts, relations = locations["ontology"]
            return Ontology.read(concepts, relations, languages)
        terms, *folders = locations["snomed"]
        return read_snomed(Release(folders), terms, languages, self.config.all_synonyms)

    def _backtranslate(self, reverse: System) -> None:
        def write(folder: Path) -> int:
            load_tensorflow()
            from mtm_tf.augment.backtranslation import backtranslate

            text, out = self.files.locations["monolingual"], folder / PAIRS
            return backtranslate(
                reverse.stage.folder,
                text,
                out,
                config.limit,
                config.max_words,
                **BARE | config.search,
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
            return self.train(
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
