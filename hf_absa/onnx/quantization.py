"""Int8 matrix products with a scale for each token.

ONNX Runtime's own dynamic quantization takes one scale over the whole batch. A text's scores would then depend on
its neighbours, and one large activation would cost every token its precision.
"""

from pathlib import Path
from typing import Any

import numpy as np

from hf_absa.onnx.runtime import require

_MIN_COLUMNS = 64
# Without VNNI, x86 sums pairs of products in 16 bits, which weights of 7 bits cannot overflow.
_WEIGHT_RANGE = 63


def quantize(source: Path, target: Path) -> None:
    """Rewrite each product of activations with one of the encoder's weight matrices."""
    onnx = require("onnx")
    model = onnx.load(source)
    graph, node, tensor = model.graph, onnx.helper.make_node, onnx.numpy_helper.from_array
    weights = {weight.name: weight for weight in graph.initializer}
    constants = {"last": np.array([-1]), "range": np.float32(127), "tiny": np.float32(1e-9), "one": np.float32(1)}
    constants |= {"middle": np.uint8(128), "gelu_floor": np.float32(0.17)}  # GELU is never below -0.17
    graph.initializer.extend(tensor(np.asarray(value), name) for name, value in constants.items())
    nodes: list[Any] = []
    quantized, after_gelu = set(), {own.output[0] for own in graph.node if own.op_type == "Gelu"}
    for old in graph.node:
        weight = weights.get(old.input[1]) if old.op_type == "MatMul" and "/encoder/" in old.name else None
        if weight is None or weight.dims[-1] < _MIN_COLUMNS:
            nodes.append(old)
            continue
        (x, w), y = old.input, old.output[0]
        if x not in quantized:
            quantized.add(x)
            nodes += [
                node("Identity" if x in after_gelu else "Abs", [x], [f"{x}.abs"]),
                node("ReduceMax", [f"{x}.abs", "last"], [f"{x}.max"]),
                node("Max", [f"{x}.max", "gelu_floor" if x in after_gelu else "tiny"], [f"{x}.bound"]),
                node("Div", [f"{x}.bound", "range"], [f"{x}.scale"]),
                # One scale a row is a scale along the first axis, once the batch is flat.
                node("Flatten", [x], [f"{x}.rows"], axis=-1),
                node("Reshape", [f"{x}.scale", "last"], [f"{x}.scales"]),
                node("Shape", [f"{x}.scales"], [f"{x}.count"]),
                node("Expand", ["middle", f"{x}.count"], [f"{x}.middles"]),
                node("QuantizeLinear", [f"{x}.rows", f"{x}.scales", f"{x}.middles"], [f"{x}.flat"], axis=0),
                node("Shape", [x], [f"{x}.shape"]),
                node("Reshape", [f"{x}.flat", f"{x}.shape"], [f"{x}.int8"]),
            ]
        matrix = onnx.numpy_helper.to_array(weight)
        scale = np.maximum(np.abs(matrix).max(axis=0), 1e-9) / np.float32(_WEIGHT_RANGE)
        weight.CopyFrom(tensor(np.round(matrix / scale).astype(np.int8), w))
        graph.initializer.append(tensor(scale, f"{w}.scale"))
        factors = [f"{x}.int8", w, "one", f"{w}.scale", "middle"]
        nodes.append(node("MatMulIntegerToFloat", factors, [f"{y}.unscaled"], domain="com.microsoft"))
        nodes.append(node("Mul", [f"{y}.unscaled", f"{x}.scale"], [y]))
    graph.ClearField("node")
    graph.node.extend(nodes)
    model.opset_import.append(onnx.helper.make_opsetid("com.microsoft", 1))
    onnx.save(model, target)
