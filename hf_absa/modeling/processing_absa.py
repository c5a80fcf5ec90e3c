"""The one processor behind training, evaluation and the pipeline: text in, tensors out."""

import unicodedata
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor
from transformers import BatchFeature, ProcessorMixin

from .documents import MAX_CHARACTERS, Document, is_single, is_span, unpack_input
from .publishing import upload
from .words import Span, normalize, split_windows, split_words

Pieces = Sequence[tuple[int, ...]]

_MAX_CACHED_WORDS = 200_000
_MAX_WORD_PIECES = 64


class AbsaProcessor(ProcessorMixin):
    """Split texts into words and windows, and words into the tokenizer's pieces.

    Each word is tokenized alone, so a corpus with spaces round its punctuation reads the same as raw text.
    `window_size` is the most words read at once, and `max_tokens` the most pieces. The sentences of a longer text
    are packed up to `pack_size` words, which training sets to the length that the model is used to.
    """

    _auto_class: Any = "AutoProcessor"

    def __init__(self, tokenizer: Any, window_size: int = 64, max_tokens: int = 500, pack_size: int = 64) -> None:
        if window_size < 2 or max_tokens < 2 * _MAX_WORD_PIECES:
            raise ValueError(f"window_size must be at least 2, and max_tokens at least {2 * _MAX_WORD_PIECES}.")
        self.window_size = window_size
        self.max_tokens = max_tokens
        self.pack_size = pack_size
        super().__init__(tokenizer)

    def __call__(
        self, text: Any, aspects: Any = None, categories: Any = None, return_tensors: str = "pt"
    ) -> BatchFeature:
        """Return the model's inputs for one text or many.

        `aspects` is as in the pipeline, or one such list for each text. `categories` is a list of names.
        """
        if not (items := [text] if is_single(text) else list(text)):
            raise ValueError("The processor needs at least one text.")
        aspects, categories = (list(own) if isinstance(own, Iterator) else own for own in (aspects, categories))
        per_text = aspects and all(isinstance(x, list | tuple) and not is_span(x) for x in aspects)
        if per_text and len(aspects) != len(items):
            raise ValueError(f"There are {len(items)} texts but {len(aspects)} lists of aspects.")
        documents = []
        for index, item in enumerate(items):
            string, own_aspects, names = unpack_input(item, aspects[index] if per_text else aspects, categories)
            documents.append(self.read(string))
            documents[-1].ask(own_aspects or (), names or ())
        return BatchFeature(self.collate(documents), tensor_type=None if return_tensors == "pt" else return_tensors)

    def push_to_hub(self, repo_id: str, **kwargs: Any) -> Any:
        """Push the processor's files. A new repo is private unless `private=False`."""
        return upload(lambda folder, _: self.save_pretrained(folder), repo_id, **kwargs)

    def read(self, text: str, words: list[Span] | None = None, heads: Sequence[int] = ()) -> Document:
        """Split one text. `words` replaces the processor's own words, and `heads` is their graph, if known."""
        if len(text) > MAX_CHARACTERS:
            raise ValueError(f"The text has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}. Split it.")
        words = split_words(text) if words is None else words
        if heads and len(heads) != len(words):
            raise ValueError(f"{text!r:.80} has {len(words)} words but {len(heads)} heads. Prepare the data again.")
        pieces = self._pieces([text[start:end] for start, end in words])
        size = self.window_size
        windows = split_windows(text, words, size, self.pack_size)
        while any(sum(map(len, pieces[window.start : window.end])) > self.max_tokens for window in windows):
            size //= 2
            windows = split_windows(text, words, size, self.pack_size)
        return Document(text, words, pieces, windows, heads=heads)

    def count_tokens(self, words: list[str]) -> int:
        return sum(map(len, self._pieces(words)))

    def collate(self, documents: Sequence[Document]) -> dict[str, Tensor]:
        """Return the arguments of `AbsaModel.forward`."""
        windows = [(document, window) for document in documents for window in document.windows]
        inputs = self.pad([document.pieces[window.start : window.end] for document, window in windows])
        inputs["window_texts"] = torch.tensor([i for i, document in enumerate(documents) for _ in document.windows])
        if any(document.heads for document in documents):
            heads = [document.window_heads(window) for document, window in windows]
            inputs["heads"] = pad_rows(heads, -1, inputs["word_mask"].shape[1])

        shape = (len(documents), max(len(document.mentions) for document in documents))
        spans, name_indices = np.full((*shape, 3), -1), np.full(shape, -1)
        names: dict[str, int] = {}
        first_window = 0
        for row, document in enumerate(documents):
            for column, (aspect, start, end) in enumerate(document.mentions):
                if start is None or end is None:
                    name_indices[row, column] = names.setdefault(aspect, len(names))
                else:
                    window, first, last = document.locate(start, end)
                    spans[row, column] = first_window + window, first, last
            first_window += len(document.windows)
        inputs.update(aspect_spans=torch.from_numpy(spans), aspect_names=torch.from_numpy(name_indices))
        if names:
            inputs.update({f"name_{key}": value for key, value in self.pad_names(list(names)).items()})
        return inputs

    def pad(self, windows: Sequence[Pieces]) -> dict[str, Tensor]:
        """Return the embedder's inputs: (windows, tokens) ids, mask and word of each token; (windows, words) mask."""
        prefix, suffix = self._special_tokens
        rows = [[*prefix, *chain.from_iterable(pieces), *suffix] for pieces in windows]
        word_ids = [
            [-1] * len(prefix) + [word for word, piece in enumerate(pieces) for _ in piece] for pieces in windows
        ]
        input_ids = pad_rows(rows, self.tokenizer.pad_token_id or 0)
        return {
            "input_ids": input_ids,
            "attention_mask": _length_mask([len(row) for row in rows]).long(),
            "word_ids": pad_rows(word_ids, -1, input_ids.shape[1]),
            "word_mask": _length_mask([len(pieces) for pieces in windows]),
        }

    def pad_names(self, names: Sequence[str]) -> dict[str, Tensor]:
        """Return the embedder's inputs for names. `FOOD#STYLE_OPTIONS` reads as "food style options"."""
        phrases = []
        for name in names:
            words = [name[start:end].lower() for start, end in split_words(name)]
            phrases.append(self._pieces([word for word in words if word not in "#/_"] or ["."]))
        return self.pad(phrases)

    def _pieces(self, words: list[str]) -> list[tuple[int, ...]]:
        cache = self._cache
        if len(cache) > _MAX_CACHED_WORDS:
            cache.clear()
        return [cache.get(word) or cache.setdefault(word, self._tokenize(word)) for word in words]

    def _tokenize(self, word: str) -> tuple[int, ...]:
        unknown = self.tokenizer.unk_token_id or 0
        ids = self._backend.encode(" " + normalize(word), add_special_tokens=False).ids
        if ids == [unknown] and unicodedata.category(word[0]) == "So":  # an emoji's name says what it means
            name = unicodedata.name(word[0], "").lower()
            ids = self._backend.encode(" " + name, add_special_tokens=False).ids
        return tuple(ids[:_MAX_WORD_PIECES]) or (unknown,)

    @cached_property
    def _cache(self) -> dict[str, tuple[int, ...]]:
        return {}

    @cached_property
    def _backend(self) -> Tokenizer:
        backend = self.tokenizer.backend_tokenizer
        backend.no_padding()
        backend.no_truncation()
        return backend

    @cached_property
    def _special_tokens(self) -> tuple[list[int], list[int]]:
        encoding = self._backend.encode("a")
        first = encoding.special_tokens_mask.index(0)
        return encoding.ids[:first], encoding.ids[first + encoding.special_tokens_mask.count(0) :]


def pad_rows(rows: Sequence[Sequence[int]], fill: int, width: int | None = None) -> Tensor:
    """Return ragged rows as one tensor, at least one column wide."""
    array = np.full((len(rows), width or max(1, *map(len, rows))), fill, dtype=np.int64)
    for index, row in enumerate(rows):
        array[index, : len(row)] = row
    return torch.from_numpy(array)


def _length_mask(lengths: list[int]) -> Tensor:
    return torch.from_numpy(np.arange(max(1, *lengths)) < np.array(lengths)[:, None])
