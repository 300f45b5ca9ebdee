import random
from collections import Counter
from itertools import islice

import pytest

from mtm_tf import MtmError
from mtm_tf.data.batches import Position
from mtm_tf.data.epochs import labelled_batches
from mtm_tf.data.held_out import train_and_dev
from mtm_tf.formats.labelled import Columns, Example, read_labelled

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


@pytest.mark.parametrize("seed", range(5))
def test_held_out_texts_are_stratified_and_leave_training(seed):
    rng = random.Random(seed)
    examples = [(f"text {rng.randrange(300)}", rng.choice("aaab")) for _ in range(200)]
    train, dev = train_and_dev(examples, None, Columns())
    assert not {text for text, _ in train} & {text for text, _ in dev}
    total, held = (Counter(label for _, label in each) for each in (set(examples), dev))
    assert all(abs(held[label] - total[label] / 5) <= 1 for label in "ab")


def test_batches_balance_the_classes_and_resume():
    examples = [Example("x" * n, "rare" if n % 10 == 0 else "common") for n in range(1, 101)]
    stream = list(islice(labelled_batches(examples, 10, True, 1, Position()), 40))
    epoch = [example for batch, position in stream if position.block == 0 for example in batch]
    assert Counter(label for _, label in epoch) == {"common": 90, "rare": 90}
    assert set(epoch) == set(examples)
    assert list(islice(labelled_batches(examples, 10, True, 1, stream[9][1]), 30)) == stream[10:]
