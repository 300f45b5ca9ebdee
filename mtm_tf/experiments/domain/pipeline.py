"""The stages that gather a manifest's pairs, train on them and translate its dev and test sets."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from mtm_tf.augment.command import translate_with
from mtm_tf.data.cleaning import overlap_key
from mtm_tf.data.prepare import Corpus
from mtm_tf.errors import MtmError
from mtm_tf.experiments.domain.manifest import OTHER_TEST, DataFiles
from mtm_tf.experiments.stages import Stage, Stages
from mtm_tf.formats.lines import read_lines
from mtm_tf.formats.pairs import Pair, read_pairs, write_pairs
from mtm_tf.formats.writing import write_lines
from mtm_tf.languages import Languages
from mtm_tf.startup import load_tensorflow
from mtm_tf.text.vocabulary import LEXICON
from mtm_tf.workflows.train import train

PAIRS = "pairs.tsv"
# The thesis scores the models' own output.
BARE: dict[str, Any] = {"keep_numbers": False}


@dataclass(frozen=True)
class System:
    """A trained model, and the one whose training it continued."""

    languages: Languages
    stage: Stage
    parent: System | None

    @property
    def updates(self) -> int:
        return self.stage.result["steps"] + (self.parent.updates if self.parent else 0)


class DomainPipeline:
    def __init__(self, files: DataFiles, out: Path, score_test: bool) -> None:
        self.files, self.stages = files, Stages(out)
        self.data: dict[str, Stage] = {}
        for role in "dev", "test", "general":
            self.gather(role, partial(self._read, role), [role])
        self._other_tests = {
            role: list(self._read(role)) for role in files.locations if role.startswith(OTHER_TEST)
        }
        self.scored_splits = ["dev", "test"] if score_test and "test" in self.data else ["dev"]

    def gather(
        self,
        name: str,
        make: Callable[[], Iterable[Pair]],
        roles: Sequence[str],
        settings: object = None,
    ) -> None:
        """Stores the pairs that `make` gives from the files of `roles`, if the manifest has any."""

        def write(folder: Path) -> int:
            if count := write_pairs(folder / PAIRS, make(), self.files.languages):
                return count
            raise MtmError(f"The manifest's {name} files have no pairs.")

        if read := [file for role in roles for file in self.files.checksums.get(role, {}).items()]:
            self.data[name] = self.stages.text(name, [self.files.languages, read, settings], write)

    def gather_other_tests(self) -> list[str]:
        """Once all training data is there. Their pairs give way to it, and not it to them, so that
        a new test set trains nothing again."""
        trained = [name for name in self.data if name not in ("dev", "test")]

        def unseen(pairs: list[Pair]) -> list[Pair]:
            keys = {overlap_key(side) for pair in pairs for side in pair}
            sides = (s for n in trained for p in self.stored(n, self.files.languages) for s in p)
            seen = keys.intersection(map(overlap_key, sides))
            return [pair for pair in pairs if seen.isdisjoint(map(overlap_key, pair))]

        for role, pairs in self._other_tests.items():
            self.gather(role, partial(unseen, pairs), [role], [self.data[n].key for n in trained])
        return list(self._other_tests)

    def pairs(self, split: str, languages: Languages) -> list[Pair]:
        return list(self.stored(split, languages))

    def train(
        self,
        name: str,
        languages: Languages,
        settings: dict[str, Any],
        weights: dict[str, float],
        parent: System | None = None,
        lexicon: Stage | None = None,
        fall_back: bool = False,
    ) -> System:
        """`weights` says which roles' pairs to train on, and how often each."""

        def fit(folder: Path) -> dict:
            started = time.monotonic()
            summary = train(
                [
                    Corpus(self.data[role].folder / PAIRS, weight)
                    for role, weight in weights.items()
                ],
                source_lang=languages.source,
                target_lang=languages.target,
                out=folder,
                dev=self.data["dev"].folder / PAIRS,
                test=[self.data["test"].folder / PAIRS] if "test" in self.data else [],
                init=parent.stage.folder if parent else None,
                lexicon=lexicon.folder / LEXICON if lexicon else None,
                fall_back=fall_back,
                settings=settings,
            )
            return {**summary, "seconds": time.monotonic() - started}

        read = [self.data[role].key for role in (*weights, "dev", "test") if role in self.data]
        read += [lexicon.key] if lexicon else []
        inputs = settings, read, weights, parent.stage.key if parent else None
        return System(languages, self.stages.model(name, inputs, fit), parent)

    def translations(self, system: System, split: str, **search: Any) -> list[str]:
        def translate(folder: Path) -> None:
            load_tensorflow()
            from mtm_tf.translation.translator import Translator

            translator = Translator.load(system.stage.folder)
            for name in splits:
                sources = [source for source, _ in self.pairs(name, system.languages)]
                write_lines(folder / f"{name}.txt", translator.translate(sources, **BARE, **search))

        # Sets go together, so that the model is loaded once for them.
        splits = list(self._other_tests) if split in self._other_tests else self.scored_splits
        inputs = system.stage.key, [self.data[name].key for name in splits], *search.items()
        stage = self.stages.text(f"{system.stage.folder.stem}.translations", inputs, translate)
        return list(read_lines(stage.folder / f"{split}.txt"))

    def translations_by(self, command: str, split: str, languages: Languages) -> list[str]:
        def translate(folder: Path) -> None:
            sources = [source for source, _ in self.pairs(split, languages)]
            write_lines(folder / "output.txt", translate_with(command, sources))

        stage = self.stages.text("rival", [command, self.data[split].key, languages], translate)
        return list(read_lines(stage.folder / "output.txt"))

    def stored(self, name: str, languages: Languages) -> Iterable[Pair]:
        return read_pairs(self.data[name].folder / PAIRS, languages)

    def _read(self, role: str) -> Iterable[Pair]:
        locations = self.files.locations[role]
        pairs = (pair for each in locations for pair in read_pairs(each, self.files.languages))
        return (pair for pair in pairs if all(pair))
