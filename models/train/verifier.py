"""Train the verifier and the sufficiency judge: one adapter and one pass, with an output for each.

The first round is mostly FEVER. The second teaches reading, and ends on the rows that have the teacher's soft labels.
The third mixes both, and adds posts.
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
# To save time, the later rounds leave the lowest layers as they are.
FROZEN_LAYERS = 4
# In the second round, only the teacher's rows may be longer.
LONGEST_ROW = 168  # tokens


def new_verifier(backbones: Path, dtype: torch.dtype = TRAINING_TYPE) -> Model:
    return new_reader(backbones / "small", dtype)


def trained(backbones: Path, dtype: torch.dtype) -> Model:
    return new_verifier(backbones, dtype).load(ADAPTER)


def learn_labels(model: Model, examples: list[Example], rate: float, checkpoint: Path) -> None:
    def loss(batch: list[Example]) -> Tensor:
        return label_loss(model([example.tokens for example in batch]), batch)

    train(model, batches_of(examples), loss, rate, checkpoint)


def first_round(args: Namespace, model: Model) -> None:
    start = dict(new_verifier(args.backbones).named_parameters())
    examples = read_examples(args.work / "first-rows.json", args.backbones)
    learn_labels(model, examples, 6e-4, args.work / "verifier.first.checkpoint")
    with torch.no_grad():
        for name, weight in model.named_parameters():
            # `up` starts at zero, so scaling it alone scales the product.
            if not name.endswith(".down"):
                weight.lerp_(start[name], 1 - KEPT_SHARE)


def second_round(args: Namespace, model: Model) -> None:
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
    train(model, batches, loss, 6e-4, args.work / "verifier.second.checkpoint")


def third_round(args: Namespace, model: Model) -> None:
    model.layer[:FROZEN_LAYERS].requires_grad_(False)
    examples = read_examples(args.work / "mixed-rows.json", args.backbones)
    learn_labels(model, examples, 5e-4, args.work / "verifier.third.checkpoint")
    measure_spreads(model, [example.tokens for example in examples])


def main() -> None:
    args = options(__doc__)
    model = new_verifier(args.backbones)
    for name, teach in {"first": first_round, "second": second_round, "third": third_round}.items():
        saved = args.work / f"verifier.{name}.safetensors"
        if not saved.exists():
            seed(args)
            teach(args, model)
            model.save(saved)
        model.load(saved)
    model.save(ADAPTER)


if __name__ == "__main__":
    main()
