"""Eole's models, in a bare loop."""

# ruff: noqa: E402
import torch

# Eole scripts an activation that these models do not use, and PyTorch has dropped scripting.
torch.jit.script = lambda function: function

from eole.config.models import RnnModelConfig, TransformerModelConfig
from eole.config.training import TrainingConfig
from eole.inputters.inputter import dict_to_vocabs
from eole.models.model import EncoderDecoderModel
from harness import read_job
from torch_harness import PAD, START, pad, time_model

job = read_job()
config, sizes = job["config"], job["config"]["model"]

specials = {"pad_token": "<blank>", "bos_token": "<s>", "eos_token": "</s>", "unk_token": "<unk>"}
tokens = [*specials.values(), *map(str, range(4, config["subwords"]["size"]))]
vocabularies = dict_to_vocabs({"src": tokens, "tgt": tokens, "specials": specials})
shared = {"share_embeddings": True, "share_decoder_embeddings": True}
if sizes["architecture"] == "transformer":
    layout = TransformerModelConfig(
        layers=sizes["encoder_layers"],
        hidden_size=sizes["width"],
        heads=sizes["heads"],
        transformer_ff=sizes["feed_forward"],
        embeddings={
            "word_vec_size": sizes["width"],
            "position_encoding_type": "SinusoidalInterleaved",
        },
        **shared,
    )
else:
    # Two layers bring it nearest to our size, from below: our decoder has two cells.
    side = {"rnn_type": sizes["architecture"].upper(), "layers": 2}
    layout = RnnModelConfig(
        hidden_size=sizes["units"],
        encoder={"encoder_type": "brnn", **side},
        decoder={"decoder_type": "rnn", "global_attention": "mlp", **side},
        embeddings={"word_vec_size": sizes["embedding"]},
        **shared,
    )
settings = TrainingConfig(
    dropout=[sizes["dropout"]],
    attention_dropout=[0.0],
    param_init_method="xavier_uniform",
    self_attn_backend="pytorch",
)
model = EncoderDecoderModel.for_training(layout, vocabularies, settings, device_id=-1)


def collate(sources: list[list[int]], targets: list[list[int]]) -> tuple[torch.Tensor, ...]:
    lengths = torch.tensor(list(map(len, sources)))
    return pad(sources), pad([[START, *target] for target in targets]), lengths


def loss_of(batch: tuple[torch.Tensor, ...]) -> torch.Tensor:
    return torch.nn.functional.cross_entropy(
        model.generator(model(*batch).dec_out.flatten(0, 1)),
        batch[1][:, 1:].flatten(),
        ignore_index=PAD,
        label_smoothing=config["training"]["label_smoothing"],
    )


time_model(job, "Eole", model, collate, loss_of)
