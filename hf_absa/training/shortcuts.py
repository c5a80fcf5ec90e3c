"""Cheaper forms of three operations, for training in bfloat16 on a CPU.

oneDNN compiles a kernel for each new shape, which takes longer than a small product does, and each batch has its own
numbers of words and aspects.
"""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from torch.overrides import TorchFunctionMode

from hf_absa.modeling.products import with_spare_rows

_AUTOCAST_TYPES = (torch.float32, torch.bfloat16)
_LARGE_WEIGHT = 500_000  # from here on, spare rows cost more than compiling does


class CpuShortcuts(TorchFunctionMode):
    """Inside this context every model takes the shortcuts, a Hub encoder or a user's own classifier too."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        fits = func in _SHORTCUTS and args and args[0].dtype in _AUTOCAST_TYPES and "out" not in kwargs
        return (_SHORTCUTS[func] if fits and torch.is_autocast_enabled("cpu") else func)(*args, **kwargs)


def _linear(input: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    if input.dim() < 2 or weight.numel() >= _LARGE_WEIGHT:
        return functional.linear(input, weight, bias)
    rows = input.flatten(0, -2)
    outputs = functional.linear(with_spare_rows(rows.bfloat16()), weight, bias)
    return outputs[: len(rows)].unflatten(0, input.shape[:-1])


def _matmul(input: Tensor, other: Tensor) -> Tensor:
    """A batch of small products goes to float32, which compiles nothing."""
    if other.dim() < 3:
        return input @ other
    with torch.autocast("cpu", enabled=False):
        return (input.float() @ other.float()).bfloat16()


def _dropout(input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    """One random number decides four values, where torch draws one for each."""
    if inplace or not training or not 0 < p < 1:
        return functional.dropout(input, p, training, inplace)
    draws = torch.empty(-(-input.numel() // 4), dtype=torch.int64).random_(-(2**63), None)
    kept = draws.view(torch.int16)[: input.numel()].view(input.shape) >= int(p * 2**16) - 2**15
    return input * kept.to(input.dtype) * (1 / (1 - p))


_SHORTCUTS: dict[Any, Any] = {
    functional.linear: _linear,
    torch.matmul: _matmul,
    Tensor.matmul: _matmul,
    functional.dropout: _dropout,
}
