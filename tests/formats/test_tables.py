import bz2
import datetime
import lzma
import zipfile

import pytest
import xlsxwriter

from mtm_tf import MtmError
from mtm_tf.formats.labelled import read_labelled
from mtm_tf.formats.pairs import read_pairs, write_pairs
from mtm_tf.formats.tables import read_columns
from mtm_tf.languages import Languages

EU_ES = Languages("eu", "es")
TERMS = [
    ("sukarra", "fiebre"),
    ("buruko mina", "dolor de cabeza"),
    ("eztula", "tos"),
    ("bihotzekoa", "infarto"),
    ("azkura", "picor"),
    ("giltzurruna", "riñón"),
    ("hezurra", "hueso"),
    ("ebakuntza", "operación"),
]


@pytest.fixture
def read(tmp_path):
    def write_and_read(name, content, languages=EU_ES):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_pairs(tmp_path / name, languages))

    return write_and_read


@pytest.mark.parametrize(
    "header",
    [
        *("es-ES;eu-ES", "Spanish;Basque", "Gaztelania;Euskara", "spa;eus", "Castellano;Vasco"),
        *("Spanish (Spain);Basque (eu)", "text_es;text_eu", "Source (es);Target (eu)", "# es;eu"),
        *("Español;Término", "Translation;Euskara", "Translation;Term", "Target text;Source text"),
        *("Exported;2024\nes;eu", "sep=;\nes;eu", "es;eu\nes;eu"),
    ],
)
def test_a_header_is_no_pair_and_gives_the_direction(read, header):
    assert read("a.csv", f"{header}\ndolor;mina\n") == [("mina", "dolor")]


@pytest.mark.parametrize("first", ["euskara;vasco", "hitza;palabra", "bat;uno", "min;mal", "ez;no"])
def test_words_that_could_be_headings_stay_a_pair(read, first):
    assert read("a.csv", f"{first}\nmina;dolor\n") == [tuple(first.split(";")), ("mina", "dolor")]


@pytest.mark.parametrize("codes", [("xx", "yy"), ("tgt", "src"), ("pt-BR", "pt-PT"), ("spa", "EU")])
def test_written_pairs_read_both_ways_under_any_codes(tmp_path, codes):
    write_pairs(path := tmp_path / "a.tsv", [("a", "b")], Languages(*codes))
    assert list(read_pairs(path, Languages(*codes))) == [("a", "b")]
    assert list(read_pairs(path, Languages(*codes).reverse())) == [("b", "a")]


def test_named_columns_know_a_language_by_any_name(tmp_path):
    (path := tmp_path / "a.csv").write_text("Made by;me\nid;Spanish;eu-ES\n1;dolor;mina\n")
    assert list(read_columns(path, ["id", "eu", "es"])) == [["1", "mina", "dolor"]]


@pytest.mark.parametrize("header", ["", "source\ttarget\n"])
def test_a_table_that_is_plainly_backwards_is_refused(read, header, capsys):
    content = header + "".join(f"{eu}\t{es}\n" for eu, es in TERMS)
    assert read("a.tsv", content) == TERMS
    assert not capsys.readouterr().err
    with pytest.raises(MtmError, match="it is eu-es, not es-eu"):
        read("a.tsv", content, EU_ES.reverse())


def test_a_direction_that_cannot_be_told_is_said_once(read, capsys):
    assert read("a.tsv", "mina\tdolor") == read("a.tsv", "mina\tdolor") == [("mina", "dolor")]
    assert capsys.readouterr().err.count("so it is read as eu-es") == 1


def test_two_files_in_the_wrong_order_are_refused():
    with pytest.raises(MtmError, match=r"first: a\.eu\.gz,a\.es\.gz"):
        read_pairs("a.es.gz,a.eu.gz", EU_ES)


def test_an_omegat_glossary(read):
    content = "# Glossary in tab-separated format\nmina\tdolor\tnoun\n#a\tb\neztula\ttos\n"
    assert read("glossary.txt", content) == [("mina", "dolor"), ("eztula", "tos")]


@pytest.mark.parametrize(
    ("content", "pair"),
    [('mina,"dolor;mal"', ("mina", "dolor;mal")), ("sep=,\na;b,c", ("a;b", "c"))],
)
def test_quotes_or_a_first_line_settle_the_separator(read, content, pair):
    assert read("a.csv", content) == [pair]


