"""transformers' `generate`, on length-sorted batches."""

from collections.abc import Callable

import torch
from harness import in_sorted_batches, read_job, time_translation
from transformers_parts import TOOL, Generator, for_inference

job = read_job()
torch.set_num_threads(job["threads"])
generator = Generator(job["model"], job["prompt"])
for_inference(generator.model)
# By beam width. Finished sentences stay in its batches, so large ones waste work.
BATCH_SIZES = {1: 16, 4: 8}


def translator(beam: int) -> Callable:
    def translate(texts: list[str]) -> list[str]:
        return generator.decode(generator.generate(generator.encode(texts), num_beams=beam))

    return lambda texts: in_sorted_batches(
        translate, texts, BATCH_SIZES[beam], lambda text: len(generator.tokenizer.tokenize(text))
    )


time_translation(job, TOOL, translator)
