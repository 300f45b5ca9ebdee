"""Models small enough to test exhaustively."""

from mtm_tf.config.schema import RecurrentConfig, RunConfig, TransformerConfig, preset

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


def randomise(model):
    """Fresh biases and norms are 0 and 1, which would hide a wrong mapping."""
    import torch

    torch.manual_seed(0)
    for name, weight in model.state_dict().items():
        if "embed_positions" not in name:
            weight.normal_(0.0, 1.0 if "norm.weight" in name else 0.3)
    return model
