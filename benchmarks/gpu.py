"""Our layers, loss and beam under Keras on JAX/XLA, beside transformers on PyTorch, in bfloat16.

    KERAS_BACKEND=jax PYTHONPATH=. python benchmarks/gpu.py

It needs JAX, PyTorch, transformers, Keras, pydantic and PyYAML, but not TensorFlow. The model is
the base Transformer with random weights. XLA needs fixed shapes, so all sentences have one length
and every search runs for that many steps.
"""

import argparse
import os
import time
from collections.abc import Callable
from functools import partial
from statistics import median

# PyTorch shares the GPU.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

import jax
import keras
import numpy as np
import torch
import transformers

from mtm_tf.config.schema import RunConfig, preset
from mtm_tf.layers.noise import Dropout
from mtm_tf.models import build_model
from mtm_tf.search.beam import Beam
from mtm_tf.search.hypotheses import TokenRules
from mtm_tf.training.losses import token_losses

PAD, START, END, LENGTH, BEAM = 0, 1, 2, 25, 4
Work = Callable[[], object]


def ours(config: RunConfig, pairs: np.ndarray, texts: np.ndarray) -> tuple[Work, Work]:
    keras.config.set_dtype_policy("mixed_bfloat16")
    model, training = build_model(config.model, config.subwords.size), config.training
    optimizer = keras.optimizers.Adam(training.learning_rate, global_clipnorm=training.clip_norm)
    optimizer.build(model.weights)
    state = [[each.value for each in group] for group in (model.weights, optimizer.variables)]

    def holding(weights: list) -> keras.StatelessScope:
        return keras.StatelessScope(list(zip(model.weights, weights, strict=True)))

    def loss_of(weights: list, pairs: jax.Array, seed: jax.Array) -> jax.Array:
        mask, dropout = np.ones(pairs.shape[1:], bool), Dropout(config.model.dropout, seed)
        with holding(weights):
            batch = pairs[0], mask, pairs[1], mask
            return token_losses(model, batch, START, training.label_smoothing, dropout).mean()

    @partial(jax.jit, donate_argnums=(0, 1))
    def update(weights: list, moments: list, pairs: jax.Array) -> tuple:
        seed = moments[0].astype("uint32") * np.uint32([1, 1])
        loss, gradients = jax.value_and_grad(loss_of)(weights, pairs, seed)
        return loss, *optimizer.stateless_apply(moments, gradients, weights)

    def train() -> float:
        loss, *state[:] = update(*state, pairs)
        return float(loss)

    # Like the peer's `min_new_tokens`, banning the end token fixes the length.
    special = np.arange(config.subwords.size) <= END
    rules = TokenRules(START, END, special, np.zeros_like(special))
    beam = Beam(END, config.search.replace(beam=BEAM))
    sentence = np.arange(len(texts) * BEAM) // BEAM
    mask, limits = np.ones(texts.shape, bool), np.full(len(sentence), LENGTH)

    @jax.jit
    def begin(weights: list, texts: jax.Array) -> tuple:
        with holding(weights):
            encoded = model.encode(texts, mask)
            cache = jax.tree.map(lambda each: each[sentence], model.initial_state(encoded))
        return encoded, cache, beam.start(mask[sentence], LENGTH), np.full(len(sentence), START)

    # The cache grows, so each position is compiled once.
    @partial(jax.jit, static_argnums=0)
    def advance(position: int, weights: list, encoded: tuple, *rows: object) -> list:
        cache, progress, previous = rows
        with holding(weights):
            log_probs, attention, cache = model.step(previous, np.int32(position), cache, encoded)
        log_probs = rules.apply(log_probs, previous, position, limits)
        progress, tokens, parents = beam.advance(progress, log_probs, attention, position)
        return [jax.tree.map(lambda each: each[parents], cache), progress, tokens]

    def search() -> np.ndarray:
        encoded, *rows = begin(state[0], texts)
        for position in range(LENGTH):
            rows = advance(position, state[0], encoded, *rows)
        return np.asarray(rows[1].prefixes)

    return train, search


def theirs(config: RunConfig, pairs: np.ndarray, texts: np.ndarray) -> tuple[Work, Work]:
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    sizes, training = config.model, config.training
    layout = {"d_model": sizes.width, "vocab_size": config.subwords.size, "dropout": sizes.dropout}
    for side in "encoder", "decoder":
        layout[f"{side}_layers"] = getattr(sizes, f"{side}_layers")
        layout |= {f"{side}_attention_heads": sizes.heads, f"{side}_ffn_dim": sizes.feed_forward}
    ids = {"pad_token_id": PAD, "eos_token_id": END, "decoder_start_token_id": START}
    marian = transformers.MarianConfig(**layout, **ids, activation_function="relu")
    model = transformers.MarianMTModel(marian).to(device)
    searcher = transformers.MarianMTModel(marian).to(device, torch.bfloat16).eval()
    optimizer = torch.optim.Adam(model.parameters(), training.learning_rate, fused=True)

    def train() -> float:
        source, target = torch.tensor(pairs, dtype=torch.long, device=device)
        previous = model.prepare_decoder_input_ids_from_labels(target)
        with torch.autocast(device.type, torch.bfloat16):
            logits = model(source, decoder_input_ids=previous, use_cache=False).logits
            loss = torch.nn.functional.cross_entropy(
                logits.flatten(0, 1), target.flatten(), label_smoothing=training.label_smoothing
            )
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), training.clip_norm)
        optimizer.step()
        optimizer.zero_grad()
        return loss.item()

    def search() -> np.ndarray:
        source = torch.tensor(texts, dtype=torch.long, device=device)
        options = {"num_beams": BEAM, "min_new_tokens": LENGTH, "max_new_tokens": LENGTH}
        return searcher.generate(source, **options).cpu().numpy()

    return train, search


def seconds(work: Work) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", default="paper", help="tiny, for a check on a CPU")
    parser.add_argument("--repeats", type=int, default=10)
    arguments = parser.parse_args()
    config = RunConfig.resolve(preset("transformer", arguments.scale))
    draw = partial(np.random.default_rng(0).integers, END + 1, config.subwords.size, dtype="int32")
    pairs = draw((2, config.training.batch_size // LENGTH, LENGTH))
    texts = draw((config.search.batch_size, LENGTH))

    trains, searches = zip(ours(config, pairs, texts), theirs(config, pairs, texts), strict=True)
    print(f"{jax.devices()[0].device_kind}; first losses:", *(f"{t():.2f}" for t in trains))
    for name, works in ("training step", trains), (f"beam {BEAM}", searches):
        # The first turn compiles.
        _, *turns = ([seconds(work) for work in works] for _ in range(arguments.repeats + 1))
        own, peer = map(median, zip(*turns, strict=True))
        print(f"{name}: {own * 1e3:.1f} ms, transformers {peer * 1e3:.1f} ms, {peer / own:.2f}x")


if __name__ == "__main__":
    main()
