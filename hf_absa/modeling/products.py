"""Matrix products straight through oneDNN, on x86.

torch's own lay the weights out again at every call, and in float32 go to MKL, which runs at half speed on AMD.
"""

import platform

import torch
from torch import Tensor
from torch.nn.functional import pad

from .precision import accelerates_bfloat16

Packed = tuple[Tensor, Tensor | None]

_X86 = platform.machine() in ("x86_64", "AMD64") and torch.backends.mkldnn.is_available()


def can_pack(device: torch.device, dtype: torch.dtype) -> bool:
    fast = dtype == torch.float32 or (dtype == torch.bfloat16 and accelerates_bfloat16(device))
    return _X86 and device.type == "cpu" and fast


def with_spare_rows(rows: Tensor) -> Tensor:
    """oneDNN compiles and keeps a kernel for each number of rows, so only a few numbers are used."""
    spare = -len(rows) % (1 << max(len(rows).bit_length() - (3 if len(rows) < 512 else 5), 1))
    return pad(rows, (0, 0, 0, spare)) if spare else rows


def pack(weight: Tensor, bias: Tensor | None, typical_rows: int) -> Packed:
    """Lay out a linear layer for many calls of `packed_linear`."""
    return torch.ops.mkldnn._reorder_linear_weight(weight, typical_rows), bias


def packed_linear(rows: Tensor, packed: Packed, activation: str = "none") -> Tensor:
    """It has no gradient."""
    return torch.ops.mkldnn._linear_pointwise.default(rows, *packed, activation, [], "none")


def linear(rows: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """torch's `linear` of (rows, input), with its gradient."""
    if _would_use_mkl(rows):
        return torch.nn.functional.linear(rows.to_mkldnn(), weight, bias).to_dense()
    return torch.nn.functional.linear(rows, weight, bias)


def outer_sum(left: Tensor, right: Tensor) -> Tensor:
    """Return `left.T @ right`: the gradient of a weight."""
    if not _would_use_mkl(left):
        return left.T @ right
    like = left.new_empty(left.shape[1], right.shape[1])
    return torch.mkldnn_linear_backward_weights(left.to_mkldnn(), right.to_mkldnn(), like, False)[0]


def _would_use_mkl(rows: Tensor) -> bool:
    exact = rows.dtype == torch.float32 and not torch.is_autocast_enabled("cpu")
    return exact and rows.numel() > 0 and can_pack(rows.device, rows.dtype)
