"""The one decoding loop. It knows a step function and its state, and no architecture."""

from collections.abc import Callable
from typing import Any, NamedTuple

from keras import ops, tree

from mtm_tf.config.schema import SearchConfig
from mtm_tf.layers.kernels import shapes_are_fixed, take
from mtm_tf.layers.tensors import Tensor
from mtm_tf.models.seq2seq import State, Step
from mtm_tf.search.beam import Beam
from mtm_tf.search.hypotheses import Hypotheses, Strategy, TokenRules
from mtm_tf.search.sampling import Greedy, Sampling

# Dropping sentences copies the whole state, so it waits until this share of them is done.
_DROP_AT_SHARE = 0.125
# To ask whether a search is over, the host must wait for the device.
STEPS_BETWEEN_TESTS = 4

type StepFunction = Callable[[Tensor, Tensor, State, Any], Step]


class _Rows(NamedTuple):
    """Everything that has one row per hypothesis."""

    ids: Tensor
    limits: Tensor
    previous: Tensor
    own: Any
    progress: Any


class _Search(NamedTuple):
    position: Tensor
    rows: _Rows
    shared: Any


def search(
    step: StepFunction,
    encoded: Any,
    state: State,
    source_mask: Tensor,
    limits: Tensor,
    rules: TokenRules,
    config: SearchConfig,
    seed: Tensor,
    longest: Tensor | None = None,
) -> Hypotheses:
    """Finds `config.n_best` translations of each sentence, as tensors `[B, n_best, ...]`.

    `encoded`, `state`, `source_mask` and `limits` (the most tokens in a translation) have a row per
    sentence. `seed`, two integers, matters only to sampling. XLA needs a bound on the limits,
    `longest`, that follows from shapes alone.
    """
    strategy = _strategy(config, rules.end_id, seed)
    width = strategy.width

    def advance(now: _Search, encoded: Any) -> _Search:
        position, rows, shared = now
        log_probs, attention, state = step(
            rows.previous, position, State(rows.own, shared), encoded
        )
        log_probs = rules.apply(log_probs, rows.previous, position, rows.limits)
        progress, tokens, parents = strategy.advance(rows.progress, log_probs, attention, position)
        own = state.own if parents is None else _take(state.own, parents)
        return _Search(
            position + 1, _Rows(rows.ids, rows.limits, tokens, own, progress), state.shared
        )

    copies = config.n_best if config.sample else width
    ids = ops.arange(ops.shape(limits)[0] * copies)
    own, source_mask, limits = _take((state.own, source_mask, limits), ids // copies)
    shared = state.shared
    if copies > width:
        # A sentence's samples differ so much in length that each is better off leaving alone.
        encoded, shared = _take((encoded, shared), ids // copies)
    progress = strategy.start(source_mask, ops.max(limits) if longest is None else longest)
    rows = _Rows(ids, limits, ops.zeros_like(ids) + rules.start_id, own, progress)
    run = _run_all_to_the_end if shapes_are_fixed() else _run_and_drop
    found = run(advance, _Search(ops.convert_to_tensor(0), rows, shared), encoded, width)
    return _take(found, ops.reshape(ids, [-1, copies])[:, : config.n_best])


def _run_and_drop(advance: Callable, start: _Search, encoded: Any, width: int) -> Hypotheses:
    """Sentences leave the batch as they end."""

    def few_are_done(now: _Search) -> Tensor:
        return ops.mean(ops.cast(_sentences_done(now, width), "float32")) < _DROP_AT_SHARE

    def until_some_are_done(now: _Search, encoded: Any, found: Hypotheses) -> tuple:
        (now,) = ops.while_loop(few_are_done, lambda now: (advance(now, encoded),), (now,))
        found = tree.map_structure(
            lambda old, new: ops.scatter_update(old, now.rows.ids[:, None], new),
            found,
            now.rows.progress.found,
        )
        left = ops.nonzero(~_sentences_done(now, width))[0]
        their_rows = ops.reshape(left[:, None] * width + ops.arange(width), [-1])
        now = _Search(now.position, _take(now.rows, their_rows), _take(now.shared, left))
        return now, _take(encoded, left), found

    return ops.while_loop(
        lambda now, _encoded, _found: ops.shape(now.rows.ids)[0] > 0,
        until_some_are_done,
        (start, encoded, start.rows.progress.found),
    )[2]


def _run_all_to_the_end(advance: Callable, start: _Search, encoded: Any, width: int) -> Hypotheses:
    def a_few_steps(now: _Search) -> tuple[_Search]:
        return (ops.fori_loop(0, STEPS_BETWEEN_TESTS, lambda _, now: advance(now, encoded), now),)

    (end,) = ops.while_loop(
        lambda now: ~ops.all(_sentences_done(now, width)), a_few_steps, (start,)
    )
    return end.rows.progress.found


def _sentences_done(now: _Search, width: int) -> Tensor:
    # The limit also ends a search whose scores are NaN.
    done = now.rows.progress.done | (now.position > now.rows.limits)
    return ops.all(ops.reshape(done, [-1, width]), axis=1)


def _strategy(config: SearchConfig, end_id: int, seed: Tensor) -> Strategy:
    if config.sample:
        return Sampling(end_id, config, seed)
    return Beam(end_id, config) if config.beam > 1 else Greedy(end_id)


def _take(nest: Any, rows: Tensor) -> Any:
    return tree.map_structure(lambda tensor: take(tensor, rows), nest)
