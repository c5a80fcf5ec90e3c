"""Small layers and masked operations that the architectures share. In every mask, True is a real word."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from .products import linear

MAX_DISTANCE = 24


class Aspects(NamedTuple):
    """What a classifier reads: the words of some windows, and the aspects to judge in them."""

    words: Tensor  # (windows, words, embedding)
    word_mask: Tensor  # (windows, words)
    heads: Tensor  # (windows, words): the position of each word's head; a root's own position
    window: Tensor  # (aspects,): the window of each aspect
    vectors: Tensor  # (aspects, aspect words, embedding)
    mask: Tensor  # (aspects, aspect words)
    distance: Tensor  # (aspects, words): to the aspect's nearest word; all 0 for a name
    has_span: Tensor  # (aspects,): False for a name

    @property
    def context_mask(self) -> Tensor:
        """(aspects, words)"""
        return self.word_mask[self.window]

    @property
    def distance_ids(self) -> Tensor:
        """(aspects, words): rows of a `distance_embedding`."""
        return (self.distance.clamp(max=MAX_DISTANCE) + 1) * self.has_span[:, None]


class Judgement(NamedTuple):
    """What a classifier returns."""

    logits: Tensor  # (aspects, labels)
    attention: Tensor  # (aspects, words)
    penalty: Tensor | None = None  # (aspects,): added to the loss


class QuietLinear(nn.Linear):
    """A layer that starts small, so that its first noise does not disturb pretrained weights below it."""

    gain = 0.1


class ZeroEmbedding(nn.Embedding):
    """An embedding that starts at zero, so that it adds nothing until it has learnt."""


def distance_embedding(size: int, kind: type[nn.Embedding] = nn.Embedding) -> nn.Embedding:
    """Row 0 serves aspects with no span; row d + 1 a word at distance d."""
    return kind(MAX_DISTANCE + 2, size)


class OffsetBias(ZeroEmbedding):
    """A learned score for the signed offset between two words."""

    def __init__(self, count: int) -> None:
        super().__init__(2 * MAX_DISTANCE + 1, count)

    def between(self, length: int) -> Tensor:
        """Return (count, words, words)."""
        positions = torch.arange(length, device=self.weight.device)
        offsets = (positions[None, :] - positions[:, None]).clamp(-MAX_DISTANCE, MAX_DISTANCE)
        return self(offsets + MAX_DISTANCE).permute(2, 0, 1)


def hide_padding(scores: Tensor, mask: Tensor) -> Tensor:
    return scores.masked_fill(~mask, torch.finfo(scores.dtype).min)


def masked_softmax(scores: Tensor, mask: Tensor) -> Tensor:
    """Softmax over the last axis. A row with no real word gives zeros."""
    return hide_padding(scores, mask).softmax(dim=-1) * mask


def uniform_weights(mask: Tensor, dtype: torch.dtype) -> Tensor:
    return (mask / mask.sum(dim=-1, keepdim=True).clamp(min=1)).to(dtype)


def weighted_sum(weights: Tensor, states: Tensor) -> Tensor:
    """(rows, words) and (rows, words, size) to (rows, size)."""
    return (weights[:, None, :].to(states.dtype) @ states)[:, 0]


def masked_mean(states: Tensor, mask: Tensor) -> Tensor:
    """(rows, words, size) to (rows, size). A row with no real word gives zeros."""
    return weighted_sum(uniform_weights(mask, states.dtype), states)


def last_word(mask: Tensor) -> Tensor:
    """Return a mask of each row's last real word."""
    return (mask.cumsum(dim=1) == mask.sum(dim=1, keepdim=True)) & mask


def dot(states: Tensor, query: Tensor) -> Tensor:
    """(rows, words, size) and (rows, size) to (rows, words)."""
    return (states @ query[:, :, None].to(states.dtype))[..., 0]


def take_words(states: Tensor, positions: Tensor) -> Tensor:
    """Return `states[row, positions[row, i]]`, (rows, positions, size)."""
    rows = torch.arange(states.shape[0], device=states.device)[:, None]
    return nn.functional.embedding(rows * states.shape[1] + positions, states.flatten(0, 1))


class AdditiveAttention(nn.Module):
    """Scores `v . tanh(W state + U query)`."""

    def __init__(self, state_size: int, query_size: int, hidden_size: int) -> None:
        super().__init__()
        self.state = nn.Linear(state_size, hidden_size)
        self.query = nn.Linear(query_size, hidden_size, bias=False)
        self.score = nn.Linear(hidden_size, 1, bias=False)

    def forward(self, states: Tensor, query: Tensor) -> Tensor:
        """(rows, words, state) and (rows, query) to (rows, words)."""
        keys = linear(states.flatten(0, 1), self.state.weight, self.state.bias).unflatten(0, states.shape[:2])
        return self.score((keys + self.query(query)[:, None]).tanh())[..., 0]


class Recurrent(nn.Module):
    """A stock recurrent layer that padding cannot reach, in one direction or both.

    The backward direction reads each row reversed within its own length, which is faster than packing.
    """

    def __init__(self, kind: type[nn.LSTM | nn.GRU], input_size: int, output_size: int, bidirectional: bool) -> None:
        super().__init__()
        backward_size = output_size // 2 if bidirectional else 0
        self.forwards = kind(input_size, output_size - backward_size, batch_first=True)
        self.backwards = kind(input_size, backward_size, batch_first=True) if bidirectional else None

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        """(rows, words, input) to (rows, words, output)."""
        states = self.forwards(inputs)[0]
        if self.backwards is None:
            return states
        positions = torch.arange(mask.shape[1], device=mask.device)
        mirrored = torch.where(mask, mask.sum(dim=1, keepdim=True) - 1 - positions, positions)
        return torch.cat([states, take_words(self.backwards(take_words(inputs, mirrored))[0], mirrored)], dim=-1)


def adjacency_matrix(heads: Tensor, word_mask: Tensor) -> Tensor:
    """Return the undirected graph with self-loops, (windows, words, words). Padding is nobody's neighbour."""
    positions = torch.arange(heads.shape[1], device=heads.device)
    arcs = (heads[:, :, None] == positions) | (positions[:, None] == positions)
    return (arcs | arcs.transpose(1, 2)) & word_mask[:, :, None] & word_mask[:, None, :]


def position_weights(aspects: Aspects, window: int | None = None) -> Tensor:
    """ATGCN Eq. 12: `1 - distance / length`, and 0 past `window`. Returns (aspects, words)."""
    mask = aspects.context_mask
    weights = 1 - aspects.distance / mask.sum(dim=1, keepdim=True).clamp(min=1)
    return weights * (mask if window is None else mask & (aspects.distance <= window))


class GraphConvolution(nn.Linear):
    """ATGCN Eqs. 14-15: `h_i = ReLU(sum_j A_ij W g_j / (d_i + 1) + b)`, with `d_i = sum_j A_ij`."""

    def __init__(self, size: int) -> None:
        super().__init__(size, size)

    def forward(self, states: Tensor, adjacency: Tensor) -> Tensor:  # type: ignore[override]
        """states: g, (rows, words, size). adjacency: A, (rows, words, words)."""
        edges = (adjacency / (adjacency.sum(dim=-1, keepdim=True) + 1)).to(states.dtype)
        return super().forward(edges @ states).relu()
