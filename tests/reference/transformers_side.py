"""What transformers makes and says. It runs in an environment of its own, without mtm_tf.

Each line of input names a function and its arguments, and gets a line of output.
"""

import json
import sys
from contextlib import redirect_stdout

import torch
import transformers
from huggingface_hub import hf_hub_download

TOKENIZERS = {
    "bert": "google-bert/bert-base-cased",
    "roberta": "FacebookAI/roberta-base",
    "xlm-roberta": "FacebookAI/xlm-roberta-base",
}


def randomise(model):
    """Fresh biases and norms are 0 and 1, which would hide a wrong mapping."""
    torch.manual_seed(0)
    for name, weight in model.state_dict().items():
        if "embed_positions" not in name:
            weight.normal_(0.0, 1.0 if "norm.weight" in name else 0.3)
    return model


def write_translator(folder, kind, config):
    config = transformers.AutoConfig.for_model(kind, **config)
    model = randomise(transformers.AutoModelForSeq2SeqLM.from_config(config))
    if kind == "marian":
        model.get_input_embeddings().weight.data[config.pad_token_id] = 0
    model.save_pretrained(folder)


def write_classifier(folder, kind, labels, with_head):
    """A small model with random weights and a real tokenizer."""
    transformers.AutoTokenizer.from_pretrained(TOKENIZERS[kind]).save_pretrained(folder)
    if kind == "xlm-roberta":
        hf_hub_download(TOKENIZERS[kind], "sentencepiece.bpe.model", local_dir=folder)
    config = transformers.AutoConfig.from_pretrained(
        TOKENIZERS[kind],
        hidden_size=16,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=24,
        max_position_embeddings=64 if kind == "bert" else 66,
        num_labels=labels,
    )
    auto = "AutoModelForSequenceClassification" if with_head else "AutoModelForMaskedLM"
    randomise(getattr(transformers, auto).from_config(config)).save_pretrained(folder)


def classify(name, texts):
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(name)
    inputs = tokenizer(texts, padding=True, truncation=True, max_length=64, return_tensors="pt")
    logits = model(**inputs).logits
    return (logits.softmax(-1) if logits.shape[1] > 1 else logits).tolist()


def tokenize(name, sources, targets=None):
    return dict(transformers.AutoTokenizer.from_pretrained(name)(sources, text_target=targets))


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
