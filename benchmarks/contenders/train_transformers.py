"""transformers' Marian model, in a bare loop."""

import torch
import transformers
from harness import read_job
from torch_harness import END, PAD, START, longest_output, pad, time_model

job = read_job()
config, sizes = job["config"], job["config"]["model"]
model = transformers.MarianMTModel(
    transformers.MarianConfig(
        vocab_size=config["subwords"]["size"],
        d_model=sizes["width"],
        encoder_layers=sizes["encoder_layers"],
        decoder_layers=sizes["decoder_layers"],
        encoder_attention_heads=sizes["heads"],
        decoder_attention_heads=sizes["heads"],
        encoder_ffn_dim=sizes["feed_forward"],
        decoder_ffn_dim=sizes["feed_forward"],
        activation_function="relu",
        dropout=sizes["dropout"],
        scale_embedding=True,
        pad_token_id=PAD,
        eos_token_id=END,
        forced_eos_token_id=END,
        decoder_start_token_id=START,
    )
)


def collate(sources: list[list[int]], targets: list[list[int]]) -> tuple[torch.Tensor, ...]:
    return pad(sources), pad([[START, *target[:-1]] for target in targets]), pad(targets)


def loss_of(batch: tuple[torch.Tensor, ...]) -> torch.Tensor:
    source, previous, target = batch
    logits = model(source, source != PAD, previous, use_cache=False).logits
    return torch.nn.functional.cross_entropy(
        logits.flatten(0, 1),
        target.flatten(),
        ignore_index=PAD,
        label_smoothing=config["training"]["label_smoothing"],
    )


def search(batch: tuple[torch.Tensor, ...]) -> torch.Tensor:
    source, limit = batch[0], longest_output(batch[0])
    return model.generate(source, attention_mask=source != PAD, max_new_tokens=limit)[:, 1:]


time_model(job, "transformers", model, collate, loss_of, search)
