"""Draw accuracy against speed from `side_by_side`'s output: `python -m benchmarks.chart RESULTS.jsonl CHART.png`."""

import json
import sys
from pathlib import Path
from statistics import median

from matplotlib.figure import Figure
from matplotlib.ticker import ScalarFormatter

# Each point's label, and where the label stands.
_SHOWN = {
    "hf_absa, no options": ("hf_absa", "right"),
    "hf_absa, ONNX int8": ("hf_absa,\nONNX int8", "left"),
    "SetFit": ("SetFit ABSA,\ntrained on 400 sentences", "left"),
    "PyABSA": ("PyABSA,\ntrained on 200 sentences", "left"),
}

if __name__ == "__main__":
    figure = Figure(figsize=(7, 3.4), layout="constrained")
    axes = figure.subplots()
    results = list(map(json.loads, Path(sys.argv[1]).read_text().splitlines()))
    for system, (label, side) in _SHOWN.items():
        own = [result for result in results if result["system"] == system]
        point = [median(result[key] for result in own) for key in ("texts_per_second", "end_to_end_f1")]
        axes.scatter(*point, s=60, color="#1f6fb2" if label.startswith("hf_absa") else "#777777", zorder=2)
        axes.annotate(label, point, (8 if side == "left" else -8, 0), textcoords="offset points", ha=side, va="center")
    axes.set(xscale="log", xlim=(2, 7000), ylim=(0, 100), ylabel="End-to-end F1, Rest14")
    axes.set_xlabel("Sentences a second from raw text, on two CPU cores")
    axes.xaxis.set_major_formatter(ScalarFormatter())
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="#eeeeee")
    figure.savefig(sys.argv[2], dpi=110)
