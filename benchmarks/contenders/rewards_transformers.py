"""transformers' classifier, on length-sorted batches."""

import torch
from harness import read_job, time_rewards
from transformers_parts import TOOL, load_scorer

job = read_job()
torch.set_num_threads(job["threads"])
score, _ = load_scorer(job["classifier"])
time_rewards(job, TOOL, score)
