"""What our layers and networks share: naming and seeding their parts."""

import zlib
from collections.abc import Iterator
from typing import Any

import keras
from keras import ops

from mtm_tf.layers.tensors import Tensor

serializable = keras.saving.register_keras_serializable("mtm_tf")


class Component(keras.layers.Layer):
    """The names of its weights and sublayers are part of the stored format. Never change one."""

    def __init__(self, seed: int | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.seed = seed

    def seed_for(self, name: str) -> int | None:
        """A part's own seed, so that no global random state is needed."""
        return None if self.seed is None else zlib.crc32(f"{self.seed}/{name}".encode()) % 2**31

    def sublayer(self, name: str) -> dict[str, Any]:
        """The keyword arguments of the sublayer `name`."""
        return {
            "name": name,
            "dtype": self.dtype_policy.name,
            "trainable": self.trainable,
            "seed": self.seed_for(name),
        }

    def add_matrix(self, name: str, shape: tuple[int | None, int]) -> keras.Variable:
        initializer = keras.initializers.GlorotUniform(self.seed_for(name))
        return self.add_weight(shape, initializer, name=name)

    def cast(self, weight: keras.Variable) -> Tensor:
        """A weight in the precision of the computation, which Keras gives only inside `call`."""
        return ops.cast(ops.convert_to_tensor(weight), self.compute_dtype)

    def named_weights(self) -> Iterator[tuple[str, keras.Variable]]:
        """Each weight under its stored name, such as `encoder.0.attention.key.bias`."""
        parts = [value for name, value in vars(self).items() if not name.startswith("_")]
        for part in keras.tree.flatten(parts):
            if isinstance(part, keras.Variable):
                yield part.name, part
            elif isinstance(part, Component):
                yield from ((f"{part.name}.{name}", each) for name, each in part.named_weights())
