"""hf_absa against SetFit and PyABSA: the same Rest14 sentences, one system after another."""

import argparse
import json
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from random import Random
from typing import Any

from huggingface_hub import snapshot_download

from benchmarks.timing import time_inference
from hf_absa.checkpoints import load_pipeline
from hf_absa.data.loading import load_splits
from hf_absa.data.schema import CONFLICT, Row, iter_rows
from hf_absa.launch import set_up_logging
from hf_absa.training.run import train

BERT = "google-bert/bert-base-uncased"
PATHS = {
    "hf_absa, no options": {},
    "hf_absa, float32": {"precision": "float32"},
    "hf_absa, ONNX float32": {"backend": "onnx", "precision": "float32"},
    "hf_absa, ONNX int8": {"backend": "onnx"},
}


def end_to_end_f1(predictions: list[Any], rows: list[Row]) -> float:
    """By the term's letters and the label, since the peers give no offsets."""
    found = Counter(
        (i, "".join(term.lower().split()), label) for i, own in enumerate(predictions) for term, label in own
    )
    pairs = ((i, a) for i, row in enumerate(rows[: len(predictions)]) for a in row["aspects"])
    gold = Counter((i, "".join(a["term"].lower().split()), a["label"]) for i, a in pairs)
    return 2 * (found & gold).total() / (found.total() + gold.total())


def ours(options: dict[str, str], inputs: dict[str, Any]) -> dict[str, Any]:
    absa = load_pipeline("default", **options)
    return time_inference(lambda own: [[[r["aspect"], r["label"]] for r in results] for results in absa(own)], inputs)


def our_training(**settings: Any) -> dict[str, Any]:
    """A whole short epoch, with Trainer's own time, and with the tagger and the arc scorer learning too."""
    with tempfile.TemporaryDirectory() as folder:
        rows = load_splits("rest14")["train"].filter(lambda row: bool(row["aspects"])).select(range(400))
        rows.save_to_disk(f"{folder}/data")
        data = {"train_file": f"{folder}/data", "validation_file": f"{folder}/data", "encoder": BERT}
        once = {"num_train_epochs": 1, "eval_strategy": "no", "save_strategy": "no", "output_dir": f"{folder}/out"}
        seconds = train(data | once | settings)["train_runtime"]
        return {"aspects_per_second": sum(map(len, rows["aspects"])) / seconds}


def peer(work_dir: Path, python: Path, script: str, *arguments: str) -> dict[str, Any]:
    """Run with no network, since PyABSA calls out."""
    result = work_dir / "result.json"
    result.unlink(missing_ok=True)
    command = [
        "unshare",
        "-rn",
        "env",
        "HF_HUB_OFFLINE=1",
        python.absolute(),
        Path(__file__).with_name(script),
        *arguments,
    ]
    with (work_dir / f"{script}.{arguments[0]}.log").open("w") as log:
        subprocess.run(command, cwd=work_dir, check=True, stdout=log, stderr=log)
    return json.loads(result.read_text()) if result.exists() else {}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work_dir", type=Path, required=True)
    parser.add_argument("--setfit", type=Path, help="the Python of SetFit's environment")
    parser.add_argument("--pyabsa", type=Path, help="the Python of PyABSA's environment")
    parser.add_argument("--spacy_model", default="en_core_web_lg")
    parser.add_argument("--train-only", action="store_true", help="train the peers' models, which needs no quiet")
    arguments = parser.parse_args()
    set_up_logging()
    work_dir, spacy = arguments.work_dir, arguments.spacy_model
    work_dir.mkdir(parents=True, exist_ok=True)
    inputs: dict[str, Any] = {
        split: [
            row | {"aspects": [a for a in row["aspects"] if a["label"] != CONFLICT]}
            for row in iter_rows(part, "text", "aspects")
        ]
        for split, part in load_splits("rest14").items()
    }
    inputs["unseen"] = [row["text"] for row in inputs["train"]]
    Random(0).shuffle(inputs["unseen"])
    (work_dir / "inputs.json").write_text(json.dumps(inputs))
    bert = snapshot_download(BERT, allow_patterns=["*.json", "*.txt", "model.safetensors"])
    if arguments.setfit and not (work_dir / "setfit-polarity").exists():
        snapshot_download(
            "sentence-transformers/all-MiniLM-L6-v2", allow_patterns=["*.json", "*.txt", "*.md", "model.safetensors"]
        )
        peer(work_dir, arguments.setfit, "peer_setfit.py", "train", spacy)
    if arguments.pyabsa and not list(work_dir.glob("checkpoints/fast_lcf_atepc*")):
        peer(work_dir, arguments.pyabsa, "peer_pyabsa.py", "train", spacy, bert)
    if arguments.train_only:
        return

    def show(name: str, result: dict[str, Any]) -> None:
        if predictions := result.pop("predictions", None):
            result["end_to_end_f1"] = 100 * end_to_end_f1(predictions, inputs["test"])
            result["aspects_per_text"] = sum(map(len, predictions)) / len(predictions)
        print(json.dumps({"system": name} | {key: round(value, 2) for key, value in result.items()}), flush=True)

    for name, options in PATHS.items():
        show(name, ours(options, inputs))
    if arguments.setfit:
        show("SetFit", peer(work_dir, arguments.setfit, "peer_setfit.py", "infer", spacy))
    if arguments.pyabsa:
        show("PyABSA", peer(work_dir, arguments.pyabsa, "peer_pyabsa.py", "infer", spacy, bert))
        show("PyABSA, training", peer(work_dir, arguments.pyabsa, "peer_pyabsa.py", "time-training", spacy, bert))
        show("hf_absa, training", our_training(frozen_share=0.0))  # PyABSA trains every layer
        show("hf_absa, training with the defaults", our_training())


if __name__ == "__main__":
    main()
