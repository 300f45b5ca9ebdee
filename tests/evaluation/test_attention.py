import numpy as np
import pytest

from mtm_tf import MtmError
from mtm_tf.cli.main import main
from mtm_tf.evaluation.attention import alignments


def test_each_subword_of_the_translation_attends_to_the_source(translator):
    text = "Mahaia etxean dago."
    ((source, target, weights),) = alignments(translator, text)
    spelled = ["".join(side[:-1]).replace("▁", " ").strip() for side in (source, target)]
    assert spelled == [text, *translator.translate([text])]
    assert weights.shape == (len(target), len(source))
    np.testing.assert_allclose(weights.sum(axis=1), 1, atol=1e-5)
    with pytest.raises(MtmError, match="1 to 5 sentences"):
        alignments(translator, "-")


def test_the_command_writes_a_picture(trained_run, tmp_path):
    (text := tmp_path / "text").write_text("Mahaia $^$ dago.\nUra.")
    main(["attention", f"--model={trained_run}", f"--input={text}", f"--output={tmp_path}/a.png"])
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
