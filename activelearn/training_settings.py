"""How a model is trained, and how its loss went. Plain data, shared by reward and language models."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Precision = Literal["auto", "bf16", "fp32"]
Count = Annotated[int, Meta(ge=1, le=1_000_000)]


class TrainingSettings(Struct, kw_only=True, frozen=True, forbid_unknown_fields=True):
    """None means a default that suits the model. docs/training.md explains each."""

    epochs: Count | None = None
    learning_rate: Annotated[float, Meta(gt=0)] | None = None
    batch_size: Count = 8
    tokens_per_pass: Count = 2048
    lora_rank: Count | None = None
    trained_layers: Count | None = None
    precision: Precision = "auto"
    gradient_checkpointing: bool = False
    seed: Annotated[int, Meta(ge=0, lt=2**32)] = 0
    save_seconds: Annotated[float, Meta(ge=0)] = 300


class Curves(Struct):
    """The mean loss per target, as (optimiser step, loss) points."""

    train: list[tuple[int, float]] = []
    validation: list[tuple[int, float]] = []
