import shutil

import keras
import numpy as np
import pytest
import yaml

import mtm_tf
from mtm_tf import MtmError, Translator
from mtm_tf.cli.main import main
from mtm_tf.config.fine_tuning import following_the_data
from mtm_tf.config.schema import RunConfig, preset
from mtm_tf.data.batches import make_batch
from mtm_tf.experiments.run import main as experiment
from mtm_tf.files import read_json, write_json
from mtm_tf.formats.pairs import write_pairs
from mtm_tf.formats.writing import write_lines
from mtm_tf.languages import Languages
from mtm_tf.pretrained import open_model
from mtm_tf.workflows.train_settings import resolve_config, settle

EU_ES = Languages("eu", "es")
LANGUAGES = {"source_lang": "eu", "target_lang": "es"}


@pytest.fixture(scope="module")
def corrections(pairs, tmp_path_factory):
    """They ask for another word for a book than the model learned."""
    path = tmp_path_factory.mktemp("corrections") / "Ward_3.tsv"
    chosen = [(s, t.replace("libro", "coche")) for s, t in pairs if "libro" in t][:120]
    write_pairs(path, chosen, EU_ES)
    return path


def log_probs(translator, pairs):
    batch = make_batch(*map(list, zip(*pairs[:5], strict=True)), translator.subwords)
    return translator.model((batch.source, batch.source_mask, batch.target)).numpy()


def test_an_adapter_is_trained_stored_alone_and_merged(trained_run, corrections, pairs, tmp_path):
    base = shutil.copytree(trained_run / "model", tmp_path / "base")
    write_lines(text := tmp_path / "old.eu", [source for source, _ in pairs[-50:]])
    settings = {"lora_rank": 4, "training": {"learning_rate": 0.01, "steps": 40}}
    out = tmp_path / "run"
    summary = mtm_tf.train(
        corrections, init=base, rehearse_text=text, out=out, settings=settings, **LANGUAGES
    )
    assert summary["chosen"]["chrf"] > summary["start"]["chrf"] + 5
    assert [each["corpus"] for each in summary["cleaning"]] == [str(corrections), "rehearsal"]
    stored = sum(path.stat().st_size for path in (out / "model").iterdir())
    assert stored < (base / "weights.safetensors").stat().st_size / 5
    card = (out / "model/README.md").read_text()
    assert all(fact in card for fact in ("`eu`", "`base`", "`Ward_3.tsv`", "Dev chrf"))
    assert str(tmp_path) not in card
    assert "coche" not in card

    main(["export", f"--model={out}", "--format=folder", f"--out={tmp_path / 'whole'}"])
    merged = open_model(out).weights()
    np.testing.assert_equal(open_model(tmp_path / "whole").weights(), merged)
    changed = {
        name for name, value in open_model(base).weights().items() if np.any(value != merged[name])
    }
    assert changed == {name for name in merged if name.endswith(".kernel")}

    base.rename(moved := tmp_path / "moved")
    with pytest.raises(MtmError, match=r"needs its base model.*base\.location"):
        open_model(out)
    config = read_json(out / "model/config.json")
    config["base"]["location"] = str(tmp_path / "whole")
    write_json(out / "model/config.json", config)
    with pytest.raises(MtmError, match="for other weights"):
        Translator.load(out)
    config["base"]["location"] = str(moved)
    write_json(out / "model/config.json", config)
    np.testing.assert_equal(open_model(out).weights(), merged)


