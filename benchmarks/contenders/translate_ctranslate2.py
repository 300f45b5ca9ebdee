"""CTranslate2 called directly, on the model that its own converter made."""

from collections.abc import Callable
from pathlib import Path

import ctranslate2
import sentencepiece
from harness import read_job, time_translation
from huggingface_hub import hf_hub_download

job = read_job()
splitter = sentencepiece.SentencePieceProcessor(hf_hub_download(job["model"], "spiece.model"))
# A batch for each thread, as its guide advises for bulk work.
model = ctranslate2.Translator(
    str(Path(job["work"], "theirs")),
    compute_type=job["type"],
    inter_threads=job["threads"],
    intra_threads=1,
)
BATCH_SIZES = {1: 32, 4: 16}  # by beam width


def translator(beam: int) -> Callable:
    def translate(texts: list[str]) -> list[str]:
        sources = splitter.encode([job["prompt"] + text for text in texts], out_type=str)
        longest = max(map(len, splitter.encode(texts)))
        results = model.translate_batch(
            [[*source, "</s>"] for source in sources],
            beam_size=beam,
            max_batch_size=BATCH_SIZES[beam],
            use_vmap=job.get("shortlist", False),
            max_decoding_length=2 * longest + 10,
        )
        return splitter.decode([result.hypotheses[0] for result in results])

    return translate


time_translation(job, "CTranslate2", translator)
