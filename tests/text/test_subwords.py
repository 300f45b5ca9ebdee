import pytest
import tensorflow as tf

from mtm_tf import Translator, train
from mtm_tf.config.schema import SubwordConfig
from mtm_tf.formats.pairs import write_pairs
from mtm_tf.languages import Languages
from mtm_tf.text.names import sides_without_names
from mtm_tf.text.subwords import Subwords


def pieces_of(subwords):
    return " ".join(subwords.numbering.pieces).casefold()


def learned(pairs):
    return Subwords.learn(sides_without_names(pairs), SubwordConfig(size=1000))


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("Gaur Zubizarreta etorri da.", "Hoy ha venido Zubizarreta."),
        ("Zubizarretak mina du.", "Zubizarreta tiene dolor."),
        ("Gaixoa: ZUBIZARRETA", "Paciente: Zubizarreta"),
        ("Gaur Zubizarreta etorri da.", "Hoy ha venido Zubizarréta."),
        ("Idatzi ane.zubizarreta@example.eus", "Escriba a ane.zubizarreta@example.eus"),
        ("Ikus example.eus/zubizarreta", "Vea ftp://archivo/zubizarreta"),
    ],
)
def test_a_name_is_no_subword_and_can_still_be_written(pairs, source, target):
    subwords = learned([*pairs, *[(source, target)] * 60])
    assert "zubi" not in pieces_of(subwords)
    assert "zarr" not in pieces_of(subwords)
    assert subwords.decode(subwords.encode(tf.constant([target]))) == target.encode()


def test_a_name_that_a_backtranslation_mostly_garbles_is_still_known(pairs):
    made = [("Gaur Zuzar etorri da.", "Vino Zubizarreta.")] * 50
    made += [("Gaur Zubizarreta etorri da.", "Vino Zubizarreta.")] * 10
    assert "zubi" not in pieces_of(learned([*pairs, *made]))


def test_nouns_acronyms_and_a_name_s_letters_are_learned():
    pairs = [("Der Hund von Xaver hat COPD.", "The dog of Xaver has COPD.")] * 30
    pairs += [("Hotel", "Hotel"), ("Das Hotel", "The hotel"), ("Ein Hotel", "A hotel")] * 10
    subwords = learned(pairs)
    assert {"▁Hund", "▁COPD", "▁Hotel"} <= set(subwords.numbering.pieces)
    assert "▁Xaver" not in subwords.numbering.pieces
    assert "X" in subwords.source.characters


def test_a_run_on_private_pairs_is_private_and_has_no_name(pairs, tmp_path, monkeypatch):
    def stop(*_):
        raise KeyboardInterrupt

    # The subwords are stored before the network is made.
    monkeypatch.setattr(Translator, "untrained", stop)
    named = [(f"Zubizarretak {n} ditu.", f"Zubizarreta tiene {n}.") for n in range(60)]
    write_pairs(corpus := tmp_path / "pairs.tsv", [*pairs, *named], Languages("eu", "es"))
    write_pairs(dev := tmp_path / "dev.tsv", pairs[:2], Languages("eu", "es"))
    corpus.chmod(0o600)
    (run := tmp_path / "run").mkdir()
    with pytest.raises(KeyboardInterrupt):
        train(corpus, source_lang="eu", target_lang="es", dev=dev, out=run, scale="tiny")
    assert b"ubizarr" not in (run / "subwords.model").read_bytes()
    assert {path.stat().st_mode & 0o077 for path in run.rglob("[!.]*")} == {0}
