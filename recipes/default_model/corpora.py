"""The training corpora, less every text that is in any test or validation set."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from datasets import Dataset

from hf_absa.data.benchmarks import BENCHMARKS, fetch
from hf_absa.data.loading import ReadOptions, load_file, load_splits
from hf_absa.data.schema import CONFLICT, Row, iter_rows, text_key, to_dataset
from hf_absa.modeling.configuration_absa import ABSENT
from hf_absa.training.corpus import split_validation
from recipes.default_model.examples import SEMEVAL, Example, as_dataset
from recipes.default_model.written import load_written

HELD_OUT = "m-absa-coursera"  # never trained on: the domain of the fine-tuning curve
NAMES = [name for name in BENCHMARKS if name not in (HELD_OUT, "rest15")]  # Rest16 holds all of Rest15
CATEGORIES = ["ambience", "anecdotes/miscellaneous", "food", "price", "service"]
# Tweets differ so much from reviews that they need no convention of their own.
CONVENTIONS = {"rest16": "semeval-2016", "mams": "mams", "dmaste": "dmaste", "m-absa": "m-absa"}

# Which of the lexicon's topics a corpus's own categories mean.
_TOPIC_PATTERNS = {
    "rest16": {"food": "^food#(qual|style)", "drinks": "^drinks#(qual|style)", "price": "prices", "service": "^service",
               "ambience": "^ambience", "location": "^location"},
    "m-absa-hotel": {"price": "prices", "service": "^service", "location": "^location", "room": "^room",
                     "food": "^food", "cleanliness": "cleanliness", "facilities": "^facilities"},
    "m-absa-food": {"price": "prices", "delivery": "^shipment", "food": "^food (qual|general)"},
    "m-absa-phone": {"price": "^price", "delivery": "^logistics|#shipping", "service": "^seller service#(att|time|sel)",
                     "battery": "^battery", "screen": "^screen", "camera": "^camera|^shooting", "sound": "^audio",
                     "packaging": "^product packaging", "performance": "^performance|smoothness",
                     "connectivity": "^signal|^smart connect", "usability": "easy to use", "returns": "^after-sales",
                     "design": "aesthetics|#color", "size": "size", "weight": "#weight", "quality": "^product quality"},
}  # fmt: skip
_WRITTEN_VALIDATION = 25  # one in so many written sentences
_VALIDATION_TEXTS = {"rest14": None, "lap14": None, "mams": 120, "twitter": 200, "dmaste-home": 60, "m-absa-hotel": 150}


@dataclass
class Corpora:
    train: dict[str, list[Example]]  # the treebank and the written sentences too
    validation: dict[str, Dataset]

    def pooled_validation(self) -> Dataset:
        """Chooses checkpoints and the temperature. Only SemEval's own rows say what is not an aspect."""
        return to_dataset(
            row | {"categories": [], "aspects_complete": name in ("rest14", "lap14")}
            for name, count in _VALIDATION_TEXTS.items()
            for row in list(iter_rows(self.validation[name]))[:count]
        )


def load_corpora(treebank: Path) -> Corpora:
    splits = {name: dict(load_splits(name)) for name in BENCHMARKS}
    for name in ("rest14", "lap14", "twitter"):
        splits[name]["train"], splits[name]["validation"] = split_validation(splits[name]["train"], 0.1, 0)
    held = [part for own in splits.values() for split, part in own.items() if split != "train"]
    others = ("ewt/en_ewt-ud-dev.conllu", "ewt/en_ewt-ud-test.conllu", "arts/rest_test_enriched.json")
    held += [load_file(fetch(file), ReadOptions(skip_invalid=True)) for file in others]
    held_texts = [row["text"] for part in held for row in iter_rows(part, "text")]
    barred = set(map(text_key, held_texts))

    def allowed(dataset: Dataset) -> list[Row]:
        return [row for row in iter_rows(dataset) if text_key(row["text"]) not in barred]

    train = {name: [_example(name, row) for row in allowed(splits[name]["train"])] for name in NAMES}
    written = load_written(held_texts)
    train |= {name: [e for i, e in enumerate(own) if i % _WRITTEN_VALIDATION] for name, own in written.items()}
    splits["written"] = {"validation": as_dataset(e for own in written.values() for e in own[::_WRITTEN_VALIDATION])}
    sentences = allowed(load_file(treebank))
    for name, reviews in (("ewt", False), ("ewt-reviews", True)):
        train[name] = [Example.from_row(row) for row in sentences if row["id"].startswith("reviews") == reviews]
    return Corpora(train, {name: own["validation"] for name, own in splits.items() if "validation" in own})


def _example(name: str, row: Row) -> Example:
    convention = next((own for prefix, own in CONVENTIONS.items() if name.startswith(prefix)), SEMEVAL)
    # Under DMASTE's own convention, an aspect with no opinion is no aspect.
    example = Example.from_row(
        row | {"aspects_complete": row["aspects_complete"] or convention == "dmaste"}, convention
    )
    if name == "twitter":
        example.tags[:] = 0  # its targets are people and brands, which SemEval would not mark
    if name == "rest14":
        return replace(example, categories=dict.fromkeys(CATEGORIES, ABSENT) | example.categories)
    if name == "mams-acsa":
        return replace(example, categories=dict.fromkeys(("food", "price", "ambience"), ABSENT) | example.categories)
    topics = {}
    for topic, pattern in _TOPIC_PATTERNS.get(name, {}).items() if example.categories else ():
        labels = {label for own, label in example.categories.items() if re.search(pattern, own.lower())}
        topics[topic] = labels.pop() if len(labels) == 1 else CONFLICT if labels else ABSENT
    return replace(example, categories=topics)
