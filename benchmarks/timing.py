"""Timing that every environment shares, the peers' too. It imports only the standard library."""

import json
import statistics
import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import Any


def seconds(function: Callable[[], Any], runs: int = 3) -> float:
    """Return the median time of a call."""
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def time_inference(
    predict: Callable[[list[str]], list[Any]], inputs: dict[str, Any], count: int = 800, singles: int = 100
) -> dict[str, Any]:
    """`predict` returns each text's [term, label] pairs.

    The test sentences warm it up and give the predictions. Every timed call then gets sentences that it has not seen.
    """
    result: dict[str, Any] = {"predictions": predict([row["text"] for row in inputs["test"][:count]])}
    unseen = iter(inputs["unseen"])
    result["texts_per_second"] = count / seconds(lambda: predict(list(islice(unseen, count))))
    for _ in range(2 if singles else 0):  # the first round warms it up
        result["one_text_ms"] = 1000 * seconds(lambda: predict([next(unseen)]), singles)
    return result


def read_inputs() -> dict[str, Any]:
    """Return "train" and "test" rows and "unseen" texts, from the folder in which `side_by_side` starts a system."""
    return json.loads(Path("inputs.json").read_text())


def report(result: dict[str, Any]) -> None:
    Path("result.json").write_text(json.dumps(result))
