import numpy as np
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


def test_labels_that_are_codes_stay_apart():
    labels = ["007", "7", "900000000000207008", "900000000000207009", "1_0", "10", "2e1", "20"]
    assert [label for _, label in read_labelled([("a", label) for label in labels])] == labels


@pytest.mark.parametrize(
    ("example", "cause"),
    [
        ((("a", "b"), "x"), "item 0: the text is a tuple"),
        (("a", ["x", "y"]), "item 0: the label is a list"),
        (("a \ud83d", "x"), "item 0: .*half of a character"),
        (("a", "#N/A"), "item 0: the label is a spreadsheet formula"),
        (7, "Example 0 is not a"),
        ({"a", "x"}, "Example 0 is not a"),
    ],
)
def test_what_is_not_text_is_refused(example, cause):
    with pytest.raises(MtmError, match=cause):
        read_labelled([example])


def test_numpy_values_and_bytes_are_text():
    examples = [("año".encode(), np.int64(1)), (np.str_("b"), np.bool_(True))]
    assert read_labelled(examples) == [("año", "1"), ("b", "true")]
