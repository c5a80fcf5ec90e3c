"""Training texts as lists of words, which augmentation can edit and join without minding offsets."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from datasets import Dataset, Features, List, Value

from hf_absa.data.schema import CONFLICT, FEATURES, Row, new_row, to_dataset
from hf_absa.modeling.configuration_absa import ABSENT, DEFAULT_LABELS
from hf_absa.modeling.words import overlapping_words, split_words
from hf_absa.training.batches import tag_targets

SEMEVAL = "semeval"
_SCORES = List(List(Value("float32")))
_FEATURES = Features({**FEATURES, "convention": Value("string"), "tag_scores": _SCORES, "aspect_scores": _SCORES})


class Aspect(NamedTuple):
    first: int
    end: int
    scores: np.ndarray  # over the three labels; zeros teach no polarity

    @property
    def label(self) -> str:
        return DEFAULT_LABELS[int(self.scores.argmax())] if self.scores.any() else CONFLICT

    def moved(self, by: int) -> "Aspect":
        return Aspect(self.first + by, self.end + by, self.scores)


def one_hot(label: str) -> np.ndarray:
    return np.array([label == name for name in DEFAULT_LABELS], np.float32)


@dataclass
class Example:
    words: list[str]
    tags: np.ndarray  # (words, 3)
    aspects: list[Aspect] = field(default_factory=list)
    categories: dict[str, str] = field(default_factory=dict)  # a name that is not here is unknown
    heads: list[int] = field(default_factory=list)
    convention: str = SEMEVAL
    probes: list[Aspect] = field(default_factory=list)  # words that are no aspect, but teach a polarity too

    @classmethod
    def from_row(cls, row: Row, convention: str = SEMEVAL) -> "Example":
        spans = list(zip(row["word_starts"], row["word_ends"], strict=True))
        aspects = [Aspect(*overlapping_words(spans, a["start"], a["end"]), one_hot(a["label"])) for a in row["aspects"]]
        categories = {category["name"]: category["label"] for category in row["categories"]}
        return cls(row["words"], tag_targets(spans, row), aspects, categories, row["heads"], convention)

    @classmethod
    def plain(cls, text: str) -> "Example":
        """A text with no aspect."""
        words = [text[start:end] for start, end in split_words(text)]
        return cls(words, np.eye(3, dtype=np.float32)[[0] * len(words)])

    @classmethod
    def term(cls, text: str, label: str) -> "Example":
        """A text that is one aspect."""
        words = cls.plain(text).words
        tags = np.eye(3, dtype=np.float32)[[1] + [2] * (len(words) - 1)]
        return cls(words, tags, [Aspect(0, len(words), one_hot(label))])

    def phrase(self, aspect: Aspect) -> str:
        return " ".join(self.words[aspect.first : aspect.end]).lower()

    def cut(self, start: int, end: int) -> "Example":
        """Return some of the words, with their aspects but no graph, category or probe."""
        aspects = [a.moved(-start) for a in self.aspects if start <= a.first and a.end <= end]
        return Example(self.words[start:end], self.tags[start:end], aspects, convention=self.convention)


def concatenate(parts: Sequence[Example]) -> Example:
    """Join words, tags, aspects and, if every part has one, graphs."""
    joined = Example([], np.concatenate([part.tags for part in parts]), convention=parts[0].convention)
    for part in parts:
        offset = len(joined.words)
        joined.words += part.words
        joined.aspects += [aspect.moved(offset) for aspect in part.aspects]
        joined.probes += [probe.moved(offset) for probe in part.probes]
        joined.heads += [head and head + offset for head in part.heads]
    return joined if len(joined.heads) == len(joined.words) else replace(joined, heads=[])


def join_texts(parts: Sequence[Example]) -> Example:
    """Join whole texts. A category is absent only if all say so, and has a label only if all agree on it."""
    joined = concatenate(parts)
    for name in dict.fromkeys(name for part in parts for name in part.categories):
        labels = {part.categories.get(name) for part in parts}
        if present := labels - {ABSENT, None}:
            joined.categories[name] = str(present.pop()) if len(present) == 1 and None not in labels else CONFLICT
        elif labels == {ABSENT}:
            joined.categories[name] = ABSENT
    return joined


def as_dataset(examples: Iterable[Example]) -> Dataset:
    rows = []
    for example in examples:
        row = new_row(" ".join(example.words))
        if row["words"] != example.words:  # an edit changed where words split
            continue
        judged = example.aspects + example.probes
        for aspect in judged:
            start, end = row["word_starts"][aspect.first], row["word_ends"][aspect.end - 1]
            row["aspects"].append({"term": row["text"][start:end], "start": start, "end": end, "label": aspect.label})
        row["categories"] = [{"name": name, "label": label} for name, label in example.categories.items()]
        scores = [aspect.scores.tolist() for aspect in judged]
        row |= {"heads": example.heads, "tag_scores": example.tags.tolist(), "aspect_scores": scores}
        rows.append(row | {"convention": example.convention})
    return to_dataset(rows, _FEATURES)
