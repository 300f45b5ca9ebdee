"""Classifiers as users bring them, with random weights."""

import keras
import keras_nlp

WORDS = ["la", "mesa", "el", "libro", "casa", "good", "bad"]


def keras_nlp_classifier(activation=None):
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS]
    tokenizer = keras_nlp.models.BertTokenizer(vocabulary, lowercase=True)
    backbone = keras_nlp.models.BertBackbone(len(vocabulary), 1, 2, 8, 8, max_sequence_length=64)
    preprocessor = keras_nlp.models.BertTextClassifierPreprocessor(tokenizer, sequence_length=64)
    model = keras_nlp.models.BertTextClassifier(backbone, 2, preprocessor, activation)
    return _randomised(model)


def keras_classifier(*head, shape=()):
    """`head` are the layers or operations after the mean of the embeddings."""
    x = text = keras.Input(shape, dtype="string")
    x = keras.layers.TextVectorization(vocabulary=WORDS, output_sequence_length=16)(x)
    x = keras.layers.GlobalAveragePooling1D()(keras.layers.Embedding(len(WORDS) + 2, 4)(x))
    for step in head:
        x = step(x)
    return _randomised(keras.Model(text, x))


def _randomised(model):
    for seed, weight in enumerate(model.weights):
        weight.assign(keras.random.normal(weight.shape, stddev=0.7, seed=seed))
    return model
