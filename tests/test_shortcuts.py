import pytest
import torch
from helpers import labelled_rows, tiny_model
from torch.nn import functional

from hf_absa.training.batches import AbsaCollator
from hf_absa.training.shortcuts import CpuShortcuts


@pytest.mark.parametrize("preset", ["atgcn", "atgcn-paper", "fegru", "asgcn", "aoa"])
def test_the_loss_and_gradients_are_those_of_plain_autocast(preset):
    model, processor = tiny_model(preset)
    inputs = AbsaCollator(processor, model.config)(labelled_rows(9))

    def gradients():
        with torch.autocast("cpu"):
            loss = model.eval()(**inputs).loss
        found = torch.autograd.grad(loss, [p for p in model.parameters() if p.requires_grad], allow_unused=True)
        return loss, torch.cat([gradient.flatten() for gradient in found if gradient is not None])

    plain_loss, plain = gradients()
    with CpuShortcuts():
        loss, short = gradients()
    assert loss.item() == pytest.approx(plain_loss.item(), rel=0.01)
    assert (short - plain).norm() < 0.05 * plain.norm()


@pytest.mark.parametrize("p", [0.01, 0.1, 0.5, 0.9])
def test_dropout_is_seeded_even_and_keeps_the_mean(p):
    def drop(seed, training=True):
        torch.manual_seed(seed)
        with CpuShortcuts(), torch.autocast("cpu"):
            return functional.dropout(torch.ones(50_001, 4), p, training)

    assert (drop(0) == 0).float().mean(dim=0).tolist() == pytest.approx([p] * 4, abs=0.01)
    assert drop(0).max().item() == pytest.approx(1 / (1 - p))
    assert drop(0).equal(drop(0)) and not drop(0).equal(drop(1))
    assert drop(0, training=False).eq(1).all()


@pytest.mark.parametrize("dtype", [torch.int64, torch.float64, torch.complex64])
def test_types_that_autocast_leaves_alone_stay_exact(dtype):
    values = torch.full((1, 1, 1), 257, dtype=dtype)
    with CpuShortcuts(), torch.autocast("cpu"):
        assert (values @ values).item() == functional.linear(values, values[0]).item() == 257**2
