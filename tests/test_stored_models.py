"""Models that a release wrote must open in every later one. Never rewrite these folders."""

from pathlib import Path

import pytest

from mtm_tf import Translator
from mtm_tf.files import read_json

STORED = Path(__file__).with_name("stored_models")


@pytest.mark.parametrize(
    "name", ["format1-transformer", "format1-gru", "format1-lstm", "format2-gru"]
)
def test_a_stored_model_still_translates_the_same(name):
    expected = read_json(STORED / "expected.json")[name]
    ((text, score),) = next(Translator.load(STORED / name).candidates([expected["source"]]))
    assert (text, score) == (expected["translation"], pytest.approx(expected["score"], abs=1e-4))