def test_enable_lora_works_as_in_keras(trained_run, pairs, tmp_path):
    translator = Translator.load(trained_run)
    before = log_probs(translator, pairs)
    translator.compile(keras.optimizers.Adam())
    translator.enable_lora(2, ["query", "value"])
    np.testing.assert_allclose(log_probs(translator, pairs), before, atol=1e-6)
    assert {weight.name for weight in translator.trainable_weights} == {
        "lora_kernel_a",
        "lora_kernel_b",
    }
    sources, targets = ["Mahaia"] * 4, ["La casa"] * 4
    with pytest.raises(MtmError, match="compile with a new optimizer"):
        translator.fit(sources, targets)
    translator.compile(keras.optimizers.Adam(0.03))
    translator.fit(sources, targets, epochs=3, verbose=0)
    after = log_probs(translator, pairs)
    assert np.abs(after - before).max() > 0.1

    translator.save_adapter(tmp_path / "adapter")
    translator.save(tmp_path / "whole")
    translator.save(tmp_path / "file.keras")
    restored = keras.saving.load_model(tmp_path / "file.keras")
    assert len(restored.trainable_weights) == len(translator.trainable_weights)
    for each in (
        restored,
        *(Translator.load(tmp_path / n) for n in ("adapter", "whole", "file.keras")),
    ):
        np.testing.assert_allclose(log_probs(each, pairs), after, atol=1e-4)

    translator.model.embedding.table.assign(translator.model.embedding.table * 2)
    with pytest.raises(MtmError, match="No stored model has this adapter's base"):
        translator.save_adapter(tmp_path / "other")


def test_the_starting_model_wins_if_nothing_beats_it(
    trained_run, corrections, sample, tmp_path, capfd
):
    flags = [f"--init={trained_run}", f"--train={corrections}", f"--rehearse={sample / 'dev.tsv'}"]
    flags += ["--source_lang=eu", "--target_lang=es", f"--out={tmp_path}"]
    main(["train", *flags, "--set", "training.learning_rate=1", "training.steps=2"])
    printed = capfd.readouterr().err
    assert "Nothing beat the starting model" in printed
    assert "Use it with" not in printed
    for name in "model", "best":
        np.testing.assert_equal(
            open_model(tmp_path / name).weights(), open_model(trained_run).weights()
        )


def test_more_data_gets_more_steps_and_a_higher_rate_up_to_the_preset_s():
    training = RunConfig.resolve(preset("transformer", "cpu")).training
    settings = [following_the_data(training, 10**power) for power in range(1, 10)]
    for key in settings[0]:
        values = [each[key] for each in settings]
        assert values == sorted(values)
        assert values[0] < values[-1] == getattr(training, key)


def test_a_begun_run_keeps_its_settings(trained_run):
    start = open_model(trained_run)
    begun = RunConfig.resolve(
        preset("transformer", "cpu"), start.card.model_dump(include={"model"})
    )
    config = resolve_config(None, "cpu", start, {})
    assert settle(config, {}, start, 1000, None).training.steps < begun.training.steps / 10
    assert settle(config, {}, start, 1000, begun.model_dump()) == begun


def test_the_domain_experiment_starts_from_a_pretrained_pair(first_t5, sample, pairs, tmp_path):
    write_pairs(tmp_path / "dev.tsv", pairs[:3], EU_ES)
    write_lines(tmp_path / "text.es", [target for _, target in pairs[3:9]])
    start = {"forward": str(first_t5), "reverse": str(first_t5)}
    roles = {"start": start, "monolingual": "text.es", "dev": "dev.tsv"}
    (tmp_path / "mine.yaml").write_text(yaml.safe_dump(LANGUAGES | roles))
    quick = "run.training.steps=1", "run.cleaning.max_ratio=99", "run.lora_rank=2"
    experiment([f"--data={tmp_path / 'mine.yaml'}", f"--out={tmp_path / 'out'}", "--set", *quick])
    directions = read_json(tmp_path / "out/results.json")["directions"]
    assert list(directions["eu-es"]) == ["copy", "general", "backtranslation"]
    assert list(directions["es-eu"]) == ["copy", "general"]
    tuned = open_model(tmp_path / "out" / directions["eu-es"]["backtranslation"]["model"])
    assert tuned.base.location == str(first_t5)


def test_the_public_data_can_start_from_opus_mt(capsys):
    experiment(["--data=public", "--set", "from_pretrained=true", "--dry_run"])
    assert yaml.safe_load(capsys.readouterr().out)["start"]["reverse"].endswith("opus-mt-es-eu")
