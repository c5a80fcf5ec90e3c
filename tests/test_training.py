import json
import re
import shutil

import numpy as np
import pytest
import torch
import yaml
from helpers import (
    as_flags,
    encoder_config,
    labelled_rows,
    piece_tokenizer,
    tiny_model,
    toy_rows,
    toy_settings,
    train_toy,
    write_table,
)
from safetensors.torch import load_file, save_file
from transformers import AutoModel, pipeline

from hf_absa import AtgcnConfig
from hf_absa.data.schema import new_row, to_dataset
from hf_absa.training.arguments import AbsaTrainingArguments
from hf_absa.training.batches import AbsaCollator, LengthSampler, Pool
from hf_absa.training.metrics import AbsaMetric
from hf_absa.training.rates import freeze_lowest_layers, parameter_groups
from hf_absa.training.run import train
from hf_absa.training.trainer import AbsaTrainer


def weights(folder):
    return load_file(folder / "model.safetensors")


def test_a_run_ends_as_a_plain_checkpoint_with_its_scores(checkpoint, cli, toy):
    assert {path.suffix for path in checkpoint.iterdir()} == {".py", ".json", ".safetensors", ".md"}
    results = json.loads((checkpoint / "test_results.json").read_text())
    names = ["accuracy", "f1_macro", "extraction_f1", "end_to_end_f1", "category_detection_f1"]
    assert all(0.9 < results[f"test_{name}"] <= 1 for name in names)
    status, output, _ = cli("evaluate", toy / "test.csv", "--model", checkpoint, "--task", "both")
    assert status == 0
    assert {f"test_{name}": value for name, value in json.loads(output).items()} == pytest.approx(results)


def test_metrics_by_hand():
    def span(start, label):
        return {"start": start, "end": start + 1, "label": label}

    reference = {
        "aspects": [span(0, "positive"), span(2, "negative"), span(4, "conflict"), span(6, "negative")],
        "categories": [{"name": "food", "label": "positive"}],
        "complete": True,
    }
    prediction = {
        "aspects": [{"label": label, "score": 0.9} for label in ("positive", "positive", "positive", "negative")],
        "categories": [{"label": "positive", "score": 1.0}],
        "found": [
            span(0, "positive"),
            span(2, "positive"),
            span(4, "negative"),
            span(8, "neutral"),
            span(9, "neutral"),
        ],
        "detected": ["food", "price"],
    }
    scores = AbsaMetric(keep_in_memory=True).compute(
        predictions=[prediction], references=[reference], labels=["positive", "negative"]
    )
    expected = {
        "aspects_scored": 3,
        "accuracy": 2 / 3,
        "f1_macro": 2 / 3,
        "precision_positive": 0.5,
        "recall_negative": 0.5,
    }
    expected |= {"extraction_f1": 6 / 9, "end_to_end_f1": 2 / 7, "category_detection_f1": 2 / 3, "category_accuracy": 1}
    assert {name: scores[name] for name in expected} == pytest.approx(expected)
    assert scores["calibration_error"] == pytest.approx(0.9 - 2 / 3)


def test_unmarked_words_of_a_partial_row_teach_nothing():
    model, processor = tiny_model("atgcn")
    row = labelled_rows(1)[0] | {"aspects_complete": False}
    tags = AbsaCollator(processor, model.config)([row])["tags"]
    assert tags[..., 0].sum() == 0
    assert tags.sum() == sum(len(aspect["term"].split()) for aspect in row["aspects"])


def test_the_papers_heads_leave_the_embedder_untouched():
    model, processor = tiny_model("atgcn-paper", "bert")
    inputs = AbsaCollator(processor, model.config, "both", ["price"])(labelled_rows(4))
    model.train()(**inputs | {"labels": inputs["labels"] * 0}).loss.backward()
    assert model.tagger.weight.grad.any()
    assert all(parameter.grad is None for parameter in model.embedder.parameters())


