"""MO-Reinforce with transformers. Like ours, it scores distinct candidates in length-sorted
batches, learns from the best candidate alone, and leaves the embeddings frozen."""

import torch
import transformers
from harness import read_job, time_policy

job = read_job()
policy, k = job["policy"], job["policy"]["samples"]
torch.set_num_threads(job["threads"])
torch.manual_seed(0)
tokenizer = transformers.AutoTokenizer.from_pretrained(job["translator"])
model = transformers.AutoModelForSeq2SeqLM.from_pretrained(job["translator"]).eval()
reader = transformers.AutoTokenizer.from_pretrained(job["classifier"])
classifier = transformers.AutoModelForSequenceClassification.from_pretrained(job["classifier"])
model.shared.requires_grad_(False)
model.lm_head.requires_grad_(False)
weights = [weight for weight in model.parameters() if weight.requires_grad]
optimizer = torch.optim.Adam(weights, policy["learning_rate"], (0.9, 0.98), fused=True)
prompt_tokens = len(tokenizer(job["prompt"].strip()).input_ids)


class OwnLimits(transformers.StoppingCriteria):
    """Our limit on each sample's length. `max_new_tokens` would give all the longest one."""

    def __init__(self, limits: torch.Tensor) -> None:
        self.limits = limits

    def __call__(self, input_ids: torch.Tensor, scores: object, **_: object) -> torch.Tensor:
        return input_ids.shape[1] > self.limits


def probabilities(texts: list[str]) -> dict[str, torch.Tensor]:
    distinct, found = sorted(set(texts), key=len), {}
    for first in range(0, len(distinct), 16):
        batch = distinct[first : first + 16]
        inputs = reader(batch, padding=True, truncation=True, return_tensors="pt")
        logits = classifier(inputs.input_ids, inputs.attention_mask).logits
        found |= zip(batch, logits.softmax(-1), strict=True)
    return found


def step(texts: list[str], labels: list[str]) -> dict[str, float]:
    source = tokenizer([job["prompt"] + text for text in texts], padding=True, return_tensors="pt")
    limits = (2 * (source.attention_mask.sum(1) - prompt_tokens) + 10).repeat_interleave(k)
    with torch.inference_mode():
        samples = model.generate(
            **source,
            do_sample=True,
            top_k=0,
            num_return_sequences=k,
            max_new_tokens=int(limits.max()),
            stopping_criteria=[OwnLimits(limits)],
        )[:, 1:]
        outputs = tokenizer.batch_decode(samples, skip_special_tokens=True)
        scores = probabilities(outputs)
    gold = [classifier.config.label2id[label] for label in labels]
    rewards = torch.tensor([scores[text][gold[i // k]] for i, text in enumerate(outputs)])
    reward, best = rewards.view(-1, k).max(1)
    target = samples.view(len(texts), k, -1)[torch.arange(len(texts)), best]
    target = target[:, : int((target != tokenizer.pad_token_id).sum(1).max())]
    previous = model.prepare_decoder_input_ids_from_labels(target)
    logits = model(**source, decoder_input_ids=previous, use_cache=False).logits
    losses = torch.nn.functional.cross_entropy(
        logits.flatten(0, 1),
        target.flatten(),
        ignore_index=tokenizer.pad_token_id,
        reduction="none",
    )
    (reward * losses.view(len(texts), -1).sum(1)).mean().backward()
    torch.nn.utils.clip_grad_norm_(weights, policy["clip_norm"], foreach=True)
    optimizer.step()
    optimizer.zero_grad()
    length = (samples != tokenizer.pad_token_id).sum() / len(samples)
    return {"length": length.item(), "reward": rewards.mean().item()}


time_policy(job, f"transformers {transformers.__version__}", step)
