"""From corpora to batches: cleaning, holding out, shards and the tf.data pipelines."""
