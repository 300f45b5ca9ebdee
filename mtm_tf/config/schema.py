"""Every setting of a model, its training and its search. docs/reference.md explains them."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    StringConstraints,
    model_validator,
)

from mtm_tf.config.settings import Settings, later_setting, merge, read_yaml
from mtm_tf.errors import MtmError

Architecture = Literal["transformer", "gru", "lstm"]
Scale = Literal["tiny", "cpu", "paper"]
Fraction = Annotated[float, Field(ge=0, lt=1)]
Seed = Annotated[int, Field(ge=0, lt=2**31)]
KeptTerm = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=100, pattern=r"^[^{}\t\n]+$")
]
# They become one regular expression, whose size is limited.
_MOST_KEPT_TERMS = 5000


class TransformerConfig(Settings):
    architecture: Literal["transformer"] = "transformer"
    width: PositiveInt
    feed_forward: PositiveInt
    heads: PositiveInt
    encoder_layers: PositiveInt
    decoder_layers: PositiveInt
    norm_first: bool = True
    dropout: Fraction = 0.1
    activation: Literal["relu", "swish", "gelu", "gelu_tanh"] = "relu"

    # What pretrained checkpoints need.
    head_size: PositiveInt | None = None  # width / heads, unless given
    gated: bool = False
    biases: bool = True
    rms_norm: bool = False
    norm_epsilon: PositiveFloat = 1e-5
    relative_buckets: PositiveInt | None = None  # relative positions, in place of sinusoids
    relative_distance: PositiveInt = 128
    scale_attention: bool = True
    scale_embeddings: bool = True
    scale_output: bool = False
    tied_output: bool = True
    frozen_token: NonNegativeInt | None = None  # its embedding is never trained
    source_vocabulary: PositiveInt | None = later_setting(None)  # if it has a table of its own
    fairseq_positions: bool = later_setting(False)
    token_before_start: NonNegativeInt | None = later_setting(None)  # the decoder reads it first

    @model_validator(mode="after")
    def _heads_divide_width(self) -> Self:
        if self.width % 2 or (self.width % self.heads and not self.head_size):
            raise ValueError("width must be even and a multiple of heads")
        return self


class RecurrentConfig(Settings):
    architecture: Literal["gru", "lstm"]
    embedding: PositiveInt
    units: PositiveInt
    pointer: bool = True
    attention_history: bool = True
    dropout: Fraction = 0.1


ModelConfig = Annotated[TransformerConfig | RecurrentConfig, Field(discriminator="architecture")]


class SubwordConfig(Settings):
    size: PositiveInt
    character_coverage: Annotated[float, Field(ge=0.98, le=1)] = 0.9999


class CleaningConfig(Settings):
    max_words: PositiveInt = 100
    max_characters: PositiveInt = 1000
    max_ratio: Annotated[float, Field(ge=1)] = 3.0


class OptimizerConfig(Settings):
    batch_size: PositiveInt
    accumulation: PositiveInt = 1
    optimizer: Literal["adam", "adadelta", "sgd"] = "adam"
    learning_rate: PositiveFloat
    warmup_steps: NonNegativeInt = 0
    decay: Literal["none", "inverse_sqrt", "linear"] = "linear"
    clip_norm: PositiveFloat | None = 1.0
    patience: PositiveInt | None = 10


class TrainingConfig(OptimizerConfig):
    steps: PositiveInt
    batch_unit: Literal["tokens", "sentences"] = "tokens"
    label_smoothing: Fraction = 0.1
    precision: Literal["float32", "mixed_bfloat16", "mixed_float16"] = "float32"
    evaluate_every: PositiveInt
    dev_metric: Literal["chrf", "bleu"] = "chrf"
    average_best: PositiveInt = 3
    jit_compile: bool = later_setting(False)


class SearchConfig(Settings):
    beam: PositiveInt = 4
    n_best: PositiveInt = 1
    length_penalty: NonNegativeFloat = 1.0
    coverage_penalty: NonNegativeFloat = 0.0
    sample: bool = False
    temperature: PositiveFloat = 1.0
    top_k: PositiveInt | None = None
    top_p: Annotated[float, Field(gt=0, le=1)] = 1.0
    seed: Seed = 0
    batch_size: PositiveInt = 64
    max_source_tokens: Annotated[int, Field(ge=8)] = 128
    max_length_ratio: PositiveFloat = 2.0
    keep_numbers: bool = later_setting(True)
    do_not_translate: tuple[KeptTerm, ...] = later_setting((), max_length=_MOST_KEPT_TERMS)
    jit_compile: bool = later_setting(False)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not self.sample and self.n_best > self.beam:
            raise ValueError(f"n_best ({self.n_best}) cannot exceed beam ({self.beam})")
        if not self.sample and (self.temperature, self.top_k, self.top_p) != (1, None, 1):
            raise ValueError("temperature, top_k and top_p apply only with sample")
        return self

    def greedy(self) -> Self:
        return self.replace(beam=1, n_best=1, sample=False, temperature=1, top_k=None, top_p=1)


class RunConfig(Settings):
    """All that decides the result of a training run, apart from its data."""

    seed: Seed = 1
    model: ModelConfig
    subwords: SubwordConfig
    cleaning: CleaningConfig = CleaningConfig()
    training: TrainingConfig
    search: SearchConfig = SearchConfig()
    lora_rank: NonNegativeInt = later_setting(0)


def preset(architecture: str, scale: str) -> dict[str, Any]:
    """The packaged settings for an architecture at a scale."""
    for value, choices in (architecture, get_args(Architecture)), (scale, get_args(Scale)):
        if value not in choices:
            raise MtmError(f"'{value}' is not one of {', '.join(choices)}.")
    family = "transformer" if architecture == "transformer" else "recurrent"
    return merge(_presets()[family][scale], {"model.architecture": architecture})


def tuning_preset(is_pretrained: bool, lora_rank: int) -> dict[str, Any]:
    """What changes in any preset when a run starts from a model."""
    presets = _presets()["fine_tuning"]
    if lora_rank:
        return presets["adapter"]
    return presets["pretrained" if is_pretrained else "own"]


def _presets() -> dict[str, Any]:
    return read_yaml(Path(__file__).with_name("presets.yaml"))
