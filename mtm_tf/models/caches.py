"""The keys and values of a Transformer's earlier steps, which a search never has to move.

Each step writes a column for each of a sentence's hypotheses. All of them attend over all the
sentence's columns, and a bias, which is small enough to reorder, hides all but their ancestors.
"""

from keras import ops, tree

from mtm_tf.layers.attention import KeysValues, Place
from mtm_tf.layers.kernels import shapes_are_fixed
from mtm_tf.layers.tensors import IMPOSSIBLE, Tensor
from mtm_tf.models.seq2seq import State

# Growing copies the caches, and unused columns cost attention.
_STEPS_OF_GROWTH = 4


def empty_caches(like: tuple[KeysValues, ...], room: Tensor | None) -> State:
    """The state whose `own` is that bias, `[R, columns]`, and whose `shared` are the caches."""
    sentences, heads, length, depth = ops.shape(like[0].keys)
    # A literal 0 would fix the number in the graph, and the caches must be free to grow.
    columns = 0 * length if room is None else room
    empty = ops.zeros((sentences, heads, columns, depth), dtype=like[0].keys.dtype)
    hidden = ops.zeros((sentences, columns), dtype="float32") + IMPOSSIBLE
    return State(hidden, (KeysValues(empty, empty),) * len(like))


def opened_at(place: Place, state: State) -> State:
    """With room for the step's columns, and each hypothesis able to see its own."""
    ancestry, caches = state
    if not shapes_are_fixed():
        is_full = place.column + place.width > ops.shape(ancestry)[1]
        more = ops.where(is_full, _STEPS_OF_GROWTH * place.width, 0)
        ancestry = ops.pad(ancestry, [[0, 0], [0, more]], constant_values=IMPOSSIBLE)
        caches = tree.map_structure(lambda cache: _with_more_columns(cache, more), caches)
    rows, columns = ops.shape(ancestry)
    own = place.column + ops.arange(rows) % place.width
    return State(ops.where(ops.equal(own[:, None], ops.arange(columns)), 0.0, ancestry), caches)


def _with_more_columns(cache: Tensor, more: Tensor) -> Tensor:
    return ops.pad(cache, [[0, 0], [0, 0], [0, more], [0, 0]])
