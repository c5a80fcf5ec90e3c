"""Put a trained checkpoint in the package: half-precision weights, no code, and a card with its test scores."""

import logging
import re
import shutil
import tempfile
from pathlib import Path
from typing import Any

from datasets import Dataset
from safetensors.torch import load_file, save_file

from hf_absa.checkpoints import load_pipeline
from hf_absa.data.benchmarks import BENCHMARKS
from hf_absa.modeling.card import model_card
from hf_absa.training.evaluation import describe_scores, evaluate_dataset
from recipes.default_model.corpora import HELD_OUT, Corpora
from recipes.default_model.scores import all_scores
from recipes.default_model.written import WRITTEN

logger = logging.getLogger("hf_absa")

_EARLIER_SHARE = 1 / 3
_DESCRIPTION = f"""\
Two roberta-base teachers learnt the corpora below, each under its own labelling convention. This model learnt them too,
and then the teachers' scores under SemEval's convention, blended with the corpora's own labels. Model-labelled
augmentation adds negations, flipped and added aspects, typos, emoji, joined sentences, and topics that are meant but
not named. Every text of any test or validation split was removed, and {HELD_OUT} was never trained on.
`python -m recipes.default_model` rebuilds it; the settings are those of the last stage."""
_LIMITS = [
    "It reads English only.",
    'It follows SemEval\'s convention: the product itself ("this phone") is often no aspect, and a mere mention is '
    "neutral. DMASTE, M-ABSA and MAMS mark other spans, which lowers its extraction scores there.",
    "Its own categories are those of restaurants. Other names are judged by meaning, less reliably.",
    "The SemEval data's terms have not been checked for commercial use, and Twitter's states none.",
]
_EWT = "UD English EWT, Silveira et al. 2014 and the UD contributors; CC BY-SA 4.0"


def averaged(later: Path, earlier: Path, validation: Dataset) -> Any:
    """Move a checkpoint part of the way back to its start, which suits unseen domains better, and calibrate it."""
    absa, start = load_pipeline(later), load_file(earlier / "model.safetensors")
    for name, weight in absa.model.state_dict().items():
        weight.lerp_(start[name], _EARLIER_SHARE)
    absa.model.config.freeze_vectors = True  # for fine-tuning on small files
    absa.model.config.temperature *= evaluate_dataset(absa, validation, "terms").best_temperature()
    logger.info(f"Validation: {describe_scores(evaluate_dataset(absa, validation, 'terms').scores)}")
    return absa


def bundle(absa: Any, output_dir: Path, corpora: Corpora) -> None:
    absa.model.half().float()  # so that the scores are those of the stored weights
    run = absa.model.config.run
    data = [
        {"name": name, "texts": len(examples), "credit": BENCHMARKS[name].credit if name in BENCHMARKS else _EWT}
        for name, examples in corpora.train.items()
        if not name.startswith(WRITTEN)
    ]
    written = sum(len(examples) for name, examples in corpora.train.items() if name.startswith(WRITTEN))
    data.append(
        {"name": "review sentences", "texts": written, "credit": "Model-written and model-labelled for hf_absa"}
    )
    run |= {"name": "hf_absa's default model", "description": _DESCRIPTION, "limits": _LIMITS, "started_from": None}
    run |= {"data": data, "results": list(all_scores(absa, "test"))}
    output_dir.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        absa.save_pretrained(folder)
        for file in Path(folder).iterdir():
            if file.suffix == ".safetensors":  # the config still says float32, in which they load
                save_file({k: v.half() for k, v in load_file(file).items()}, output_dir / file.name, {"format": "pt"})
            elif file.suffix == ".json":
                shutil.copyfile(file, output_dir / file.name)
    write_card(absa.model.config, output_dir)


def write_card(config: Any, output_dir: Path) -> None:
    """The bundled folder has no code, so its card shows the package's own call."""
    usage = '## Use\n\n```python\nimport hf_absa\nfrom transformers import pipeline\n\nabsa = pipeline("absa")\n'
    card = re.sub(r"## Use\n.*?trust_remote_code=True\)\n", usage, model_card(config), flags=re.DOTALL)
    (output_dir / "README.md").write_text(card, encoding="utf-8")
