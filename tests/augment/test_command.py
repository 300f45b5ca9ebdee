import pytest

from mtm_tf.augment.command import translate_with
from mtm_tf.errors import MtmError


def test_lines_stay_aligned_and_stay_text():
    lines = ["a; touch b", "", "$(c) \N{LINE SEPARATOR} ñ"]
    assert translate_with("cat", lines) == lines


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("head -n1", "gave 1 lines for 2"),
        ("false", "status 1"),
        ("no-such-program -u", "no program 'no-such-program'"),
        ("cat 'a", "closing quotation"),
        (r"printf '\377\n\n'", "UTF-8"),
    ],
)
def test_a_failure_is_named(command, message):
    with pytest.raises(MtmError, match=message):
        translate_with(command, ["a", "b"])
