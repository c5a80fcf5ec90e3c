"""Model-written, model-labelled review sentences. `sentences/README.md` gives their format."""

import re
from collections.abc import Iterable
from pathlib import Path

from hf_absa.data.schema import CONFLICT
from hf_absa.modeling.configuration_absa import ABSENT
from recipes.default_model.examples import Example, concatenate
from recipes.default_model.lexicon import TOPICS

WRITTEN = "written"
_LABELS = {"+": "positive", "-": "negative", "0": "neutral", "~": CONFLICT}
_TERM = re.compile(r"\[([^][|]+)\|([-+0])\]")
_SHARED_WORDS = 7


def load_written(held_texts: Iterable[str]) -> dict[str, list[Example]]:
    """Return each file's sentences, less any that shares a run of words with a held-out text.

    A language model may have read the benchmarks, so a mere match of whole texts is not enough.
    """
    held = {run for text in held_texts for run in _runs(text)}
    return {
        f"{WRITTEN}-{path.stem}": [
            example
            for example in map(parse, path.read_text(encoding="utf-8").splitlines())
            if held.isdisjoint(_runs(" ".join(example.words)))
        ]
        for path in sorted(Path(__file__).with_name("sentences").glob("*.txt"))
    }


def parse(line: str) -> Example:
    text, listed = line.split("||")
    first, *rest = _TERM.split(text)
    parts = [Example.plain(first)]
    for term, label, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        parts += [Example.term(term, _LABELS[label]), Example.plain(after)]
    example = concatenate(parts)
    topics = {entry[:-1]: _LABELS[entry[-1]] for entry in listed.replace(",", " ").split()}
    if not topics.keys() <= TOPICS.keys() or {"[", "|"} & set(example.words):
        raise ValueError(f"Malformed line: {line}")
    example.categories = dict.fromkeys(TOPICS, ABSENT) | topics
    return example


def _runs(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"[a-z0-9]+", text.lower())
    return {tuple(words[i : i + _SHARED_WORDS]) for i in range(max(len(words) - _SHARED_WORDS, 0) + 1)}
