"""Counts the NTREX lines that a published OPUS-MT tokenizer cuts more than their plain forms.

python benchmarks/opus_tokenizers.py --data=DATA
"""

import shutil
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import tensorflow as tf

from mtm_tf.files import read_json, write_json
from mtm_tf.formats.lines import read_lines
from mtm_tf.pretrained import open_model
from mtm_tf.text import segments
from mtm_tf.text.subwords import Subwords

TEXTS = {"opus-mt-it-en": "ref.ita", "opus-mt-en-eu": "src.eng"}
PLAIN = str.maketrans(
    {**dict.fromkeys("“”„«»", '"'), **dict.fromkeys("‘’", "'"), "–": "-", "—": "-", "…": "..."}
)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    data = parser.parse_args().data
    for name, text in TEXTS.items():
        subwords = subwords_of(data / "marian" / name)
        lines = list(read_lines(data / f"it_en/ntrex/newstest2019-{text}.txt.gz"))
        plain = [line.translate(PLAIN) for line in lines]
        typographic = sum(map(str.__ne__, lines, plain, strict=True))
        more = np.sum(count_segments(lines, subwords) > count_segments(plain, subwords))
        print(f"{name}: {typographic} of {len(lines)} lines are typographic; {more} are cut more.")


def subwords_of(tokenizer: Path) -> Subwords:
    """The weights are not there, so the network's sizes are made up."""
    ids = read_json(tokenizer / "vocab.json")
    sizes = {"layers": 1, "attention_heads": 1, "ffn_dim": 8}
    config = {
        "model_type": "marian",
        "vocab_size": len(ids),
        "d_model": 8,
        **{f"{side}_{key}": size for side in ("encoder", "decoder") for key, size in sizes.items()},
        "activation_function": "swish",
        "scale_embedding": True,
        "decoder_start_token_id": ids["<pad>"],
    }
    with TemporaryDirectory() as folder:
        shutil.copytree(tokenizer, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
        Path(folder).chmod(0o700)
        write_json(Path(folder, "config.json"), config)
        return Subwords(open_model(folder).vocabulary())


def count_segments(lines: list[str], subwords: Subwords) -> np.ndarray:
    _, layout = segments.prepare(tf.constant(lines), subwords, max_tokens=128)
    return np.bincount(layout.text_of_segment(), minlength=len(lines))


if __name__ == "__main__":
    main()
