"""Joey NMT's models, batches and loss, in a bare loop."""

from types import SimpleNamespace

import torch
from harness import read_job
from joeynmt.batch import Batch
from joeynmt.model import build_model
from joeynmt.search import search
from joeynmt.vocabulary import Vocabulary
from torch_harness import END, PAD, START, longest_output, pad, time_model

job = read_job()
config, sizes = job["config"], job["config"]["model"]

# Joey NMT fixes the order of its special tokens, so the first ids are renumbered.
JOEY_IDS = {PAD: 1, START: 2, END: 3, 3: 0}
symbols = {"unk": "<unk>", "pad": "<pad>", "bos": "<s>", "eos": "</s>"}
specials = SimpleNamespace(
    sep_token=None,
    lang_tags=[],
    **{f"{name}_token": token for name, token in symbols.items()},
    **{f"{name}_id": index for index, name in enumerate(symbols)},
)
vocabulary = Vocabulary(list(map(str, range(4, config["subwords"]["size"]))), specials)
renumber = torch.tensor([JOEY_IDS.get(index, index) for index in range(len(vocabulary))])

if sizes["architecture"] == "transformer":
    side = {
        "type": "transformer",
        "num_layers": sizes["encoder_layers"],
        "num_heads": sizes["heads"],
        "hidden_size": sizes["width"],
        "ff_size": sizes["feed_forward"],
        "embeddings": {"embedding_dim": sizes["width"], "scale": True},
        "layer_norm": "pre",
    }
else:
    # Wider, for nearly as many weights as ours, whose decoder has two cells.
    width = sizes["units"] * 17 // 16
    side = {
        "type": "recurrent",
        "rnn_type": sizes["architecture"],
        "hidden_size": width,
        "embeddings": {"embedding_dim": width},
        "attention": "bahdanau",
    }
side["dropout"] = sizes["dropout"]
layout = {"encoder": side, "decoder": side, "tied_embeddings": True, "tied_softmax": True}
model = build_model(layout, vocabulary, vocabulary)
model.loss_function = "crossentropy", config["training"]["label_smoothing"]


def collate(sources: list[list[int]], targets: list[list[int]]) -> Batch:
    batch = Batch(
        src=renumber[pad(sources)],
        src_length=torch.tensor(list(map(len, sources))),
        src_prompt_mask=None,
        trg=renumber[pad([[START, *target] for target in targets])],
        trg_prompt_mask=None,
        indices=torch.arange(len(sources)),
        device=torch.device("cpu"),
        pad_index=JOEY_IDS[PAD],
        eos_index=JOEY_IDS[END],
    )
    batch.sort_by_src_length()
    return batch


def loss_of(batch: Batch) -> torch.Tensor:
    return model(return_type="loss", **vars(batch))[0] / batch.ntokens


def greedy(batch: Batch) -> torch.Tensor:
    tokens, _, _ = search(model, batch, longest_output(batch.src), beam_size=1, beam_alpha=-1)
    return renumber.argsort()[tokens[batch.indices.argsort()]]


time_model(job, "Joey NMT", model, collate, loss_of, greedy)
