import gzip
import zipfile

import pytest
import xlsxwriter

from mtm_tf.config.settings import read_yaml
from mtm_tf.errors import MtmError
from mtm_tf.files import read_json
from mtm_tf.formats.lines import read_lines
from mtm_tf.formats.pairs import read_pairs
from mtm_tf.languages import Languages
from mtm_tf.limits import LINE_BYTES


def pairs(path):
    return list(read_pairs(path, Languages("eu", "es")))


def test_an_endless_line_is_refused():
    with pytest.raises(MtmError, match=f"line 1: longer than {LINE_BYTES >> 20} MB"):
        next(read_lines("/dev/zero"))


@pytest.mark.parametrize("name", ["a.po.gz", "a.xlsx.GZ", "a.tmx.gz"])
def test_a_gzip_file_may_not_unpack_to_any_size(name, tmp_path):
    (path := tmp_path / name).write_bytes(gzip.compress(b"<a>") + gzip.compress(b" " * 2**20) * 120)
    with pytest.raises(MtmError, match="over 100 times its size"):
        pairs(path)


def test_nor_may_a_workbook(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", bytes(2 * LINE_BYTES))
    with pytest.raises(MtmError, match="over 100 times its size"):
        pairs(path)


def test_a_workbook_may_be_gzipped_but_not_reach_its_last_cell(tmp_path):
    for name, corner in ("near", (0, 1)), ("far", (2**20 - 1, 2**14 - 1)):
        with xlsxwriter.Workbook(tmp_path / f"{name}.xlsx") as book:
            sheet = book.add_worksheet()
            sheet.write(0, 0, "mina")
            sheet.write(*corner, "dolor")
    (packed := tmp_path / "a.xlsx.gz").write_bytes(
        gzip.compress((tmp_path / "near.xlsx").read_bytes())
    )
    assert pairs(packed) == [("mina", "dolor")]
    with pytest.raises(MtmError, match="very far"):
        pairs(tmp_path / "far.xlsx")


@pytest.mark.parametrize(
    ("name", "content", "read"),
    [
        ("a.jsonl", "[" * 10**5, pairs),
        ("a.json", "[" * 10**5, read_json),
        ("a.tmx", "<tu>" * 101, pairs),
        ("a.yaml", "a: " + "[" * 101 + "]" * 101, read_yaml),
        ("a.yaml", "a: " + "[" * 600, read_yaml),
        ("a.yaml", "a: &a {b: *a}", read_yaml),
    ],
    ids=range(6),
)
def test_deep_nesting_is_refused(name, content, read, tmp_path):
    (path := tmp_path / name).write_text(content)
    with pytest.raises(MtmError, match="nested more than 100"):
        read(path)


def test_aliases_work_but_cannot_multiply_without_end(tmp_path):
    lines = ["a0: &a0 {x: 1}"]
    lines += [f"a{i + 1}: &a{i + 1} {{<<: [*a{i}, *a{i}]}}" for i in range(40)]
    (path := tmp_path / "a.yaml").write_text("\n".join(lines[:3]))
    assert read_yaml(path)["a2"] == {"x": 1}
    path.write_text("\n".join(lines))
    with pytest.raises(MtmError, match="more than 100,000 values"):
        read_yaml(path)


def test_a_yaml_error_quotes_nothing(tmp_path):
    (path := tmp_path / "a.yaml").write_text("key: [secret\nb: c")
    with pytest.raises(MtmError, match="line 2") as error:
        read_yaml(path)
    assert "secret" not in str(error.value)
