import random
import textwrap

import pytest

from mtm_tf import paragraphs

NOTE = """\
Aurrekariak
Gaixoa larrialdietara etorri da bularreko minagatik, baina ez
du sukarrik izan azken egunetan. Atzo Gurutzetako ospitalean
Parazetamola hartu zuen.

Tratamendua:
- Parazetamola 1 g 8 orduro, mina kentzen ez bada egunean hiru
  aldiz gehienez
- omeprazola 20 mg

Jon Etxeberria
Bilbo"""


def test_wrapped_lines_are_joined_and_headings_and_lists_stay():
    lines = NOTE.splitlines()
    assert list(paragraphs(lines)) == [
        "Aurrekariak",
        " ".join(lines[1:4]),
        *lines[4:6],
        lines[6] + " aldiz gehienez",
        *lines[8:],
    ]


@pytest.mark.parametrize("width", [40, 60, 72, 100])
def test_wrapping_is_undone_at_any_width(pairs, width):
    rng = random.Random(width)
    for _ in range(50):
        text = " ".join(source for source, _ in rng.sample(pairs, 8))
        assert list(paragraphs(textwrap.wrap(text, width, break_on_hyphens=False))) == [text]
