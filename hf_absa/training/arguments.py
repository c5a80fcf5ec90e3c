"""The flags of `run_absa.py`, from the command line or from a JSON or YAML file."""

import argparse
import difflib
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Literal, NoReturn, TypeVar

import yaml
from transformers import HfArgumentParser, TrainingArguments
from transformers.hf_argparser import HfArg

from hf_absa.data.labels import parse_label_map
from hf_absa.data.loading import ReadOptions
from hf_absa.training.presets import PRESETS, Settings

T = TypeVar("T")


def _flag(help: str, default: Any = None) -> Any:
    return HfArg(default=default, help=help)


@dataclass
class ModelArguments:
    model: str = _flag(f"'default' or another checkpoint to go on from, or a preset: {', '.join(PRESETS)}.", "atgcn")
    encoder: str | None = _flag("A Hub id or folder of any encoder.")
    encoder_layers: int | None = _flag("Keep only this many of the encoder's lowest layers.")
    embeddings: str | None = _flag("Static vectors: a GloVe or word2vec text file, a GloVe name, or a Hub model.")
    config_overrides: str | None = _flag("Config values, as in 'num_graph_layers=3,dropout=0.2'.")
    window_size: int | None = _flag("The most words that are read at once. 64 for a new model.")

    def overrides(self) -> Settings:
        pairs = [pair.partition("=") for pair in (self.config_overrides or "").split(",") if pair.strip()]
        try:
            return {key.strip(): _number_or(yaml.safe_load(value)) for key, _, value in pairs}
        except yaml.YAMLError as error:
            raise ValueError(f"--config_overrides takes name=value pairs, not {self.config_overrides!r}.") from error


@dataclass
class DataArguments:
    dataset_name: str | None = _flag("A benchmark such as rest14, a Hub dataset, or a saved dataset.")
    dataset_config_name: str | None = _flag("The Hub dataset's configuration.")
    train_file: str | None = _flag("Training data in any format of docs/data.md.")
    validation_file: str | None = _flag("By default the dataset's own split, or else a share of the training texts.")
    test_file: str | None = _flag("Scored once, after training.")
    validation_share: float = _flag("The share of training texts to validate on, if there is no such split.", 0.1)
    max_train_samples: int | None = _flag("Use only this many texts, drawn at random, validation included.")
    task: Literal["terms", "categories", "both"] | None = _flag("By default terms, if the data has any.")
    labels: str | None = _flag("The labels to learn, with commas between. By default those of the data.")
    keep_conflict: bool = _flag("Learn 'conflict' on rest14 and lap14, as FE-GRU's presets do anyway.", False)
    label_map: str | None = _flag("What the data's labels mean, as in 0=negative,1=neutral,2=positive.")
    text_column: str | None = _flag("The table's column of texts.")
    sheet: str | None = _flag("The workbook's sheet.")
    encoding: str | None = _flag("The table's, if not UTF-8, UTF-16 or Windows-1252.")
    skip_invalid: bool = _flag("Skip and count invalid rows.", False)
    partial: bool = _flag("Not every aspect of a text is marked.", False)
    parser: Literal["builtin", "stanza", "none"] | None = _flag(
        "Makes graphs. By default builtin for English, else stanza."
    )
    language: str = _flag("The texts' language, as Stanza names it.", "en")
    stanza_dir: str | None = _flag("The folder of Stanza's models.")
    parses: list[str] | None = _flag("Parsed JSON or CoNLL-U files that hold the graphs of the data's sentences.")
    treebank: str | None = _flag("A CoNLL-U file whose sentences teach the arc scorer.")
    treebank_ratio: float = _flag("Treebank sentences for each training text, drawn anew in each epoch.", 0.5)
    given_graphs: bool = _flag("Score with the data's graphs in place of predicted ones.", False)

    def __post_init__(self) -> None:
        for name, choices in {"task": ("terms", "categories", "both"), "parser": ("builtin", "stanza", "none")}.items():
            if getattr(self, name) not in (None, *choices):
                raise ValueError(f"{name} must be one of {', '.join(choices)}, not {getattr(self, name)!r}.")
        if self.max_train_samples is not None and self.max_train_samples < 1:
            raise ValueError("--max_train_samples must be at least 1.")

    def read_options(self) -> ReadOptions:
        return ReadOptions(
            text_column=self.text_column,
            sheet=self.sheet,
            encoding=self.encoding,
            skip_invalid=self.skip_invalid,
            partial=self.partial,
            as_categories=self.task == "categories",
            label_map=parse_label_map(self.label_map),
        )