def test_the_sampler_draws_each_row_once_and_sorts_by_length():
    lengths = np.random.default_rng(0).integers(1, 100, 300)
    pools = [Pool(np.arange(203), 203), Pool(np.arange(203, 300), 10)]
    first, second = (list(LengthSampler(lengths, pools, 300, 8, 0, lambda done=done: done)) for done in (0, 27))
    assert sorted(first)[:203] == list(range(203)) and first.count(300) == 3 and len(first) == 216
    assert set(first) != set(second)
    steps = [[lengths[row] for row in first[start : start + 8] if row < 300] for start in range(0, 216, 8)]
    assert max(map(np.ptp, steps)) < 20


def test_a_seed_gives_the_same_weights_and_accumulation_those_of_a_large_batch(toy, tmp_path):
    runs = {
        "one": {},
        "again": {},
        "other": {"seed": 1},
        "parts": {"per_device_train_batch_size": 4, "gradient_accumulation_steps": 4},
    }
    for name, settings in runs.items():
        train_toy(toy, tmp_path / name, task="both", optim="sgd", learning_rate=0.1, num_train_epochs=1, **settings)
    torch.testing.assert_close(weights(tmp_path / "one"), weights(tmp_path / "again"), atol=0, rtol=0)
    torch.testing.assert_close(weights(tmp_path / "one"), weights(tmp_path / "parts"))
    assert not weights(tmp_path / "one")["tagger.weight"].equal(weights(tmp_path / "other")["tagger.weight"])


def test_early_stopping_keeps_the_best_checkpoint(toy, tmp_path, caplog):
    flipped = {"positive": "negative", "negative": "neutral", "neutral": "positive"}
    write_table(tmp_path / "v.csv", [(*row[:3], flipped[row[3]]) for row in toy_rows(30, 2)])
    with caplog.at_level("INFO", "hf_absa"):
        scores = train_toy(
            toy,
            tmp_path / "out",
            validation_file=str(tmp_path / "v.csv"),
            num_train_epochs=30,
            early_stopping_patience=3,
            metric_for_best_model="accuracy",
        )
    by_epoch = [float(line.split("accuracy ")[1].split(",")[0]) for line in caplog.messages if line.startswith("Epoch")]
    assert len(by_epoch) < 30
    assert 100 * scores["eval_accuracy"] == pytest.approx(max(by_epoch), abs=0.06) and max(by_epoch) > by_epoch[-1]


@pytest.mark.parametrize(("lead", "kept"), [(0.01, 4), (0.5, 2)])
def test_an_early_epoch_is_kept_only_for_a_lead_beyond_noise(toy, tmp_path, monkeypatch, lead, kept):
    score, by_epoch = AbsaTrainer.score, {}

    def with_a_lead_at_epoch_two(trainer, dataset):
        evaluation = score(trainer, dataset)
        if trainer.is_in_train:
            evaluation.scores["overall"] = 0.4 + lead * (trainer.state.epoch == 2)
            by_epoch[trainer.state.epoch] = trainer.model.tagger.weight.detach().clone()
        return evaluation

    monkeypatch.setattr(AbsaTrainer, "score", with_a_lead_at_epoch_two)
    train_toy(toy, tmp_path, num_train_epochs=4)
    assert [epoch for epoch, own in by_epoch.items() if own.equal(weights(tmp_path)["tagger.weight"])] == [kept]


def test_a_finished_run_is_not_overwritten_unasked(checkpoint, toy, cli, tmp_path):
    folder = shutil.copytree(checkpoint, tmp_path / "out")
    flags = as_flags(toy_settings(toy, folder, model="fegru", test_file=None))
    status, _, error = cli("train", *flags)
    assert status == 1 and "--overwrite_output_dir" in error
    assert (folder / "model.safetensors").read_bytes() == (checkpoint / "model.safetensors").read_bytes()
    assert cli("train", *flags, "--overwrite_output_dir")[0] == 0
    assert AutoModel.from_pretrained(folder).config.model_type == "fegru"
    assert not (folder / "test_results.json").exists()


