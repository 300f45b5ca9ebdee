"""The search in CTranslate2."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import ctranslate2
import numpy as np

from mtm_tf.config.schema import SearchConfig
from mtm_tf.formats.lines import chunks
from mtm_tf.layers.tensors import IMPOSSIBLE
from mtm_tf.text.subwords import Subwords
from mtm_tf.translation.engines.conversion import convert, token_names

_THREADS = os.cpu_count() or 1
_FEWEST_IN_BATCH = 16


class CTranslate2:
    """Runs a copy of `model` as it is now. No file of it stays on the disk."""

    def __init__(self, model: Any, subwords: Subwords, int8: bool = False) -> None:
        with TemporaryDirectory() as folder:
            convert(model, subwords, Path(folder), int8)
            self._files = {path.name: path.read_bytes() for path in Path(folder).iterdir()}
        self._source_names = np.array(token_names(subwords.source.numbering), object)
        names = token_names(subwords.numbering)
        self._ids = {name: index for index, name in enumerate(names)}
        self._prefix = [] if model.config.token_before_start is None else [names[subwords.start_id]]
        # A batch for each thread is faster than all threads on one batch.
        self._translator = self._load(inter_threads=_THREADS, intra_threads=1)

    def search(
        self,
        config: SearchConfig,
        source: np.ndarray,
        mask: np.ndarray,
        limits: np.ndarray,
        seed: np.ndarray,
    ) -> tuple[np.ndarray, ...]:
        translator = self._translator
        if config.sample:
            # Only a new translator takes a new seed, and only batches in turn repeat their draws.
            ctranslate2.set_random_seed(np.random.default_rng(seed).integers(2**31))
            translator = self._load(intra_threads=_THREADS)
        shape = len(limits), config.n_best
        tokens = np.zeros((*shape, limits.max(initial=0)), np.int32)
        lengths, scores = np.zeros(shape, np.int32), np.full(shape, IMPOSSIBLE, np.float32)
        # Longest first, and in enough batches, so that the threads finish together.
        share = len(limits) if config.sample else len(limits) // (4 * _THREADS)
        size = min(config.batch_size, max(share, _FEWEST_IN_BATCH))
        pending: dict[int, Any] = {}
        for rows in chunks(np.argsort(-limits, kind="stable"), size):
            results = translator.translate_batch(
                # It adds the end token itself.
                [self._source_names[source[row][mask[row]][:-1]].tolist() for row in rows],
                [self._prefix] * len(rows) if self._prefix else None,
                max_decoding_length=limits[rows].max() + len(self._prefix),
                min_decoding_length=1 + len(self._prefix),
                asynchronous=True,
                **_options(config),
            )
            pending |= dict(zip(rows, results, strict=True))
        for row, waiting in pending.items():
            for rank, (score, names) in enumerate(
                _ranked(waiting.result(), len(self._prefix), config)
            ):
                ids = [self._ids[name] for name in names[: limits[row]]]
                tokens[row, rank, : len(ids)], lengths[row, rank] = ids, len(ids)
                scores[row, rank] = score
        return tokens, lengths, scores

    def _load(self, **threads: int) -> ctranslate2.Translator:
        return ctranslate2.Translator("", files=dict(self._files), **threads)


def _options(config: SearchConfig) -> dict[str, Any]:
    # With a length penalty, it would stop at the first few translations to end, good or not.
    options = {"length_penalty": 0, "max_input_length": 0, "return_scores": True}
    if config.sample:
        return options | {
            "beam_size": 1,
            "num_hypotheses": config.n_best,
            "sampling_topk": config.top_k or 0,
            "sampling_topp": config.top_p,
            "sampling_temperature": config.temperature,
        }
    return options | {"beam_size": config.beam, "num_hypotheses": config.beam}


def _ranked(result: Any, prefix: int, config: SearchConfig) -> list[tuple[float, list[str]]]:
    """The best translations' scores and tokens, with our length penalty."""
    found = list(zip(result.scores, (each[prefix:] for each in result.hypotheses), strict=True))
    if config.sample or config.beam == 1:
        return found
    scored = [(total / (len(names) + 1) ** config.length_penalty, names) for total, names in found]
    return sorted(scored, reverse=True)[: config.n_best]
