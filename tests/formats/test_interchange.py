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


def read(path, content, languages=EU_ES):
    path.write_text(content, "utf-8")
    return list(read_pairs(path, languages))


def xliff(*units):
    head = '<xliff xmlns:sdl="s"><file source-language="eu-ES" target-language="es-ES">'
    return f"{head}{''.join(units)}</file></xliff>"


def test_segments_pair_by_their_ids(tmp_path):
    def marks(*segments):
        return "".join(f'<mrk mtype="seg" mid="{mid}">{text}</mrk> ' for mid, text in segments)

    def unit(more):
        return f"""<trans-unit><source>a b c</source>
            <seg-source><g>{marks((1, "a"), (2, "b"), (3, "c"))}</g></seg-source>
            <target>{marks((3, "z"), (2, ""), (1, "x"))}</target>{more}</trans-unit>"""

    assert read(tmp_path / "a.xlf", xliff(unit(""))) == [("a", "x"), ("c", "z")]
    states = '<sdl:seg id="1" conf="Translated"/><sdl:seg id="3" conf="Draft"/>'
    trados = xliff(unit(f"<sdl:seg-defs>{states}</sdl:seg-defs>"))
    assert read(tmp_path / "a.sdlxliff", trados) == [("a", "x")]


@pytest.mark.parametrize(
    ("of_unit", "of_target", "is_read"),
    [
        ('approved="no"', "", False),
        ("", 'state-qualifier="fuzzy-match"', False),
        ("", 'state="translated" state-qualifier="mt-suggestion"', False),
        ("", 'state-qualifier="rejected-grammar"', False),
        ("", 'state="signed-off" state-qualifier="mt-suggestion"', True),
        ("", 'state-qualifier="exact-match"', True),
    ],
)
def test_suggestions_are_skipped_until_accepted(tmp_path, of_unit, of_target, is_read):
    unit = "<trans-unit {}><source>a</source><target {}>b</target></trans-unit>"
    content = xliff(unit.format("", ""), unit.format(of_unit, of_target))
    assert len(read(tmp_path / "a.xlf", content)) == 1 + is_read


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ('<x ctype="lb"/>', "one two"),
        ('<ph subType="xlf:lb"/>', "one two"),
        ("<ph>&lt;br/></ph>", "one two"),
        ("<bpt>&lt;b></bpt>", "onetwo"),
        ('<mrk mtype="x-sdl-deleted">old</mrk>', "onetwo"),
    ],
)
def test_a_line_break_parts_words(tmp_path, code, text):
    content = xliff(f"<trans-unit><source>one{code}two</source><target>b</target></trans-unit>")
    assert read(tmp_path / "a.xlf", content) == [(text, "b")]


@pytest.mark.parametrize(
    "note",
    [
        "<min:administrativeStatus>{}Term-admn-sts</min:administrativeStatus>",
        '<termNote type="administrativeStatus">{}Term-admn-sts</termNote>'
        '<termNote type="usageNote">The other is obsolete.</termNote>',
    ],
)
def test_the_preferred_term_comes_first(tmp_path, note):
    statuses = "deprecated", "admitted", "preferred"
    terms = "".join(f"<termSec><term>{s}</term>{note.format(s)}</termSec>" for s in statuses)
    content = f"""<tbx xmlns:min="m"><conceptEntry><langSec xml:lang="spa">{terms}</langSec>
        <langSec xml:lang="eu"><termSec><term>a</term></termSec></langSec></conceptEntry></tbx>"""
    assert read(tmp_path / "a.tbx", content) == [("a", "preferred"), ("a", "admitted")]


def catalogue(*headers, messages=("mina",)):
    head = "".join(f'"{header}\\n"\n' for header in headers)
    body = "".join(f'\nmsgid "{message}"\nmsgstr "dolor"\n' for message in messages)
    return f'#, fuzzy\nmsgid ""\nmsgstr ""\n{head}{body}'


def test_a_catalogue_may_spell_its_dates_in_any_way(tmp_path):
    content = catalogue("PO-Revision-Date: 2023-03-29 09:25:16+0000", "Language: es_ES")
    assert read(tmp_path / "a.po", content) == [("mina", "dolor")]


ENGLISH = [
    "Show the whole window while it is moving",
    "Choose which files should be kept",
    "The password that you typed was wrong",
    "Everything was saved with the new settings",
    "Would you like to check the spelling now?",
]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (catalogue("Language: fr", "Language-Team: es <a@example.org>"), "a catalogue for fr"),
        (catalogue("Language: es", "X-Source-Language: de"), "translated from de, not eu"),
        (catalogue("Language: es", messages=ENGLISH), "msgids are English, not eu"),
        (catalogue("Language: es") + "SECRET\n", "line 8: not valid PO.$"),
    ],
    ids=range(4),
)
def test_a_catalogue_of_other_languages_or_a_broken_one_is_refused(tmp_path, content, cause):
    with pytest.raises(MtmError, match=cause):
        read(tmp_path / "a.po", content)
