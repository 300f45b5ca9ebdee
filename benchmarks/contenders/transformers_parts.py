"""What the transformers contenders share."""

from collections.abc import Callable

import torch
import transformers
from harness import in_sorted_batches
from torch.utils.mkldnn import MkldnnLinear

TOOL = "transformers"


def for_inference(model: torch.nn.Module) -> torch.nn.Module:
    """With packed oneDNN weights, which beat PyTorch's default products on AMD processors."""
    for module in list(model.modules()):
        for name, child in module.named_children():
            if isinstance(child, torch.nn.Linear):
                setattr(module, name, MkldnnLinear(child, torch.float32))
    return model


class OwnLimits(transformers.StoppingCriteria):
    """Our limit on each output's length. `max_new_tokens` would give all the longest one."""

    def __init__(self, limits: torch.Tensor) -> None:
        self.limits = limits

    def __call__(self, input_ids: torch.Tensor, scores: object, **_: object) -> torch.Tensor:
        return input_ids.shape[1] > self.limits.repeat_interleave(
            len(input_ids) // len(self.limits)
        )


class Generator:
    def __init__(self, name: str, prompt: str) -> None:
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        self.model = transformers.AutoModelForSeq2SeqLM.from_pretrained(name).eval()
        self.prompt = prompt

    def encode(self, texts: list[str]) -> transformers.BatchEncoding:
        return self.tokenizer([self.prompt + t for t in texts], padding=True, return_tensors="pt")

    @torch.inference_mode()
    def generate(self, source: transformers.BatchEncoding, **options: object) -> torch.Tensor:
        prompt_tokens = len(self.tokenizer(self.prompt.strip()).input_ids)
        limits = 2 * (source.attention_mask.sum(1) - prompt_tokens) + 10
        return self.model.generate(
            **source,
            max_new_tokens=int(limits.max()),
            stopping_criteria=[OwnLimits(limits)],
            **options,
        )[:, 1:]

    def decode(self, tokens: torch.Tensor) -> list[str]:
        return self.tokenizer.batch_decode(tokens, skip_special_tokens=True)


def load_scorer(folder: str) -> tuple[Callable[[list[str]], list], dict[str, int]]:
    """A function from texts to their probabilities, and each label's place among those."""
    reader = transformers.AutoTokenizer.from_pretrained(folder)
    model = for_inference(transformers.AutoModelForSequenceClassification.from_pretrained(folder))

    @torch.inference_mode()
    def score_batch(texts: list[str]) -> list:
        inputs = reader(texts, padding=True, truncation=True, return_tensors="pt")
        return model(inputs.input_ids, inputs.attention_mask).logits.softmax(-1).tolist()

    def score(texts: list[str]) -> list:
        return in_sorted_batches(score_batch, texts, 16, lambda text: len(reader.tokenize(text)))

    return score, model.config.label2id
