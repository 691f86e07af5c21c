"""Export the benchmark peer's models to ONNX, in the folders that transformers.js loads."""

import argparse
import json
import logging
import shutil
import tempfile
import warnings
from pathlib import Path

import onnx_ir
import onnxruntime
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer
from torch import Tensor, nn
from transformers import AutoModelForSequenceClassification

# Each model's tokenizer class, and the backbone that has its tokenizer.json.
TOKENIZERS = {
    "small": ("DebertaV2Tokenizer", "small"),
    "base": ("DebertaV2Tokenizer", "small"),
    "ranker": ("BertTokenizer", "ranker"),
}
SPECIAL_TOKENS = {f"{name}_token": f"[{name.upper()}]" for name in ("cls", "pad", "sep", "unk")}


class ScaledByToken(nn.Module):
    """A linear layer whose input has each token scaled down to at most 1.

    onnxruntime quantizes a whole input by one scale, which a few outlying tokens would set for all the rest. After the
    base model's GELU, that changes one verdict in seven.
    """

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.linear = linear

    def forward(self, states: Tensor) -> Tensor:
        scale = states.amax(-1, keepdim=True).clamp(min=1.0)
        return nn.functional.linear(states / scale, self.linear.weight) * scale + self.linear.bias


def export(model: nn.Module, file: Path) -> None:
    names = ["input_ids", "attention_mask", "token_type_ids"][: 3 if model.config.type_vocab_size else 2]
    traced = str(file.with_name("traced.onnx"))
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            model,
            (),
            traced,
            kwargs={name: torch.ones(2, 9, dtype=torch.long) for name in names},
            input_names=names,
            output_names=["logits"],
            dynamic_axes={"logits": {0: "batch"}} | {name: {0: "batch", 1: "tokens"} for name in names},
            opset_version=18,
            dynamo=False,
        )
    # This folds the position projections into constants. They add 38 MB to the base model, but folding them at each
    # start would cost more than that in time and memory.
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = str(file)
    onnxruntime.InferenceSession(traced, options)


def for_webgpu(source: Path, target: Path) -> None:
    """8-bit weights times float activations, since WebGPU's provider has no integer product."""
    quantize_dynamic(source, target, ["Gather"])
    quantizer = MatMulNBitsQuantizer(str(target), bits=8, block_size=128, is_symmetric=True)
    quantizer.process()
    quantizer.model.save_model_to_file(str(target))


def for_cpu(source: Path, target: Path) -> None:
    quantize_dynamic(source, target, ["MatMul", "Gather"], per_channel=True, weight_type=QuantType.QInt8)


def set_weights_apart(file: Path) -> None:
    """Weights inside the graph's file are copied several times on their way in, and wasm memory never shrinks."""
    onnx_ir.save(onnx_ir.load(file), file, external_data=f"{file.name}_data")


def write_tokenizer(name: str, backbones: Path, folder: Path) -> None:
    kind, owner = TOKENIZERS[name]
    files = {
        "tokenizer.json": json.loads((backbones / owner / "tokenizer.json").read_bytes()),
        "tokenizer_config.json": {"tokenizer_class": kind, "model_max_length": 512, **SPECIAL_TOKENS},
    }
    for file, content in files.items():
        (folder / file).write_text(json.dumps(content, ensure_ascii=False, separators=(",", ":")), encoding="utf-8")


def write_model(name: str, backbones: Path, folder: Path, floats: Path) -> None:
    shutil.copy(backbones / name / "config.json", folder)
    model = AutoModelForSequenceClassification.from_pretrained(
        backbones / name, dtype=torch.float32, attn_implementation="eager"
    ).eval()
    export(model, floats)
    for_webgpu(floats, folder / "onnx/webgpu.onnx")
    if name == "base":
        for layer in model.base_model.encoder.layer:
            layer.output.dense = ScaledByToken(layer.output.dense)
        export(model, floats)
    for_cpu(floats, folder / "onnx/cpu.onnx")
    for file in folder.glob("onnx/*.onnx"):
        set_weights_apart(file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backbones", type=Path, required=True, help="folder of the downloaded models")
    parser.add_argument("--out", type=Path, required=True, help="folder for the exported models")
    args = parser.parse_args()
    # The quantizers log a line for each node.
    logging.disable(logging.WARNING)
    for name in TOKENIZERS:
        folder = args.out / name
        (folder / "onnx").mkdir(parents=True, exist_ok=True)
        write_tokenizer(name, args.backbones, folder)
        with tempfile.TemporaryDirectory(dir=args.out) as scratch:
            write_model(name, args.backbones, folder, Path(scratch) / "floats.onnx")


if __name__ == "__main__":
    main()