@dataclass
class AbsaTrainingArguments(TrainingArguments):
    head_learning_rate: float | None = _flag("For all weights outside the encoder. By default the learning rate.")
    layer_decay: float = _flag("Each layer of the encoder learns at this share of the rate of the one above.", 1.0)
    frozen_share: float = _flag("The share of the encoder's layers, from the lowest, that do not learn.", 0.0)
    early_stopping_patience: int = _flag("Stop after this many evaluations with no gain; 0 never stops.", 0)
    overwrite_output_dir: bool = _flag("Replace the run that --output_dir holds.", False)

    def __post_init__(self) -> None:
        for name in ("layer_decay", "frozen_share"):
            if not 0 <= getattr(self, name) <= 1:
                raise ValueError(f"--{name} must be from 0 to 1, not {getattr(self, name)}.")
        super().__post_init__()


_CLASSES = (ModelArguments, DataArguments, AbsaTrainingArguments)


def parse_settings(argv: Sequence[str]) -> Settings:
    """Return only what the user set, so that the preset can supply the rest. Flags override a file's values."""
    settings: Settings = {}
    if argv and argv[0].endswith((".json", ".yaml", ".yml")):
        settings, argv = _read_settings(Path(argv[0])), argv[1:]
    parser = HfArgumentParser(_CLASSES, prog="hf-absa train", usage="%(prog)s [SETTINGS.yaml] [flags]")  # type: ignore[arg-type]
    for action in parser._actions:
        action.default = argparse.SUPPRESS
    parser.error = _refuse  # type: ignore[method-assign]
    given, unknown = parser.parse_known_args(argv)
    check_names({flag.lstrip("-").partition("=")[0].replace("-", "_"): None for flag in unknown})
    if unknown:
        _refuse(f"unexpected {' '.join(unknown)}")
    return settings | vars(given)


def _refuse(message: str) -> NoReturn:
    raise ValueError(f"{message}. See hf-absa train --help.")


def _read_settings(path: Path) -> Settings:
    try:
        settings = yaml.safe_load(path.read_bytes().expandtabs(2))
    except yaml.YAMLError as error:
        raise ValueError(f"{path} is not valid JSON or YAML: {error}") from error
    if not isinstance(settings, dict):
        raise ValueError(f"{path} must hold flags and their values, such as 'model: atgcn'.")
    return tidy_settings(settings)


def tidy_settings(settings: dict[Any, Any]) -> Settings:
    """Give values as people write them in YAML the types that the flags have."""
    numeric = {f.name for kind in _CLASSES for f in fields(kind) if "float" in str(f.type)}
    settings = {str(key).replace("-", "_"): value for key, value in settings.items()}
    for key in settings.keys() & {"labels", "label_map", "config_overrides"}:  # as lists and maps, too
        if isinstance(value := settings[key], list | dict):
            settings[key] = ",".join(
                f"{item}={value[item]}" if isinstance(value, dict) else str(item) for item in value
            )
    if isinstance(settings.get("parses"), str):
        settings["parses"] = [settings["parses"]]
    return {key: _number_or(value) if key in numeric else value for key, value in settings.items()}


def _number_or(value: Any) -> Any:
    """YAML reads `1e-3` as a string."""
    try:
        return float(value) if isinstance(value, str) else value
    except ValueError:
        return value


def check_names(settings: Settings, *classes: type) -> None:
    known = [f.name for kind in classes or _CLASSES for f in fields(kind)]
    for key in settings:
        if key not in known:
            close = difflib.get_close_matches(key, known, 1)
            raise ValueError(f"There is no setting {key!r}." + (f" Did you mean {close[0]!r}?" if close else ""))


def pick(kind: type[T], settings: Settings) -> T:
    """Build one of the argument classes from the settings that belong to it."""
    return kind(**{f.name: settings[f.name] for f in fields(kind) if f.name in settings})  # type: ignore[arg-type]
