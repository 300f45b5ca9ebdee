"""Users' own functions, named as `module:function`."""

import pkgutil
import sys
from collections.abc import Callable

from mtm_tf.errors import MtmError


def import_function(name: str) -> Callable:
    """The module may be in the working folder."""
    if "." not in sys.path:
        sys.path.append(".")
    try:
        function = pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise MtmError(f"Cannot import {name}: {error}") from None
    if not callable(function):
        raise MtmError(f"{name} is not a function.")
    return function