def test_a_folder_of_other_files_is_not_overwritten(toy, tmp_path):
    (tmp_path / "README.md").write_text("mine")
    with pytest.raises(ValueError, match="already holds files such as README.md"):
        train_toy(toy, tmp_path)


def test_an_unfinished_run_is_not_resumed_on_other_data(toy, tmp_path):
    def stop(evaluation):
        raise KeyboardInterrupt

    settings = toy_settings(toy, tmp_path / "out", train_file=str(write_table(tmp_path / "a.csv", toy_rows(30, 0))))
    with pytest.raises(KeyboardInterrupt):
        train(settings, on_scored=stop)
    write_table(tmp_path / "a.csv", toy_rows(30, 1))
    with pytest.raises(ValueError, match="other settings or data"):
        train(settings)
    train(settings | {"overwrite_output_dir": True})
    train(settings | {"output_dir": str(tmp_path / "fresh")})
    torch.testing.assert_close(weights(tmp_path / "out"), weights(tmp_path / "fresh"))


def test_data_with_other_labels_is_not_scored(checkpoint, cli, tmp_path):
    file = write_table(tmp_path / "a.csv", [(*row[:3], "good") for row in toy_rows(3, 0)])
    status, _, error = cli("evaluate", file, "--model", checkpoint)
    assert status == 1 and "--label-map" in error


@pytest.mark.parametrize("ending", ["json", "yaml"])
def test_settings_from_a_file(toy, cli, tmp_path, ending):
    settings = toy_settings(
        toy, tmp_path / "out", learning_rate=1e-5, label_smoothing_factor=0.1, config_overrides={"dropout": 0.2}
    )
    (tmp_path / f"run.{ending}").write_text(json.dumps(settings) if ending == "json" else yaml.dump(settings))
    assert cli("train", tmp_path / f"run.{ending}", "--num_train_epochs", 1)[0] == 0
    config = AutoModel.from_pretrained(tmp_path / "out").config
    assert (
        config.run["settings"]["learning_rate"],
        config.run["settings"]["num_train_epochs"],
        config.label_smoothing,
    ) == (1e-5, 1, 0.1)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"model": "atgnc"}, "neither a checkpoint nor a preset"),
        ({"encoder": "x"}, "not both"),
        ({"learnin_rate": 1}, "Did you mean 'learning_rate'"),
        ({"config_overrides": "dropout=2"}, "dropout must be"),
        ({"config_overrides": "hiden_size=2"}, "Did you mean 'hidden_size'"),
        ({"train_file": "missing.csv"}, "missing.csv is not a file"),
        ({"labels": "positive,negative"}, "also has the labels"),
        ({"treebank": None, "language": "es", "parser": "builtin"}, "reads only English"),
    ],
)
def test_mistakes_give_one_line(toy, cli, tmp_path, settings, message):
    status, _, error = cli("train", *as_flags(toy_settings(toy, tmp_path / "out", **settings)))
    assert status == 1 and message in error.splitlines()[-1]
    assert not (tmp_path / "out").exists()


def test_an_encoder_and_its_embedding_table(toy, tmp_path):
    encoder = AutoModel.from_config(encoder_config("bert")).half()
    encoder.save_pretrained(tmp_path / "bert")
    piece_tokenizer().save_pretrained(tmp_path / "bert")
    table = encoder.get_input_embeddings().weight.float()
    train_toy(toy, tmp_path / "a", embeddings=None, encoder=str(tmp_path / "bert"), bf16=True)
    assert AutoModel.from_pretrained(tmp_path / "a").embedder.table.weight.equal(table)
    assert str(tmp_path) not in "".join(path.read_text() for path in (tmp_path / "a").glob("*.[jm][sd]*"))
    train_toy(
        toy,
        tmp_path / "b",
        model="fegru",
        embeddings=str(tmp_path / "bert"),
        bf16=True,
        config_overrides="freeze_vectors=true",
    )
    torch.testing.assert_close(
        AutoModel.from_pretrained(tmp_path / "b").embedder.table.weight, table * 0.4 / table.std()
    )


