"""FE-GRU's three cells as one: a GRU whose gates a second signal guides (Eqs. 1-11).

For input x and guide g (the aspect in the A-GRU, the position in the P-GRU, the context in the C-GRU):

    r_g = sigmoid(W [g; h] + b)                z_g = sigmoid(W [g; h] + b)               Eqs. 1, 4, 7
    r   = sigmoid(W [x; h] + r_g * g + b)      z   = sigmoid(W [x; h] + z_g * g + b)     Eqs. 2, 5, 8, 9
    h'  = (1 - z) * h + z * tanh(W [r * h; x])                                           Eqs. 3, 6, 10, 11

The P-GRU has no z_g. Everything that does not depend on h is computed before the loop, once for each distinct
vector; the cells step together; and a row stops at its last word.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, pad

from .layers import Aspects
from .products import can_pack, linear, outer_sum, pack, packed_linear

_TYPICAL_ROWS = 32
_sigmoid_backward, _tanh_backward = torch.ops.aten.sigmoid_backward.grad_input, torch.ops.aten.tanh_backward.grad_input


class Signal(NamedTuple):
    """The vector at (row, step) is `table[ids[row, step]]`."""

    table: Tensor  # (vectors, size)
    ids: Tensor  # (rows, steps)

    @classmethod
    def of_words(cls, states: Tensor, aspects: Aspects) -> "Signal":
        """Each aspect reads its window's (windows, words, size) states."""
        steps = torch.arange(states.shape[1], device=states.device)
        return cls(states.flatten(0, 1), aspects.window[:, None] * states.shape[1] + steps)

    @classmethod
    def constant(cls, vectors: Tensor, aspects: Aspects) -> "Signal":
        """Each aspect reads its own row of (aspects, size) vectors at every step."""
        return cls(vectors, torch.arange(len(vectors), device=vectors.device)[:, None].expand_as(aspects.distance))


class GuidedCell(nn.Module):
    """One cell's weights. Rows of `state` are r, z, r_g and, if the guide has an update gate, z_g."""

    def __init__(self, size: int, guides_update: bool = True, input_size: int | None = None) -> None:
        super().__init__()
        gates = 2 if guides_update else 1
        self.input = nn.Linear(input_size or size, 2 * size)  # r, z
        self.guide = nn.Linear(size, gates * size)  # r_g, z_g
        self.state = nn.Linear(size, (2 + gates) * size, bias=False)
        self.candidate_input = nn.Linear(input_size or size, size, bias=False)
        self.candidate_state = nn.Linear(size, size, bias=False)


def run_cells(cells: Sequence[tuple[GuidedCell, Signal, Signal]], mask: Tensor) -> Tensor:
    """Run each (cell, input, guide) over the real words of `mask`. Returns (cells, rows, steps, size)."""
    lengths, order = mask.sum(dim=1).sort(descending=True, stable=True)
    alive = torch.arange(mask.shape[1], device=mask.device)[:, None] < lengths  # (steps, rows), longest row first
    steps, ranks = alive.nonzero(as_tuple=True)
    rows = order[ranks]
    size = cells[0][0].state.in_features
    if not len(rows):
        return cells[0][1].table.new_zeros(len(cells), *mask.shape, size)
    input_tables, guide_tables = [], []
    for cell, inputs, guide in cells:
        input_weights = torch.cat([cell.candidate_input.weight, cell.input.weight])
        input_tables.append(linear(inputs.table, input_weights, pad(cell.input.bias, (size, 0))))
        gates = linear(guide.table, cell.guide.weight, cell.guide.bias)
        closed = gates.new_full((len(gates), 2 * size - gates.shape[1]), -1e4)  # such a z_g adds nothing to z
        guide_tables.append(torch.cat([gates, closed, guide.table.to(gates.dtype)], dim=1))
    inputs_by_step = _gather(input_tables, [inputs.ids[rows, steps] for _, inputs, _ in cells])
    guides_by_step = _gather(guide_tables, [guide.ids[rows, steps] for *_, guide in cells])
    weights = [
        weight.to(inputs_by_step.dtype)
        for cell, *_ in cells
        for weight in (
            pad(cell.state.weight, (0, 0, 0, 4 * size - cell.state.out_features)),
            cell.candidate_state.weight,
        )
    ]
    counts = [count for count in alive.sum(dim=1).tolist() if count]
    with torch.autocast(mask.device.type, enabled=False):
        packed = _Recurrence.apply(inputs_by_step, guides_by_step, counts, *weights)
    states = packed.new_zeros(len(cells), mask.numel(), size)
    return states.index_copy_(1, rows * mask.shape[1] + steps, packed).unflatten(1, mask.shape)


