import gzip
import json
import os
import unicodedata

import pytest

from mtm_tf import MtmError
from mtm_tf.formats.lines import read_lines
from mtm_tf.formats.pairs import read_pairs, write_pairs
from mtm_tf.formats.writing import write_lines
from mtm_tf.languages import Languages

EU_ES = Languages("eu", "es")
PAIRS = [("mina, sukarra", "dolor, fiebre"), ("NA", "null"), ("=birika", "pulmón")]
TSV = "".join(f"{source}\t{target}\n" for source, target in PAIRS)
FORMS = {
    "plain.tsv": TSV,
    "windows.tsv": "\ufeff" + TSV.replace("\n", "\r\n"),
    "decomposed.txt": unicodedata.normalize("NFD", TSV),
    "gaps.tsv": "\n" + TSV.replace("\n", "\t\n\t\n"),
    "header.tsv": "Source\tTarget\n" + TSV,
    "swapped.tsv": "id\tES\tEU\n" + "".join(f"1\t{t}\t{s}\n" for s, t in PAIRS),
    "titled.tsv": "Glossary\t\n\nes\teu\n" + "".join(f"{t}\t{s}\n" for s, t in PAIRS),
    "quoted.tsv": "".join(f'"{s}"\t"{t}"\n' for s, t in [EU_ES, *PAIRS]),
    "commas.csv": "".join(f'"{s}","{t}"\n' for s, t in PAIRS),
    "semicolons.CSV": TSV.replace("\t", ";"),
    "lines.jsonl": "".join(
        json.dumps({"translation": {"eu": s, "es": t}}) + "\n" for s, t in PAIRS
    ),
}


def read(path):
    return list(read_pairs(path, EU_ES))


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_pairs(tmp_path, name):
    (tmp_path / name).write_bytes(FORMS[name].encode())
    (tmp_path / f"{name}.gz").write_bytes(gzip.compress(FORMS[name].encode()))
    assert read(tmp_path / name) == read(tmp_path / f"{name}.gz") == PAIRS


@pytest.mark.parametrize("odd", ["\u2028", "\u2029", "\x85", "\f", "\v", "\r", "\x1c"])
def test_only_a_line_feed_ends_a_line(tmp_path, odd):
    (tmp_path / "a").write_bytes(f"bat{odd}bi\nhiru\n".encode())
    (tmp_path / "b").write_bytes(b"uno dos\r\ntres")
    (tmp_path / "c.csv").write_bytes(f"bat{odd}bi,uno dos\nhiru,tres\n".encode())
    expected = [("bat bi", "uno dos"), ("hiru", "tres")]
    assert read(f"{tmp_path / 'a'},{tmp_path / 'b'}") == read(tmp_path / "c.csv") == expected


def test_unequal_files_are_refused_with_both_counts(tmp_path):
    write_lines(tmp_path / "a", "xyz")
    write_lines(tmp_path / "b", "xy")
    with pytest.raises(MtmError, match=r"has 3 lines, but .* has 2"):
        read(f"{tmp_path / 'a'},{tmp_path / 'b'}")


def test_the_quotes_that_a_spreadsheet_adds_are_removed(tmp_path):
    write_lines(tmp_path / "p.tsv", ['"""gibel"" handia"\thígado'])
    assert read(tmp_path / "p.tsv") == [('"gibel" handia', "hígado")]


def test_other_quotes_stay_text(tmp_path):
    pairs = [('"bat', "uno"), ("bi", 'dos"'), ('"hiru"', '"tres"')]
    write_pairs(tmp_path / "p.tsv", pairs, EU_ES)
    assert read(tmp_path / "p.tsv") == pairs


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("p.tsv", b"a\tb\nSECRET\n", "line 2: expected 2 columns"),
        ("p.tsv", b"a\tb\nSECRET\tb\tc\n", "line 2: expected 2 columns"),
        ("p.tsv", "a\tb\nSECRET\tpulmón\n".encode("latin-1"), "line 2: not UTF-8"),
        ("p.csv", b'a,b\n"SECRET,b\nc,d\n', "line 2: broken CSV quoting"),
        ("p.tsv", b"a\tb\rSECRET\tb\r", "CR alone"),
        ("p.jsonl", b'{"eu": "SECRET"}\n', "line 1: no text under"),
        ("p.tsv.gz", gzip.compress(b"a\tb\n" * 99)[:-9], "not a complete gzip file"),
    ],
)
def test_errors_name_the_place_and_never_the_text(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(MtmError, match=cause) as error:
        read(tmp_path / name)
    assert name in str(error.value)
    assert "SECRET" not in str(error.value)


def test_a_pipe_is_refused_because_it_would_lose_rows(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(MtmError, match="is a pipe"):
        read(tmp_path / "pipe")


def test_a_failed_write_keeps_the_old_file_and_a_good_one_keeps_its_mode(tmp_path):
    def failing():
        yield "new"
        raise MtmError("stop")

    path = tmp_path / "out"
    write_lines(path, ["old"])
    path.chmod(0o600)
    with pytest.raises(MtmError):
        write_lines(path, failing())
    assert (list(read_lines(path)), list(tmp_path.iterdir())) == (["old"], [path])
    write_lines(path, ["new"])
    assert path.stat().st_mode & 0o777 == 0o600
