"""Score a model as the pipeline runs it: on raw text, with predicted graphs unless told otherwise."""

import logging
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from accelerate import PartialState
from accelerate.utils import gather_object
from datasets import Dataset
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from hf_absa.data.schema import CONFLICT, TASK_COLUMNS, Row, iter_rows
from hf_absa.modeling.analyzer import Analysis, Analyzer, Verdict
from hf_absa.modeling.configuration_absa import ABSENT
from hf_absa.modeling.documents import Document, Mention
from hf_absa.modeling.pipeline_absa import AbsaPipeline
from hf_absa.training.metrics import AbsaMetric

logger = logging.getLogger(__name__)

_ROWS_PER_CHUNK = 1000
_SELECTION_SCORES = ("accuracy", "end_to_end_f1", "category_accuracy", "category_detection_f1")


@dataclass
class Evaluation:
    scores: dict[str, float]
    predictions: list[Row]
    references: list[Row]
    log_probabilities: np.ndarray  # (scored aspects, labels)
    gold: np.ndarray  # (scored aspects,)

    def loss(self, temperature: float = 1.0) -> float:
        scaled = log_softmax(self.log_probabilities / temperature, axis=-1)
        return -float(scaled[np.arange(len(self.gold)), self.gold].sum()) / max(len(self.gold), 1)

    def head_start(self, progress: float) -> float:
        """Return what a checkpoint gains for being late: over a whole run, about two standard errors of accuracy."""
        return progress / max(len(self.gold), 1) ** 0.5

    def best_temperature(self) -> float:
        """Return the factor on the temperature that calibrates the scores (Guo et al., 2017)."""
        return float(minimize_scalar(self.loss, bounds=(0.5, 5), method="bounded").x)


def check_scorable(dataset: Dataset, task: str, labels: list[str], name: str) -> None:
    """Refuse data on which every score would be meaningless."""
    columns = TASK_COLUMNS[task]
    found = {entry["label"] for row in iter_rows(dataset, *columns) for column in columns for entry in row[column]}
    if not found:
        raise ValueError(f"{name} has no labelled {' or '.join(columns)} to score.")
    if unknown := sorted(found - {*labels, ABSENT, CONFLICT}):
        message = f"{name} has the labels {unknown}, and the model only {labels}."
        if found.isdisjoint(labels):
            raise ValueError(f"{message} Say what they mean with --label-map.")
        logger.warning(f"{message} Those aspects count as wrong.")


def evaluate_dataset(absa: AbsaPipeline, dataset: Dataset, task: str, given_graphs: bool = False) -> Evaluation:
    """Under several processes each takes whole chunks, so batches, and so scores, are those of one process."""
    labels, state = absa.model.config.labels, PartialState()
    names = sorted(
        {c["name"] for row in iter_rows(dataset, "categories") for c in row["categories"] if task != "terms"}
    )
    analyzer = Analyzer(absa.runner, absa.processor)
    own = []
    for number, rows in islice(enumerate(_chunks(dataset, task)), state.process_index, None, state.num_processes):
        documents = [_document(absa, row, names, task, given_graphs) for row in rows]
        answers = [_answer(*parts, names, labels) for parts in zip(rows, analyzer(documents), strict=True)]
        own.append((number, answers))
    answers = [answer for _, chunk in sorted(gather_object(own)) for answer in chunk]
    predictions, references = [answer[0] for answer in answers], [answer[1] for answer in answers]
    scored = [pair for answer in answers for pair in answer[2]]
    with tempfile.TemporaryDirectory() as folder:
        metric = AbsaMetric(keep_in_memory=True, cache_dir=folder)
        scores = (
            metric.compute(
                predictions=predictions, references=references, labels=labels, extracts=absa.model.config.finds_terms
            )
            or {}
        )
    log_probabilities = np.log(np.array([p for p, _ in scored]).reshape(-1, len(labels)) + 1e-12)
    evaluation = Evaluation(scores, predictions, references, log_probabilities, np.array([g for _, g in scored], int))
    scores["loss"] = evaluation.loss()
    # What chooses the best checkpoint. The loss breaks the ties of a small validation set.
    main = [scores[name] for name in _SELECTION_SCORES if name in scores]
    scores["overall"] = sum(main) / max(len(main), 1) - 1e-3 * scores["loss"]
    return evaluation


def _chunks(dataset: Dataset, task: str) -> Iterator[list[Row]]:
    rows = iter_rows(dataset, "text", "heads", "aspects", "categories", "aspects_complete")
    while chunk := list(islice(rows, _ROWS_PER_CHUNK)):
        for row in chunk:
            row["aspects"] = row["aspects"] if task != "categories" else []
            row["categories"] = [c for c in row["categories"] if task != "terms" and c["label"] != ABSENT]
        yield chunk


def _document(absa: Any, row: Row, names: list[str], task: str, given_graphs: bool) -> Document:
    document = absa.processor.read(row["text"], heads=row["heads"] if given_graphs else ())
    document.mentions = [Mention(aspect["term"], aspect["start"], aspect["end"]) for aspect in row["aspects"]]
    document.mentions += map(Mention, names)
    document.extract = task != "categories" and absa.model.config.finds_terms
    return document


def _answer(
    row: Row, analysis: Analysis, names: list[str], labels: list[str]
) -> tuple[Row, Row, list[tuple[list[float], int]]]:
    """Return the metric's prediction and reference, and the probabilities and gold label of each scored aspect."""

    def choice(verdict: Verdict) -> Row:
        score = max(verdict.probabilities)
        return {"label": labels[verdict.probabilities.index(score)], "score": score}

    spans = analysis.asked[: len(row["aspects"])]
    by_name = dict(zip(names, analysis.asked[len(spans) :], strict=True))
    categories = [by_name[category["name"]] for category in row["categories"]]
    found = [{"start": v.mention.start, "end": v.mention.end, "label": choice(v)["label"]} for v in analysis.found]
    prediction = {
        "aspects": list(map(choice, spans)),
        "categories": list(map(choice, categories)),
        "found": found,
        "detected": [name for name, verdict in by_name.items() if verdict.presence >= 0.5],
    }
    reference = {
        "aspects": [{key: aspect[key] for key in ("start", "end", "label")} for aspect in row["aspects"]],
        "categories": row["categories"],
        "complete": row["aspects_complete"],
    }
    pairs = zip(spans + categories, row["aspects"] + row["categories"], strict=True)
    return (
        prediction,
        reference,
        [(v.probabilities, labels.index(g["label"])) for v, g in pairs if g["label"] in labels],
    )


def describe_scores(scores: dict[str, float]) -> str:
    """Return the main scores as one line, in percent."""
    shown = [name for name in scores if name.endswith(("accuracy", "f1_macro", "_f1"))]
    counts = f"{sum(value for name, value in scores.items() if name.endswith('aspects_scored')):,.0f} aspects scored"
    return ", ".join([*(f"{name} {100 * scores[name]:.1f}" for name in shown), counts])
