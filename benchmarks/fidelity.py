"""What each fast path costs in accuracy, and whether labels depend on the batch: `python -m benchmarks.fidelity`."""

from datasets import concatenate_datasets

from benchmarks.side_by_side import PATHS
from hf_absa.checkpoints import load_pipeline
from hf_absa.data.loading import load_splits
from hf_absa.launch import set_up_logging
from hf_absa.training.evaluation import evaluate_dataset

if __name__ == "__main__":
    set_up_logging()
    dataset = concatenate_datasets([load_splits(name)["test"] for name in ("rest14", "lap14")])
    texts = list(dataset["text"])
    for name, options in PATHS.items():
        absa = load_pipeline("default", **options)
        scores = evaluate_dataset(absa, dataset, "terms").scores
        together, alone = (
            [[(result["start"], result["end"], result["label"]) for result in results] for results in own]
            for own in (absa(texts), absa(texts, batch_size=1))
        )
        changed = sum(one != other for one, other in zip(together, alone, strict=True))
        print(
            f"{name}: accuracy {100 * scores['accuracy']:.2f}, end-to-end F1 {100 * scores['end_to_end_f1']:.2f}, "
            f"{changed} of {len(texts):,} texts differ when read alone"
        )
