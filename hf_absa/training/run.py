"""One training run, from settings to a finished checkpoint. `run_absa.py` and `hf-absa train` both call it."""

import json
import logging
import math
import re
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from transformers import set_seed

from hf_absa.checkpoints import load_config
from hf_absa.data.schema import CONFLICT
from hf_absa.launch import check_launch, has_accelerator
from hf_absa.modeling.precision import accelerates_bfloat16
from hf_absa.modeling.publishing import open_repo, save_checkpoint
from hf_absa.training.arguments import AbsaTrainingArguments, DataArguments, ModelArguments, check_names, pick
from hf_absa.training.batches import AbsaCollator
from hf_absa.training.building import build_model, encoder_width, starting_checkpoint
from hf_absa.training.corpus import Corpus, add_arc_sources, load_corpus, load_treebank
from hf_absa.training.evaluation import Evaluation, check_scorable, describe_scores
from hf_absa.training.facts import run_facts
from hf_absa.training.hub import push
from hf_absa.training.output import RunFolder
from hf_absa.training.presets import PRESETS, Settings, training_defaults
from hf_absa.training.trainer import AbsaTrainer

logger = logging.getLogger(__name__)

_MIN_STEPS = 100  # a small file gets more epochs
_MAX_EPOCHS = 30
_MIN_CALIBRATION_ASPECTS = 100
_METRIC = r"overall(_late)?|loss|\w*accuracy|\w+_f1|\w*(f1|precision|recall)_\w+|\w+_(precision|recall)"
_COMMON_DEFAULTS: Settings = {
    "eval_strategy": "epoch",
    "save_total_limit": 2,
    "metric_for_best_model": "overall",
    "restore_callback_states_from_checkpoint": True,
    "warmup_steps": 0.06,
    "weight_decay": 0.01,
    "data_seed": 0,
    "report_to": "none",
    "logging_nan_inf_filter": False,
}


@dataclass
class Run:
    """A run's arguments, with the preset's defaults under the user's settings."""

    settings: Settings
    model: ModelArguments
    data: DataArguments
    training: AbsaTrainingArguments
    repo_id: str | None  # to push to


def train(
    settings: Settings,
    corpus: Corpus | None = None,
    on_scored: Callable[[Evaluation], None] | None = None,
    **config: Any,
) -> dict[str, float]:
    """Train, choose on validation data, score the test set, save, and return the scores.

    `settings` are `run_absa.py`'s flags. `corpus` replaces the data that they name, and `config` sets config values.
    `on_scored` receives the last evaluation: the test set's, if there is one.
    """
    run = _plan(settings)
    args, folder = run.training, RunFolder(run.training.output_dir or "", settings)
    asked = str(args.resume_from_checkpoint).lower()
    resume = asked not in ("none", "false")
    folder.check(args.overwrite_output_dir, resume)
    if run.repo_id and args.should_save:
        open_repo(run.repo_id, args.hub_private_repo, args.hub_token)
    with args.main_process_first(desc="data"):  # so that downloading and parsing happen once
        collator, model, corpus = _load(run, corpus, config)
    folder.add_data(corpus.train, corpus.validation)
    folder.check(args.overwrite_output_dir, resume)
    trainer = _make_trainer(run, model, collator, corpus)
    trainer.accelerator.wait_for_everyone()
    if args.should_save:
        folder.begin(resume)
    trainer.accelerator.wait_for_everyone()

    restore_start = _keep_start(run, trainer, corpus)
    named = args.resume_from_checkpoint if resume and asked != "true" else None
    if checkpoint := named or folder.last_checkpoint():
        logger.info(f"Resuming from {checkpoint}.")
    runtime = trainer.train(checkpoint).metrics["train_runtime"]
    restore_start()
    scores, evaluation = _final_scores(trainer, corpus)
    scores["train_runtime"] = runtime
    if on_scored is not None:
        on_scored(evaluation)
    trainer.model.config.run = run_facts(run.model, run.data, args, corpus, scores)
    trainer.accelerator.wait_for_everyone()
    if args.should_save:
        _save(trainer, folder, scores)
        if run.repo_id:
            push(folder.path, run.repo_id, args.hub_private_repo is False, args.hub_token, args.hub_revision)
    return scores


def _plan(settings: Settings) -> Run:
    check_names(settings)
    if not settings.get("output_dir"):
        raise ValueError("Give --output_dir, the folder for the trained model.")
    model, data = pick(ModelArguments, settings), pick(DataArguments, settings)
    defaults = training_defaults(PRESETS.get(model.model), encoder_width(model), starting_checkpoint(model) is not None)
    merged = _COMMON_DEFAULTS | defaults | settings
    cpu = merged.setdefault("use_cpu", not has_accelerator())
    device = torch.device("cpu") if cpu else torch.accelerator.current_accelerator()
    merged.setdefault("bf16", not merged.get("fp16") and device is not None and accelerates_bfloat16(device))
    merged.setdefault("disable_tqdm", not sys.stderr.isatty())
    if "eval_steps" in settings:
        merged |= {"eval_strategy": "steps", "save_steps": settings["eval_steps"]} | settings
    evaluates = merged["eval_strategy"] != "no"
    merged.setdefault("save_strategy", merged["eval_strategy"] if evaluates else "epoch")
    merged.setdefault("load_best_model_at_end", evaluates and merged["save_strategy"] == merged["eval_strategy"])
    if not evaluates:
        merged["metric_for_best_model"] = None
    # Trainer's own pushes would send the whole folder, pickles included.
    pushes = merged.pop("push_to_hub", False)
    metric = str(merged["metric_for_best_model"] or "overall").removeprefix("eval_")
    if not re.fullmatch(_METRIC, metric):
        usual = "overall, overall_late, accuracy, f1_macro or end_to_end_f1"
        raise ValueError(f"There is no metric {metric!r}. Choose {usual}.")
    training = pick(AbsaTrainingArguments, merged)
    check_launch(training.world_size)
    repo_id = training.hub_model_id or Path(settings["output_dir"]).resolve().name
    return Run(settings, model, data, training, repo_id if pushes else None)


