"""Train the verifier and the sufficiency judge: one adapter and one pass, with an output for each."""

import json
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from common import LABELS, MODELS, NOT_ENOUGH_INFO, options
from loop import batch_by_length, measure_spreads, train
from model import Model
from rows import Row
from vocabulary import PairTokenizer

ADAPTER = MODELS / "adapters" / "verifier.safetensors"
TOKEN_LIMIT = 320
# The backbone's entailment, contradiction and neutral, in the order of LABELS.
PUBLISHED_ORDER = [1, 0, 2]
JUDGE_WEIGHT = 0.5
# Chosen on the tuning halves: it costs about a point on FEVER, and wins about eight on Fool Me Twice.
KEPT_SHARE = 0.7


def new_verifier(backbone: Path, dtype: torch.dtype = torch.bfloat16) -> Model:
    """Its outputs are a logit for each of LABELS, then the judge's. It starts as the published entailment model."""
    model = Model(backbone, 12, "first", len(LABELS) + 1, dtype)
    with torch.no_grad():
        for part in ("weight", "bias"):
            getattr(model.pooler, part).copy_(model.base[f"pooler.dense.{part}"])
            verdicts = model.base[f"classifier.{part}"][PUBLISHED_ORDER]
            getattr(model.classifier, part).copy_(torch.cat([verdicts, -verdicts[2:]]))
    return model


def trained(backbone: Path, dtype: torch.dtype) -> Model:
    return new_verifier(backbone, dtype).load(ADAPTER)


def temper(model: Model, backbone: Path) -> None:
    """Move the weights part of the way back to the published model's, which is better at naturally worded claims."""
    start = dict(new_verifier(backbone).named_parameters())
    with torch.no_grad():
        for name, weight in model.named_parameters():
            # `up` starts at zero, so scaling it alone scales the product.
            if not name.endswith(".down"):
                weight.lerp_(start[name], 1 - KEPT_SHARE)


def main() -> None:
    args = options(__doc__)
    rows: list[Row] = json.loads((args.work / "rows.json").read_text(encoding="utf-8"))
    tokenize = PairTokenizer(args.backbone)
    examples = [(tokenize(row["evidence"], row["claim"], TOKEN_LIMIT), row["verdicts"]) for row in rows]
    print(sum(len(tokens) for tokens, _ in examples), "tokens", flush=True)
    model = new_verifier(args.backbone)

    def loss(batch: list[tuple[list[int], list[str]]]) -> Tensor:
        logits = model([tokens for tokens, _ in batch])
        right = torch.tensor([[label in verdicts for label in LABELS] for _, verdicts in batch])
        verdict = -logits[:, :-1].log_softmax(-1).masked_fill(~right, -torch.inf).logsumexp(-1).mean()
        sufficient = (~right[:, LABELS.index(NOT_ENOUGH_INFO)]).float()
        return verdict + JUDGE_WEIGHT * functional.binary_cross_entropy_with_logits(logits[:, -1], sufficient)

    batches = batch_by_length(examples, lambda example: len(example[0]), 16)
    train(model, batches, loss, 6e-4, args.work / "verifier.checkpoint")
    temper(model, args.backbone)
    measure_spreads(model, [tokens for tokens, _ in examples])
    model.save(ADAPTER)


if __name__ == "__main__":
    main()
