import itertools

import pytest

from mtm_tf import MtmError
from mtm_tf.config.schema import RunConfig, SearchConfig, preset
from mtm_tf.config.settings import parse_assignments, read_yaml


@pytest.mark.parametrize(
    ("architecture", "scale"),
    list(itertools.product(["transformer", "gru", "lstm"], ["tiny", "cpu", "paper"])),
)
def test_every_preset_is_valid(architecture, scale):
    assert RunConfig.resolve(preset(architecture, scale)).model.architecture == architecture


def test_overrides_win_and_leave_the_rest():
    flags = parse_assignments(["training.learning_rate=1e-4", "training.patience=null"])
    config = RunConfig.resolve(preset("gru", "paper"), flags)
    assert (config.training.learning_rate, config.training.patience) == (1e-4, None)
    assert config.training.batch_size == 64


def test_an_unknown_key_suggests_the_nearest():
    with pytest.raises(MtmError, match=r"training: unknown key 'setps'; the nearest is 'steps'"):
        RunConfig.resolve(preset("gru", "tiny"), {"training.setps": 3})


@pytest.mark.parametrize("options", [{"beam": 0}, {"beam": 2, "n_best": 3}, {"top_k": 5}])
def test_settings_that_cannot_work_are_refused(options):
    with pytest.raises(MtmError):
        SearchConfig.resolve(options)


def test_a_config_file_may_have_a_byte_order_mark_and_crlf(tmp_path):
    (tmp_path / "c.yaml").write_bytes(b"\xef\xbb\xbfseed: 3\r\n")
    assert read_yaml(tmp_path / "c.yaml") == {"seed": 3}
