import numpy as np
import tensorflow as tf

from mtm_tf.data.batches import make_batch


def assert_same_log_probs(translator, reference, name, batch):
    source, mask, target, real = (tensor.numpy() for tensor in batch)
    previous = np.pad(
        target[:, :-1], [(0, 0), (1, 0)], constant_values=translator.subwords.start_id
    )
    before = translator.card.model.token_before_start
    if before is None:
        theirs = np.array(reference.log_probs(name, source, mask, previous))
    else:
        longer = np.pad(previous, [(0, 0), (1, 0)], constant_values=before)
        theirs = np.array(reference.log_probs(name, source, mask, longer))[:, 1:]
    ours = translator.model((source, mask, previous)).numpy()
    np.testing.assert_allclose(ours[real], theirs[real], atol=1e-4, rtol=0)


def batch_of(translator, sources, targets):
    return make_batch(tf.constant(sources), tf.constant(targets), translator.subwords)


def rows(tokens, mask):
    return tf.ragged.boolean_mask(tokens, mask).to_list()
