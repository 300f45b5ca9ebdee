"""A network's search for one batch, from the source's tokens on."""

from dataclasses import dataclass
from functools import partial

from keras import ops

from mtm_tf.config.schema import SearchConfig
from mtm_tf.layers.kernels import shapes_are_fixed
from mtm_tf.layers.tensors import Tensor
from mtm_tf.models.seq2seq import Seq2Seq
from mtm_tf.search.hints import Hints, hinted
from mtm_tf.search.hypotheses import Hypotheses, TokenRules
from mtm_tf.search.loop import STEPS_BETWEEN_TESTS, StepFunction, search

# Short sources need room beyond any ratio: an abbreviation may become a phrase.
_EXTRA_TOKENS = 10


def length_limits(source_lengths: Tensor, config: SearchConfig) -> Tensor:
    """The most tokens in the translations of sources of those lengths."""
    scaled = config.max_length_ratio * ops.cast(source_lengths, "float32")
    return ops.cast(scaled, "int32") + _EXTRA_TOKENS


@dataclass(frozen=True, eq=False)
class BatchSearch:
    model: Seq2Seq
    rules: TokenRules
    config: SearchConfig

    def __call__(
        self,
        source: Tensor,
        mask: Tensor,
        limits: Tensor,
        seed: Tensor,
        kernel: Tensor,
        hints: Hints | None = None,
    ) -> Hypotheses:
        """`kernel` is the embedding's `output_kernel`, which serves many batches."""
        longest = room = None
        if shapes_are_fixed():
            longest = self._longest(ops.shape(mask)[1])
            room = (longest + STEPS_BETWEEN_TESTS) * (1 if self.config.sample else self.config.beam)
        encoded = self.model.encode(source, mask)
        step: StepFunction = partial(self.model.step, kernel=kernel)
        state = self.model.initial_state(encoded, room)
        if hints:
            step, state = hinted(step, state, hints)
        return search(step, encoded, state, mask, limits, self.rules, self.config, seed, longest)

    def _longest(self, length: Tensor) -> Tensor:
        if isinstance(length, int):
            return int(self.config.max_length_ratio * length) + _EXTRA_TOKENS
        return length_limits(length, self.config)
