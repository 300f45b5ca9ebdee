"""From corpora to batches: cleaning, holding out, shards and the tf.data pipelines."""

from typing import TYPE_CHECKING

from mtm_tf.startup import on_first_use

if TYPE_CHECKING:
    from mtm_tf.data.batches import make_batch
    from mtm_tf.data.labelled import labelled_dataset

__all__ = ["labelled_dataset", "make_batch"]
__getattr__ = on_first_use(__name__, {"labelled_dataset": "labelled", "make_batch": "batches"})
