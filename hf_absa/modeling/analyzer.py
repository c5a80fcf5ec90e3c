"""Inference over documents: windows are batched by length, read once, and their aspects judged."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
import torch

from .documents import Document, Mention
from .heads import BEGIN, INSIDE, OUTSIDE
from .processing_absa import pad_rows
from .words import Window

TOKENS_PER_BATCH = 640
_ASPECTS_PER_BATCH = 512


class Verdict(NamedTuple):
    """A judged aspect."""

    mention: Mention
    probabilities: list[float]  # of each label, if the aspect is present
    presence: float = 1.0
    window: Window | None = None
    attention: np.ndarray | None = None  # over the window's words


@dataclass(slots=True)
class Analysis:
    """A document's verdicts: one for each of its mentions, and one for each aspect that the tagger found."""

    asked: list[Verdict]
    found: list[Verdict] = field(default_factory=list)
    # With `detailed`: each window's (words, words) arc scores, and the probabilities of each word's tags.
    arcs: dict[Window, np.ndarray] = field(default_factory=dict)
    tags: list[list[float]] = field(default_factory=list)


class _Passage(NamedTuple):
    """One window, with the questions that fall in it."""

    document: Document
    analysis: Analysis
    window: Window
    spans: list[tuple[int, int, int]]  # mention, first word, end word
    names: list[tuple[int, int]]  # mention, name
    tokens: int


