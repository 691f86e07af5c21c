"""The backbone with a low-rank adapter and a head.

The forward pass is DeBERTa's, trimmed for training on a CPU: it projects only the relative positions that a batch
has, and takes only the first token through a last layer that is pooled on it. reference.py checks it against
the `transformers` implementation.
"""

import json
import math
from pathlib import Path
from typing import Self

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn import functional
from transformers.models.deberta_v2.modeling_deberta_v2 import make_log_bucket_position

from vocabulary import kept_pieces

RANK = 16
# The adapter's name for each linear layer, and the backbone's.
LINEARS = {
    "query": "attention.self.query_proj",
    "key": "attention.self.key_proj",
    "value": "attention.self.value_proj",
    "mix": "attention.output.dense",
    "expand": "intermediate.dense",
    "contract": "output.dense",
}


class AdaptedLinear(nn.Module):
    """A frozen linear layer whose weight has `up @ down` added, if it is `adapted`."""

    def __init__(self, weight: Tensor, bias: Tensor, adapted: bool) -> None:
        super().__init__()
        self.weight, self.bias, self.adapted = weight, bias, adapted
        if adapted:
            self.down = nn.Parameter(torch.randn(RANK, weight.shape[1]) / math.sqrt(weight.shape[1]))
            self.up = nn.Parameter(torch.zeros(weight.shape[0], RANK))
        # What the engine divides each input by before quantizing it. See `measure_spreads` in loop.py.
        self.register_buffer("spread", torch.ones(weight.shape[1]))

    def forward(self, x: Tensor) -> Tensor:
        flat = x.reshape(-1, x.shape[-1]).to(self.weight.dtype)
        y = functional.linear(flat, self.weight, self.bias)
        if self.adapted:
            y.addmm_(functional.linear(flat, self.down.to(flat.dtype)), self.up.to(flat.dtype).T)
        return y.view(*x.shape[:-1], -1)


class Model(nn.Module):
    """The first `layers` layers, pooled on the "first" token, by their "mean" or "none", then `outputs` logits.

    Layers below `adapted_from` stay as published, which spares training their backward pass.
    """

    def __init__(
        self, backbone: Path, layers: int, pooling: str, outputs: int, dtype: torch.dtype, adapted_from: int = 0
    ) -> None:
        super().__init__()
        self.config = json.loads((backbone / "config.json").read_text(encoding="utf-8"))
        published = load_file(backbone / "model.safetensors")
        self.base = {name.removeprefix("deberta."): weight.float() for name, weight in published.items()}
        self.embeddings = self.base.pop("embeddings.word_embeddings.weight")[kept_pieces()]
        self.positions = self.norm(self.base["encoder.rel_embeddings.weight"], "encoder.LayerNorm")
        self.pooling = pooling

        def adapt(layer: int, name: str) -> AdaptedLinear:
            weight, bias = (self.base[f"encoder.layer.{layer}.{name}.{part}"].to(dtype) for part in ("weight", "bias"))
            return AdaptedLinear(weight, bias, layer >= adapted_from)

        self.layer = nn.ModuleList(
            nn.ModuleDict({ours: adapt(i, theirs) for ours, theirs in LINEARS.items()}) for i in range(layers)
        )
        hidden = self.config["hidden_size"]
        self.pooler, self.classifier = nn.Linear(hidden, hidden), nn.Linear(hidden, outputs)

    def norm(self, x: Tensor, name: str) -> Tensor:
        scale, shift = self.base[f"{name}.weight"], self.base[f"{name}.bias"]
        return functional.layer_norm(x, scale.shape, scale, shift, self.config["layer_norm_eps"])

    def heads(self, x: Tensor) -> Tensor:
        """[batch, tokens, hidden] to [heads, batch, tokens, width]."""
        return x.unflatten(-1, (self.config["num_attention_heads"], -1)).permute(2, 0, 1, 3).contiguous()

    def attend(self, layer: nn.ModuleDict, x: Tensor, queries: int, padding: Tensor) -> Tensor:
        length, span = x.shape[1], self.config["position_buckets"]
        distance = torch.arange(queries)[:, None] - torch.arange(length)
        bucket = make_log_bucket_position(distance, span, self.config["max_position_embeddings"]).long() + span
        positions = self.positions[None, int(bucket.min()) : int(bucket.max()) + 1]
        bucket = bucket - bucket.min()

        def by_distance(content: Tensor, projection: nn.Module, index: Tensor) -> Tensor:
            products = content.flatten(1, 2) @ self.heads(projection(positions))[:, 0].mT
            return products.unflatten(1, content.shape[1:3]).gather(-1, index.expand(*content.shape[:2], -1, -1))

        query = self.heads(layer["query"](x[:, :queries]))
        key, value = self.heads(layer["key"](x)), self.heads(layer["value"](x))
        scores = query @ key.mT + by_distance(query, layer["key"], bucket)
        scores = scores + by_distance(key, layer["query"], bucket.T).mT
        scores = torch.add(padding.to(scores.dtype), scores, alpha=1 / math.sqrt(3 * query.shape[-1]))
        return (scores.softmax(-1) @ value).permute(1, 2, 0, 3).flatten(2)

    def forward(self, sequences: list[list[int]]) -> Tensor:
        # Few distinct lengths, because oneDNN compiles a kernel for each shape.
        length = math.ceil(max(map(len, sequences)) / 8) * 8
        ids = torch.tensor([sequence + [0] * (length - len(sequence)) for sequence in sequences])
        real = ids != 0
        padding = torch.where(real, 0.0, -1e4)[None, :, None, :]
        x = self.norm(self.embeddings[ids], "embeddings.LayerNorm")
        for i, layer in enumerate(self.layer):
            queries = 1 if self.pooling == "first" and i == len(self.layer) - 1 else length
            x = x[:, :queries] + layer["mix"](self.attend(layer, x, queries, padding))
            x = self.norm(x, f"encoder.layer.{i}.attention.output.LayerNorm")
            x = x + layer["contract"](functional.gelu(layer["expand"](x)))
            x = self.norm(x, f"encoder.layer.{i}.output.LayerNorm")
        if self.pooling == "mean":
            return self.head((x * real[..., None]).sum(1) / real.sum(1, keepdim=True))
        return self.head(x[:, 0] if self.pooling == "first" else x)

    def head(self, pooled: Tensor) -> Tensor:
        return self.classifier(functional.gelu(self.pooler(pooled)))

    def save(self, path: Path) -> None:
        tensors = {name: weight.half().contiguous() for name, weight in self.state_dict().items()}
        path.parent.mkdir(exist_ok=True)
        save_file(tensors, path, metadata={"pooling": self.pooling})

    def load(self, path: Path) -> Self:
        self.load_state_dict(load_file(path))
        return self
