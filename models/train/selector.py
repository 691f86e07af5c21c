"""Train the sentence selector: a gold sentence must outscore other sentences of the retrieved pages."""

import random
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from common import MODELS, options
from fever import Claim, Overlap, as_typed, load_claims, passage
from loop import batch_by_length, measure_spreads, train
from model import Model
from vocabulary import PairTokenizer

ADAPTER = MODELS / "adapters" / "selector.safetensors"
LAYERS = 4
TOKEN_LIMIT = 160
HARD_NEGATIVES, EASY_NEGATIVES = 3, 1
CLAIMS_PER_BATCH = 8

Group = list[list[int]]  # the gold sentence's tokens, then the negatives'


def new_selector(backbone: Path, dtype: torch.dtype = torch.bfloat16) -> Model:
    return Model(backbone, LAYERS, "mean", 1, dtype)


def trained(backbone: Path, dtype: torch.dtype = torch.bfloat16) -> Model:
    return new_selector(backbone, dtype).load(ADAPTER)


def group(claim: Claim, overlap: Overlap, tokenize: PairTokenizer) -> Group | None:
    others = [sentence for sentence in claim.candidates if sentence not in claim.gold]
    if not claim.gold or len(others) < HARD_NEGATIVES + EASY_NEGATIVES:
        return None
    ranked = overlap.best(claim, others, len(others))
    negatives = ranked[:HARD_NEGATIVES] + random.sample(ranked[HARD_NEGATIVES:], EASY_NEGATIVES)
    # The second link of a chain says little about the claim on its own, so favour the first.
    gold = random.choice(overlap.best(claim, claim.gold, (len(claim.gold) + 1) // 2))
    text = as_typed(claim.text)
    return [tokenize(passage([sentence]), text, TOKEN_LIMIT) for sentence in (gold, *negatives)]


def main() -> None:
    args = options(__doc__, claims=24_000)
    claims = load_claims(args.data)
    overlap, tokenize = Overlap(claims), PairTokenizer(args.backbone)
    # Refuted claims are a quarter of the data and the harder case, since they share less with their evidence.
    claims.sort(key=lambda claim: random.random() / (2.5 if claim.label == "refuted" else 1))
    groups = [found for claim in claims[: 2 * args.claims] if (found := group(claim, overlap, tokenize))]
    model = new_selector(args.backbone)

    def loss(batch: list[Group]) -> Tensor:
        sequences = [sequence for found in batch for sequence in found]
        parts = batch_by_length(range(len(sequences)), lambda row: len(sequences[row]), 10)
        scores = torch.empty(len(sequences))
        for part in parts:
            scores[part] = model([sequences[row] for row in part])[:, 0]
        scores = scores.view(len(batch), -1)
        is_gold = torch.zeros_like(scores)
        is_gold[:, 0] = 1
        # The second term makes a score mean the same for every claim: the log odds of being evidence.
        return functional.cross_entropy(scores, is_gold) + functional.binary_cross_entropy_with_logits(scores, is_gold)

    batches = batch_by_length(groups[: args.claims], len, CLAIMS_PER_BATCH)
    train(model, batches, loss, 1e-3, args.work / "selector.checkpoint")
    measure_spreads(model, [sequence for found in groups for sequence in found])
    model.save(ADAPTER)


if __name__ == "__main__":
    main()