@dataclass
class Analyzer:
    """Runs a model in eval mode. It serves the pipeline, evaluation and labelling alike."""

    model: Any
    processor: Any
    batch_size: int | None = None  # the most windows in a batch, beside the budget of tokens
    detailed: bool = False

    def __call__(self, documents: Sequence[Document]) -> list[Analysis]:
        _keep_forks_to_one_thread()
        with torch.inference_mode(), torch.autocast(self.model.device.type, enabled=False):
            return self._analyses(documents)

    def _analyses(self, documents: Sequence[Document]) -> list[Analysis]:
        uniform = [1 / self.model.config.num_labels] * self.model.config.num_labels
        analyses = [Analysis([Verdict(m, uniform, 0.0) for m in document.mentions]) for document in documents]
        names: dict[str, int] = {}
        passages = [p for pair in zip(documents, analyses, strict=True) for p in self._passages(*pair, names)]
        embedded = self.model.embed_names(**self._to_device(self.processor.pad_names(list(names)))) if names else None
        analyse = partial(self._analyse, names=embedded)
        for candidates in on_every_core(analyse, list(self._batches(passages))[::-1], self.model.device):
            for asked, index, verdict in candidates:  # a name takes the window where its presence is highest
                asked[index] = max(asked[index], verdict, key=lambda verdict: verdict.presence)
        for document, analysis in zip(documents, analyses, strict=True):
            if len(document.windows) > 1:
                analysis.found = _without_overlaps(analysis.found)
        return analyses

    def _passages(self, document: Document, analysis: Analysis, names: dict[str, int]) -> list[_Passage]:
        if self.detailed:
            analysis.tags = [[]] * len(document.words)
        named: list[tuple[int, int]] = []
        passages = [
            _Passage(document, analysis, w, [], named, sum(map(len, document.pieces[w.start : w.end])))
            for w in document.windows
        ]
        for index, (aspect, start, end) in enumerate(document.mentions):
            if start is not None and end is not None:
                window, first, last = document.locate(start, end)
                passages[window].spans.append((index, first, last))
            elif self.model.config.categories:
                named.append((index, names.setdefault(aspect, len(names))))
        return [p for p in passages if p.tokens and (document.extract or p.spans or named or self.detailed)]

    def _batches(self, passages: list[_Passage]) -> Iterator[list[_Passage]]:
        budget = TOKENS_PER_BATCH * (1 if self.model.device.type == "cpu" else 32)
        batch: list[_Passage] = []
        for passage in sorted(passages, key=lambda passage: passage.tokens):
            if batch and ((len(batch) + 1) * (passage.tokens + 2) > budget or len(batch) == self.batch_size):
                yield batch
                batch = []
            batch.append(passage)
        if batch:
            yield batch

    @torch.inference_mode()
    def _analyse(self, batch: list[_Passage], names: Any) -> list[tuple[list[Verdict], int, Verdict]]:
        """Record the verdicts on spans, and return those on names, of which other batches may hold better."""
        model = self.model
        inputs = self._to_device(self.processor.pad([p.document.pieces[p.window.start : p.window.end] for p in batch]))
        word_mask = inputs["word_mask"]
        reading = model.read(**inputs)
        given = None
        if any(p.document.heads for p in batch):
            given = pad_rows([p.document.window_heads(p.window) for p in batch], -1).to(model.device)
        heads = model.graph(reading, given)
        tags = None if reading.tag_logits is None else reading.tag_logits.float().softmax(dim=-1).cpu().numpy()
        if self.detailed:
            _record_words(batch, reading.arc_logits, tags)

        # Each span is its row, first word, end word, and the mention that it answers, or -1 if the tagger found it.
        spans = [(row, first, last, index) for row, p in enumerate(batch) for index, first, last in p.spans]
        if tags is not None:
            extracts = np.array([p.document.extract for p in batch])[:, None]
            spans += [(*span, -1) for span in decode_tags(tags, word_mask.cpu().numpy() & extracts)]
        for part in _parts(spans):
            judgement = model.judge_spans(inputs, reading.words, heads, torch.tensor(part, device=model.device)[:, :3])
            for (row, first, last, index), (probabilities, attention) in zip(part, _rows(judgement), strict=True):
                document, analysis, window = batch[row][:3]
                if index >= 0:
                    analysis.asked[index] = Verdict(document.mentions[index], probabilities, 1.0, window, attention)
                elif mention := _found_mention(document, window, first, last):
                    analysis.found.append(Verdict(mention, probabilities, 1.0, window, attention))

        pairs = [(row, name, index) for row, p in enumerate(batch) for index, name in p.names]
        presence = model.presence(reading.features, word_mask, names).float().sigmoid().tolist() if pairs else []
        candidates = []
        for part in _parts(pairs):
            chosen = torch.tensor(part, device=model.device)[:, :2]
            judgement = model.judge_names(word_mask, reading.words, heads, names, chosen)
            for (row, name, index), (probabilities, attention) in zip(part, _rows(judgement), strict=True):
                document, analysis, window = batch[row][:3]
                verdict = Verdict(document.mentions[index], probabilities, presence[row][name], window, attention)
                candidates.append((analysis.asked, index, verdict))
        return candidates

    def _to_device(self, inputs: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
        return {key: tensor.to(self.model.device) for key, tensor in inputs.items()}


@cache
def _keep_forks_to_one_thread() -> None:
    """Once torch's threads have run, a forked process that uses them hangs, as under `Dataset.map(num_proc=2)`."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=partial(torch.set_num_threads, 1))


def on_every_core(function: Callable[[Any], Any], batches: list[Any], device: torch.device) -> list[Any]:
    """Give each of torch's threads batches of its own, which is faster than sharing out each small operation."""
    threads = torch.get_num_threads()
    if device.type != "cpu" or not 1 < threads <= len(batches):
        return list(map(function, batches))
    pool = ThreadPoolExecutor(threads, initializer=torch.set_num_threads, initargs=(1,))
    try:
        return list(pool.map(function, batches))
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(threads)


def decode_tags(probabilities: np.ndarray, mask: np.ndarray) -> list[tuple[int, int, int]]:
    """Return (row, first word, end word) of each aspect in (rows, words, tags) probabilities."""
    inside = (probabilities[..., OUTSIDE] < 0.5) & mask
    continues = inside & (probabilities[..., INSIDE] > probabilities[..., BEGIN])
    continues[:, 0] = False
    continues[:, 1:] &= inside[:, :-1]
    ends = inside.copy()
    ends[:, :-1] &= ~continues[:, 1:]
    rows, firsts = np.nonzero(inside & ~continues)
    return list(zip(rows.tolist(), firsts.tolist(), (np.nonzero(ends)[1] + 1).tolist(), strict=True))


def _found_mention(document: Document, window: Window, first: int, last: int) -> Mention | None:
    if not window.own_start <= window.start + first < window.own_end:
        return None
    start, end = document.words[window.start + first][0], document.words[window.start + last - 1][1]
    term = document.text[start:end]
    return Mention(term, start, end) if any(map(str.isalnum, term)) else None


def _without_overlaps(found: list[Verdict]) -> list[Verdict]:
    kept: list[Verdict] = []
    for verdict in sorted(found, key=lambda verdict: verdict.mention[1:]):
        if not kept or (verdict.mention.start or 0) >= (kept[-1].mention.end or 0):
            kept.append(verdict)
    return kept


def _record_words(batch: list[_Passage], arcs: torch.Tensor | None, tags: np.ndarray | None) -> None:
    for row, (_, analysis, window, *_) in enumerate(batch):
        start, end, own_start, own_end = window
        if arcs is not None:
            analysis.arcs[window] = arcs[row, : end - start, : end - start].float().log_softmax(dim=-1).cpu().numpy()
        if tags is not None:
            analysis.tags[own_start:own_end] = tags[row, own_start - start : own_end - start].tolist()


def _parts(rows: list[Any]) -> Iterator[list[Any]]:
    return (rows[start : start + _ASPECTS_PER_BATCH] for start in range(0, len(rows), _ASPECTS_PER_BATCH))


def _rows(judgement: Any) -> Iterator[tuple[list[float], np.ndarray]]:
    return zip(judgement.logits.softmax(dim=-1).tolist(), judgement.attention.float().cpu().numpy(), strict=True)
