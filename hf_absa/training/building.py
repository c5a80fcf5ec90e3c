"""Build the model that a run starts from: a preset on an embedder, or a checkpoint adapted to new data."""

import copy
from dataclasses import fields
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from huggingface_hub.errors import StrictDataclassError
from transformers import AutoConfig, AutoModel, AutoProcessor, AutoTokenizer

from hf_absa.checkpoints import load_config
from hf_absa.data.schema import iter_rows
from hf_absa.data.vectors import load_vectors
from hf_absa.locations import resolve_model
from hf_absa.modeling.configuration_absa import AbsaConfig
from hf_absa.modeling.modeling_absa import AbsaModel
from hf_absa.modeling.processing_absa import AbsaProcessor
from hf_absa.training.arguments import ModelArguments, check_names
from hf_absa.training.corpus import Corpus
from hf_absa.training.presets import PRESETS, Settings

_EMBEDDER_SETTINGS = ("encoder_config", "conventions", "convention", "head_size")


def starting_checkpoint(arguments: ModelArguments) -> str | None:
    """Return the checkpoint that the run takes weights from, if any."""
    own_embedder = arguments.encoder or arguments.embeddings
    if arguments.encoder and arguments.embeddings:
        raise ValueError("Give --encoder or --embeddings, not both.")
    if arguments.model in PRESETS:
        return None if own_embedder else resolve_model("default")
    if arguments.model != "default" and "/" not in arguments.model and not Path(arguments.model).is_dir():
        raise ValueError(f"--model {arguments.model} is neither a checkpoint nor a preset: {', '.join(PRESETS)}.")
    if own_embedder:
        raise ValueError("A checkpoint brings its own embedder. Drop --encoder and --embeddings, or name a preset.")
    return resolve_model(arguments.model)


def encoder_width(arguments: ModelArguments) -> int | None:
    """Return the hidden size of the run's encoder, or None for static vectors."""
    if (checkpoint := starting_checkpoint(arguments)) is not None:
        return getattr(load_config(checkpoint).encoder_config, "hidden_size", None)
    return AutoConfig.from_pretrained(arguments.encoder).hidden_size if arguments.encoder else None


def build_model(arguments: ModelArguments, corpus: Corpus, **extra: Any) -> tuple[AbsaModel, AbsaProcessor]:
    """`extra` holds config values that override the preset's and the data's."""
    checkpoint = starting_checkpoint(arguments)
    taught: Settings = {
        "id2label": dict(enumerate(corpus.labels)),
        "judges_terms": corpus.task != "categories",
        "finds_terms": corpus.task != "categories" and corpus.complete,
        "categories": corpus.categories or None,
    }
    overrides = extra | arguments.overrides()
    if checkpoint is None:
        model, processor = _from_embedder(arguments, corpus, taught | overrides)
        lengths = [len(row["word_starts"]) for row in islice(iter_rows(corpus.train, "word_starts"), 100_000)]
        processor.pack_size = int(np.median(lengths))  # a model judges best at the lengths that it has seen
    else:
        model = _from_checkpoint(arguments, AutoModel.from_pretrained(checkpoint), taught, overrides)
        processor = AutoProcessor.from_pretrained(checkpoint)
    window_size = arguments.window_size or processor.window_size
    return model, AbsaProcessor(processor.tokenizer, window_size, processor.max_tokens, processor.pack_size)


def _new_model(config_class: type[AbsaConfig], settings: Settings) -> Any:
    check_names(settings, config_class)
    try:
        return AutoModel.from_config(config_class(**settings))
    except StrictDataclassError as error:
        raise ValueError(f"Invalid config: {error.__cause__ or error}") from error


def _from_embedder(arguments: ModelArguments, corpus: Corpus, settings: Settings) -> tuple[AbsaModel, AbsaProcessor]:
    preset = PRESETS[arguments.model]
    if arguments.embeddings:
        parts = [part for part in (corpus.train, corpus.treebank) if part is not None]
        words = (word for part in parts for row in iter_rows(part, "words") for word in row["words"])
        tokenizer, table = load_vectors(arguments.embeddings, words)
        sizes = {"vocab_size": table.shape[0], "vector_size": table.shape[1]}
        model = _new_model(preset.config_class, preset.config | preset.static_config | sizes | settings)
        with torch.no_grad():
            model.embedder.table.weight.copy_(table)
        return model, AbsaProcessor(tokenizer)

    encoder = AutoModel.from_pretrained(arguments.encoder, dtype=torch.float32, use_safetensors=True)
    config = copy.deepcopy(encoder.config)
    if arguments.encoder_layers:
        config.num_hidden_layers = min(arguments.encoder_layers, config.num_hidden_layers)
        if getattr(config, "layer_types", None):
            config.layer_types = config.layer_types[: config.num_hidden_layers]
    if hasattr(config, "attention_probs_dropout_prob"):
        config.attention_probs_dropout_prob = 0.0  # a sixth of a CPU's training time
    model = _new_model(preset.config_class, preset.config | {"encoder_config": config} | settings)
    weights = encoder.state_dict()
    model.embedder.encoder.load_state_dict({name: weights[name] for name in model.embedder.encoder.state_dict()})
    max_tokens = min(getattr(config, "max_position_embeddings", 512), 512) - 12
    return model, AbsaProcessor(AutoTokenizer.from_pretrained(arguments.encoder), max_tokens=max_tokens)


def _from_checkpoint(arguments: ModelArguments, source: AbsaModel, taught: Settings, overrides: Settings) -> AbsaModel:
    old, weights = source.config, source.state_dict()
    taught["finds_terms"] |= taught["judges_terms"] and old.finds_terms
    if preset := PRESETS.get(arguments.model):
        inherited = {name: getattr(old, name) for name in _EMBEDDER_SETTINGS}
        model = _new_model(preset.config_class, preset.config | inherited | taught | overrides)
        weights = {name: tensor for name, tensor in weights.items() if not name.startswith("classifier.")}
    else:
        if set(taught["id2label"].values()) <= set(old.labels):  # a small file may lack a label
            taught |= {"id2label": old.id2label, "categories": taught["categories"] or old.categories}
        inherited = {f.name: getattr(old, f.name) for f in fields(old) if f.name not in ("label2id", "dtype")}
        model = _new_model(type(old), inherited | taught | overrides)
    target = model.state_dict()
    for name, tensor in weights.items():
        if name.startswith("classifier.output.") and tensor.shape[1:] == target[name].shape[1:]:
            for label in set(old.labels) & set(model.config.labels):
                target[name][model.config.labels.index(label)] = tensor[old.labels.index(label)]
        elif name in target and target[name].shape == tensor.shape:
            target[name].copy_(tensor)
    return model
