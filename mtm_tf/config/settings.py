"""The base of every config, and the merging of presets, files and overrides."""

import difflib
from collections.abc import Iterable, Mapping
from itertools import chain
from pathlib import Path
from typing import Any, Self

import pydantic
import yaml

from mtm_tf.errors import MtmError
from mtm_tf.limits import NESTING, YAML_VALUES, too_deep


class Settings(pydantic.BaseModel):
    """Frozen, validated settings in which an unknown key is an error."""

    model_config = pydantic.ConfigDict(frozen=True, allow_inf_nan=False)

    @pydantic.model_validator(mode="before")
    @classmethod
    def _reject_unknown_keys(cls, values: Any) -> Any:
        for key in values if isinstance(values, Mapping) else ():
            if key not in cls.model_fields:
                (nearest,) = difflib.get_close_matches(str(key), cls.model_fields, n=1, cutoff=0)
                raise ValueError(f"unknown key '{key}'; the nearest is '{nearest}'")
        return values

    @classmethod
    def resolve(cls, *layers: Mapping[str, Any], origin: object = "settings") -> Self:
        """Validates the merged `layers`. Later ones win, and keys may be dotted."""
        return cls.checked(merge(*layers), origin)

    @classmethod
    def checked(cls, values: Mapping[str, Any] | Self, origin: object) -> Self:
        try:
            return cls.model_validate(values)
        except pydantic.ValidationError as error:
            first = error.errors()[0]
            where = ".".join(map(str, first["loc"]))
            message = first["msg"].removeprefix("Value error, ")
            raise MtmError(": ".join(filter(None, [str(origin), where, message]))) from None

    def replace(self, **changes: Any) -> Self:
        return self.resolve(self.model_dump(), changes)


def later_setting(default: Any, **options: Any) -> Any:
    """A field that is stored only where it is changed, so that older runs keep their identity."""
    return pydantic.Field(default, exclude_if=lambda value: value == default, **options)


def merge(*layers: Mapping[str, Any]) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for layer in layers:
        for dotted, value in layer.items():
            key, _, rest = str(dotted).partition(".")
            value = {rest: value} if rest else value
            if isinstance(value, Mapping):
                earlier = merged.get(key)
                value = merge(earlier if isinstance(earlier, dict) else {}, value)
            merged[key] = value
    return merged


def flatten(values: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested settings under dotted keys."""
    flat: dict[str, Any] = {}
    for key, value in values.items():
        nested = isinstance(value, Mapping)
        flat |= flatten(value, f"{prefix}{key}.") if nested else {f"{prefix}{key}": value}
    return flat


def read_yaml(path: str | Path) -> dict[str, Any]:
    try:
        with Path(path).open("rb") as file:
            loader = yaml.SafeLoader(file)
            root = loader.get_single_node()
        _check_size(root, path)
        values = (root and loader.construct_document(root)) or {}
    except RecursionError:
        raise too_deep(path) from None
    except yaml.YAMLError as error:
        raise MtmError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(values, dict):
        raise MtmError(f"{path} must hold `key: value` lines.")
    return values


def _check_size(root: yaml.Node | None, path: str | Path) -> None:
    """Counts an alias as all that it stands for, so a few lines cannot fill the memory."""
    waiting: list[tuple[Any, int]] = [(root, 0)]
    for _ in range(YAML_VALUES):
        node, depth = waiting.pop()
        if depth > NESTING:
            raise too_deep(path)
        if isinstance(node, yaml.CollectionNode):
            inner = chain(*node.value) if isinstance(node, yaml.MappingNode) else node.value
            waiting += [(each, depth + 1) for each in inner]
        if not waiting:
            return
    raise MtmError(f"{path} has more than {YAML_VALUES:,} values, with its aliases written out.")


def parse_assignments(assignments: Iterable[str]) -> dict[str, Any]:
    """Turns `--set training.steps=100` flags into a layer of settings."""
    values: dict[str, Any] = {}
    for assignment in assignments:
        try:
            key, value = assignment.split("=", 1)
            parsed = yaml.safe_load(value)
        except (ValueError, yaml.YAMLError):
            raise MtmError(f"--set takes KEY=VALUE, not '{assignment}'.") from None
        if values.setdefault(key, parsed) != parsed:
            raise MtmError(f"--set gives {key} two values.")
    return values
