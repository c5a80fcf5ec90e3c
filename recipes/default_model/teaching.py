"""The teacher labels every corpus under SemEval's convention, and its scores are blended with the gold ones."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from hf_absa.checkpoints import load_pipeline
from hf_absa.data.records import join_tokens
from hf_absa.data.schema import Row
from hf_absa.modeling.analyzer import Analyzer
from hf_absa.modeling.documents import Mention
from hf_absa.modeling.words import overlapping_words
from recipes.default_model.examples import SEMEVAL, Aspect, Example

_GOLD_TAGS = 0.6  # where the corpus follows SemEval's convention
_GOLD_MARKS = 0.35  # elsewhere, on marked terms: enough to tip a term that the teacher half sees
_MAX_MARKED_WORDS = 3
_WORDS_PER_PROBE = 7
_PROBE_WEIGHT = 0.5


def stored_scores(teacher: Path, examples: Sequence[Example], file: Path) -> list[Row]:
    """Return the teacher's scores for each text. They are kept in `file`, so that a stage can resume."""
    if not file.exists():
        file.parent.mkdir(exist_ok=True)
        file.with_suffix(".part").write_text(json.dumps(_teacher_scores(load_pipeline(teacher), examples)))
        file.with_suffix(".part").replace(file)
    return json.loads(file.read_text())


def _teacher_scores(absa: Any, examples: Sequence[Example]) -> list[Row]:
    documents = []
    for example in examples:
        document = absa.processor.read(*join_tokens(example.words))
        document.mentions = [
            Mention("", document.words[a.first][0], document.words[a.end - 1][1]) for a in example.aspects
        ]
        document.extract = True
        documents.append(document)
        document.mentions += [Mention("", *word) for word in document.words]
    analyses = Analyzer(absa.runner, absa.processor, detailed=True)(documents)
    return [
        {
            "tags": analysis.tags,
            "asked": [verdict.probabilities for verdict in analysis.asked[: -len(document.words)]],
            "words": [verdict.probabilities for verdict in analysis.asked[-len(document.words) :]],
            "found": [[*overlapping_words(document.words, *v.mention[1:]), v.probabilities] for v in analysis.found],  # type: ignore[arg-type]
        }
        for document, analysis in zip(documents, analyses, strict=True)
    ]


def mean_scores(*by_teacher: Row) -> Row:
    """Average the teachers' tags and their polarities for the marked aspects. The rest is the last one's."""
    return by_teacher[-1] | {key: np.mean([own[key] for own in by_teacher], axis=0) for key in ("tags", "asked")}


def blend(example: Example, scores: Row, gold_polarity: float = 0.5) -> Example:
    aspects = [
        aspect._replace(scores=_mean(aspect.scores, np.array(taught), gold_polarity if aspect.scores.any() else 0))
        for aspect, taught in zip(example.aspects, scores["asked"], strict=True)
    ]
    gold = np.zeros((len(example.words), 1))
    if example.convention == SEMEVAL and example.tags.any():
        gold[:] = _GOLD_TAGS
    else:
        for first, end, _ in example.aspects if example.convention != SEMEVAL else ():
            gold[first:end] = _GOLD_MARKS * (end - first <= _MAX_MARKED_WORDS)
        for first, end, taught in scores["found"]:
            if all(end <= aspect.first or first >= aspect.end for aspect in example.aspects):
                aspects.append(Aspect(first, end, np.array(taught, np.float32)))
    tags = _mean(example.tags, np.array(scores["tags"]), gold)
    return replace(example, aspects=sorted(aspects, key=lambda aspect: aspect.first), tags=tags, convention=SEMEVAL)


def with_probes(example: Example, scores: Row) -> Example:
    """Add the teacher's polarity for the words that are most like an aspect without being one.

    Texts have few aspects, so this carries several times more of what the teacher knows.
    """
    taken = {word for first, end, _ in example.aspects for word in range(first, end)}
    free = [i for i in np.argsort(example.tags[:, 0]).tolist() if i not in taken and example.words[i].isalpha()]
    chosen = free[: 1 + len(example.words) // _WORDS_PER_PROBE]
    return replace(example, probes=[Aspect(i, i + 1, _PROBE_WEIGHT * np.array(scores["words"][i])) for i in chosen])


def _mean(gold: np.ndarray, taught: np.ndarray, weight: Any) -> np.ndarray:
    return (weight * gold + (1 - weight) * taught).astype(np.float32)