@pytest.mark.parametrize("kind", ["bert", "modernbert", "distilbert"])
def test_the_lowest_layers_are_frozen_and_the_rest_learn_slower_the_lower_they_are(kind, tmp_path):
    config = encoder_config(kind)
    config.num_hidden_layers, config.layer_types = 3, ["full_attention"] * 3
    model, _ = tiny_model("span-pooling", kind, encoder_config=config)
    freeze_lowest_layers(model, 0.33)
    args = AbsaTrainingArguments(str(tmp_path), learning_rate=0.5, head_learning_rate=2, layer_decay=0.5, use_cpu=True)
    rates = {weight: group["lr"] for group in parameter_groups(model, args) for weight in group["params"]}
    expected = {r"embeddings\.": None, r"layers?\.0": None, r"layers?\.1": 0.25, r"layers?\.2": 0.5, "tagger": 2}
    for part, rate in expected.items():
        assert {rates.get(weight) for name, weight in model.named_parameters() if re.search(part, name)} == {rate}


def test_only_a_text_that_can_teach_nothing_is_left_out():
    rows = to_dataset([new_row("the food"), labelled_rows(1)[0], new_row("the food") | {"heads": [2, 0]}])
    model, processor = tiny_model("atgcn", categories=None)

    def kept(*arguments, **settings):
        return AbsaCollator(processor, model.config, *arguments, **settings).teaching_rows(rows).tolist()

    assert kept(teach_tagger=False) == [1, 2]
    assert kept() == kept("categories", ["price"], teach_tagger=False) == [0, 1, 2]


def test_going_on_with_new_labels_and_categories(checkpoint, toy, tmp_path):
    rows = [
        (text, term, name.upper() + "S", "conflict" if label == "neutral" else label)
        for text, term, name, label in toy_rows(100, 3)
    ]
    files = {"train_file": str(write_table(tmp_path / "new.csv", rows)), "test_file": None, "embeddings": None}
    train_toy(
        toy, tmp_path / "out", model=str(checkpoint), task="both", head_learning_rate=0.01, num_train_epochs=6, **files
    )
    absa = pipeline("absa", model=str(tmp_path / "out"))
    assert absa.model.config.labels == ["negative", "positive", "conflict"]
    assert absa.model.config.categories == ["FOODS", "PRICES", "SERVICES"]
    assert absa("the soup was plain.")[0]["label"] == "conflict"


def test_the_starting_weights_are_a_candidate(checkpoint, toy, tmp_path):
    train_toy(toy, tmp_path / "out", model=str(checkpoint), embeddings=None, learning_rate=5, head_learning_rate=5)
    torch.testing.assert_close(weights(tmp_path / "out"), weights(checkpoint))


def test_partly_marked_data_gives_no_tagger(toy, tmp_path):
    scores = train_toy(toy, tmp_path / "out", partial=True)
    assert "test_accuracy" in scores and "test_extraction_f1" not in scores
    with pytest.raises(ValueError, match="cannot find aspects"):
        pipeline("absa", model=str(tmp_path / "out"))("the soup was great.")


def test_configs_are_validated():
    with pytest.raises(ValueError, match="Did you mean 'num_graph_layers'"):
        AtgcnConfig(num_graph_layer=3)
    with pytest.raises(Exception, match="graph_layer"):
        AtgcnConfig(graph_layer="rnn")


def test_newer_or_incomplete_checkpoints_are_refused(checkpoint, tmp_path):
    folder = shutil.copytree(checkpoint, tmp_path / "out")
    save_file(
        {k: v for k, v in weights(folder).items() if k != "tagger.bias"}, folder / "model.safetensors", {"format": "pt"}
    )
    with pytest.raises(ValueError, match="lacks 1 of the weights.*tagger.bias"):
        pipeline("absa", model=str(folder))
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"format_version": 2}))
    with pytest.raises(ValueError, match="format version 2"):
        pipeline("absa", model=str(folder))
