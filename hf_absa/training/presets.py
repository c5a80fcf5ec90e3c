"""Every model that `--model` can name, and the training settings that suit each."""

from dataclasses import dataclass, field, replace
from typing import Any

from hf_absa.modeling.configuration_absa import AbsaConfig, AtgcnConfig, BaselineConfig, FeGruConfig

Settings = dict[str, Any]


@dataclass(frozen=True)
class Preset:
    config_class: type[AbsaConfig]
    config: Settings = field(default_factory=dict)
    # Added on static vectors only: config values, and training arguments.
    static_config: Settings = field(default_factory=dict)
    static_training: Settings = field(default_factory=dict)
    four_classes: bool = False  # its paper keeps "conflict" on the 2014 benchmarks

    def with_config(self, **config: Any) -> "Preset":
        return replace(self, config=self.config | config)


# For schedules that were measured to end at their best, where an early epoch that scores higher is mostly luck.
_PREFER_LATE = {"metric_for_best_model": "overall_late"}
_ATGCN_PAPER = Preset(
    AtgcnConfig,
    {
        "residual": False,
        "distance_features": False,
        "scale_scores": False,
        "pool_graph_states": False,
        "dot_product_attention": False,
        "encode_aspects_separately": True,
        "detach_heads": True,
    },
    # A static vector is the same inside its sentence and alone.
    {"encode_aspects_separately": False},
    {"weight_decay": 1e-5, "max_grad_norm": 0.0, "num_train_epochs": 10},
)
_FEGRU_PAPER = Preset(
    FeGruConfig,
    {
        "euclidean_weight": 1.0,
        "detach_euclidean_target": False,
        "bidirectional": False,
        "distance_bias": False,
        "detach_heads": True,
    },
    static_training={"learning_rate": 3e-3, "weight_decay": 0.0, "max_grad_norm": 0.0, "num_train_epochs": 10},
    four_classes=True,
)
_A_GRU = _FEGRU_PAPER.with_config(first_gru=False, position_cell=False, context_cell=False, pooling="last")
_BASELINE = Preset(BaselineConfig, {"detach_heads": True}, {"vector_dropout": 0.3}, {"num_train_epochs": 10})

PRESETS: dict[str, Preset] = {
    "atgcn": Preset(
        AtgcnConfig,
        static_config={"word_dropout": 0.15, "vector_dropout": 0.4, "dropout": 0.4, "dot_product_attention": False},
        static_training=_PREFER_LATE | {"weight_decay": 0.1, "label_smoothing_factor": 0.1, "num_train_epochs": 14},
    ),
    "atgcn-paper": _ATGCN_PAPER,
    "atgcn-no-position": _ATGCN_PAPER.with_config(position_weights=False),
    "atgcn-no-biattention": _ATGCN_PAPER.with_config(attention_directions=0),
    "atgcn-single-attention": _ATGCN_PAPER.with_config(attention_directions=1),
    "atcnn": _ATGCN_PAPER.with_config(graph_layer="cnn"),
    "fegru": Preset(
        FeGruConfig,
        static_config={"word_dropout": 0.1, "vector_dropout": 0.2, "dropout": 0.2, "freeze_vectors": False},
        static_training=_PREFER_LATE | {"learning_rate": 3e-3, "num_train_epochs": 8},
        four_classes=True,
    ),
    "fegru-paper": _FEGRU_PAPER,
    "fegru-no-dual-gru": _FEGRU_PAPER.with_config(position_cell=False, aspect_cell="none"),
    "fegru-no-p-gru": _FEGRU_PAPER.with_config(position_cell=False),
    "fegru-no-a-gru": _FEGRU_PAPER.with_config(aspect_cell="none"),
    "fegru-no-c-gru": _FEGRU_PAPER.with_config(context_cell=False),
    "fe-van-gru": _FEGRU_PAPER.with_config(position_cell=False, aspect_cell="gru"),
    "fe-a-gru": _FEGRU_PAPER.with_config(position_cell=False, context_cell=False),
    "a-gru": _A_GRU,
    "pa-gru": _A_GRU.with_config(position_cell=True),
    **{
        baseline + ending: replace(_BASELINE.with_config(baseline=baseline, cells=cells), four_classes=True)
        for baseline in ("atae", "aoa")
        for ending, cells in [("", "plain"), ("-a", "aspect"), ("-pa", "position")]
    },
    "asgcn": _BASELINE.with_config(baseline="asgcn"),
    "ian": _BASELINE.with_config(baseline="ian"),
    "span-pooling": _BASELINE.with_config(baseline="span-pooling", detach_heads=False),
}


_STATIC = {
    "learning_rate": 1e-3,
    "num_train_epochs": 20,
    "per_device_train_batch_size": 32,
    "early_stopping_patience": 10,
}
_ANY_ENCODER = {"per_device_train_batch_size": 16, "early_stopping_patience": 4}
_NEW_ENCODER = _ANY_ENCODER | _PREFER_LATE
_ENCODERS: dict[str, Settings] = {
    "small": _NEW_ENCODER | {"learning_rate": 1e-4, "num_train_epochs": 6},
    "small, trained": _ANY_ENCODER | {"learning_rate": 5e-5, "num_train_epochs": 6},
    "large": _NEW_ENCODER | {"learning_rate": 7e-5, "num_train_epochs": 4, "layer_decay": 0.9, "frozen_share": 0.33},
    "large, trained": _ANY_ENCODER | {"learning_rate": 3e-5, "num_train_epochs": 4},
}


def training_defaults(preset: Preset | None, encoder_width: int | None, pretrained: bool) -> Settings:
    """Return training arguments for static vectors (no `encoder_width`), a new encoder, or a trained checkpoint."""
    if encoder_width is None:
        return _STATIC | (preset.static_training if preset else {})
    kind = ("small" if encoder_width <= 512 else "large") + ", trained" * pretrained
    return _ENCODERS[kind] | {"head_learning_rate": 3e-4 if preset is None else 5e-4}


def preset_values(name: str, static: bool) -> list[Settings]:
    """Return the config values and training defaults that tell one run of the preset from another."""
    preset = PRESETS.get(name)
    config = {} if preset is None else preset.config | (preset.static_config if static else {})
    return [config, training_defaults(preset, None, False) if static else _ENCODERS]
