"""The fast forms give what the plain modules give."""

import copy
import pickle

import pytest
import torch
from helpers import encoder_config, tiny_model
from transformers import pipeline

from hf_absa.modeling.tuning import inference_copy
from hf_absa.training.presets import PRESETS

TEXTS = [" ".join(["the soup was awful ,", "but the fish pie was great"] * (n % 4 + 1)) for n in range(41)] + ["soup"]


def wide_model(encoder):
    config = encoder_config(encoder)
    config.hidden_size, config.intermediate_size = 64, 128
    return tiny_model("atgcn", encoder, encoder_config=config, hidden_size=64)


@pytest.mark.parametrize("encoder", ["bert", "roberta", "modernbert"])
@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-4), (torch.bfloat16, 0.06)])
@pytest.mark.parametrize("count", [1, 42])
def test_the_inference_copy_equals_the_model(encoder, dtype, tolerance, count):
    model, processor = wide_model(encoder)
    inputs = processor(TEXTS[:count], aspects=["soup"])
    inputs["heads"] = torch.zeros_like(inputs["word_mask"], dtype=torch.long)
    with torch.inference_mode():
        plain, fast, again = model(**inputs), inference_copy(model, dtype)(**inputs), model(**inputs)
    for name in ("logits", "tag_logits"):
        torch.testing.assert_close(fast[name], plain[name], atol=tolerance, rtol=0)
        assert torch.equal(again[name], plain[name])


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_is_the_same_with_packed_weights(preset):
    model, processor = tiny_model(preset, hidden_size=64, head_size=64)
    inputs = processor(TEXTS, aspects=["soup"], categories=["food"])
    inputs["heads"] = torch.zeros_like(inputs["word_mask"], dtype=torch.long)
    with torch.inference_mode():
        fast, plain = inference_copy(model, torch.float32)(**inputs), model(**inputs)
    torch.testing.assert_close(fast.logits, plain.logits, atol=1e-4, rtol=0)


def test_a_used_pipeline_can_be_sent_to_another_process():
    model, processor = wide_model("bert")
    absa = pipeline("absa", model=model, processor=processor)
    before = absa(TEXTS[0], aspects=["soup"])
    assert pickle.loads(pickle.dumps(absa))(TEXTS[0], aspects=["soup"]) == before


def test_fegru_has_the_same_gradients_in_single_and_double_precision():
    single, processor = tiny_model("fegru")
    double = copy.deepcopy(single).double()
    inputs = processor(TEXTS[-5:], aspects=["soup"])
    for model in (single, double):
        model(**inputs).logits.square().sum().backward()
    for one, other in zip(single.classifier.parameters(), double.classifier.parameters(), strict=True):
        torch.testing.assert_close(one.grad, other.grad.float(), atol=1e-4, rtol=1e-4)
