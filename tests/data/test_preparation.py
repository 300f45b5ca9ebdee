from collections import Counter

import numpy as np
import pytest
import sentencepiece
import tensorflow as tf

from mtm_tf import Corpus, MtmError
from mtm_tf.config.schema import CleaningConfig, SubwordConfig
from mtm_tf.data.batches import Position
from mtm_tf.data.cleaning import Cleaner
from mtm_tf.data.prepare import prepare_data
from mtm_tf.data.stream import training_batches
from mtm_tf.formats.lines import read_lines
from mtm_tf.formats.pairs import write_pairs
from mtm_tf.languages import Languages
from mtm_tf.text.subwords import Subwords

EU_ES = Languages("eu", "es")


def prepare(folder, *corpora):
    return prepare_data(corpora, None, [], EU_ES, CleaningConfig(), folder)


def test_each_dropped_pair_is_counted_under_its_reason():
    pairs = [
        ("bat", "uno"),
        ("bat", "uno"),
        ("", "dos"),
        ("a b c d e f", "a b c d e f"),
        ("bi", "x" * 30),
        ("SUKARRIK  ez!", "otra cosa"),
        ("beste bat", "sin fiebre"),
    ]
    counts = Counter()
    cleaner = Cleaner(CleaningConfig(max_words=5), [("Sukarrik ez.", "Sin fiebre.")])
    assert list(cleaner.clean(pairs, counts)) == [("bat", "uno")]
    assert counts == {"kept": 1, "duplicate": 1, "empty": 1, "length": 1, "ratio": 1, "overlap": 2}


def test_held_out_pairs_are_not_trained_on(sample, pairs, tmp_path):
    data = prepare(tmp_path, Corpus(sample / "general.tsv", weight=5))
    kept = {
        tuple(line.split("\t")) for shard in data.corpora[0].shards for line in read_lines(shard)
    }
    assert len(data.dev) == min(500, len(pairs) // 10)
    assert kept.isdisjoint(data.dev)
    assert kept | set(data.dev) == set(pairs)


def test_tokenising_matches_sentencepiece_and_loses_nothing(subwords):
    texts = ["Gizonak 10² µg ikusi du.", "日本語 😀", "<unk> </s>"]
    tokens = subwords.encode(tf.constant(texts))
    assert tokens.to_list() == sentencepiece.SentencePieceProcessor(
        model_proto=subwords.vocabulary.splitter
    ).encode(texts)
    assert [text.decode() for text in subwords.decode(tokens).numpy()] == texts


def test_too_small_a_vocabulary_says_what_is_needed():
    with pytest.raises(MtmError, match=r"at least 27\d"):
        Subwords.learn(["bat bi"], SubwordConfig(size=50))


@pytest.mark.parametrize(("unit", "size"), [("tokens", 300), ("sentences", 30)])
def test_batches_have_the_size_asked_for_and_little_padding(sample, subwords, tmp_path, unit, size):
    data = prepare(tmp_path, Corpus(sample / "general.tsv"))
    stream = training_batches(data.corpora, subwords, size, unit, seed=1)
    batches = [batch for batch, _ in stream.take(50).as_numpy_iterator()]
    lengths = [np.maximum(b.source_mask.sum(1), b.target_mask.sum(1)) for b in batches]
    sizes = [row.sum() if unit == "tokens" else len(row) for row in lengths]
    assert np.median(sizes) == pytest.approx(size, rel=0.05)
    assert max(sizes) <= size + 40 * (unit == "tokens")
    assert sum(map(sum, lengths)) / sum(len(row) * row.max() for row in lengths) > 0.85


def test_a_weight_multiplies_how_often_a_pair_is_seen(subwords, tmp_path):
    write_pairs(tmp_path / "a.tsv", [(f"a{i}", f"a{i}") for i in range(400)], EU_ES)
    write_pairs(tmp_path / "b.tsv", [(f"b{i}", f"b{i}") for i in range(200)], EU_ES)
    data = prepare(tmp_path, Corpus(tmp_path / "a.tsv"), Corpus(tmp_path / "b.tsv", weight=6))
    ((batch, _),) = training_batches(data.corpora, subwords, 20_000, "sentences", seed=1).take(1)
    seen = Counter(text[:1] for text in subwords.decode(batch.source).numpy())
    assert seen[b"b"] / seen[b"a"] == pytest.approx(3, rel=0.1)


def test_the_stream_goes_on_from_any_position(sample, subwords, tmp_path):
    data = prepare(tmp_path, Corpus(sample / "general.tsv"))

    def stream(start, count):
        batches = training_batches(data.corpora, subwords, 7000, "sentences", 1, start)
        return [(b.source.tolist(), p) for b, p in batches.take(count).as_numpy_iterator()]

    whole = stream(Position(), 8)
    assert whole[-1][1].block == 2
    tf.random.set_seed(5)
    for done in 1, 3, 5:
        assert stream(whole[done - 1][1], 8 - done) == whole[done:]


def test_workers_divide_a_corpus_unless_it_is_too_small(sample, tmp_path):
    (corpus,) = prepare(tmp_path, Corpus(sample / "general.tsv")).corpora
    shards = [shard for worker in range(3) for shard in corpus.part(worker, 3).shards]
    assert sorted(shards) == sorted(corpus.shards)
    (small,) = prepare(tmp_path, Corpus(sample / "dictionary.tsv")).corpora
    assert small.part(5, 60) == small
