"""Our XLA path under Keras on JAX, beside transformers on PyTorch, in bfloat16.

    KERAS_BACKEND=jax PYTHONPATH=. python benchmarks/gpu.py

It needs JAX, PyTorch, transformers, Keras, pydantic, PyYAML and wrapt, but not TensorFlow. The
model is the base Transformer with random weights. A batch's lengths differ by a fifth, as in
training. We pad it to one of our fixed shapes, and the peer only to its longest sentence. Every
search runs for as many steps as the longest source has tokens.
"""

import argparse
import os
import time
from collections.abc import Callable
from functools import partial

# PyTorch shares the GPU.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

import jax
import keras
import numpy as np
import torch
import transformers

from mtm_tf.config.schema import RunConfig, preset
from mtm_tf.layers.fixed_shapes import pairs_in_fixed_shape, rounded_up, widened
from mtm_tf.layers.noise import Dropout
from mtm_tf.models import build_model
from mtm_tf.search.batch import BatchSearch
from mtm_tf.search.hypotheses import TokenRules
from mtm_tf.training.losses import token_losses

PAD, START, END, BEAM = 0, 1, 2, 4
Work = Callable[[], object]


class Ours:
    def __init__(self, config: RunConfig) -> None:
        keras.config.set_dtype_policy("mixed_bfloat16")
        self.config, self.model = config, build_model(config.model, config.subwords.size)
        rate, clip = config.training.learning_rate, config.training.clip_norm
        self.optimizer = keras.optimizers.Adam(rate, global_clipnorm=clip)
        self.optimizer.build(self.model.weights)
        self.weights = [each.value for each in self.model.weights]
        self.moments = [each.value for each in self.optimizer.variables]

    def training(self, source: np.ndarray, target: np.ndarray) -> Work:
        batch = pairs_in_fixed_shape(source, source != PAD, target, target != PAD)

        def loss_of(weights: list, batch: tuple, seed: jax.Array) -> jax.Array:
            dropout = Dropout(self.config.model.dropout, seed)
            with self._holding(weights):
                smoothing = self.config.training.label_smoothing
                losses = token_losses(self.model, batch, START, smoothing, dropout)
            return losses.sum() / batch[3].sum()

        @partial(jax.jit, donate_argnums=(0, 1))
        def update(weights: list, moments: list, batch: tuple) -> tuple:
            seed = moments[0].astype("uint32") * np.uint32([1, 1])
            loss, gradients = jax.value_and_grad(loss_of)(weights, batch, seed)
            return loss, *self.optimizer.stateless_apply(moments, gradients, weights)

        def train() -> jax.Array:
            loss, self.weights, self.moments = update(self.weights, self.moments, batch)
            return loss

        return train

    def searching(self, source: np.ndarray, beam: int) -> Work:
        # Like the peer's `min_new_tokens`, banning the end token fixes the length.
        special = np.arange(self.config.subwords.size) <= END
        rules = TokenRules(START, END, special, np.zeros_like(special))
        search = BatchSearch(self.model, rules, self.config.search.replace(beam=beam))
        sentences, length = source.shape
        padded = widened(source, source != PAD, int(rounded_up(length)))
        limits = np.full(sentences, length - 1, "int32")

        @jax.jit
        def tokens(weights: list, *batch: jax.Array) -> jax.Array:
            with self._holding(weights):
                return search(*batch, None, self.model.embedding.output_kernel()).tokens

        return lambda: np.asarray(tokens(self.weights, *padded, limits)).sum()

    def _holding(self, weights: list) -> keras.StatelessScope:
        return keras.StatelessScope(list(zip(self.model.weights, weights, strict=True)))


