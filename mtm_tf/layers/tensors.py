"""What all code in `keras.ops` shares.

Shapes in comments: B sentences, S source positions, T target positions, N real tokens in a
batch, R hypotheses in a search (K for each sentence), D features, H heads, V subwords.
"""

from typing import Any

# A tensor of whichever backend Keras runs on.
type Tensor = Any
type Shape = tuple[Any, ...]

# Added to a score to rule it out. Finite, so that sums and differences never give NaN.
IMPOSSIBLE = -1e9
