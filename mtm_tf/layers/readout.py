"""From the decoder's output to the probability of the next token."""

from typing import NamedTuple

from keras import ops

from mtm_tf.layers.embedding import SharedEmbedding
from mtm_tf.layers.tensors import Tensor

# Keeps the logarithm finite where a probability underflows.
_TINY = 1e-30


class Pointer(NamedTuple):
    """A second way to give a token: copying the attended source token (See et al. 2017)."""

    gate: Tensor  # [N, 1]: the logit of copying
    attention: Tensor  # [N, S]
    source: Tensor  # [N, S] tokens

    def split(self) -> tuple[Tensor, Tensor]:
        """The probability of generating, `[N, 1]`, and of copying each position, `[N, S]`."""
        gate = ops.cast(self.gate, "float32")
        return ops.sigmoid(-gate), ops.sigmoid(gate) * ops.cast(self.attention, "float32")


class Readout(NamedTuple):
    hidden: Tensor  # [N, D]
    pointer: Pointer | None = None

    def log_probs(self, embedding: SharedEmbedding, kernel: Tensor | None = None) -> Tensor:
        """Of every token, `[N, V]`."""
        logits = embedding.logits(self.hidden, kernel)
        if self.pointer is None:
            return ops.log_softmax(logits)
        generate, copy = self.pointer.split()
        source = self.pointer.source
        rows = ops.zeros_like(source) + ops.arange(ops.shape(source)[0])[:, None]
        places = ops.reshape(ops.stack([rows, source], axis=-1), [-1, 2])
        probs = generate * ops.softmax(logits)
        probs = ops.scatter_update(probs, places, ops.reshape(copy, [-1]), reduction="add")
        return ops.log(probs + _TINY)

    def cross_entropy(self, embedding: SharedEmbedding, gold: Tensor, smoothing: float) -> Tensor:
        """Of the tokens `gold`, `[N]`, with a single pass over the logits."""
        logits = embedding.logits(self.hidden)
        losses = generating = ops.sparse_categorical_crossentropy(gold, logits, from_logits=True)
        if self.pointer is not None:
            generate, copy = self.pointer.split()
            copied = ops.sum(ops.where(ops.equal(self.pointer.source, gold[:, None]), copy, 0.0), 1)
            losses = -ops.log(generate[:, 0] * ops.exp(-generating) + copied + _TINY)
        if not smoothing:
            return losses
        uniform = generating + embedding.logit_above_mean(self.hidden, gold)
        return (1 - smoothing) * losses + smoothing * uniform
