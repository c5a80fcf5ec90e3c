"""A grid: rows of models by columns of data, with so many seeds in each cell."""

from collections import Counter
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import yaml

from hf_absa.training.arguments import check_names, tidy_settings
from hf_absa.training.presets import Settings

TABLES = {path.stem: path for path in sorted(Path(__file__).with_name("tables").glob("*.yaml"))}


@dataclass
class GridRow:
    name: str
    settings: Settings | None  # None: the row only quotes the paper
    seeds: list[int]
    paper: dict[str, list[float | None]]  # a column's figures, in the order of `metrics`
    reference: str | None  # replaces the grid's


@dataclass
class Grid:
    name: str
    title: str
    columns: dict[str, Settings]
    rows: list[GridRow]
    settings: Settings
    metrics: list[str]
    reference: str | None  # the row that the others are tested against
    plot: bool

    def runs(self, row: GridRow, column: str) -> list[Settings]:
        if row.settings is None:
            return []
        parts = [self.settings, self.columns[column], row.settings]
        merged = parts[0] | parts[1] | parts[2]
        if overrides := [part["config_overrides"] for part in parts if part.get("config_overrides")]:
            merged["config_overrides"] = ",".join(overrides)
        if all(metric.startswith("eval_") for metric in self.metrics):
            merged["do_predict"] = False
        return [{key: value for key, value in merged.items() if value is not None} | {"seed": s} for s in row.seeds]


class _Loader(yaml.SafeLoader):
    """YAML's own keeps the last of two equal keys, and so would drop a column."""

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        _check_distinct([key.value for key, _ in node.value], f"keys from line {node.start_mark.line + 1}")
        return super().construct_mapping(node, deep)


def load_grid(name: str, embeddings: str) -> Grid:
    """`embeddings` stands in for each `embeddings: default` of the grid."""
    path = TABLES.get(name, Path(name))
    if not path.is_file():
        raise ValueError(f"{name} is neither a grid file nor one of the tables: {', '.join(TABLES)}.")
    try:
        grid = _read_grid(yaml.load(path.read_bytes(), _Loader), path.stem, embeddings)
        _check(grid)
    except (yaml.YAMLError, TypeError, ValueError) as error:
        raise ValueError(f"{path} is not a valid grid. {error} docs/reproduction.md shows one.") from error
    return grid


def _read_grid(entries: Any, name: str, embeddings: str) -> Grid:
    entries = _mapping(entries, "The file", Grid)
    columns = _mapping(entries.get("columns"), "columns")
    return Grid(
        name=Path(str(entries.get("name", name))).name,
        title=str(entries.get("title", name)),
        columns={key: _read_settings(value, f"Column {key!r}", embeddings) for key, value in columns.items()},
        rows=[_read_row(row, embeddings) for row in _listed(entries.get("rows", []))],
        settings=_read_settings(entries.get("settings"), "settings", embeddings),
        metrics=list(map(str, _listed(entries.get("metrics", ["test_accuracy", "test_f1_macro"])))),
        reference=str(entries["reference"]) if "reference" in entries else None,
        plot=bool(entries.get("plot")),
    )


def _read_row(entries: Any, embeddings: str) -> GridRow:
    entries = _mapping(entries, f"The row {entries!r:.60}", GridRow)
    if "name" not in entries:
        raise ValueError(f"The row {entries!r:.60} needs a name.")
    place, seeds = f"Row {entries['name']!r}", entries.get("seeds", 1)
    seeds = list(range(1, seeds + 1)) if isinstance(seeds, int) else _listed(seeds)
    if not seeds or not all(isinstance(seed, int) for seed in seeds) or len(set(seeds)) < len(seeds):
        raise ValueError(f"{place}: seeds must be a count, or a list of different whole numbers.")
    paper = _mapping(entries.get("paper"), f"{place}: paper")
    return GridRow(
        name=str(entries["name"]),
        settings=_read_settings(entries["settings"], place, embeddings) if "settings" in entries else None,
        seeds=seeds,
        paper={key: [None if x is None else float(x) for x in _listed(value)] for key, value in paper.items()},
        reference=str(entries["reference"]) if "reference" in entries else None,
    )


def _read_settings(entries: Any, place: str, embeddings: str) -> Settings:
    settings = tidy_settings(_mapping(entries, place))
    check_names(settings)
    if "seed" in settings:
        raise ValueError(f"{place}: give a row `seeds: [{settings['seed']}]` in place of `seed`.")
    return settings | ({"embeddings": embeddings} if settings.get("embeddings") == "default" else {})


def _check(grid: Grid) -> None:
    if not (grid.rows and grid.columns and grid.metrics):
        raise ValueError("It needs rows, columns and metrics.")
    _check_distinct([row.name for row in grid.rows], "rows")
    trained = [row.name for row in grid.rows if row.settings is not None]
    for reference in {grid.reference, *(row.reference for row in grid.rows)} - {None, *trained}:
        raise ValueError(f"The reference {reference!r} must be a row with settings: one of {trained}.")
    for row in grid.rows:
        for column, figures in row.paper.items():
            if column not in grid.columns or len(figures) > len(grid.metrics):
                raise ValueError(
                    f"Row {row.name!r}: paper takes the columns {list(grid.columns)} and the figures {grid.metrics}, "
                    f"not {column}: {figures}."
                )


def _check_distinct(names: list[str], what: str) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"Two of the {what} are named {repeated[0]!r}. Rename one.")


def _mapping(entries: Any, place: str, kind: type | None = None) -> dict[str, Any]:
    """With `kind`, only its fields may be keys."""
    if not isinstance(entries, dict | None):
        raise ValueError(f"{place} must hold `key: value` pairs.")
    entries = {str(key): value for key, value in (entries or {}).items()}
    if kind and (unknown := entries.keys() - (known := [field.name for field in fields(kind)])):
        raise ValueError(f"{place} has the key {min(unknown)!r}, and takes only {', '.join(known)}.")
    return entries


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