class Theirs:
    def __init__(self, config: RunConfig) -> None:
        self.config, sizes = config, config.model
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        layout = {"d_model": sizes.width, "vocab_size": config.subwords.size}
        for side in "encoder", "decoder":
            layout[f"{side}_layers"] = getattr(sizes, f"{side}_layers")
            layout[f"{side}_attention_heads"] = sizes.heads
            layout[f"{side}_ffn_dim"] = sizes.feed_forward
        ids = {"pad_token_id": PAD, "eos_token_id": END, "decoder_start_token_id": START}
        marian = transformers.MarianConfig(
            **layout, **ids, activation_function="relu", dropout=sizes.dropout
        )
        self.model = transformers.MarianMTModel(marian).to(self.device)
        self.searcher = transformers.MarianMTModel(marian).to(self.device, torch.bfloat16).eval()
        rate = config.training.learning_rate
        self.optimizer = torch.optim.Adam(self.model.parameters(), rate, fused=True)

    def training(self, source: np.ndarray, target: np.ndarray, compiled: bool = False) -> Work:
        settings, (source, target) = self.config.training, map(self._tensor, (source, target))
        previous = self.model.prepare_decoder_input_ids_from_labels(target)

        def loss_of(source: torch.Tensor, previous: torch.Tensor) -> torch.Tensor:
            with torch.autocast(self.device.type, torch.bfloat16):
                logits = self.model(source, source != PAD, previous, use_cache=False).logits
                return torch.nn.functional.cross_entropy(
                    logits.flatten(0, 1),
                    target.flatten(),
                    ignore_index=PAD,
                    label_smoothing=settings.label_smoothing,
                )

        forward = torch.compile(loss_of, dynamic=False) if compiled else loss_of

        def train() -> torch.Tensor:
            loss = forward(source, previous)
            loss.backward()
            torch.nn.utils.clip_grad_norm_(self.model.parameters(), settings.clip_norm)
            self.optimizer.step()
            self.optimizer.zero_grad()
            return loss.detach()

        return train

    def searching(self, source: np.ndarray, beam: int) -> Work:
        tokens, length = self._tensor(source), source.shape[1]
        options = {"num_beams": beam, "min_new_tokens": length, "max_new_tokens": length}
        return lambda: self.searcher.generate(tokens, attention_mask=tokens != PAD, **options).sum()

    def _tensor(self, tokens: np.ndarray) -> torch.Tensor:
        return torch.tensor(tokens, dtype=torch.long, device=self.device)


def seconds(work: Work, times: int) -> float:
    """For each of that many calls, of which only the last is read back."""
    started = time.perf_counter()
    float([work() for _ in range(times)][-1])
    return (time.perf_counter() - started) / times


def race(name: str, own: Work, peers: dict[str, Work], rounds: int, times: int) -> None:
    works = own, *peers.values()
    compiling = [seconds(work, 1) for work in works]
    ours, *theirs = np.array([[seconds(work, times) for work in works] for _ in range(rounds)]).T
    for peer, taken, first in zip(peers, theirs, compiling[1:], strict=True):
        ratios = taken / ours
        print(
            f"| {name} | {np.median(ours) * 1e3:.1f} | {peer} | {np.median(taken) * 1e3:.1f} "
            f"| {np.median(ratios):.2f} ({ratios.min():.2f} to {ratios.max():.2f}) "
            f"| {compiling[0]:.0f} / {first:.0f} |",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", default="paper", help="tiny, for a check on a CPU")
    parser.add_argument("--length", type=int, default=27, help="of the longest sentence")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--torch_compile", action="store_true", help="adds that peer in training")
    arguments = parser.parse_args()
    config = RunConfig.resolve(preset("transformer", arguments.scale))
    length, rng = arguments.length, np.random.default_rng(0)

    def sentences(count: int) -> np.ndarray:
        lengths = rng.integers(length / 1.2, length + 1, count)
        tokens = rng.integers(END + 1, config.subwords.size, (count, length), dtype="int32")
        return np.where(np.arange(length) < lengths[:, None], tokens, PAD)

    ours, theirs = Ours(config), Theirs(config)
    print(jax.devices()[0].device_kind)
    print("| case | ours, ms | peer | theirs, ms | speed-up | first call, s |")
    pairs = [sentences(config.training.batch_size // length) for _ in range(2)]
    peers = {"transformers": theirs.training(*pairs)}
    if arguments.torch_compile:
        peers["with `torch.compile`"] = theirs.training(*pairs, compiled=True)
    race(
        f"Training step, {len(pairs[0])} pairs", ours.training(*pairs), peers, arguments.rounds, 10
    )
    for beam, count in (BEAM, config.search.batch_size), (1, config.search.batch_size * BEAM):
        texts = sentences(count)
        peers = {"transformers": theirs.searching(texts, beam)}
        race(
            f"Beam {beam}, {count} sentences",
            ours.searching(texts, beam),
            peers,
            arguments.rounds,
            2,
        )


if __name__ == "__main__":
    main()
