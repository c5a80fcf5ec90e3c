"""Which weights learn, and how fast."""

from typing import Any

from torch import Tensor, nn

from hf_absa.training.arguments import AbsaTrainingArguments

_VECTOR_SLOWDOWN = 6  # static vectors that are tuned learn this many times slower than the rest


def freeze_lowest_layers(model: Any, share: float) -> None:
    """Fix that share of the encoder's layers and all below them, but for the table, which `freeze_vectors` rules."""
    count = round(share * len(_encoder_layers(model)))
    for weight, level in _levels(model).items():
        if count and level < count and weight is not model.embedder.table.weight:
            weight.requires_grad_(False)


def parameter_groups(model: Any, args: AbsaTrainingArguments) -> list[dict[str, Any]]:
    top, levels = len(_encoder_layers(model)) - 1, _levels(model)
    groups: dict[tuple[float, float], list[Tensor]] = {}
    for name, weight in model.named_parameters():
        rate = args.head_learning_rate or args.learning_rate
        if weight in levels:
            rate = args.learning_rate * args.layer_decay ** (top - levels[weight])
        elif name.startswith("embedder.vectors."):
            rate = args.learning_rate / _VECTOR_SLOWDOWN
        if weight.requires_grad:
            groups.setdefault((rate, args.weight_decay * (weight.dim() > 1)), []).append(weight)
    return [{"params": weights, "lr": rate, "weight_decay": decay} for (rate, decay), weights in groups.items()]


def _encoder_layers(model: Any) -> list[list[Tensor]]:
    """Return each layer's weights. There are none on static vectors, or where the layers share their weights."""
    if (encoder := model.embedder.encoder) is None:
        return []
    depth = encoder.config.num_hidden_layers
    stacks: dict[str, Any] = {}  # some encoders keep a list for each part of a layer
    for name, module in encoder.named_modules():
        if isinstance(module, nn.ModuleList) and len(module) == depth and not name.startswith(tuple(stacks)):
            stacks[f"{name}."] = module
    return [[weight for part in layer for weight in part.parameters()] for layer in zip(*stacks.values(), strict=True)]


def _levels(model: Any) -> dict[Tensor, int]:
    """Return the layer of each weight of the encoder: -1 before the first, and the last after it."""
    own = {weight: index for index, layer in enumerate(_encoder_layers(model)) for weight in layer}
    levels, level = {}, -1
    for weight in model.embedder.encoder.parameters() if model.embedder.encoder is not None else ():
        level = levels[weight] = own.get(weight, level)
    return levels
