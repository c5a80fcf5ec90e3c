"""Training batches: which rows go together, and their targets."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from datasets import Dataset
from torch import Tensor
from torch.utils.data import Sampler

from hf_absa.data.schema import Row, iter_rows
from hf_absa.modeling.configuration_absa import ABSENT, AbsaConfig
from hf_absa.modeling.documents import Document, Mention
from hf_absa.modeling.heads import BEGIN, INSIDE, OUTSIDE
from hf_absa.modeling.losses import IGNORED
from hf_absa.modeling.processing_absa import AbsaProcessor, pad_rows
from hf_absa.modeling.words import overlapping_words

_STEPS_SORTED_TOGETHER = 40


class Pool(NamedTuple):
    """Rows of which each epoch draws `count`."""

    rows: np.ndarray
    count: int  # type: ignore[assignment]


@dataclass
class LengthSampler(Sampler[int]):
    """Shuffled steps, each of rows of similar length.

    A step holds the same rows however it is divided among processes and accumulation. The last is filled up with
    the row `blank`, so that no real row is dropped or repeated.
    """

    lengths: np.ndarray
    pools: Sequence[Pool]
    blank: int
    step_size: int
    seed: int
    steps_done: Callable[[], int]

    def __len__(self) -> int:
        return -(-sum(pool.count for pool in self.pools) // self.step_size) * self.step_size

    def __iter__(self) -> Iterator[int]:
        random = np.random.default_rng([self.seed, self.steps_done() * self.step_size // len(self)])
        drawn = [random.permutation(pool.rows)[: pool.count] for pool in self.pools]
        rows = random.permutation(np.concatenate(drawn))
        groups = np.arange(len(rows)) // (self.step_size * _STEPS_SORTED_TOGETHER)
        # A little noise keeps a small set from meeting in the same batches in every epoch.
        rows = rows[np.lexsort((self.lengths[rows] * random.uniform(0.95, 1.05, len(rows)), groups))]
        steps = np.append(rows, np.full(len(self) - len(rows), self.blank)).reshape(-1, self.step_size)
        return iter(random.permutation(steps).flatten().tolist())


@dataclass
class AbsaCollator:
    """Dataset rows to the model's inputs and targets.

    Beside the dataset's columns a row may have `convention`, and a teacher's `tag_scores` for its words and
    `aspect_scores` for its aspects. A category that a row does not list is absent if `categories` has it.
    """

    processor: AbsaProcessor
    config: AbsaConfig
    task: str = "terms"
    categories: Sequence[str] = ()
    teach_tagger: bool = True

    def __call__(self, rows: Sequence[Row]) -> dict[str, Tensor]:
        graph = self.config.uses_graph
        documents = [self.processor.read(row["text"], heads=row["heads"] if graph else ()) for row in rows]
        targets = [self._ask(document, row) for document, row in zip(documents, rows, strict=True)]
        inputs = self.processor.collate(documents)
        shape = inputs["aspect_names"].shape
        labels = np.zeros((*shape, len(self.config.labels)), dtype=np.float32)
        for index, (distributions, _) in enumerate(targets):
            labels[index, : len(distributions)] = distributions
        inputs["labels"] = torch.from_numpy(labels)
        if "name_input_ids" in inputs:
            inputs["presence"] = pad_rows([presence for _, presence in targets], IGNORED)
        if self.config.finds_terms and self.teach_tagger:
            tags = np.zeros((*inputs["word_mask"].shape, 3), dtype=np.float32)
            by_word = map(_tags, documents, rows)
            windows = ((own, w) for own, document in zip(by_word, documents, strict=True) for w in document.windows)
            for index, (own, window) in enumerate(windows):
                tags[index, : window.end - window.start] = own[window.start : window.end]
            inputs["tags"] = torch.from_numpy(tags)
        if self.config.conventions:
            chosen = [
                self.config.conventions.index(row.get("convention") or self.config.convention or "") for row in rows
            ]
            inputs["conventions"] = torch.tensor(chosen)[inputs["window_texts"]]
        return inputs

    def teaching_rows(self, dataset: Dataset) -> np.ndarray:
        """Return the numbers of the rows that can have a target."""
        if self.categories or (self.config.finds_terms and self.teach_tagger):
            return np.arange(len(dataset))
        rows = iter_rows(dataset, "aspects", "heads")
        return np.flatnonzero([bool(row["aspects"] or (self.config.uses_graph and row["heads"])) for row in rows])

    def _ask(self, document: Document, row: Row) -> tuple[np.ndarray, list[int]]:
        """Add the row's mentions to the document. Return their (mentions, labels) targets, and their presence."""
        aspects = row["aspects"] if self.task != "categories" else []
        categories = [(entry["name"], entry["label"]) for entry in row["categories"]] if self.task != "terms" else []
        if document.words and not row.get("graph_only"):
            listed = {name for name, _ in categories}
            categories += [(name, ABSENT) for name in self.categories if name not in listed]
        document.mentions = [Mention(aspect["term"], aspect["start"], aspect["end"]) for aspect in aspects]
        document.mentions += [Mention(name) for name, _ in categories]
        labels = [aspect["label"] for aspect in aspects] + [label for _, label in categories]
        known = self.config.labels
        targets = np.array([[label == name for name in known] for label in labels], np.float32).reshape(-1, len(known))
        if aspects and row.get("aspect_scores"):
            targets[: len(aspects)] = row["aspect_scores"]
        return targets, [IGNORED] * len(aspects) + [int(label != ABSENT) for _, label in categories]


def _tags(document: Document, row: Row) -> np.ndarray:
    return np.array(row["tag_scores"]) if row.get("tag_scores") else tag_targets(document.words, row)


def tag_targets(words: Sequence[tuple[int, int]], row: Row) -> np.ndarray:
    """Return (words, tags) distributions, all zero for a word that teaches the tagger nothing."""
    tags = np.full(len(words), OUTSIDE if row["aspects_complete"] else -1)
    for aspect in row["aspects"]:
        first, end = overlapping_words(words, aspect["start"], aspect["end"])
        tags[first:end] = INSIDE
        tags[first] = BEGIN
    return (tags[:, None] == np.arange(3)).astype(np.float32)
