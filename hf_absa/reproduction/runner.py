"""Train the runs of a grid that have no result yet, several at a time."""

import base64
import json
import logging
import multiprocessing
import shutil
from concurrent.futures import ProcessPoolExecutor, as_completed
from pathlib import Path
from typing import Any

import numpy as np
import torch

from hf_absa.data.benchmarks import SOURCES, fetch
from hf_absa.launch import set_up_logging
from hf_absa.reproduction.grid import Grid
from hf_absa.reproduction.names import public_settings, run_name
from hf_absa.training.evaluation import Evaluation
from hf_absa.training.presets import PRESETS, Settings
from hf_absa.training.run import train

logger = logging.getLogger(__name__)


def read_result(folder: Path, settings: Settings) -> dict[str, Any] | None:
    """Return a finished run's `scores`, and `right`: whether it judged each scored aspect rightly."""
    file = folder / "runs" / f"{run_name(settings)}.json"
    if not file.exists():
        return None
    result = json.loads(file.read_text())
    bits = np.frombuffer(base64.b64decode(result["right"]), np.uint8)
    return result | {"settings": settings, "right": np.unpackbits(bits, count=result["aspects"])}


def run_grid(grid: Grid, folder: Path, jobs: int, keep_checkpoints: bool) -> int:
    """Return the number of runs that failed. A failure does not stop the others."""
    runs = {
        run_name(run): (run, f"row {row.name!r}, column {column!r}, seed {run['seed']}")
        for row in grid.rows
        for column in grid.columns
        for run in grid.runs(row, column)
    }
    pending = [(run, place) for run, place in runs.values() if read_result(folder, run) is None]
    logger.info(f"{len(runs) - len(pending)} of {len(runs)} runs are finished.")
    if any(_starts_from_default(run) for run, _ in pending):
        logger.warning(
            "Runs with neither `encoder` nor `embeddings` start from the default model, which has seen the benchmarks' "
            "training sets. For the vectors of --embeddings, set `embeddings: default`."
        )
    threads, failed = max(torch.get_num_threads() // jobs, 1), 0
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"))
    try:
        pending.sort(key=lambda pair: pair[0]["seed"])
        places = {pool.submit(_run, run, folder, threads, keep_checkpoints): place for run, place in pending}
        for future in as_completed(places):
            if (error := future.exception()) is None:
                logger.info(f"Finished {places[future]}.")
            else:
                failed += 1
                unforeseen = None if isinstance(error, ValueError | OSError) else error
                logger.error(f"{grid.name}, {places[future]} failed: {error}", exc_info=unforeseen)
    finally:
        pool.shutdown(cancel_futures=True)
    return failed


def _starts_from_default(settings: Settings) -> bool:
    return settings.get("model", "atgcn") in PRESETS and not settings.keys() & {"encoder", "embeddings"}


def _run(settings: Settings, folder: Path, threads: int, keep_checkpoint: bool) -> None:
    set_up_logging()
    logging.getLogger("hf_absa").setLevel(logging.WARNING)
    torch.set_num_threads(threads)
    name = run_name(settings)
    checkpoint = folder / "checkpoints" / name
    local = {"output_dir": str(checkpoint), "overwrite_output_dir": True, "disable_tqdm": True}
    if "parses" in settings:
        local["parses"] = [str(fetch(file)) if file in SOURCES else file for file in settings["parses"]]
    if settings.get("treebank", "").startswith("ewt/"):
        local["treebank"] = str(fetch(settings["treebank"]))
    evaluations: list[Evaluation] = []
    scores = train(settings | local, on_scored=evaluations.append)
    right = evaluations[-1].log_probabilities.argmax(axis=1) == evaluations[-1].gold
    result = {
        "settings": public_settings(settings),
        "scores": {
            key: round(value, 4) for key, value in scores.items() if "precision" not in key and "recall" not in key
        },
        "aspects": len(right),
        "right": base64.b64encode(np.packbits(right).tobytes()).decode(),
    }
    (checkpoint / "result").write_text(json.dumps(result) + "\n")
    (folder / "runs").mkdir(exist_ok=True)
    (checkpoint / "result").replace(folder / "runs" / f"{name}.json")
    if not keep_checkpoint:
        shutil.rmtree(checkpoint)
