"""`Trainer` for models with several heads: sorted batches, exact accumulation, and the pipeline's scores."""

import logging
import time
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import numpy as np
import torch
from datasets import Dataset, concatenate_datasets
from transformers import EarlyStoppingCallback, PrinterCallback, ProgressCallback, Trainer

from hf_absa.data.schema import iter_rows, new_row
from hf_absa.modeling.losses import count_targets
from hf_absa.modeling.pipeline_absa import AbsaPipeline
from hf_absa.modeling.processing_absa import AbsaProcessor
from hf_absa.training.arguments import AbsaTrainingArguments
from hf_absa.training.batches import AbsaCollator, LengthSampler, Pool
from hf_absa.training.evaluation import Evaluation, describe_scores, evaluate_dataset
from hf_absa.training.output import WholeCheckpoints
from hf_absa.training.rates import freeze_lowest_layers, parameter_groups
from hf_absa.training.shortcuts import CpuShortcuts

logger = logging.getLogger(__name__)

_UNREAD_COLUMNS = ("id", "words", "word_starts", "word_ends", "deprels", "format_version")


class _Rows(torch.utils.data.Dataset):
    """Training rows, then treebank rows, then one blank row. Arrow is read a batch at a time."""

    def __init__(self, train: Dataset, treebank: Dataset | None, processor: AbsaProcessor) -> None:
        rows = train if treebank is None else concatenate_datasets([train, treebank])
        self.lengths = np.fromiter((processor.count_tokens(row["words"]) for row in iter_rows(rows, "words")), np.int32)
        self.table = rows.remove_columns(list(_UNREAD_COLUMNS)).with_format("arrow")
        self.texts = len(train)

    def __len__(self) -> int:
        return len(self.lengths) + 1

    def __getitems__(self, indices: Sequence[int]) -> list[dict[str, Any]]:
        real = [index for index in indices if index < len(self.lengths)]
        rows = self.table[real].to_pylist() if real else []
        return [row | {"graph_only": index >= self.texts} for index, row in zip(real, rows, strict=True)] or [
            new_row("")
        ]


class _ProgressBar(ProgressCallback):
    def on_log(self, *args: Any, **kwargs: Any) -> None:
        """The trainer logs its own, shorter lines."""


class AbsaTrainer(Trainer):
    args: AbsaTrainingArguments
    model: Any
    data_collator: AbsaCollator

    def __init__(
        self,
        model: Any,
        args: AbsaTrainingArguments,
        data_collator: AbsaCollator,
        train_dataset: Dataset,
        eval_dataset: Dataset,
        treebank: Dataset | None = None,
        treebank_ratio: float = 0.5,
        given_graphs: bool = False,
    ) -> None:
        if args.n_gpu > 1:
            raise ValueError("Several GPUs need one process each: use `accelerate launch --multi_gpu run_absa.py`.")
        args.remove_unused_columns = False
        freeze_lowest_layers(model, args.frozen_share)
        self.rows, self.given_graphs = _Rows(train_dataset, treebank, data_collator.processor), given_graphs
        taught = data_collator.teaching_rows(train_dataset)
        self.pools = [Pool(taught, len(taught))]
        if treebank is not None:
            count = min(len(treebank), int(np.ceil(treebank_ratio * len(taught))))
            self.pools.append(Pool(np.arange(len(train_dataset), len(self.rows) - 1), count))
        callbacks: list[Any] = [WholeCheckpoints()]
        if args.early_stopping_patience and args.load_best_model_at_end:
            callbacks.append(EarlyStoppingCallback(args.early_stopping_patience))
        super().__init__(
            model, args, data_collator, self.rows, eval_dataset, data_collator.processor, callbacks=callbacks
        )
        self.remove_callback(PrinterCallback)
        if self.pop_callback(ProgressCallback):
            self.add_callback(_ProgressBar)
        if args.label_smoothing_factor:  # the model smooths polarity itself, and must see its labels
            model.config.label_smoothing, self.label_smoother = args.label_smoothing_factor, None

    def _get_train_sampler(self, train_dataset: Any = None) -> LengthSampler:
        args = self.args
        step_size = self._train_batch_size * args.world_size * args.gradient_accumulation_steps
        blank = len(self.rows) - 1
        return LengthSampler(self.rows.lengths, self.pools, blank, step_size, args.seed, lambda: self.state.global_step)

    def _get_num_items_in_batch(self, batch_samples: list[Any], device: torch.device) -> torch.Tensor | None:
        """Count each loss term's targets over the whole step, on every process."""
        if not batch_samples:
            return None
        counts = torch.stack([count_targets(batch) for batch in batch_samples]).sum(dim=0).to(device)
        return self.accelerator.reduce(counts, "sum") if self.args.average_tokens_across_devices else counts

    def training_step(self, *args: Any, **kwargs: Any) -> torch.Tensor:
        """On a CPU, the fused attention's backward pass is several times slower than the plain one's."""
        encoder = self.model.embedder.encoder
        if encoder is None or self.args.device.type != "cpu":
            return super().training_step(*args, **kwargs)
        fused, encoder.config._attn_implementation = encoder.config._attn_implementation, "eager"
        try:
            return super().training_step(*args, **kwargs)
        finally:
            encoder.config._attn_implementation = fused

    def compute_loss(self, *args: Any, **kwargs: Any) -> Any:
        # Gradient checkpointing repeats the forward pass outside this call, and the two must agree.
        fits = self.args.bf16 and self.args.device.type == "cpu" and not self.args.gradient_checkpointing
        with CpuShortcuts() if fits else nullcontext():
            return super().compute_loss(*args, **kwargs)

    def create_optimizer(self, model: Any = None) -> torch.optim.Optimizer:
        if self.optimizer is None:
            kind, settings = self.get_optimizer_cls_and_kwargs(self.args, self.model)
            self.optimizer = kind(parameter_groups(self.model, self.args), **settings)
        return self.optimizer

    def score(self, dataset: Dataset) -> Evaluation:
        absa = AbsaPipeline(self.model, processor=self.processing_class, device=self.args.device)
        return evaluate_dataset(absa, dataset, self.data_collator.task, self.given_graphs)

    def evaluate(
        self, eval_dataset: Any = None, ignore_keys: Any = None, metric_key_prefix: str = "eval"
    ) -> dict[str, float]:
        evaluation = self.score(self.eval_dataset if eval_dataset is None else eval_dataset)
        scores = evaluation.scores
        if self.is_in_train:
            progress = self.state.global_step / self.state.max_steps
            scores["overall_late"] = scores["overall"] + evaluation.head_start(progress)
            seconds = time.monotonic() - self.started
            logger.info(f"Epoch {self.state.epoch or 0:.3g} ({seconds:.0f} s), validation: {describe_scores(scores)}")
        metrics = {f"{metric_key_prefix}_{name}": value for name, value in scores.items()}
        self.log(dict(metrics))
        self.control = self.callback_handler.on_evaluate(self.args, self.state, self.control, metrics)
        return metrics

    def push_to_hub(self, commit_message: str | None = None, *args: Any, **kwargs: Any) -> Any:
        """Push the model alone, not the run's folder."""
        if not self.args.should_save:
            return None
        repo_id = self.args.hub_model_id or Path(self.args.output_dir or "").resolve().name
        access = {"private": self.args.hub_private_repo, "token": kwargs.get("token") or self.args.hub_token}
        return self.model.push_to_hub(repo_id, self.processing_class, commit_message=commit_message, **access)

    def train(self, *args: Any, **kwargs: Any) -> Any:
        self.started = time.monotonic()
        return super().train(*args, **kwargs)
