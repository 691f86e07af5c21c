"""What the verifier and the second reader share: their outputs, their start and their loss."""

import json
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from common import LABELS, NOT_ENOUGH_INFO
from loop import batch_by_length
from model import Model
from vocabulary import PairTokenizer

TOKEN_LIMIT = 320
JUDGE_WEIGHT = 0.5
BATCH = 16
# The published models' names for LABELS. Each has them in an order of its own.
PUBLISHED_LABELS = ("entailment", "contradiction", "neutral")


class Example(NamedTuple):
    number: int  # of its row in the file
    tokens: list[int]
    verdicts: list[str]


def new_reader(backbone: Path, dtype: torch.dtype, adapted_from: int = 0) -> Model:
    """Its outputs are a logit for each of LABELS, then the judge's. It starts as the published entailment model."""
    model = Model(backbone, 12, "first", len(LABELS) + 1, dtype, adapted_from)
    order = [model.config["label2id"][label] for label in PUBLISHED_LABELS]
    with torch.no_grad():
        for part in ("weight", "bias"):
            getattr(model.pooler, part).copy_(model.base[f"pooler.dense.{part}"])
            verdicts = model.base[f"classifier.{part}"][order]
            getattr(model.classifier, part).copy_(torch.cat([verdicts, -verdicts[2:]]))
    return model


def read_examples(path: Path, backbones: Path) -> list[Example]:
    tokenize, rows = PairTokenizer(backbones), json.loads(path.read_text(encoding="utf-8"))
    return [Example(n, tokenize(r["evidence"], r["claim"], TOKEN_LIMIT), r["verdicts"]) for n, r in enumerate(rows)]


def batches_of(examples: list[Example]) -> list[list[Example]]:
    print(len(examples), "rows,", sum(len(example.tokens) for example in examples), "tokens", flush=True)
    return batch_by_length(examples, lambda example: len(example.tokens), BATCH)


def label_loss(logits: Tensor, batch: list[Example]) -> Tensor:
    right = torch.tensor([[label in example.verdicts for label in LABELS] for example in batch])
    verdict = -logits[:, :-1].log_softmax(-1).masked_fill(~right, -torch.inf).logsumexp(-1).mean()
    sufficient = (~right[:, LABELS.index(NOT_ENOUGH_INFO)]).float()
    return verdict + JUDGE_WEIGHT * functional.binary_cross_entropy_with_logits(logits[:, -1], sufficient)
