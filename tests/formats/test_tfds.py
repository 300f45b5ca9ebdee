import os
import subprocess
import sys
from pathlib import Path

# A process of its own, because TFDS reads its data folder from the environment on import.
SCRIPT = """
import tensorflow_datasets as tfds
from mtm_tf import MtmError
from mtm_tf.formats.pairs import read_pairs
from mtm_tf.languages import Languages

class TwoLanguages(tfds.core.GeneratorBasedBuilder):
    VERSION = tfds.core.Version("1.0.0")
    features = tfds.features.Translation(["eu", "es"])
    examples = [{"eu": "birika", "es": "pulmón"}]

    def _info(self):
        return tfds.core.DatasetInfo(builder=self, features=self.features)

    def _split_generators(self, manager):
        return {"train": self._generate_examples(), "test": self._generate_examples()}

    def _generate_examples(self):
        yield from enumerate(self.examples)

class ManyLanguages(TwoLanguages):
    features = tfds.features.FeaturesDict(
        {"translations": tfds.features.TranslationVariableLanguages(["de", "es", "eu"])}
    )
    examples = [
        {"translations": {"de": "Lunge", "es": "pulmón"}},
        {"translations": {"de": "Lunge", "es": "pulmón", "eu": "birika"}},
    ]

# A published builder finds its own files through importlib_resources.
assert tfds.builder_cls("sentiment140").code_path.exists()
assert tfds.builder_cls("ted_multi_translate").url_infos

for name in "two_languages", "two_languages#test", "many_languages":
    assert list(read_pairs(f"tfds://{name}", Languages("es", "eu"))) == [("pulmón", "birika")]
try:
    list(read_pairs("tfds://two_languages", Languages("it", "eu")))
except MtmError as error:
    print(error)
"""


def test_pairs_come_from_locally_built_data_sets(tmp_path):
    script = Path(tmp_path, "builders.py")
    script.write_text(SCRIPT, encoding="utf-8")
    environment = {**os.environ, "TFDS_DATA_DIR": str(tmp_path / "data")}
    done = subprocess.run([sys.executable, script], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "tfds://two_languages has no it-eu pairs." in done.stdout
