"""Adapt the base model as the accurate pack's second reader, and keep its soft labels for the verifier.

It sees each row once, so what it answers just before it learns from a row is a fair opinion, and costs nothing.
"""

import json
from pathlib import Path

import torch
from torch import Tensor

from common import MODELS, TRAINING_TYPE, options
from loop import measure_spreads, train
from model import Model
from reader import Example, batches_of, label_loss, new_reader, read_examples

ADAPTER = MODELS / "adapters" / "second.safetensors"
ADAPTED_FROM = 6
# It reads this many of the second round's rows, from the front.
ROWS = 9_000
# Before this share of its batches it is not yet adapted enough to teach.
TEACHES_FROM = 0.1
# The base model's largest inputs meet its largest weights, so evening them out in full would blunt the other weights.
SPREAD_STRENGTH = 0.5


def new_second(backbones: Path, dtype: torch.dtype = TRAINING_TYPE) -> Model:
    return new_reader(backbones / "base", dtype, ADAPTED_FROM)


def trained(backbones: Path, dtype: torch.dtype) -> Model:
    return new_second(backbones, dtype).load(ADAPTER)


def read_soft_labels(work: Path) -> dict[int, list[float]]:
    """The logits for each of LABELS, by row number."""
    return dict(map(json.loads, (work / "soft-labels.jsonl").read_text(encoding="utf-8").splitlines()))


def main() -> None:
    args = options(__doc__)
    examples = read_examples(args.work / "reading-rows.json", args.backbones)[:ROWS]
    batches, model = batches_of(examples), new_second(args.backbones)
    early = {example.number for batch in batches[: round(TEACHES_FROM * len(batches))] for example in batch}
    checkpoint = args.work / "second.checkpoint"
    with (args.work / "soft-labels.jsonl").open("a" if checkpoint.exists() else "w", 1, encoding="utf-8") as labels:

        def loss(batch: list[Example]) -> Tensor:
            logits = model([example.tokens for example in batch])
            for example, opinion in zip(batch, logits[:, :-1].tolist(), strict=True):
                if example.number not in early:
                    labels.write(json.dumps([example.number, opinion]) + "\n")
            return label_loss(logits, batch)

        train(model, batches, loss, 4e-4, checkpoint)
    measure_spreads(model, [example.tokens for example in examples], SPREAD_STRENGTH)
    model.save(ADAPTER)


if __name__ == "__main__":
    main()
