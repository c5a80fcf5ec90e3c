"""An exported model: the shared frame, with ONNX Runtime sessions in place of its modules."""

import copy
import importlib
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import snapshot_download
from torch import Tensor
from transformers import PreTrainedModel

from hf_absa.modeling.configuration_absa import AtgcnConfig
from hf_absa.modeling.layers import Aspects, Judgement
from hf_absa.modeling.modeling_absa import AbsaModel, Names, Reading


def require(module: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ValueError(f"ONNX needs {module}. In the project's folder, run: pip install '.[onnx]'") from error


class OnnxConfig(AtgcnConfig):
    model_type = "atgcn-onnx"
    _auto_class = None  # type: ignore[assignment]


class _Graph:
    """A session with one thread: the analyzer runs one batch on each core."""

    def __init__(self, path: Path) -> None:
        runtime, self.path = require("onnxruntime"), path
        options = runtime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 3
        self.session = runtime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
        self.inputs = [node.name for node in self.session.get_inputs()]  # the export drops those that are unused
        self.outputs = [node.name for node in self.session.get_outputs()]

    def __reduce__(self) -> tuple[Any, ...]:
        return _Graph, (self.path,)

    def __call__(self, **tensors: Tensor) -> dict[str, Tensor]:
        arrays = self.session.run(None, {name: tensors[name].numpy() for name in self.inputs})
        return dict(zip(self.outputs, map(torch.from_numpy, arrays), strict=True))


class OnnxModel(AbsaModel):
    config: OnnxConfig
    config_class = OnnxConfig
    device = torch.device("cpu")
    dtype = torch.float32

    def __init__(self, config: OnnxConfig, folder: Path, precision: str = "auto") -> None:
        PreTrainedModel.__init__(self, config)
        self.folder, self.precision = folder, "int8" if precision == "auto" else precision
        self.reader = _Graph(folder / ("reader.int8.onnx" if self.precision == "int8" else "reader.onnx"))
        self.judge = _Graph(folder / "classifier.onnx")
        self.presence_scorer: Any = _Graph(folder / "presence.onnx") if config.categories else None

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **kwargs: Any) -> "OnnxModel":
        name = str(pretrained_model_name_or_path)
        folder = Path(name if Path(name).is_dir() else snapshot_download(name, revision=kwargs.get("revision")))
        if not (folder / "classifier.onnx").is_file():
            raise ValueError(f"{name} lacks its .onnx files. Export the checkpoint again.")
        config = copy.deepcopy(kwargs.get("config")) or OnnxConfig.from_pretrained(folder)
        config.name_or_path = name
        return cls(config, folder).eval()

    def save_pretrained(self, *args: Any, **kwargs: Any) -> None:
        raise ValueError("An exported model cannot be saved or pushed. Use the checkpoint that it came from.")

    def with_precision(self, precision: str) -> "OnnxModel":
        if precision == "bfloat16":
            raise ValueError("An exported model runs in int8 or float32.")
        return self if precision in ("auto", self.precision) else type(self)(self.config, self.folder, precision).eval()

    def read(self, *, conventions: Tensor | None = None, **inputs: Tensor) -> Reading:  # type: ignore[override]
        outputs = self.reader(**inputs)
        words = outputs["words"]
        return Reading(words, outputs.get("features", words), outputs.get("tag_logits"), outputs.get("arc_logits"))

    def embed_names(self, **inputs: Tensor) -> Names:  # type: ignore[override]
        return Names(self.read(**inputs).words, inputs["word_mask"])

    def presence(self, features: Tensor, word_mask: Tensor, names: Names) -> Tensor:
        return self.presence_scorer(features=features, word_mask=word_mask, **names._asdict())["presence"]

    def classifier(self, aspects: Aspects) -> Judgement:
        return Judgement(**self.judge(**aspects._asdict()))
