"""Train the verifier and the sufficiency judge: one adapter and one pass, with an output for each.

The first round is mostly FEVER. The second teaches reading, and ends on the rows that have the teacher's soft labels.
"""

from argparse import Namespace
from functools import cache
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

import second
from common import MODELS, TRAINING_TYPE, options, seed
from loop import measure_spreads, train
from model import Model
from reader import Example, batches_of, label_loss, new_reader, read_examples

ADAPTER = MODELS / "adapters" / "verifier.safetensors"
# How much of the first round stays. The published model is better at naturally worded claims.
KEPT_SHARE = 0.7
TEACHER_SHARE = 0.4
# Two savings in the second round: the lowest layers stay as they are, and only the teacher's rows may be long.
FROZEN_LAYERS = 4
LONGEST_ROW = 168  # tokens


def new_verifier(backbones: Path, dtype: torch.dtype = TRAINING_TYPE) -> Model:
    return new_reader(backbones / "small", dtype)


def trained(backbones: Path, dtype: torch.dtype) -> Model:
    return new_verifier(backbones, dtype).load(ADAPTER)


def first_round(args: Namespace) -> Model:
    model, start = new_verifier(args.backbones), dict(new_verifier(args.backbones).named_parameters())

    def loss(batch: list[Example]) -> Tensor:
        return label_loss(model([example.tokens for example in batch]), batch)

    batches = batches_of(read_examples(args.work / "first-rows.json", args.backbones))
    train(model, batches, loss, 6e-4, args.work / "verifier.first.checkpoint")
    with torch.no_grad():
        for name, weight in model.named_parameters():
            # `up` starts at zero, so scaling it alone scales the product.
            if not name.endswith(".down"):
                weight.lerp_(start[name], 1 - KEPT_SHARE)
    return model


def main() -> None:
    args = options(__doc__)
    first = args.work / "verifier.first.safetensors"
    if not first.exists():
        first_round(args).save(first)
    seed(args)
    model = new_verifier(args.backbones).load(first)
    model.layer[:FROZEN_LAYERS].requires_grad_(False)
    examples = read_examples(args.work / "reading-rows.json", args.backbones)
    # Read when first needed, so that the teacher can train on another core meanwhile.
    soft_labels = cache(lambda: second.read_soft_labels(args.work))

    def loss(batch: list[Example]) -> Tensor:
        logits = model([example.tokens for example in batch])
        taught = [at for at, e in enumerate(batch) if e.number < second.ROWS and e.number in soft_labels()]
        if not taught:
            return label_loss(logits, batch)
        opinions = torch.tensor([soft_labels()[batch[at].number] for at in taught]).softmax(-1)
        return label_loss(logits, batch).lerp(functional.cross_entropy(logits[taught, :-1], opinions), TEACHER_SHARE)

    short = [example for example in examples[second.ROWS :] if len(example.tokens) <= LONGEST_ROW]
    batches = batches_of(short) + batches_of(examples[: second.ROWS])
    train(model, batches, loss, 6e-4, args.work / "verifier.checkpoint")
    measure_spreads(model, [example.tokens for example in examples])
    model.save(ADAPTER)


if __name__ == "__main__":
    main()
