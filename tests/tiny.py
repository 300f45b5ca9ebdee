"""Models small enough to test exhaustively."""

import io

import sentencepiece

from mtm_tf.config.schema import RecurrentConfig, RunConfig, TransformerConfig, preset
from mtm_tf.models import build_model
from mtm_tf.training.likelihood import LikelihoodTrainer
from mtm_tf.training.optimizers import build_optimizer

_TRANSFORMER = TransformerConfig(
    width=16, feed_forward=24, heads=2, encoder_layers=1, decoder_layers=2
)
_GRU = RecurrentConfig(architecture="gru", embedding=12, units=10)
MODELS = {
    "transformer": _TRANSFORMER,
    "post_norm": _TRANSFORMER.replace(norm_first=False),
    "t5": _TRANSFORMER.replace(
        head_size=5, gated=True, biases=False, rms_norm=True, relative_buckets=8, tied_output=False
    ),
    "gru": _GRU,
    "lstm": _GRU.replace(architecture="lstm"),
    "nematus": _GRU.replace(pointer=False, attention_history=False),
}


def tiny_config(name="gru", dropout=0.0, **training):
    model = MODELS[name].replace(dropout=dropout)
    changes = {"model": model.model_dump(), "subwords.size": 500, "training": training}
    return RunConfig.resolve(preset(model.architecture, "tiny"), changes)


def compiled_trainer(config, vocabulary_size, start_id):
    training = config.training
    model = build_model(config.model, vocabulary_size, seed=config.seed, dtype=training.precision)
    trainer = LikelihoodTrainer(model, start_id, training.label_smoothing, training.accumulation)
    trainer.compile(build_optimizer(training))
    return trainer


def learn_pieces(texts, **options):
    """A SentencePiece model with its usual settings, as published models have."""
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(texts),
        model_writer=model,
        minloglevel=2,
        **{"vocab_size": 120, "hard_vocab_limit": False, **options},
    )
    return model.getvalue()
