"""A run's settings: the preset, then what its start and its data suggest, then the user's."""

from collections.abc import Mapping
from typing import Any

from mtm_tf import lora
from mtm_tf.config.fine_tuning import following_the_data
from mtm_tf.config.schema import RunConfig, preset, tuning_preset
from mtm_tf.config.settings import flatten, merge
from mtm_tf.errors import MtmError
from mtm_tf.pretrained.starting_point import is_on_the_hub, require_adaptable
from mtm_tf.storage.adapter import AdapterFolder
from mtm_tf.storage.source import ModelSource
from mtm_tf.training.precision import fastest_precision

_LORA_RANK = 8


def resolve_config(
    arch: str | None, scale: str, start: ModelSource | None, overrides: Mapping[str, Any]
) -> RunConfig:
    """All that can be decided, and checked, before any data is read."""
    model = merge(overrides).get("model")
    arch = arch or (model.get("architecture") if isinstance(model, dict) else None)
    if start is None:
        config = RunConfig.resolve(preset(arch or "transformer", scale), overrides)
    else:
        own = start.card.model
        inherited = start.card.model_dump(include={"model", "search"})
        layers = preset(own.architecture, scale), inherited, {"lora_rank": _default_rank(start)}
        config = RunConfig.resolve(*layers, overrides)
        if arch not in (None, own.architecture) or config.model.replace(dropout=own.dropout) != own:
            raise MtmError(
                f"{start.name} fixes the architecture and sizes; only dropout can change."
            )
        is_pretrained = start.vocabulary().numbering is not None
        config = RunConfig.resolve(
            *layers, tuning_preset(is_pretrained, config.lora_rank), overrides
        )
    require_adaptable(start, config.lora_rank)
    return config


def settle(
    config: RunConfig,
    overrides: Mapping[str, Any],
    start: ModelSource | None,
    tokens: float,
    begun: Mapping[str, Any] | None,
) -> RunConfig:
    """Fills in what depends on the data and the machine, unless the user has set it.

    A run that has `begun` keeps what was chosen for it, on any machine and in any release.
    """
    given = flatten(merge(overrides))
    chosen: dict[str, Any] = {"lora_rank": config.lora_rank, "training.precision": None}
    if start:
        training = following_the_data(config.training, tokens, given.get("training.steps"))
        training["label_smoothing"] = config.training.label_smoothing
        chosen |= flatten({"training": training})
    chosen = {key: value for key, value in chosen.items() if key not in given}
    if begun:
        stored = {"lora_rank": 0, **flatten(begun)}
        chosen = {key: stored[key] for key in chosen}
    elif "training.precision" in chosen:
        chosen["training.precision"] = fastest_precision(config.model, start)
    return config.replace(**chosen)


def _default_rank(start: ModelSource) -> int:
    """An adapter is lost with its base, so a base that is only a local folder gets none."""
    own_rank = lora.rank_of(start.adapter()) if isinstance(start, AdapterFolder) else 0
    return own_rank or (_LORA_RANK if is_on_the_hub(start) else 0)
