"""MO-Reinforce with transformers. Like ours, it scores distinct candidates in length-sorted
batches, learns from the best candidate alone, and leaves the embeddings frozen."""

from copy import deepcopy

import torch
from harness import read_job, time_policy
from transformers_parts import TOOL, Generator, for_inference, load_scorer

job = read_job()
policy, k = job["policy"], job["policy"]["samples"]
torch.set_num_threads(job["threads"])
torch.manual_seed(0)
generator = Generator(job["translator"], job["prompt"])
model, pad = generator.model, generator.tokenizer.pad_token_id
score, label_ids = load_scorer(job["classifier"])
model.shared.requires_grad_(False)
model.lm_head.requires_grad_(False)
weights = [weight for weight in model.parameters() if weight.requires_grad]
optimizer = torch.optim.Adam(weights, policy["learning_rate"], (0.9, 0.98), fused=True)


def step(texts: list[str], labels: list[str]) -> float:
    source = generator.encode(texts)
    # Packing a copy of the new weights costs less than it saves.
    generator.model = for_inference(deepcopy(model))
    samples = generator.generate(source, do_sample=True, top_k=0, num_return_sequences=k)
    scores = enumerate(score(generator.decode(samples)))
    rewards = torch.tensor([row[label_ids[labels[index // k]]] for index, row in scores])
    reward, best = rewards.view(-1, k).max(1)
    target = samples.view(len(texts), k, -1)[torch.arange(len(texts)), best]
    target = target[:, : int((target != pad).sum(1).max())]
    previous = model.prepare_decoder_input_ids_from_labels(target)
    logits = model(**source, decoder_input_ids=previous, use_cache=False).logits
    losses = torch.nn.functional.cross_entropy(
        logits.flatten(0, 1), target.flatten(), ignore_index=pad, reduction="none"
    )
    (reward * losses.view(len(texts), -1).sum(1)).mean().backward()
    torch.nn.utils.clip_grad_norm_(weights, policy["clip_norm"], foreach=True)
    optimizer.step()
    optimizer.zero_grad()
    return (samples != pad).sum().item() / len(samples)


time_policy(job, TOOL, step)
