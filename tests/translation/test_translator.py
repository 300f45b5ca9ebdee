import json
import shutil
import unicodedata
from functools import partial

import pytest

from mtm_tf import MtmError, Translator

SENTENCES = ["Gizonak liburua ikusi du.", "Mahaia etxean dago."]
TRANSLATIONS = ["El hombre ha visto el libro.", "La mesa está en la casa."]


def test_a_trained_model_translates(translator):
    assert translator.translate(SENTENCES) == TRANSLATIONS
    assert translator.translate([]) == []


def test_all_sentences_and_paragraphs_are_translated(translator):
    layouts = ["{} {}", "  {}\n\n{}\n", "{}\t{}", "😀 {} https://example.org/a_b {} Привет"]
    texts = [layout.format(*SENTENCES) for layout in layouts]
    assert translator.translate(texts) == [layout.format(*TRANSLATIONS) for layout in layouts]


def test_a_very_long_line_is_not_cut_short(translator):
    line = " ".join(SENTENCES * 300)
    assert translator.translate([line]) == [" ".join(TRANSLATIONS * 300)]


def test_decomposed_accents_translate_like_composed_ones(translator):
    composed, decomposed = (unicodedata.normalize(form, "el árbol está") for form in ("NFC", "NFD"))
    assert translator.translate([composed]) == translator.translate([decomposed])


def test_lines_without_words_pass_through(random_translator):
    lines = ["", " ", "-", "...", "12,5", "😀", "www.example.org"]
    assert random_translator.translate(lines) == lines


def test_odd_lines_give_one_line_each(random_translator):
    lines = ["a\x00b", "a\u2028b\x85c\fd\re", "ab" * 200, '"', "=NA null", "a " * 200, "etxea"]
    translations = random_translator.translate(lines)
    assert len(translations) == len(lines)
    assert all(text.strip() and not set(text) & set("\n\r\t") for text in translations)


def test_batch_size_and_n_best_leave_the_best_translation(random_translator, pairs):
    sources = [source for source, _ in pairs[:12]]
    # In a long loop of an untrained model, two prefixes can tie exactly, and rounding then decides.
    translate = partial(random_translator.translate, max_length_ratio=0.5)
    expected = translate(sources)
    assert [translate([source])[0] for source in sources] == expected
    options = {"batch_size": 5, "n_best": 3, "max_length_ratio": 0.5}
    candidates = list(random_translator.candidates(sources, **options))
    assert [found[0].text for found in candidates] == expected
    assert all(a.score >= b.score >= c.score for a, b, c in candidates)


def test_many_lengths_need_one_trace(translator):
    for count in range(1, 12):
        translator.translate(["etxea " * count] * count, seed=count)
    assert (
        translator.graph.traced(translator.card.search, False).experimental_get_tracing_count() == 1
    )


def test_a_saved_model_translates_the_same(random_translator, tmp_path):
    random_translator.save(tmp_path / "model")
    loaded = Translator.load(tmp_path / "model")
    assert list(loaded.candidates(SENTENCES)) == list(random_translator.candidates(SENTENCES))


def test_saving_overwrites_no_model(translator, trained_run):
    with pytest.raises(MtmError, match="not empty"):
        translator.save(trained_run / "model")


def test_a_damaged_or_newer_model_is_refused(trained_run, tmp_path):
    folder = shutil.copytree(trained_run / "model", tmp_path / "model")
    (folder / "weights.safetensors").write_bytes(b"cut")
    with pytest.raises(MtmError, match="damaged"):
        Translator.load(folder)
    (folder / "config.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(MtmError, match="upgrade mtm_tf"):
        Translator.load(folder)