def test_compressed_files(read, tmp_path):
    content = b"eu,es\nmina,dolor\n"
    with zipfile.ZipFile(tmp_path / "made", "w") as archive:
        archive.writestr("folder/a.csv", content)
        archive.writestr("__MACOSX/folder/._a.csv", b"")
    assert read("a.zip", (tmp_path / "made").read_bytes()) == [("mina", "dolor")]
    assert read("a.csv.bz2", bz2.compress(content)) == [("mina", "dolor")]
    assert read("a.csv.XZ", lzma.compress(content)) == [("mina", "dolor")]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "en;fr\nSECRET;b", "line 1: the header names en, fr, not eu and es"),
        ("a.csv", "Euskara;Français\nSECRET;b", "line 1: the header names eu, fr"),
        ("a.csv", "Term;English\nSECRET;b", "line 1: the header names en"),
        ("a.csv", "eu,es,notes\nSECRET, noski,Sí,", "line 2: expected 3 columns, found 4. Put"),
        ("a.csv", "SECRET;okada,vómito", "line 1: both commas and semicolons"),
        ("a.csv", "eu,es\rSECRET,b\n", "line 1: lines end with CR alone"),
        ("a.tsv", "# note\n1\tSECRET\tb", "line 1: expected 2 columns"),
        ("a.tsv", "SECRET\tb\n".encode("utf-16-le"), "line 1: .*UTF-16"),
        ("a.tsv", "SECRET\tb\r\n".encode("utf-16-be"), "line 1: .*UTF-16"),
        ("a.jsonl", r'{"eu":"SECRET \ud83d","es":"Hola"}', "line 1: .*half of a character"),
        ("a.parquet", b"PAR1\xff", r"\.parquet files are not read"),
        ("a.xls", b"\xd0\xcf", r"\.xls files are not read"),
        ("a.xlsx", b"\xd0\xcf", "not an Excel workbook"),
        ("a.tsv.bz2", b"SECRET", "not a complete bzip2 file"),
        ("a.tsv.xz", lzma.compress(b"a\tb")[:-9], "not a complete xz file"),
        ("a.zip", b"SECRET", "not a complete zip file"),
    ],
)
def test_what_would_be_misread_is_refused_with_its_cause(read, name, content, cause):
    with pytest.raises(MtmError, match=cause) as error:
        read(name, content)
    assert name in str(error.value)
    assert "SECRET" not in str(error.value)


def test_a_table_on_a_later_sheet_is_refused_with_that_cause(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        book.add_worksheet().write(0, 0, "Cover")
        book.add_worksheet().write_row(0, 0, TERMS[0])
    with pytest.raises(MtmError, match="on the first sheet"):
        list(read_pairs(path, EU_ES))


def label_in_workbook(path, value, number_format):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["text", "label", "unused"])
        sheet.write_row(1, 0, ["a\rb", None, 9e17])
        sheet.write(1, 1, value, book.add_format({"num_format": number_format}))
    ((text, label),) = read_labelled(path)
    assert text == "a b"
    return label


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (0.88, "0%", "88%"),
        (-0.1225, "0.0%", "-12.3%"),
        (7, "000", "007"),
        (0.1 + 0.2, "General", "0.3"),
        (True, "General", "true"),
        (datetime.date(2024, 2, 1), "yyyy-mm-dd", "2024-02-01"),
    ],
)
def test_a_cell_is_read_as_it_is_shown(tmp_path, value, number_format, shown):
    assert label_in_workbook(tmp_path / "a.xlsx", value, number_format) == shown


@pytest.mark.parametrize(
    ("value", "number_format", "cause"),
    [
        (900000000000207008, "General", "over 15 digits"),
        (datetime.date(2024, 2, 1), "d-mmm", "a date"),
        (5, "#,##0 €", "currency"),
    ],
)
def test_a_cell_whose_text_is_lost_is_refused(tmp_path, value, number_format, cause):
    with pytest.raises(MtmError, match=f"line 2: cell B2 .*{cause}"):
        label_in_workbook(tmp_path / "a.xlsx", value, number_format)
