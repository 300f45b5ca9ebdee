"""The thesis's recipe: makes each rung's data, and trains the rungs and their controls."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from mtm_tf.augment.ontology import Ontology, ontology_pairs
from mtm_tf.augment.snomed import Release, read_snomed
from mtm_tf.errors import MtmError
from mtm_tf.experiments.domain.manifest import DataFiles
from mtm_tf.experiments.domain.pipeline import BARE, PAIRS, DomainPipeline, System
from mtm_tf.experiments.eu_es_backtranslation.config import LadderConfig
from mtm_tf.experiments.stages import Stage
from mtm_tf.formats.dictionary import dictionary_pairs
from mtm_tf.formats.pairs import Pair
from mtm_tf.languages import Languages
from mtm_tf.startup import load_tensorflow


@dataclass(frozen=True)
class TrainedRung:
    name: str
    system: System
    # Trained on general text alone, for as long: a gain over it is the data's.
    control: System


class Ladder(DomainPipeline):
    def __init__(self, config: LadderConfig, files: DataFiles, out: Path) -> None:
        super().__init__(files, out, config.score_test)
        self.config = config
        self.other_tests: list[str] = []
        directions = str(files.languages), str(files.languages.reverse())
        if unknown := (config.rivals.keys() | config.second_systems.keys()) - set(directions):
            raise MtmError(f"The settings name {min(unknown)}, not {' or '.join(directions)}.")

    def climb(self) -> dict[Languages, list[TrainedRung]]:
        """Trains both directions. Each backtranslates for the other."""
        self._gather_data()
        forward, reverse = self.files.languages, self.files.languages.reverse()
        names = ["general", *(name for name in ("dictionary", "ontology") if name in self.data)]
        roles: dict[str, str] = {name: name for name in names}
        trained = {
            languages: self.train_rungs(languages, roles) for languages in (forward, reverse)
        }
        for languages, made in (forward, "backtranslation"), (reverse, "source_backtranslation"):
            wanted = languages == forward or self.config.backtranslation.both_ways
            if wanted and (text := self.text_role(languages)) in self.files.locations:
                helper = trained[languages.reverse()][1 if "dictionary" in names else 0]
                self.backtranslate(helper.system, text, made)
                trained[languages] = self.train_rungs(languages, roles | {"backtranslation": made})
        return trained

    def text_role(self, languages: Languages) -> str:
        """The manifest's role for text in the target language."""
        return "monolingual" if languages == self.files.languages else "source_monolingual"

    def fit(
        self,
        languages: Languages,
        label: str,
        rung: str,
        data: dict[str, str],
        parent: System | None = None,
        lexicon: Stage | None = None,
    ) -> System:
        """Trains with a rung's settings. `data` names the pairs of each kind."""
        config, is_forward = self.config, languages == self.files.languages
        architecture = config.forward_architecture if is_forward else config.reverse_architecture
        run, weights = config.run_config(architecture, rung), self.weights(rung, data)
        name = f"{languages}.{label}"
        return self.train(name, languages, run.model_dump(), weights, parent, lexicon)

    def _gather_data(self) -> None:
        config, files = self.config, self.files
        seed = config.settings_of("general")["seed"]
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

    def backtranslate(self, reverse: System, role: str, name: str) -> None:
        def write(folder: Path) -> int:
            load_tensorflow()
            from mtm_tf.augment.backtranslation import backtranslate

            text, out = self.files.locations[role], folder / PAIRS
            options = config.model_dump(include={"limit", "max_words"}) | BARE | config.search
            return backtranslate(reverse.stage.folder, text, out, **options)

        config = self.config.backtranslation
        inputs = (
            reverse.stage.key,
            list(self.files.checksums[role].items()),
            config.model_dump(exclude={"both_ways"}),
        )
        self.data[name] = self.stages.text("backtranslation", inputs, write)

    def train_rungs(self, languages: Languages, data: dict[str, str]) -> list[TrainedRung]:
        """`data` names each rung's pairs. Rungs that are already trained cost nothing."""
        config, names = self.config, list(data)

        def fit(label: str, rung: str, kinds: list[str], parent: System | None) -> System:
            return self.fit(languages, label, rung, {kind: data[kind] for kind in kinds}, parent)

        base = fit("general", "general", ["general"], None)
        rungs = [TrainedRung("general", base, base)]
        for count, name in enumerate(names[1:], 2):
            if config.from_scratch:
                system, control = fit(name, name, names[:count], None), base
            else:
                system = fit(name, name, names[:count], rungs[-1].system)
                control = fit(f"{name}_control", name, ["general"], rungs[-1].control)
            rungs.append(TrainedRung(name, system, control))
        return rungs

    def weights(self, rung: str, data: dict[str, str]) -> dict[str, float]:
        """How often each kind of data must repeat to make up its share."""
        shares = {str(kind): share for kind, share in (self.config.rung(rung).shares or {}).items()}
        if not shares or len(data) == 1:
            return dict.fromkeys(data.values(), 1.0)
        return {
            name: shares[kind] / self.data[name].result
            for kind, name in data.items()
            if kind in shares
        }
