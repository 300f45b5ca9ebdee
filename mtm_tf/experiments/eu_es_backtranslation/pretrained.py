"""The thesis's stages as fine-tunings of two pretrained models, one for each direction."""

from pathlib import Path
from typing import Any

from mtm_tf.experiments.domain.manifest import DataFiles
from mtm_tf.experiments.domain.pipeline import System
from mtm_tf.experiments.eu_es_backtranslation.config import LadderConfig
from mtm_tf.experiments.eu_es_backtranslation.ladder import Ladder, TrainedRung
from mtm_tf.languages import Languages
from mtm_tf.pretrained import open_model
from mtm_tf.pretrained.starting_point import base_for
from mtm_tf.storage.adapter import AdapterFolder
from mtm_tf.workflows.train_settings import resolve_config


class PretrainedLadder(Ladder):
    """The starting model is the first rung, and the control of the others."""

    def __init__(self, config: LadderConfig, files: DataFiles, out: Path) -> None:
        assert config.start
        forward, reverse = files.languages, files.languages.reverse()
        self._starts = {
            forward: open_model(config.start.forward, *forward),
            reverse: open_model(config.start.reverse, *reverse),
        }
        # A mistake in a late stage's settings should not wait hours to be found.
        for rung, _ in config.rungs:
            resolve_config(None, config.scale, self._starts[forward], config.settings_of(rung))
        super().__init__(config, files, out)

    def train_rungs(self, languages: Languages, data: dict[str, str]) -> list[TrainedRung]:
        start = self._untouched(languages)
        rungs, kinds = [TrainedRung("general", start, start)], list(data)
        for count, rung in enumerate(kinds[1:], 2):
            # General pairs are optional here, and only keep the model from forgetting.
            present = {kind: data[kind] for kind in kinds[:count] if data[kind] in self.data}
            system = self.train(
                f"{languages}.{rung}",
                languages,
                self.config.settings_of(rung),
                self._as_many_as_the_domain_has(self.weights(rung, present), data[rung]),
                rungs[-1].system,
                fall_back=True,
            )
            rungs.append(TrainedRung(rung, system, start))
        return rungs

    def _as_many_as_the_domain_has(self, weights: dict[str, float], new: str) -> dict[str, float]:
        """The number of steps follows the weighted pairs, so the new ones each count once."""
        unit = weights.get(new, max(weights.values()))
        return {name: weight / unit for name, weight in weights.items()}

    def _untouched(self, languages: Languages) -> System:
        """The starting model as a stage: an adapter that changes nothing."""
        start = self._starts[languages]

        def write(folder: Path) -> dict[str, Any]:
            base = base_for(start, start.weights())
            assert base
            AdapterFolder.write(folder, start.card, {}, base, start.vocabulary().lexicon)
            return {"steps": 0, "history": []}

        stage = self.stages.model(f"{languages}.start", start.fingerprint(), write)
        return System(languages, stage, None)
