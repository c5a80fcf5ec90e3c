"""What hf_absa adds to the work that it cannot avoid: `python -m benchmarks.overheads [PART ...]`."""

import csv
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from unittest.mock import patch

import torch
from torch.optim.optimizer import register_optimizer_step_post_hook

from benchmarks.timing import seconds
from hf_absa import FeGruConfig
from hf_absa.checkpoints import load_pipeline
from hf_absa.data.loading import load_splits
from hf_absa.launch import set_up_logging
from hf_absa.modeling import analyzer
from hf_absa.modeling.layers import Aspects
from hf_absa.modeling.modeling_fegru import FeGruClassifier
from hf_absa.training.run import train
from hf_absa.training.trainer import AbsaTrainer


def sentences(count: int, repeats: int = 1) -> list[str]:
    """Rest14's training sentences, numbered so that no two are the same, each `repeats` times in a row."""
    texts = cycle(list(load_splits("rest14")["train"]["text"]))
    return [f"{number} {text}" for number, text in enumerate(islice(texts, count // repeats)) for _ in range(repeats)]


def write_reviews(path: Path, texts: Iterable[str]) -> Path:
    rows = ([n, f"product {n % 23}", f"{2024 + n % 2}-{n % 11 + 1:02}-15", text] for n, text in enumerate(texts))
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([["id", "product", "date", "text"], *rows])
    return path


def command(*arguments: object) -> tuple[float, float]:
    """Return the seconds and the peak megabytes of a new Python."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def encoder(folder: Path) -> None:
    """The bare encoder gets the pipeline's own batches, already tokenized, and its threads."""
    texts = sentences(3000)
    for backend in ("torch", "onnx"):
        absa, batches = load_pipeline("default", backend=backend), []
        model, read = absa.runner, absa.runner.read
        model.read = lambda read=read, batches=batches, **inputs: batches.append(inputs) or read(**inputs)
        absa(texts)
        del model.read

        @torch.inference_mode()
        def bare(inputs: dict, model: torch.nn.Module = model, backend: str = backend) -> None:
            if backend == "onnx":  # its graph holds the tagger and the arc scorer too
                model.read(**inputs)
            else:
                embedded = model.embedder.table(inputs["input_ids"])
                model.embedder.encoder(inputs_embeds=embedded, attention_mask=inputs["attention_mask"])

        alone = seconds(partial(analyzer.on_every_core, bare, batches, model.device))
        print(f"{backend}: the pipeline has {alone / seconds(partial(absa, texts)):.0%} of its bare encoder's speed")


def start(folder: Path) -> None:
    bare = seconds(lambda: command("-c", "from transformers import pipeline"))
    first = seconds(lambda: command("-c", "import hf_absa, transformers as t; t.pipeline('absa')('Nice soup.')"))
    print(f"first result: {first:.1f} s, of which {bare:.1f} s is transformers' import")
    print(f"--help: {seconds(lambda: command('-m', 'hf_absa_cli', '--help')):.2f} s")


def predict(folder: Path) -> None:
    texts, absa = sentences(100_000), load_pipeline("default")
    absa(texts[:2000])
    listed = 20_000 / seconds(lambda: absa(texts[:20_000]), 1)
    file = write_reviews(folder / "reviews.csv", texts)
    taken, megabytes = command("-m", "hf_absa_cli", "predict", file, "--output", folder / "out.csv")
    print(
        f"predict: {100_000 / taken:.0f} reviews a second, start included, in {megabytes:.0f} MB; a list: {listed:.0f}"
    )


def memory(folder: Path) -> None:
    """Each text stands twenty times, which spares the model and nothing else."""
    for count in (100_000, 1_000_000):
        file, report = write_reviews(folder / "reviews.csv", sentences(count, 20)), folder / "report.html"
        outputs = ["--output", folder / "out.csv", "--report", report, "--group-by", "product"]
        taken, megabytes = command("-m", "hf_absa_cli", "predict", file, *outputs)
        print(f"{count:,} reviews: {megabytes:.0f} MB, {taken:.0f} s, a report of {report.stat().st_size / 1e6:.1f} MB")


def fegru(folder: Path) -> None:
    """Forward and backward in float32: 32 aspects, each in a text of its own of 20 words."""
    words, mask, rows = torch.randn(32, 20, 300), torch.ones(32, 20, dtype=torch.bool), torch.arange(32)
    distance = torch.arange(20).expand(32, -1)
    aspects = Aspects(words, mask, distance, rows, words[:, :2], mask[:, :2], distance, mask[:, 0])
    ours, stock = FeGruClassifier(FeGruConfig(bidirectional=False)), torch.nn.GRU(300, 300, 4, batch_first=True)
    ratio = seconds(lambda: stock(words)[0].sum().backward(), 21) / seconds(
        lambda: ours(aspects).logits.sum().backward(), 21
    )
    print(f"FE-GRU's step has {ratio:.2f} times the speed of four stock GRU layers")


def trainer(folder: Path) -> None:
    """Five epochs of ATGCN on Rest14, with the vectors that $HF_ABSA_DATA holds."""
    marks: list[float] = []
    step = AbsaTrainer.training_step

    def marked(*arguments: object) -> torch.Tensor:
        marks.append(time.perf_counter())
        return step(*arguments)

    vectors = Path(os.environ["HF_ABSA_DATA"], "vectors", "web-lg.300d.zip")
    settings = {"dataset_name": "rest14", "embeddings": str(vectors), "num_train_epochs": 5, "do_predict": False}
    with (
        patch.object(AbsaTrainer, "training_step", marked),
        register_optimizer_step_post_hook(lambda *_: marks.append(time.perf_counter())),
    ):
        total = train(settings | {"output_dir": str(folder / "out")})["train_runtime"]
    learning = sum(marks[1::2]) - sum(marks[::2])
    print(f"{1 - learning / total:.0%} of a run of {total:.0f} s is not the forward pass, backward pass or optimizer")


def growth(folder: Path) -> None:
    from hf_absa.data.graphs import add_graphs
    from hf_absa.data.parsers import BuiltinParser
    from hf_absa.data.vectors import load_vectors

    absa, texts = load_pipeline("default"), sentences(30_000)
    words = " ".join(texts).replace(".", "").split()
    for scale in (1, 10):
        with (table := folder / f"{scale}.csv").open("w", newline="") as file:
            csv.writer(file).writerows(
                [["text", "aspect", "label"], *([t, t.split()[0], "pos"] for t in texts[: 3000 * scale])]
            )
        (vectors := folder / "vectors.txt").write_text("".join(f"w{n}{' 0.123' * 300}\n" for n in range(5000 * scale)))
        few = load_splits(table)["train"].select(range(300 * scale)).map(lambda row: row, keep_in_memory=True)
        parser = type("Uncached", (BuiltinParser,), {"identity": str(time.time())})()
        parts = {
            f"reading {3000 * scale:,} rows": partial(load_splits, table),
            f"{5000 * scale:,} vectors": partial(load_vectors, str(vectors), []),
            f"graphs of {300 * scale:,} texts": partial(add_graphs, few, parser),
            f"one text of {10_000 * scale:,} words": partial(absa, " ".join(words[: 10_000 * scale])),
        }
        print("; ".join(f"{name}: {seconds(part, 1):.2f} s" for name, part in parts.items()))


if __name__ == "__main__":
    set_up_logging()
    for part in (encoder, start, predict, memory, fegru, trainer, growth):
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            with tempfile.TemporaryDirectory() as scratch:
                part(Path(scratch))
