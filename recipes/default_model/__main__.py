"""The stages, in order. A finished stage is skipped and an interrupted one resumes."""

import argparse
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import yaml
from datasets import Dataset

from hf_absa.data.benchmarks import fetch
from hf_absa.data.schema import Row
from hf_absa.launch import set_up_logging
from hf_absa.locations import DEFAULT_MODEL
from hf_absa.modeling.configuration_absa import DEFAULT_LABELS
from hf_absa.training.corpus import Corpus
from hf_absa.training.run import train
from recipes.default_model.bundling import averaged, bundle
from recipes.default_model.corpora import CATEGORIES, CONVENTIONS, Corpora, load_corpora
from recipes.default_model.examples import SEMEVAL
from recipes.default_model.mixing import mix
from recipes.default_model.teaching import blend, mean_scores, stored_scores, with_probes
from recipes.default_model.written import WRITTEN

TEACHER = {"model": "span-pooling", "encoder": "FacebookAI/roberta-base", "learning_rate": 4e-5}
TEACHER |= {"layer_decay": 1.0, "frozen_share": 0.0}
STUDENT = {"model": "atgcn", "encoder": "sentence-transformers/all-MiniLM-L6-v2", "learning_rate": 2e-4}
PASSES: dict[str, dict[str, float]] = yaml.safe_load(Path(__file__).with_name("passes.yaml").read_bytes())
_CONVENTIONS: dict[str, Any] = {"conventions": [SEMEVAL, *CONVENTIONS.values()], "convention": SEMEVAL}


class Recipe:
    def __init__(self, work_dir: Path, treebank: Path | None, output_dir: Path) -> None:
        self.work_dir, self.output_dir = work_dir, output_dir
        self.corpora: Callable[[], Corpora] = cache(
            lambda: load_corpora(treebank or fetch("ewt/en_ewt-ud-train.conllu.gz"))
        )

    def teacher(self) -> None:
        """A base-size encoder on the gold labels, each corpus under its own convention."""
        self._train("teacher", TEACHER, "terms", partial(self._gold, synthetic=1500, joined=0.15, seed=0))

    def student(self) -> None:
        """The small model on the gold labels, with graphs and categories. It does not need the teacher."""
        config = {"hidden_size": 192, "num_attention_heads": 4, "arc_loss_weight": 0.5, "categories": CATEGORIES}
        self._train("student", STUDENT, "both", partial(self._gold, synthetic=6000, joined=0.3, seed=1), **config)

    def distilled(self) -> None:
        """The student again, on the teacher's scores blended with the gold labels, all under SemEval's convention."""
        settings = self._from("student", 1.6e-4)
        data = partial(self._taught, synthetic=12000, seed=2)
        self._train("distilled", settings, "both", data, arc_loss_weight=0.35, tag_loss_weight=1.5, temperature=1.0)

    def broadened_teacher(self) -> None:
        """The teacher goes on to the written sentences, which cover many more domains."""
        data = partial(self._gold, synthetic=0, joined=0.15, seed=3)
        self._train("broadened_teacher", self._from("teacher", 3e-5), "terms", data, temperature=1.0)

    def broadened(self) -> None:
        """The student learns from both teachers, on probes and the written sentences too, and tunes its vectors."""
        settings = self._from("distilled", 1.5e-4) | {"per_device_train_batch_size": 48}
        config = {"arc_loss_weight": 0.25, "tag_loss_weight": 1.2, "temperature": 1.0, "freeze_vectors": False}
        data = partial(self._taught, broad=True, synthetic=4000, strangers=0.3, seed=6)
        self._train("broadened", settings, "both", data, **config)

    def bundle(self) -> None:
        """The last two students' weights averaged and calibrated, in half precision with a card."""
        absa = averaged(self.work_dir / "broadened", self.work_dir / "distilled", self.corpora().pooled_validation())
        bundle(absa, self.output_dir, self.corpora())

    def _from(self, stage: str, learning_rate: float) -> dict[str, Any]:
        return {"model": str(self.work_dir / stage), "learning_rate": learning_rate}

    def _gold(self, stage: str, **mixing: Any) -> Dataset:
        return mix(self.corpora().train, PASSES[stage], **mixing)

    def _taught(self, stage: str, broad: bool = False, **mixing: Any) -> Dataset:
        corpora = {name: own for name, own in self.corpora().train.items() if broad or not name.startswith(WRITTEN)}
        for name in corpora.keys() - {"ewt"}:
            examples, teachers, gold = corpora[name], ["teacher"], 0.5
            if name.startswith(WRITTEN):  # they mark more than SemEval, which the broadened teacher has learnt
                examples, gold = [replace(example, convention=WRITTEN) for example in examples], 0.65
            elif broad:  # on tweets the teachers are too unsure
                teachers, gold = ["teacher", "broadened_teacher"], 0.8 if name == "twitter" else 0.5
            scores = list(map(mean_scores, *(self._scores(teacher, name) for teacher in teachers)))
            examples = list(map(partial(blend, gold_polarity=gold), examples, scores))
            corpora[name] = list(map(with_probes, examples, scores)) if broad else examples
        # The first calls a mere mention neutral, where SemEval calls it absent. The second means the product by "food".
        corpora["mams-acsa"] = [replace(example, categories={}) for example in corpora["mams-acsa"]]
        for example in corpora["m-absa-food"] if broad else ():
            example.categories.pop("food", None)
        return mix(corpora, PASSES[stage], joined=0.35, **mixing)

    def _scores(self, teacher: str, name: str) -> list[Row]:
        file = self.work_dir / f"{teacher}_labels" / f"{name}.json"
        return stored_scores(self.work_dir / teacher, self.corpora().train[name], file)

    def _train(
        self, stage: str, settings: dict[str, Any], task: str, data: Callable[[str], Dataset], **config: Any
    ) -> None:
        if (self.work_dir / stage / "config.json").exists():
            return
        corpus = Corpus(
            stage, data(stage), self.corpora().pooled_validation(), None, task, list(DEFAULT_LABELS), [], True
        )
        schedule = {
            "num_train_epochs": 1,
            "eval_steps": 0.2,
            "load_best_model_at_end": False,
            "early_stopping_patience": 0,
            "per_device_train_batch_size": 32,
        }
        train(schedule | settings | {"output_dir": str(self.work_dir / stage)}, corpus, **_CONVENTIONS, **config)


def main() -> None:
    stages = [*PASSES, "bundle"]
    parser = argparse.ArgumentParser(description="Rebuild the default model. Run it again to resume.")
    parser.add_argument("--work_dir", type=Path, required=True)
    parser.add_argument("--treebank", type=Path, help="UD English EWT's training file; by default under HF_ABSA_DATA")
    parser.add_argument("--output_dir", type=Path, default=DEFAULT_MODEL)
    parser.add_argument("--stages", nargs="+", choices=stages, default=stages)
    arguments = parser.parse_args()
    set_up_logging()
    recipe = Recipe(arguments.work_dir, arguments.treebank, arguments.output_dir)
    for stage in arguments.stages:
        getattr(recipe, stage)()


if __name__ == "__main__":
    main()
