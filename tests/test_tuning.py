"""The fast forms give what the plain modules give."""

import copy
import pickle

import pytest
import torch
from helpers import encoder_config, run_python, tiny_model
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


def wide_pipeline(**options):
    model, processor = wide_model("bert")
    return pipeline("absa", model=model, processor=processor, aspects=["soup"], **options)


@pytest.mark.parametrize("backend", ["torch", "onnx"])
def test_a_used_pipeline_can_be_copied(backend):
    absa = wide_pipeline(backend=backend)
    before = absa(TEXTS)
    assert pickle.loads(pickle.dumps(absa))(TEXTS) == before
    with torch.inference_mode(), torch.autocast("cpu"):
        assert copy.deepcopy(absa)(TEXTS) == before


def fused_step(absa):
    absa.model(**absa.processor(TEXTS[0], aspects=["soup"]), labels=torch.tensor([[0]])).loss.backward()
    torch.optim.AdamW(absa.model.parameters(), lr=0.02, fused=True).step()


def assign_weights(absa):
    absa.model.load_state_dict({name: 2 * weight for name, weight in absa.model.state_dict().items()}, assign=True)


def replace_model(absa):
    absa.model = tiny_model("atgcn", "bert")[0]


@pytest.mark.parametrize("change", [fused_step, assign_weights, replace_model])
def test_the_pipeline_follows_a_changed_model(change):
    absa = wide_pipeline()
    before = absa(TEXTS)
    change(absa)
    assert before != absa(TEXTS) == pipeline("absa", absa.model, processor=absa.processor)(TEXTS, aspects=["soup"])


def test_a_used_pipeline_works_in_forked_processes():
    code = """
import signal, datasets, torch, transformers, hf_absa
getattr(signal, "alarm", abs)(200)
torch.set_num_threads(2)
absa, text = transformers.pipeline("absa"), "The pizza was great but the service was slow."
absa(text)
rows = datasets.Dataset.from_dict({"text": [text] * 4})
print(list(rows.map(lambda row: {"found": len(absa(row["text"]))}, num_proc=2)["found"]))
"""
    assert run_python("-c", code).stdout == "[2, 2, 2, 2]\n"


def test_fegru_learns_beside_a_blank_text():
    model, processor = tiny_model("fegru")
    model.train()(**processor([TEXTS[0], ""], aspects=["soup"])).logits.sum().backward()
    assert model.classifier.a_gru.state.weight.grad.isfinite().all()


def test_fegru_has_the_same_gradients_in_single_and_double_precision():
    single, processor = tiny_model("fegru")
    double = copy.deepcopy(single).double()
    inputs = processor(TEXTS[-5:], aspects=["soup"])
    for model in (single, double):
        model(**inputs).logits.square().sum().backward()
    for one, other in zip(single.classifier.parameters(), double.classifier.parameters(), strict=True):
        torch.testing.assert_close(one.grad, other.grad.float(), atol=1e-4, rtol=1e-4)
