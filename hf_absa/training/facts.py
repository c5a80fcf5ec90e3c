"""What a checkpoint records about its run, for its card: no text, and no local path."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from hf_absa.checkpoints import load_config
from hf_absa.data.benchmarks import BENCHMARKS
from hf_absa.training.arguments import AbsaTrainingArguments, DataArguments, ModelArguments
from hf_absa.training.building import starting_checkpoint
from hf_absa.training.corpus import Corpus, public_name
from hf_absa.training.presets import PRESETS

_SETTINGS = (
    *(
        "learning_rate",
        "head_learning_rate",
        "layer_decay",
        "frozen_share",
        "num_train_epochs",
        "per_device_train_batch_size",
    ),
    *("gradient_accumulation_steps", "world_size", "weight_decay", "seed", "bf16", "fp16"),
    *("parser", "treebank", "given_graphs", "config_overrides", "encoder_layers"),
)


def run_facts(
    model: ModelArguments, data: DataArguments, args: AbsaTrainingArguments, corpus: Corpus, scores: dict[str, float]
) -> dict[str, Any]:
    checkpoint = starting_checkpoint(model)
    earlier = (load_config(checkpoint).run or {}) if checkpoint else {}
    values = asdict(model) | asdict(data) | {"treebank": data.treebank and public_name(data.treebank)}
    settings = {name: values[name] if name in values else getattr(args, name) for name in _SETTINGS}
    benchmark = BENCHMARKS.get(data.dataset_name or "")
    on_hub = data.dataset_name and not benchmark and not Path(data.dataset_name).exists()
    split = "test" if corpus.test is not None else "eval"
    own = {name.removeprefix(f"{split}_"): value for name, value in scores.items() if name.startswith(f"{split}_")}
    scored = public_name(data.test_file) if data.test_file else corpus.name
    return {
        "preset": model.model if model.model in PRESETS else earlier.get("preset"),
        "base_model": public_name(model.encoder) if model.encoder else earlier.get("base_model"),
        "embeddings": public_name(model.embeddings) if model.embeddings else earlier.get("embeddings"),
        "started_from": checkpoint and ("default" if model.model in PRESETS else public_name(model.model)),
        "language": data.language,
        "datasets": [data.dataset_name] if on_hub else [],
        "data": [
            *earlier.get("data", []),
            {"name": corpus.name, "texts": len(corpus.train), "credit": benchmark and benchmark.credit},
        ],
        "settings": {name: value for name, value in settings.items() if value not in (None, False) or name == "seed"},
        "results": [{"data": scored, "split": "test" if split == "test" else "validation", "scores": own}],
    }
