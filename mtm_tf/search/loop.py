"""The one decoding loop. It knows a step function and its state, and no architecture."""

from collections.abc import Callable
from typing import Any, NamedTuple

from keras import ops, tree

from mtm_tf.config.schema import SearchConfig
from mtm_tf.layers.kernels import take
from mtm_tf.layers.tensors import Tensor
from mtm_tf.models.seq2seq import Step
from mtm_tf.search.beam import Beam
from mtm_tf.search.hypotheses import Hypotheses, Strategy, TokenRules
from mtm_tf.search.sampling import Greedy, Sampling

# Dropping sentences copies the whole state, so it waits until this share of them is done.
_DROP_AT_SHARE = 0.125


class _Rows(NamedTuple):
    """Everything that has one row per hypothesis."""

    ids: Tensor
    limits: Tensor
    previous: Tensor
    state: Any
    progress: Any


def search(
    step: Callable[[Tensor, Tensor, Any, Any], Step],
    encoded: Any,
    state: Any,
    source_mask: Tensor,
    limits: Tensor,
    rules: TokenRules,
    config: SearchConfig,
    seed: Tensor,
) -> Hypotheses:
    """Finds `config.n_best` translations of each sentence, as tensors `[B, n_best, ...]`.

    `encoded`, `state`, `source_mask` and `limits` (the most tokens in a translation) have a row per
    sentence. `seed`, two integers, matters only to sampling.
    """
    strategy = _strategy(config, rules.end_id, seed)
    width = strategy.width

    def step_until_some_are_done(position: Tensor, rows: _Rows, encoded: Any) -> tuple:
        def few_are_done(position: Tensor, rows: _Rows) -> Tensor:
            return ops.mean(ops.cast(sentences_done(position, rows), "float32")) < _DROP_AT_SHARE

        def advance(position: Tensor, rows: _Rows) -> tuple[Tensor, _Rows]:
            log_probs, attention, state = step(rows.previous, position, rows.state, encoded)
            log_probs = rules.apply(log_probs, rows.previous, position, rows.limits)
            progress, tokens, parents = strategy.advance(
                rows.progress, log_probs, attention, position
            )
            state = state if parents is None else _take(state, parents)
            return position + 1, _Rows(rows.ids, rows.limits, tokens, state, progress)

        return ops.while_loop(few_are_done, advance, (position, rows))

    def sentences_done(position: Tensor, rows: _Rows) -> Tensor:
        # The limit also ends a search whose scores are NaN.
        done = rows.progress.done | (position > rows.limits)
        return ops.all(ops.reshape(done, [-1, width]), axis=1)

    def run_and_drop(position: Tensor, rows: _Rows, encoded: Any, found: Hypotheses) -> tuple:
        position, rows = step_until_some_are_done(position, rows, encoded)
        found = tree.map_structure(
            lambda old, new: ops.scatter_update(old, rows.ids[:, None], new),
            found,
            rows.progress.found,
        )
        left = ops.nonzero(~sentences_done(position, rows))[0]
        their_rows = ops.reshape(left[:, None] * width + ops.arange(width), [-1])
        return position, _take(rows, their_rows), _take(encoded, left), found

    copies = config.n_best if config.sample else width
    ids = ops.arange(ops.shape(limits)[0] * copies)
    state, source_mask, limits = _take((state, source_mask, limits), ids // copies)
    if copies > width:
        # A sentence's samples differ so much in length that each is better off leaving alone.
        encoded = _take(encoded, ids // copies)
    progress = strategy.start(source_mask, ops.max(limits))
    rows = _Rows(ids, limits, ops.zeros_like(ids) + rules.start_id, state, progress)
    *_, found = ops.while_loop(
        lambda _position, rows, _encoded, _found: ops.shape(rows.ids)[0] > 0,
        run_and_drop,
        (ops.convert_to_tensor(0), rows, encoded, progress.found),
    )
    return _take(found, ops.reshape(ids, [-1, copies])[:, : config.n_best])


def _strategy(config: SearchConfig, end_id: int, seed: Tensor) -> Strategy:
    if config.sample:
        return Sampling(end_id, config, seed)
    return Beam(end_id, config) if config.beam > 1 else Greedy(end_id)


def _take(nest: Any, rows: Tensor) -> Any:
    return tree.map_structure(lambda tensor: take(tensor, rows), nest)
