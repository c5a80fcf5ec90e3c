"""What makes two runs the same run, on any machine."""

import hashlib
import inspect
import json
import re
from functools import cache
from pathlib import Path
from typing import Any

from hf_absa.data.benchmarks import BENCHMARKS, SOURCES
from hf_absa.training.corpus import public_name
from hf_absa.training.presets import PRESETS, Settings, preset_values

_MAY_BE_LOCAL = ("dataset_name", "train_file", "validation_file", "test_file", "treebank", "embeddings", "encoder")


def public_settings(settings: Settings) -> Settings:
    def public(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(public, value))
        return public_name(value) if isinstance(value, str) and Path(value).is_absolute() else value

    return {key: public(value) for key, value in sorted(settings.items())}


def run_name(settings: Settings) -> str:
    """Equal settings, preset values and local files give one name, so tables share their runs."""
    public, model = public_settings(settings), settings.get("model", "atgcn")
    sources = [model, *(settings.get(key) for key in _MAY_BE_LOCAL), *(settings.get("parses") or ())]
    local = [Path(s) for s in sources if s and not any(s in names for names in (PRESETS, BENCHMARKS, SOURCES))]
    files = [file for path in local for file in (path, *sorted(path.rglob("*"))) if file.is_file()]
    if model in PRESETS and not PRESETS[model].config_class.__module__.startswith("hf_absa."):
        files.append(Path(inspect.getfile(PRESETS[model].config_class)))  # a user's own architecture
    contents = [_digest(file.resolve(), file.stat().st_mtime_ns) for file in files]
    identity = json.dumps([public, preset_values(model, bool(settings.get("embeddings"))), contents], sort_keys=True)
    data = public.get("dataset_name") or public.get("train_file")
    parts = [public.get("model", model), data, public["seed"], hashlib.sha256(identity.encode()).hexdigest()[:8]]
    return re.sub(r"[^\w.-]+", "-", "_".join(map(str, parts)))


@cache
def _digest(file: Path, modified: int) -> str:
    digest = hashlib.sha256()
    with file.open("rb") as stream:
        while block := stream.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()
