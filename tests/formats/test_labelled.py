import pytest

from mtm_tf import MtmError
from mtm_tf.formats.labelled import Example, read_labelled

EXPECTED = [Example('=sehr "gut', "1"), Example("NA", "null")]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tsv", 'text\tlabel\n=sehr "gut\t1\nNA\tnull\n'),
        (
            "a.csv",
            '\ufeffMy tweets;\r\nLabel;ID;Text\r\n1.0;7;"=sehr ""gut"\r\n;;\r\nNULL;8;NA\r\n',
        ),
        ("a.jsonl", '{"Text": "=sehr \\"gut", "label": 1}\n\n{"text": "NA", "label": "Null"}'),
    ],
)
def test_files_as_people_save_them(tmp_path, name, content):
    (tmp_path / name).write_text(content, encoding="utf-8", newline="")
    assert read_labelled(tmp_path / name) == EXPECTED


def test_a_pair_of_files(tmp_path):
    (tmp_path / "texts").write_text('=sehr "gut\nNA')
    (tmp_path / "labels").write_text("1\nnull\n")
    assert read_labelled(f"{tmp_path / 'texts'},{tmp_path / 'labels'}") == EXPECTED


def test_a_missing_label_is_named_by_its_line(tmp_path):
    (tmp_path / "a.tsv").write_text("text\tlabel\nfine\ta\nsecret\t\n")
    with pytest.raises(MtmError, match=r"a\.tsv, line 3: the label is missing\.$"):
        read_labelled(tmp_path / "a.tsv")
    with pytest.raises(MtmError, match="item 0: the label is missing"):
        read_labelled([("fine", float("nan"))])
