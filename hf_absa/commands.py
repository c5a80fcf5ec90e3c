"""What each `hf-absa` command does. `hf_absa_cli.py` parses the arguments before this is imported."""

import json
import logging
import tempfile
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hf_absa.checkpoints import load_pipeline
from hf_absa.launch import join_processes

logger = logging.getLogger(__name__)


def train(arguments: Namespace) -> None:
    from hf_absa.training import run
    from hf_absa.training.arguments import parse_settings

    run.train(parse_settings(arguments.flags))


def _read_options(arguments: Namespace) -> Any:
    from hf_absa.training.arguments import DataArguments, pick

    return pick(DataArguments, vars(arguments)).read_options()


def evaluate(arguments: Namespace) -> None:
    from hf_absa.data.graphs import has_graphs
    from hf_absa.data.loading import load_split
    from hf_absa.training.evaluation import check_scorable, describe_scores, evaluate_dataset

    state = join_processes()
    absa = load_pipeline(arguments.model, device=state.device, **_runtime(arguments))
    config = absa.model.config
    arguments.task = arguments.task or (None if config.judges_terms else "categories")
    with state.main_process_first():
        dataset = load_split(arguments.file, _read_options(arguments), arguments.split)
    task = arguments.task or ("terms" if any(dataset["aspects"]) else "categories")
    check_scorable(dataset, task, config.labels, arguments.file)
    if task != "terms" and not config.categories:
        raise ValueError(f"{arguments.model} knows only aspect terms, so it cannot be scored on categories.")
    if arguments.given_graphs and not has_graphs(dataset):
        raise ValueError(f"--given-graphs: {arguments.file} has no graphs. Add them with `hf-absa prepare`.")
    scores = evaluate_dataset(absa, dataset, task, arguments.given_graphs).scores
    logger.info(describe_scores(scores))
    if state.is_main_process:
        print(json.dumps(scores, indent=2))


def prepare(arguments: Namespace) -> None:
    from hf_absa.data.graphs import add_graphs
    from hf_absa.data.loading import load_split, load_splits
    from hf_absa.data.parsers import make_parser

    folder, options = Path(arguments.output_dir), _read_options(arguments)
    with _new_folder(folder) as staged:
        splits = load_splits(arguments.file, options)
        for split in ("validation", "test"):
            if file := getattr(arguments, f"{split}_file"):
                splits[split] = load_split(file, options, split)
        if arguments.parser != "none":
            parser = make_parser(arguments.parser, arguments.language, arguments.stanza_dir)
            splits.update({split: add_graphs(dataset, parser) for split, dataset in splits.items()})
        splits.save_to_disk(staged)
    logger.info(f"Saved {', '.join(f'{len(part):,} {split}' for split, part in splits.items())} texts in {folder}.")


def predict(arguments: Namespace) -> None:
    from hf_absa.analysis.job import Request, run_job
    from hf_absa.analysis.terminal import show_text

    state = join_processes()
    request = Request(**{name: getattr(arguments, name) for name in Request.__dataclass_fields__})

    def load() -> Any:
        return load_pipeline(arguments.model, device=state.device, **_runtime(arguments))

    if arguments.text is None:
        run_job(request, load, state)
    elif state.is_main_process:
        show_text(arguments.text, request.kept(load()(arguments.text, **request.question())))


def _runtime(arguments: Namespace) -> dict[str, Any]:
    return {"precision": arguments.precision, "backend": arguments.backend}


def export(arguments: Namespace) -> None:
    from hf_absa.onnx.export import export_checkpoint

    with _new_folder(Path(arguments.output_dir)) as staged:
        absa = load_pipeline(arguments.model, device="cpu")
        export_checkpoint(absa.model, staged)
        absa.processor.save_pretrained(staged)
    logger.info(f"Exported to {arguments.output_dir}. Use it as any other checkpoint.")


@contextmanager
def _new_folder(folder: Path) -> Iterator[Path]:
    """Yield a folder to fill, which takes the place of `folder` once it is whole."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise ValueError(f"{folder} is not an empty folder. Choose another, or remove it.")
    folder.resolve().parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.resolve().parent, prefix=".") as scratch:
        (staged := Path(scratch, "new")).mkdir()
        yield staged
        staged.replace(folder.resolve())


def reproduce(arguments: Namespace) -> None:
    from hf_absa.reproduction.grid import load_grid
    from hf_absa.reproduction.runner import run_grid
    from hf_absa.reproduction.tables import write_tables

    local = Path(arguments.embeddings)
    grid = load_grid(arguments.table, str(local.resolve()) if local.exists() else arguments.embeddings)
    folder = arguments.output_dir
    failed = 0 if arguments.tables_only else run_grid(grid, folder, arguments.jobs, arguments.keep_checkpoints)
    print(write_tables(grid, folder))
    if failed:
        raise ValueError(f"{failed} of the runs of {arguments.table} failed. Mend them as above, and run it again.")


def push(arguments: Namespace) -> None:
    from hf_absa.training import hub

    hub.push(arguments.source, arguments.repo_id, arguments.public, revision=arguments.revision)
