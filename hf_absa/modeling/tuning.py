"""A model's fastest form for inference in torch."""

import copy
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

from .analyzer import TOKENS_PER_BATCH
from .layers import QuietLinear
from .products import Packed, can_pack, pack, packed_linear, with_spare_rows

_MIN_PACKED_SIZE = 64
_MIN_PACKED_WORK = 3_000_000  # multiplications; below this the call costs more than it saves
_LIKE_BERT = ("bert", "roberta", "xlm-roberta")


class CurrentCopy:
    """Keeps a model's inference copy, and makes it again whenever the model's weights have changed."""

    def __init__(self) -> None:
        self.made: Any = None

    def __reduce__(self) -> tuple[Any, ...]:
        return CurrentCopy, ()  # packed weights cannot be pickled

    def of(self, model: Any, dtype: torch.dtype) -> Any:
        modules = [model]
        for module in modules:  # several times faster than `parameters()`
            modules.extend(child for child in module._modules.values() if child is not None)
        weights = [weight for module in modules for weight in module._parameters.values() if weight is not None]
        stamp = [dtype, *((weight.data_ptr(), weight.is_inference() or weight._version) for weight in weights)]
        if self.made is not None:
            old_stamp, views, sample, ready = self.made
            if stamp == old_stamp and torch.equal(torch.cat(views), sample):
                return ready
        # A fused optimizer does not count its changes, so some values of each weight are watched too.
        views = [weight.detach().view(-1)[:4] for weight in weights if weight.is_contiguous()]
        ready = inference_copy(model, dtype)
        self.made = stamp, views, torch.cat(views), ready
        return ready


def inference_copy(model: Any, dtype: torch.dtype) -> Any:
    """Return a copy that shares every weight that needs no change.

    Only an encoder takes a lower precision, since the small layers above it would gain no speed.
    """
    shared = {id(weight): nn.Parameter(weight.detach(), requires_grad=False) for weight in model.parameters()}
    model = copy.deepcopy(model, shared | {id(model.config): model.config}).float().eval()
    encoder = model.embedder.encoder
    if encoder is None:
        model.to(dtype)
    elif can_pack(model.device, dtype) and _is_plain_bert(encoder.config):
        encoder.forward, encoder.encoder = _FusedBert(encoder, dtype), None
    else:
        encoder.to(dtype).forward = partial(_in_precision, encoder.forward, dtype)
    for parent in list(model.modules()):
        for name, child in parent.named_children():
            large = type(child) in (nn.Linear, QuietLinear) and min(child.weight.shape) >= _MIN_PACKED_SIZE
            if large and can_pack(child.weight.device, child.weight.dtype):
                setattr(parent, name, _PackedLinear(child))
    return model


def _is_plain_bert(config: Any) -> bool:
    return config.model_type in _LIKE_BERT and config.hidden_act == "gelu" and not config.is_decoder


def _in_precision(forward: Any, dtype: torch.dtype, inputs_embeds: Tensor, attention_mask: Tensor) -> tuple[Tensor]:
    return (forward(inputs_embeds=inputs_embeds.to(dtype), attention_mask=attention_mask)[0].float(),)


def _pack(dtype: torch.dtype, *linears: Any) -> Packed:
    """Return the weight and bias of the layers side by side."""
    weight = torch.cat([linear.weight.to(dtype) for linear in linears])
    bias = None if linears[0].bias is None else torch.cat([linear.bias.to(dtype) for linear in linears])
    return pack(weight, bias, TOKENS_PER_BATCH)


class _PackedLinear(nn.Linear):
    def __init__(self, linear: Any) -> None:
        super().__init__(linear.in_features, linear.out_features, device="meta")
        self.weight, self.bias, self.packed = linear.weight, linear.bias, _pack(linear.weight.dtype, linear)

    def forward(self, inputs: Tensor) -> Tensor:
        if inputs.numel() * len(self.weight) < _MIN_PACKED_WORK:
            return super().forward(inputs)
        rows = inputs.flatten(0, -2)
        return packed_linear(with_spare_rows(rows), self.packed)[: len(rows)].unflatten(0, inputs.shape[:-1])


class _FusedBert:
    """BERT's forward pass in four products a layer. For one sentence, the stock modules' own time equals theirs."""

    def __init__(self, encoder: Any, dtype: torch.dtype) -> None:
        self.embeddings, self.dtype, self.heads = encoder.embeddings, dtype, encoder.config.num_attention_heads
        self.layers = [
            (
                _pack(dtype, layer.attention.self.query, layer.attention.self.key, layer.attention.self.value),
                _pack(dtype, layer.attention.output.dense),
                layer.attention.output.LayerNorm.forward,
                _pack(dtype, layer.intermediate.dense),
                _pack(dtype, layer.output.dense),
                layer.output.LayerNorm.forward,
            )
            for layer in encoder.encoder.layer
        ]

    def __call__(self, inputs_embeds: Tensor, attention_mask: Tensor) -> tuple[Tensor]:
        shape, mask = attention_mask.shape, attention_mask.bool()[:, None, None]
        states = with_spare_rows(self.embeddings(inputs_embeds=inputs_embeds).flatten(0, 1).to(self.dtype))
        mixed, real = torch.zeros_like(states), shape.numel()
        by_head = mixed[:real].view(*shape, self.heads, -1).transpose(1, 2)
        for attention, output, first_norm, widen, narrow, second_norm in self.layers:
            parts = (
                packed_linear(states, attention)[:real].float().view(*shape, 3, self.heads, -1).permute(2, 0, 3, 1, 4)
            )
            queries, keys, values = parts.unbind()
            by_head.copy_(scaled_dot_product_attention(queries, keys, values, mask))
            states = first_norm(packed_linear(mixed, output).add_(states))
            states = second_norm(packed_linear(packed_linear(states, widen, "gelu"), narrow).add_(states))
        return (states[:real].float().unflatten(0, shape),)
