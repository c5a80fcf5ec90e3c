"""A grid's results as Markdown, LaTeX and plots."""

from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import ttest_rel

from hf_absa.reproduction.grid import Grid, GridRow
from hf_absa.reproduction.markup import as_latex, as_markdown
from hf_absa.reproduction.runner import read_result

Result = dict[str, Any]
Results = dict[tuple[str, str], list[Result]]

_NOTE = (
    "Each cell has {metrics}: the mean ± standard deviation over seeds, then the paper's figure in brackets. "
    "n is the number of finished seeds."
)
_TEST = (
    " p is a paired t-test of accuracy against {reference}, over the scored aspects, each one's correctness averaged "
    "over seeds."
)
_NOT_FRACTIONS = ("runtime", "loss", "aspects_scored")
_CHOOSE_VALIDATION_DATA = ("train_file", "validation_file", "validation_share", "data_seed", "max_train_samples")


def write_tables(grid: Grid, folder: Path) -> str:
    """Write the grid's files, from whatever runs are finished, and return the Markdown."""
    results = {
        (row.name, column): [result for run in grid.runs(row, column) if (result := read_result(folder, run))]
        for row in grid.rows
        for column in grid.columns
    }
    known = sorted({metric for cell in results.values() for result in cell for metric in result["scores"]})
    if known and (unknown := [metric for metric in grid.metrics if metric not in known]):
        raise ValueError(f"No run of {grid.name} has the score {unknown[0]}. Set its metrics from: {', '.join(known)}.")
    lines = [["Model", *grid.columns]]
    for row in grid.rows:
        name = row.name + (f" (against {row.reference})" if row.reference else "")
        lines.append([name, *(_cell(grid, row, column, results) for column in grid.columns)])
    note = _NOTE.format(metrics=" / ".join(grid.metrics))
    if grid.reference or any(row.reference for row in grid.rows):
        note += _TEST.format(reference=grid.reference or "the row named")
    markdown = as_markdown(grid.title, lines, note)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{grid.name}.md").write_text(markdown, encoding="utf-8")
    (folder / f"{grid.name}.tex").write_text(as_latex(grid.title, lines, note), encoding="utf-8")
    if grid.plot and known:
        _plot(grid, results, folder / f"{grid.name}.svg")
    return markdown


def _values(results: list[Result], metric: str) -> np.ndarray:
    values = np.array([result["scores"][metric] for result in results if metric in result["scores"]])
    return values if metric.endswith(_NOT_FRACTIONS) else 100 * values


def _spread(results: list[Result], metric: str) -> str:
    values, digits = _values(results, metric), 3 if metric.endswith("loss") else 1
    if len(values) < 2:
        return f"{values[0]:.{digits}f}" if len(values) else "–"
    return f"{values.mean():.{digits}f} ± {values.std(ddof=1):.{digits}f}"


def _cell(grid: Grid, row: GridRow, column: str, results: Results) -> str:
    own, parts = results[row.name, column], []
    if row.settings is not None:
        parts.append(" / ".join(_spread(own, metric) for metric in grid.metrics) if own else "not run")
    if column in row.paper:
        parts.append(f"[{' / '.join('–' if figure is None else f'{figure:.2f}' for figure in row.paper[column])}]")
    if own:
        reference = row.reference or grid.reference
        other = results[reference, column] if reference and reference != row.name else []
        parts.append(f"(n={len(own)}{_comparison(own, other)})")
    return " ".join(parts) or "–"


def _comparison(own: list[Result], other: list[Result]) -> str:
    if not other:
        return ""
    if _scored_data(own[0]) != _scored_data(other[0]) or len({result["aspects"] for result in own + other}) > 1:
        return ", scored on other aspects"
    p = paired_p(own, other)
    return ", p<0.001" if p < 0.001 else f", p={p:.3f}"


def _scored_data(result: Result) -> dict[str, Any]:
    """Return the settings that say which aspects the run was scored on."""
    settings, tested = result["settings"], any(metric.startswith("test_") for metric in result["scores"])
    source = ["test_file"] if tested and "test_file" in settings else ["dataset_name", "dataset_config_name"]
    if source != ["test_file"]:
        source += ["train_file"] if tested else _CHOOSE_VALIDATION_DATA
    return {key: settings.get(key) for key in (*source, "task")}


def paired_p(left: list[Result], right: list[Result]) -> float:
    one, other = (np.mean([result["right"] for result in results], axis=0) for results in (left, right))
    return 1.0 if np.array_equal(one, other) else float(ttest_rel(one, other).pvalue)


def _plot(grid: Grid, results: Results, path: Path) -> None:
    try:
        from matplotlib.figure import Figure
    except ImportError as error:
        raise ValueError("Plots need matplotlib. In the project's folder, run: pip install '.[plots]'") from error
    figure = Figure(figsize=(4.5 * len(grid.metrics), 3.2), layout="constrained")
    figure.suptitle(grid.title, parse_math=False)
    for axes, metric in zip(figure.subplots(1, len(grid.metrics), squeeze=False)[0], grid.metrics, strict=True):
        for index, column in enumerate(grid.columns):
            means = [v.mean() if len(v := _values(results[row.name, column], metric)) else np.nan for row in grid.rows]
            axes.plot(
                [row.name.replace("$", r"\$") for row in grid.rows], means, marker="os^Dv"[index % 5], label=column
            )
        axes.set_ylabel(metric)
        axes.legend()
    figure.savefig(path, metadata={"Date": None})
