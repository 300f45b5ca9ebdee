import random
from collections import Counter

import pytest

from mtm_tf.data import labelled_dataset
from mtm_tf.data.batches import Position
from mtm_tf.data.held_out import train_and_dev
from mtm_tf.data.labelled import labelled_stream
from mtm_tf.formats.labelled import Columns, Example

EXAMPLES = [Example("x" * n, "rare" if n % 10 == 0 else "common") for n in range(1, 101)]


def examples_in(batch):
    return [Example(text.decode(), label.decode()) for text, label in zip(*batch, strict=True)]


@pytest.mark.parametrize("seed", range(5))
def test_held_out_texts_are_stratified_and_leave_training(seed):
    rng = random.Random(seed)
    examples = [(f"text {rng.randrange(300)}", rng.choice("aaab")) for _ in range(200)]
    train, dev = train_and_dev(examples, None, Columns())
    assert not {text for text, _ in train} & {text for text, _ in dev}
    total, held = (Counter(label for _, label in each) for each in (set(examples), dev))
    assert all(abs(held[label] - total[label] / 5) <= 1 for label in "ab")


def test_a_stream_balances_the_classes_and_resumes():
    def stream(start, count):
        batches = labelled_stream(EXAMPLES, 10, True, 1, start).take(count).as_numpy_iterator()
        return [(examples_in(batch), Position(*map(int, after))) for batch, after in batches]

    whole = stream(Position(), 40)
    epoch = [example for batch, position in whole if position.block == 0 for example in batch]
    assert Counter(label for _, label in epoch) == {"common": 90, "rare": 90}
    assert set(epoch) == set(EXAMPLES)
    assert stream(whole[9][1], 30) == whole[10:]


@pytest.mark.parametrize("batch_size", [3, 7, 200])
def test_a_dataset_has_each_text_once_in_an_order_that_the_seed_and_epoch_decide(batch_size):
    def epochs(dataset):
        return [list(map(examples_in, dataset.as_numpy_iterator())) for _ in range(2)]

    dataset = labelled_dataset(EXAMPLES, batch_size)
    first, second = epochs(dataset)
    assert len(first) == len(dataset)
    assert sorted(example for batch in first for example in batch) == sorted(EXAMPLES)
    assert first != second or batch_size > len(EXAMPLES)
    assert epochs(labelled_dataset(EXAMPLES, batch_size)) == [first, second]