def _load(run: Run, corpus: Corpus | None, config: Settings) -> tuple[AbsaCollator, Any, Corpus]:
    preset, own = PRESETS.get(run.model.model), corpus is None
    if corpus is None:
        four_classes = preset.four_classes if preset else CONFLICT in _starting_config(run).labels
        corpus = load_corpus(run.data, four_classes or run.data.keep_conflict, run.training.data_seed or 0)
    if run.settings.get("do_predict") is False:  # for choosing settings
        corpus.test = None
    if own and run.data.treebank:
        corpus.treebank = load_treebank(run.data.treebank)
    set_seed(run.training.seed)
    model, processor = build_model(run.model, corpus, **config)
    for name, dataset in (("validation", corpus.validation), ("test", corpus.test)):
        if dataset is not None and (name == "test" or run.data.validation_file):
            check_scorable(dataset, corpus.task, model.config.labels, f"The {name} data")
    if not model.config.uses_graph:
        corpus.treebank = None
    elif own:
        add_arc_sources(corpus, run.data)
    # Marked terms alone would teach the tagger that every word is an aspect.
    return AbsaCollator(processor, model.config, corpus.task, corpus.categories, corpus.complete), model, corpus


def _starting_config(run: Run) -> Any:
    return load_config(starting_checkpoint(run.model) or "")


def _make_trainer(run: Run, model: Any, collator: AbsaCollator, corpus: Corpus) -> AbsaTrainer:
    args, data = run.training, run.data
    step_size = args.train_batch_size * args.world_size * args.gradient_accumulation_steps
    taught = len(collator.teaching_rows(corpus.train))
    if "num_train_epochs" not in run.settings:
        epochs = math.ceil(_MIN_STEPS / math.ceil(max(taught, 1) / step_size))
        if epochs > args.num_train_epochs:
            args.num_train_epochs = min(epochs, _MAX_EPOCHS)
            args.early_stopping_patience = run.settings.get("early_stopping_patience", 0)
    if taught < len(corpus.train):
        logger.info(f"{len(corpus.train) - taught:,} texts have no marked aspect, and so teach this model nothing.")
    logger.info(f"Training on {taught:,} texts, and validating on {len(corpus.validation):,}.")
    return AbsaTrainer(
        model, args, collator, corpus.train, corpus.validation, corpus.treebank, data.treebank_ratio, data.given_graphs
    )


def _keep_start(run: Run, trainer: AbsaTrainer, corpus: Corpus) -> Callable[[], None]:
    """Return a function that puts a checkpoint's starting weights back if training has not beaten them."""
    if run.model.model in PRESETS or not run.training.load_best_model_at_end:
        return lambda: None
    old = _starting_config(run)
    if old.labels != trainer.model.config.labels or not set(corpus.categories) <= set(old.categories or ()):
        return lambda: None
    weights = {name: tensor.to("cpu", copy=True) for name, tensor in trainer.model.state_dict().items()}
    start = trainer.score(corpus.validation).scores
    logger.info(f"At the start, validation: {describe_scores(start)}")

    def restore() -> None:
        if trainer.score(corpus.validation).scores["overall"] <= start["overall"]:
            logger.warning("Training did not beat the starting weights on the validation texts, so they are kept.")
            trainer.model.load_state_dict(weights)

    return restore


def _final_scores(trainer: AbsaTrainer, corpus: Corpus) -> tuple[dict[str, float], Evaluation]:
    evaluation = trainer.score(corpus.validation)
    if len(evaluation.gold) >= _MIN_CALIBRATION_ASPECTS:
        trainer.model.config.temperature *= evaluation.best_temperature()
        evaluation = trainer.score(corpus.validation)
    logger.info(f"Validation: {describe_scores(evaluation.scores)}")
    scores = {f"eval_{name}": value for name, value in evaluation.scores.items()}
    if corpus.test is not None:
        evaluation = trainer.score(corpus.test)
        logger.info(f"Test: {describe_scores(evaluation.scores)}")
        scores |= {f"test_{name}": value for name, value in evaluation.scores.items()}
    return scores, evaluation


def _save(trainer: AbsaTrainer, folder: RunFolder, scores: dict[str, float]) -> None:
    staged = folder.path / "_finishing"
    shutil.rmtree(staged, ignore_errors=True)
    save_checkpoint(trainer.model, trainer.processing_class, staged)
    for split in ("train", "eval", "test"):
        if own := {name: value for name, value in scores.items() if name.startswith(split)}:
            (staged / f"{split}_results.json").write_text(json.dumps(own, indent=2) + "\n")
    folder.finish(staged)
    logger.info(f"Saved the model in {folder.path}.")
