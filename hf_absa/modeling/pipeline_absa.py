"""`pipeline("absa")`."""

import importlib
from collections.abc import Iterable, Iterator
from typing import Any

import torch
from transformers import Pipeline

from .analyzer import Analysis, Analyzer, Verdict
from .configuration_absa import ABSENT
from .documents import Document, is_single, unpack_input
from .evidence import evidence
from .precision import accelerates_bfloat16
from .publishing import push_checkpoint, save_checkpoint
from .tuning import CurrentCopy

Result = dict[str, Any]

_WORDS_PER_CHUNK = 40_000  # read ahead, so that batches can be sorted by length
_PRECISIONS = {"torch": ("auto", "float32", "bfloat16", "int8"), "onnx": ("auto", "float32", "int8")}


class AbsaPipeline(Pipeline):
    """Find the aspects of texts and judge each. `docs/pipeline.md` lists the arguments and results."""

    model: Any
    processor: Any
    _load_processor: Any = True
    _load_tokenizer = _load_image_processor = _load_video_processor = _load_feature_extractor = False  # type: ignore[assignment]

    def __init__(self, *args: Any, precision: str = "auto", backend: str = "torch", **kwargs: Any) -> None:
        if precision not in _PRECISIONS.get(backend, ()):
            raise ValueError(f"backend={backend!r}, precision={precision!r} is not one of {_PRECISIONS}.")
        super().__init__(*args, **kwargs)
        if self.processor is None:
            raise ValueError("With a model object, pass its processor too: pipeline('absa', model, processor=...).")
        self.model.eval()
        self._exported = None
        self._copy = CurrentCopy()
        if backend == "onnx" or hasattr(self.model, "with_precision"):
            # Imported by name, since a checkpoint's own code must load without the package.
            self._exported = importlib.import_module("hf_absa.onnx.export").onnx_model(self.model, precision)
            precision = self._exported.precision
        elif precision == "int8":
            raise ValueError("precision='int8' needs backend='onnx'.")
        elif precision == "auto":
            fast = self.model.config.encoder_config is not None and accelerates_bfloat16(self.device)
            own = str(self.model.dtype).removeprefix("torch.")
            precision = "bfloat16" if fast and own == "float32" else own
        self.backend, self.precision = "torch" if self._exported is None else "onnx", precision

    def __call__(  # type: ignore[override]
        self, inputs: Any, aspects: Any = None, *, batch_size: int | None = None, num_workers: int = 0, **kwargs: Any
    ) -> Any:
        """Return a list of results for one input, and one such list each for many: lazily for an iterator."""
        single = is_single(inputs)
        kwargs |= {} if aspects is None else {"aspects": aspects}
        reading, _, reporting = self._sanitize_parameters(**kwargs)
        results = self._results(
            [inputs] if single else inputs,
            batch_size or self._batch_size,
            self._preprocess_params | reading,
            self._postprocess_params | reporting,
        )
        return next(results) if single else results if isinstance(inputs, Iterator) else list(results)

    def _results(
        self, inputs: Iterable[Any], batch_size: int | None, reading: dict[str, Any], reporting: dict[str, Any]
    ) -> Iterator[list[Result]]:
        for chunk in self._chunks(inputs, reading):
            analyses = self._forward([document for document, _ in chunk], batch_size=batch_size)
            for (document, optional), analysis in zip(chunk, analyses, strict=True):
                yield self.postprocess((document, optional, analysis), **reporting)

    def _chunks(self, inputs: Iterable[Any], reading: dict[str, Any]) -> Iterator[list[tuple[Document, int]]]:
        chunk, size = [], 0
        for index, item in enumerate(inputs):
            try:
                chunk.append(self.preprocess(item, **reading))
            except ValueError as error:
                raise ValueError(f"Input {index}: {error}") from error
            size += len(chunk[-1][0].words) + 4
            if size >= _WORDS_PER_CHUNK:
                yield chunk
                chunk, size = [], 0
        if chunk:
            yield chunk

    def _sanitize_parameters(self, **kwargs: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        reading = {key: kwargs.pop(key) for key in ("aspects", "categories") if key in kwargs}
        reporting: dict[str, Any] = {key: kwargs.pop(key) for key in ("top_k", "explain") if key in kwargs}
        if kwargs:
            raise TypeError(
                f"Unknown arguments {list(kwargs)}. The pipeline takes aspects, categories, top_k, explain."
            )
        if (top_k := reporting.get("top_k")) is not None and (not isinstance(top_k, int) or top_k < 1):
            raise ValueError(f"top_k must be None or at least 1, not {top_k!r}.")
        return {key: list(x) if isinstance(x, Iterator) else x for key, x in reading.items()}, {}, reporting

    def preprocess(self, item: Any, aspects: Any = None, categories: Any = None) -> tuple[Document, int]:  # type: ignore[override]
        """Return the document, and how many of its last mentions to leave out if they are absent."""
        config = self.model.config
        text, aspects, categories = unpack_input(item, aspects, categories)
        document = self.processor.read(text)
        categories = None if categories is False else categories
        if aspects is None and categories is None:
            if not config.finds_terms and not config.categories:
                raise ValueError(
                    "This checkpoint learnt from texts whose aspects were only partly marked, so it cannot find "
                    "aspects. Name them with aspects=[...]."
                )
            document.extract = config.finds_terms
            categories = None if config.finds_terms else True
        if categories is not None and not config.categories:
            raise ValueError("This checkpoint knows only aspect terms. Use aspects=[...], or train with categories.")
        names = config.categories if categories is True else () if categories is None else categories
        document.ask(() if aspects is None else aspects, names)
        return document, len(names) if categories is True else 0

    def _forward(self, documents: list[Document], batch_size: int | None = None) -> list[Analysis]:  # type: ignore[override]
        return Analyzer(self.runner, self.processor, batch_size)(documents)

    @property
    def runner(self) -> Any:
        """The model as it runs. `self.model` stays as it was, for saving and training."""
        if self._exported is not None:
            return self._exported
        return self._copy.of(self.model, getattr(torch, self.precision))

    def postprocess(  # type: ignore[override]
        self, outputs: tuple[Document, int, Analysis], top_k: int | None = 1, explain: bool = False
    ) -> list[Result]:
        document, optional, analysis = outputs
        required = len(analysis.asked) - optional
        verdicts = analysis.found + [v for i, v in enumerate(analysis.asked) if i < required or v.presence >= 0.5]
        results = []
        for verdict in verdicts:
            scores = label_scores(verdict, self.model.config.label2id)
            label = ABSENT if verdict.presence < 0.5 else max(self.model.config.label2id, key=scores.__getitem__)
            aspect, start, end = verdict.mention
            result: Result = {"aspect": aspect, "start": start, "end": end, "label": label, "score": scores[label]}
            if top_k != 1:
                result["scores"] = dict(sorted(scores.items(), key=lambda item: -item[1])[:top_k])
            if explain:
                result["evidence"] = [] if label == ABSENT else evidence(document, verdict)
            results.append(result)
        return results

    def save_pretrained(self, save_directory: Any, **kwargs: Any) -> None:
        save_checkpoint(self.model, self.processor, save_directory, **kwargs)

    def push_to_hub(self, repo_id: str, **kwargs: Any) -> Any:
        """Push a repo that works by itself. A new one is private unless `private=False`."""
        return push_checkpoint(self.model, self.processor, repo_id, **kwargs)


def label_scores(verdict: Verdict, labels: Iterable[str]) -> dict[str, float]:
    """Return probabilities that sum to 1: for a name, "absent" takes its share."""
    scores = {label: p * verdict.presence for label, p in zip(labels, verdict.probabilities, strict=True)}
    return scores if verdict.mention.start is not None else scores | {ABSENT: 1 - verdict.presence}
