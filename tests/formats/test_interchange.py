import pytest

from mtm_tf import MtmError
from mtm_tf.formats.pairs import read_pairs
from mtm_tf.languages import Languages

EU_ES = Languages("eu", "es")
FILES = {
    "a.tmx": """<!DOCTYPE tmx SYSTEM "tmx14.dtd"><tmx><body>
        <tu><tuv xml:lang="es-AR"><seg>otra</seg></tuv>
        <tuv lang="ES"><seg>mi <hi>dolor</hi></seg></tuv>
        <tuv xml:lang="eu-ES"><note>x</note><seg>nire <bpt>&lt;b></bpt>mina</seg></tuv></tu>
        <tu><tuv xml:lang="eu"><seg>bakarrik</seg></tuv></tu></body></tmx>""",
    "a.xlf": """<xliff xmlns="urn:oasis:names:tc:xliff:document:1.2">
        <file source-language="es" target-language="eu"><body>
        <trans-unit><source>mi <g>dolor</g></source><target>nire <x/>mina</target>
        <alt-trans><target>beste</target></alt-trans></trans-unit>
        <trans-unit><source>a</source><target state="needs-review">b</target></trans-unit>
        </body></file></xliff>""",
    "a.xliff": """<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0"
        srcLang="eu" trgLang="es"><file>
        <unit><segment><source>nire mina</source><target>mi <pc>dolor</pc></target></segment>
        <segment state="initial"><source>a</source><target>a</target></segment>
        </unit></file></xliff>""",
    "a.tbx": """<martif><text><body><termEntry>
        <langSet xml:lang="eu"><tig><term>nire mina</term></tig></langSet>
        <langSet xml:lang="es"><ntig><termGrp><term>mi dolor</term></termGrp></ntig>
        <tig><term>mi pupa</term><termNote>deprecatedTerm-admn-sts</termNote></tig></langSet>
        </termEntry></body></text></martif>""",
    "a.po": "\n".join(
        [
            'msgid ""\nmsgstr "Language: es\\nContent-Type: text/plain; charset=UTF-8\\n"\n',
            'msgid "nire "\n"mina"\nmsgstr "mi dolor"\n',
            '#, fuzzy\nmsgid "a"\nmsgstr "b"\n',
            'msgid "c"\nmsgstr ""\n',
        ]
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_only_finished_pairs_are_read_in_either_direction(tmp_path, name):
    (path := tmp_path / name).write_text(FILES[name], "utf-8-sig", newline="\r\n")
    assert list(read_pairs(path, EU_ES)) == [("nire mina", "mi dolor")]
    assert list(read_pairs(path, EU_ES.reverse())) == [("mi dolor", "nire mina")]
    with pytest.raises(MtmError, match=r"\bes\b"):
        list(read_pairs(path, Languages("de", "en")))


def test_tmx_may_be_utf_16(tmp_path):
    (path := tmp_path / "a.tmx").write_text(FILES["a.tmx"], "utf-16")
    assert list(read_pairs(path, EU_ES)) == [("nire mina", "mi dolor")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [('<!DOCTYPE t [<!ENTITY a "b">]><tmx>&a;</tmx>', "entities"), ("<tmx>\n<tu>", "line 2")],
)
def test_entities_and_cut_files_are_refused(tmp_path, content, cause):
    (path := tmp_path / "a.tmx").write_text(content)
    with pytest.raises(MtmError, match=cause):
        list(read_pairs(path, EU_ES))
