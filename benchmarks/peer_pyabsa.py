"""PyABSA on bert-base, in its own environment: `peer_pyabsa.py train|infer|time-training SPACY_MODEL BERT_FOLDER`."""

import re
import sys
import time
from pathlib import Path
from typing import Any

from pyabsa import AspectPolarityClassification as APC
from pyabsa import AspectTermExtraction as ATEPC
from pyabsa import DatasetItem
from timing import read_inputs, report, time_inference
from torch.optim.optimizer import register_optimizer_step_post_hook


def words(text: str) -> list[str]:
    return re.findall(r"\w+|[^\w\s]", text)


def tagged(row: dict[str, Any], aspect: dict[str, Any]) -> str:
    """PyABSA's extraction format: a sentence once for each aspect, with all its aspects tagged."""
    lines, at = [], 0
    for own in row["aspects"]:
        lines += [f"{word} O -100" for word in words(row["text"][at : own["start"]])]
        label = own["label"] if own is aspect else "-100"
        lines += [f"{word} {'I' if i else 'B'}-ASP {label}" for i, word in enumerate(words(own["term"]))]
        at = own["end"]
    return "\n".join([*lines, *(f"{word} O -100" for word in words(row["text"][at:]))]) + "\n\n"


def three_lines(row: dict[str, Any], aspect: dict[str, Any]) -> str:
    return f"{row['text'][: aspect['start']]} $T$ {row['text'][aspect['end'] :]}\n{aspect['term']}\n{aspect['label']}\n"


def train(task: str, trainer: Any, config: Any, rows: list[dict[str, Any]], write: Any, save: int) -> None:
    folder = Path(f"integrated_datasets/{task}_datasets/900.sample")
    folder.mkdir(parents=True, exist_ok=True)
    for split, own in (("train", rows), ("test", rows[:12])):
        (folder / f"sample.{split}.dat.{task}").write_text(
            "".join(write(row, a) for row in own for a in row["aspects"])
        )
    config.spacy_model, config.pretrained_bert = sys.argv[2:]
    config.num_epoch, config.evaluate_begin, config.log_step, config.seed = 1, 0, -1, [1]
    config.cache_dataset, config.batch_size = False, 16
    trainer(config=config, dataset=DatasetItem("sample", ["900.sample"]), checkpoint_save_mode=save, auto_device=False)


if __name__ == "__main__":
    inputs = read_inputs()
    labelled = [row for row in inputs["train"] if row["aspects"]]
    if sys.argv[1] == "train":
        config = ATEPC.ATEPCConfigManager.get_atepc_config_english()
        config.model, config.learning_rate = ATEPC.ATEPCModelList.FAST_LCF_ATEPC, 1e-4
        train("atepc", ATEPC.ATEPCTrainer, config, labelled[:200], tagged, 1)
    elif sys.argv[1] == "infer":
        extractor = ATEPC.AspectExtractor("fast_lcf_atepc", auto_device=False)

        def predict(texts: list[str]) -> list[list[tuple[str, str]]]:
            results = extractor.batch_predict(texts, save_result=False, print_result=False, pred_sentiment=True)
            return [list(zip(result["aspect"], result["sentiment"], strict=False)) for result in results]

        report(time_inference(predict, inputs, count=100, singles=0))  # each call loads spaCy anew
    else:  # from one optimizer step to the next, so that loading and evaluation do not count against it
        steps: list[float] = []
        register_optimizer_step_post_hook(lambda *_: steps.append(time.perf_counter()))
        config = APC.APCConfigManager.get_apc_config_english()
        config.model = APC.APCModelList.FAST_LSA_T_V2
        train("apc", APC.APCTrainer, config, labelled[:50], three_lines, 0)
        gaps = sorted(later - earlier for earlier, later in zip(steps, steps[1:-1], strict=False))
        report({"aspects_per_second": 16 / gaps[len(gaps) // 2]})
