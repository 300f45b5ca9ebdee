"""Run as a script: `fit` on strings, alone or as one of the workers in `TF_CONFIG`."""

import sys
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf

import mtm_tf
from mtm_tf.training.cluster import this_worker
from mtm_tf.training.distribution import default_strategy

SOURCES = ["Mahaia dago.", "Ura", "Etxean dago", "Ogia erosi du.", "Mahaia", "Liburua", "Bai"]


def weights_after_fit(strategy, folder):
    settings = {"model": {"width": 8, "encoder_layers": 1, "decoder_layers": 1}, "search.beam": 1}
    with strategy.scope():
        translator = mtm_tf.Translator.create(
            zip(SOURCES, SOURCES, strict=True),
            source_lang="eu",
            target_lang="es",
            scale="tiny",
            settings=settings,
        )
        translator.compile(keras.optimizers.SGD(0.5, global_clipnorm=1.0))
    # Its last batch leaves one worker without a row.
    dataset = tf.data.Dataset.from_tensor_slices((SOURCES, SOURCES[::-1])).batch(3)
    callbacks = [
        keras.callbacks.ModelCheckpoint(folder / "best.keras", save_best_only=True),
        keras.callbacks.EarlyStopping(patience=2, min_delta=99),
        keras.callbacks.TensorBoard(folder / "logs"),
        keras.callbacks.ReduceLROnPlateau(patience=1, min_delta=99),
        keras.callbacks.CSVLogger(folder / "log.csv"),
    ]
    logs = translator.fit(
        dataset, validation_data=dataset, epochs=9, callbacks=callbacks, verbose=0
    ).history
    trained = np.concatenate(
        [logs["loss"], logs["val_loss"], *map(np.ravel, translator.get_weights())]
    )
    return translator, dataset, trained


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    translator, dataset, trained = weights_after_fit(default_strategy(), folder)
    trainer = mtm_tf.PolicyTrainer(
        translator, lambda _, texts, __: list(map(len, texts)), samples=2
    )
    trainer.compile(keras.optimizers.SGD(0.001))
    logs = trainer.fit(dataset, validation_data=dataset, verbose=0).history
    adapted = np.concatenate([*logs.values(), *map(np.ravel, translator.get_weights())])
    np.savez(folder / f"{this_worker().name}.npz", trained=trained, adapted=adapted)
