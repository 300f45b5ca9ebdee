"""`fit`, through a `Translator`."""

import csv

import keras
import numpy as np
import pytest
import tensorflow as tf

import mtm_tf
from mtm_tf import MtmError


@pytest.fixture(scope="module")
def columns(pairs):
    return tuple(map(list, zip(*pairs[:50], strict=True)))


@pytest.fixture(scope="module")
def dataset(columns):
    return tf.data.Dataset.from_tensor_slices(columns).batch(16)


@pytest.fixture(scope="module")
def learner(pairs):
    settings = {"model": {"width": 16, "encoder_layers": 1, "decoder_layers": 1}, "search.beam": 1}
    translator = mtm_tf.Translator.create(
        pairs[:50], source_lang="eu", target_lang="es", scale="tiny", settings=settings
    )
    translator.compile(keras.optimizers.Adam(0.01))
    return translator


def steps_taken(learner, *arguments, **options):
    before = int(learner.optimizer.iterations)
    learner.fit(*arguments, verbose=0, **options)
    return int(learner.optimizer.iterations) - before


def test_the_stock_callbacks_work_on_strings(learner, dataset, tmp_path):
    # No epoch improves by so much.
    callbacks = [
        mtm_tf.callbacks.DevScoring(lambda: {"length": len(learner.translate(["Ura"])[0])}),
        keras.callbacks.ModelCheckpoint(tmp_path / "best.keras", save_best_only=True),
        keras.callbacks.ModelCheckpoint(tmp_path / "last.weights.h5", save_weights_only=True),
        keras.callbacks.EarlyStopping(patience=2, min_delta=99),
        keras.callbacks.TensorBoard(tmp_path / "logs", histogram_freq=1, update_freq="batch"),
        keras.callbacks.ReduceLROnPlateau(factor=0.5, patience=1, min_delta=99),
        keras.callbacks.CSVLogger(tmp_path / "log.csv"),
    ]
    logs = learner.fit(dataset, validation_data=dataset, epochs=9, callbacks=callbacks).history
    assert logs["val_loss"] == sorted(logs["val_loss"], reverse=True)
    assert logs["learning_rate"] == pytest.approx([0.01, 0.01, 0.005])
    rows = list(csv.DictReader((tmp_path / "log.csv").read_text().splitlines()))
    assert [float(row["val_length"]) for row in rows] == logs["val_length"]
    assert list((tmp_path / "logs/validation").iterdir())
    loaded = keras.saving.load_model(tmp_path / "best.keras")
    assert loaded.evaluate(dataset, verbose=0) == pytest.approx(logs["val_loss"][-1])


def test_evaluate_gives_the_mean_over_all_target_tokens(learner, dataset, columns):
    source, mask, target, real = mtm_tf.data.make_batch(
        *map(tf.constant, columns), learner.subwords
    )
    previous = np.pad(target[:, :-1], [(0, 0), (1, 0)], constant_values=learner.subwords.start_id)
    losses = keras.losses.sparse_categorical_crossentropy(
        target, learner.model((source, mask, previous)), from_logits=True
    )
    assert learner.evaluate(dataset, verbose=0) == pytest.approx(np.mean(losses[real]), rel=1e-5)


def test_each_form_of_data_gives_its_steps(learner, dataset, columns, pairs):
    assert steps_taken(learner, *columns, batch_size=20, epochs=2, validation_data=columns) == 6
    assert steps_taken(learner, *map(np.array, columns)) == 2
    assert steps_taken(learner, pairs[:50], batch_size=10) == 5
    assert steps_taken(learner, dataset.repeat(), steps_per_epoch=3, epochs=3, initial_epoch=1) == 6
    assert steps_taken(learner, dataset.filter(lambda *_: True), epochs=2) == 8
    assert steps_taken(learner, (columns for _ in range(2))) == 2


def test_a_backup_resumes_at_its_epoch(learner, dataset, tmp_path):
    def interrupt(epoch, logs):
        if epoch == 2:
            raise KeyboardInterrupt

    backup = keras.callbacks.BackupAndRestore(tmp_path / "backup")
    interrupter = keras.callbacks.LambdaCallback(on_epoch_begin=interrupt)
    with pytest.raises(KeyboardInterrupt):
        learner.fit(dataset, epochs=3, callbacks=[backup, interrupter], verbose=0)
    assert learner.fit(dataset, epochs=3, callbacks=[backup], verbose=0).epoch == [2]
    assert learner.fit(dataset, verbose=0).epoch == [0]


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda model, _: model.compile("adam", loss="mse"), "loss="),
        (lambda model, _: model.compile("adam", "mse"), "loss="),
        (lambda model, _: model.compile("adam", metrics=["accuracy"]), "metrics="),
        (lambda model, _: model.compile("adam", steps_per_execution=4), "steps_per_execution="),
        (lambda model, data: model.fit(data, class_weight={0: 1}), "class_weight="),
        (lambda model, data: model.fit(data, validation_split=0.1), "validation_split="),
        (lambda model, data: model.evaluate(data, sample_weight=np.ones(3)), "sample_weight="),
        (lambda model, data: model.fit(data, batch_size=4), "not with batches"),
        (lambda model, data: model.fit(data.unbatch()), "batched"),
        (lambda model, data: model.fit(data.repeat()), "endless"),
        (lambda model, data: model.fit(data.take(0)), "no batches"),
        (lambda model, data: model.fit(data.map(lambda x, _: x)), "sources, targets"),
        (lambda model, _: model.fit(["a", "b"], ["c"]), "2 texts and 1 targets"),
    ],
)
def test_what_cannot_be_honoured_is_an_error(learner, dataset, mistake, cause):
    with pytest.raises(MtmError, match=cause):
        mistake(learner, dataset)


def test_the_user_s_optimizer_is_used_as_it_is(learner):
    trainer = mtm_tf.LikelihoodTrainer(learner.model, learner.subwords.start_id)
    with pytest.raises(MtmError, match="Call compile"):
        trainer.fit([])
    trainer.compile(optimizer := keras.optimizers.SGD(global_clipnorm=1.0))
    assert trainer.optimizer is optimizer
    assert not [name for name in vars(optimizer) if callable(getattr(type(optimizer), name, None))]