def _gather(tables: list[Tensor], ids: list[Tensor]) -> Tensor:
    """Return each cell's rows of its own table, as (cells, packed steps, 3, size)."""
    starts = accumulate(map(len, tables), initial=0)
    chosen = torch.stack([own + start for own, start in zip(ids, starts, strict=False)])
    return embedding(chosen, torch.cat(tables)).unflatten(2, (3, tables[0].shape[1] // 3))


def _multiplier(weights: Sequence[Tensor]) -> Callable[[Tensor], Tensor]:
    """Return a function from (cells, rows, input) to (cells, rows, output), given (output, input) for each cell."""
    if not can_pack(weights[0].device, weights[0].dtype):
        return partial(torch.bmm, mat2=torch.stack(list(weights)).mT)
    packed = [pack(weight, None, _TYPICAL_ROWS) for weight in weights]
    return lambda rows: torch.stack(list(map(packed_linear, rows.unbind(), packed)))


class _Recurrence(torch.autograd.Function):
    """The loop. `inputs` hold x's terms of the candidate, r and z; `guides` g's terms of r_g and z_g, and g itself.

    Its backward pass is written out because autograd would form each weight's gradient at every step,
    where one product over all steps does.
    """

    @staticmethod
    def forward(ctx: Any, inputs: Tensor, guides: Tensor, counts: list[int], *weights: Tensor) -> Tensor:
        cells, _, _, size = guides.shape
        to_gates, to_candidate = _multiplier(weights[::2]), _multiplier(weights[1::2])
        state = guides.new_zeros(cells, counts[0], size)
        history, states = [], []
        for count, own, guide in zip(counts, inputs.split(counts, dim=1), guides.split(counts, dim=1), strict=True):
            previous = state[:, :count]
            gates = to_gates(previous).view(cells, count, 4, size)
            guide_gates = gates[:, :, 2:].add_(guide[:, :, :2]).sigmoid_()
            gates[:, :, :2].add_(own[:, :, 1:]).addcmul_(guide_gates, guide[:, :, 2:]).sigmoid_()
            reset = gates[:, :, 0] * previous
            candidate = to_candidate(reset).add_(own[:, :, 0]).tanh_()
            state = torch.lerp(previous, candidate, gates[:, :, 1])
            history.append((previous, reset, gates, candidate))
            states.append(state)
        ctx.history, ctx.counts = history, counts
        ctx.save_for_backward(guides, *weights)
        return torch.cat(states, dim=1)

    @staticmethod
    def backward(ctx: Any, state_gradients: Tensor) -> tuple[Tensor | None, ...]:
        guides, *weights = ctx.saved_tensors
        from_gates, from_candidate = (_multiplier([weight.T for weight in weights[i::2]]) for i in (0, 1))
        at_inputs, at_guides = torch.empty_like(guides), torch.empty_like(guides)
        by_step = (tensor.split(ctx.counts, dim=1) for tensor in (state_gradients, guides, at_inputs, at_guides))
        carried = state_gradients[:, :0]
        for saved, gradient, guide, at_input, at_guide in reversed(list(zip(ctx.history, *by_step, strict=True))):
            previous, _, gates, candidate = saved
            gradient = gradient.clone()
            gradient[:, : carried.shape[1]] += carried
            updated, (at_candidate, at_r, at_z) = gradient * gates[:, :, 1], at_input.unbind(dim=2)
            at_reset = from_candidate(_tanh_backward(updated, candidate, grad_input=at_candidate))
            _sigmoid_backward(at_reset * previous, gates[:, :, 0], grad_input=at_r)
            _sigmoid_backward((candidate - previous).mul_(gradient), gates[:, :, 1], grad_input=at_z)
            _sigmoid_backward(at_input[:, :, 1:] * guide[:, :, 2:], gates[:, :, 2:], grad_input=at_guide[:, :, :2])
            torch.mul(at_r, gates[:, :, 2], out=at_guide[:, :, 2]).addcmul_(at_z, gates[:, :, 3])
            carried = from_gates(_at_gates(at_input, at_guide)).add_(gradient).sub_(updated)
            carried.addcmul_(at_reset, gates[:, :, 0])
        at_weights = []
        for cell, (at_input, at_guide) in enumerate(zip(at_inputs, at_guides, strict=True)):
            previous, reset = (torch.cat([saved[i][cell] for saved in ctx.history]) for i in (0, 1))
            at_weights += [outer_sum(_at_gates(at_input, at_guide), previous), outer_sum(at_input[:, 0], reset)]
        return at_inputs, at_guides, None, *at_weights


def _at_gates(at_inputs: Tensor, at_guides: Tensor) -> Tensor:
    """Return the gradients at r, z, r_g and z_g, side by side."""
    return torch.cat([at_inputs[..., 1:, :], at_guides[..., :2, :]], dim=-2).flatten(-2)
