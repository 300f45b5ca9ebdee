"""What transformers makes and says. It runs in an environment of its own, without mtm_tf.

Each line of input names a function and its arguments, and gets a line of output.
"""

import json
import pickle
import runpy
import sys
from contextlib import redirect_stdout

import torch
import transformers

TOKENIZERS = {
    "bert": "google-bert/bert-base-cased",
    "roberta": "FacebookAI/roberta-base",
    "xlm-roberta": "FacebookAI/xlm-roberta-base",
}
# As in microsoft/deberta-v3-small's config, with fewer buckets.
DEBERTA_V3 = {
    "relative_attention": True,
    "position_buckets": 16,
    "position_biased_input": False,
    "share_att_key": True,
    "norm_rel_ebd": "layer_norm",
    "pos_att_type": ["p2c", "c2p"],
    "pooler_hidden_size": 16,
}


def randomise(model):
    """Fresh biases and norms are 0 and 1, which would hide a wrong mapping."""
    torch.manual_seed(0)
    for name, weight in model.state_dict().items():
        if "embed_positions" not in name:
            weight.normal_(0.0, 1.0 if "norm.weight" in name else 0.3)
    return model


def write_translator(folder, kind, config, own_output_table=False):
    config = transformers.AutoConfig.for_model(kind, **config)
    model = transformers.AutoModelForSeq2SeqLM.from_config(config)
    if own_output_table:
        model.lm_head.weight = torch.nn.Parameter(model.lm_head.weight.clone())
    randomise(model)
    if kind == "marian":
        model.get_decoder().embed_tokens.weight.data[config.pad_token_id] = 0
    model.save_pretrained(folder)


def write_tokenizer(name, folder, kind="AutoTokenizer", added=(), **options):
    """As transformers 5 does: for most families, only as tokenizer.json."""
    tokenizer = getattr(transformers, kind).from_pretrained(name, **options)
    tokenizer.add_tokens(list(added))
    tokenizer.save_pretrained(folder)
    return len(tokenizer)


def write_weights(name, folder, form):
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(name)
    if form == "bfloat16":
        model.to(torch.bfloat16).save_pretrained(folder, max_shard_size="10kB")
    else:
        torch.save(model.state_dict() if form == "pickle" else model, f"{folder}/pytorch_model.bin")


def read_pickled(module, path):
    """Runs that file of ours, which needs PyTorch. Gives `None` if the pickle is refused."""
    try:
        weights = runpy.run_path(module)["read_pickled"](path)
    except pickle.UnpicklingError:
        return None
    return {name: value.tolist() for name, value in weights.items()}


def write_classifier(folder, kind, labels, with_head, tokenizer_options, **config):
    """A small model with random weights and, except for DeBERTa, a real tokenizer."""
    is_deberta = kind == "deberta-v2"
    name, tokenizer = (
        (folder, "DebertaV2Tokenizer") if is_deberta else (TOKENIZERS[kind], "AutoTokenizer")
    )
    config |= {
        "vocab_size": write_tokenizer(name, folder, tokenizer, **tokenizer_options),
        "hidden_size": 16,
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
        "intermediate_size": 24,
        "max_position_embeddings": 66 if "roberta" in kind else 64,
        "num_labels": labels,
    }
    if is_deberta:
        config = transformers.DebertaV2Config(**DEBERTA_V3, **config)
    else:
        config = transformers.AutoConfig.from_pretrained(name, **config)
    auto = "AutoModelForSequenceClassification" if with_head else "AutoModelForMaskedLM"
    randomise(getattr(transformers, auto).from_config(config)).save_pretrained(folder)


def classify(name, texts):
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(name)
    inputs = tokenizer(texts, padding=True, truncation=True, max_length=64, return_tensors="pt")
    logits = model(**inputs).logits
    if model.config.problem_type == "multi_label_classification":
        return logits.sigmoid().tolist()
    return (logits.softmax(-1) if logits.shape[1] > 1 else logits).tolist()


def tokenize(name, sources, targets=None, **options):
    tokenizer = transformers.AutoTokenizer.from_pretrained(name, **options)
    return dict(tokenizer(sources, text_target=targets))


def log_probs(name, source, mask, previous):
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(name).eval()
    inputs = (torch.tensor(each).long() for each in (source, mask, previous))
    return model(*inputs).logits.log_softmax(-1).tolist()


def translate(name, texts, special_tokens_banned=False):
    """Greedily, under our limit on length."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(name)
    banned = [tokenizer.pad_token_id, tokenizer.unk_token_id] if special_tokens_banned else None
    translations = []
    for text in texts:
        inputs = tokenizer([text], return_tensors="pt")
        limit = 2 * (inputs.input_ids.shape[1] - 1) + 10
        (output,) = model.generate(
            **inputs, max_new_tokens=limit, min_new_tokens=1, suppress_tokens=banned
        )
        translations.append(tokenizer.decode(output, skip_special_tokens=True))
    return translations


if __name__ == "__main__":
    torch.set_grad_enabled(False)
    for line in sys.stdin:
        function, arguments, options = json.loads(line)
        with redirect_stdout(sys.stderr):
            answer = globals()[function](*arguments, **options)
        print(json.dumps(answer), flush=True)
