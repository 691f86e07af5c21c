"""Train the sentence selector: a gold sentence must outscore other sentences of the retrieved pages.

The first round learns from FEVER's labels. The second adds natural claims, infobox rows and a search ranker's scores.
"""

import random
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional
from transformers import AutoModelForSequenceClassification, PreTrainedTokenizerFast

from common import MODELS, REFUTED, SUPPORTED, TRAINING_TYPE, options, seed
from fever import Claim, Overlap, as_typed, load_claims, passage
from loop import batch_by_length, measure_spreads, train
from model import Model
from vocabulary import PairTokenizer
from written import load_written

ADAPTER = MODELS / "adapters" / "selector.safetensors"
LAYERS = 4
TOKEN_LIMIT = 160
HARD_NEGATIVES, EASY_NEGATIVES = 3, 1
CLAIMS_PER_BATCH = 8
TEACHER_SHARE = 0.35
# The ranker's scores lie far apart.
TEACHER_TEMPERATURE = 1.5


class Group(NamedTuple):
    claim: str
    passages: list[str]  # the gold sentence, then the negatives
    opinion: Tensor | None = None  # the teacher's probability for each


def new_selector(backbones: Path, dtype: torch.dtype = TRAINING_TYPE) -> Model:
    return Model(backbones / "small", LAYERS, "mean", 1, dtype)


def trained(backbones: Path, dtype: torch.dtype = TRAINING_TYPE) -> Model:
    return new_selector(backbones, dtype).load(ADAPTER)


def group(claim: Claim, overlap: Overlap) -> Group | None:
    others = [sentence for sentence in claim.candidates if sentence not in claim.gold]
    if not claim.gold or len(others) < HARD_NEGATIVES + EASY_NEGATIVES:
        return None
    ranked = overlap.best(claim, others, len(others))
    negatives = ranked[:HARD_NEGATIVES] + random.sample(ranked[HARD_NEGATIVES:], EASY_NEGATIVES)
    # The second link of a chain says little about the claim on its own, so favour the first.
    gold = random.choice(overlap.best(claim, claim.gold, (len(claim.gold) + 1) // 2))
    return Group(as_typed(claim.text), [passage([sentence]) for sentence in (gold, *negatives)])


def groups_of(claims: list[Claim], count: int) -> list[Group]:
    overlap = Overlap(claims)
    return [found for claim in claims[: 2 * count] if (found := group(claim, overlap))][:count]


def with_opinions(groups: list[Group], ranker: Path) -> list[Group]:
    tokenize = PreTrainedTokenizerFast(tokenizer_file=str(ranker / "tokenizer.json"), pad_token="[PAD]")
    teacher = AutoModelForSequenceClassification.from_pretrained(ranker, dtype=TRAINING_TYPE).eval()
    pairs = [(found.claim, text) for found in groups for text in found.passages]
    scores = torch.empty(len(pairs))
    with torch.no_grad():
        for batch in batch_by_length(range(len(pairs)), lambda at: len("".join(pairs[at])), 32):
            inputs = tokenize(
                [pairs[at] for at in batch],
                padding=True,
                pad_to_multiple_of=8,
                truncation=True,
                max_length=TOKEN_LIMIT,
                return_token_type_ids=True,
                return_tensors="pt",
            )
            scores[batch] = teacher(**inputs).logits[:, 0].float()
    opinions = (scores.view(len(groups), -1) / TEACHER_TEMPERATURE).softmax(-1)
    return [found._replace(opinion=opinion) for found, opinion in zip(groups, opinions, strict=True)]


def teach(model: Model, groups: list[Group], tokenize: PairTokenizer, rate: float, checkpoint: Path) -> None:
    def loss(batch: list[Group]) -> Tensor:
        sequences = [tokenize(text, found.claim, TOKEN_LIMIT) for found in batch for text in found.passages]
        scores = torch.empty(len(sequences))
        for part in batch_by_length(range(len(sequences)), lambda row: len(sequences[row]), 10):
            scores[part] = model([sequences[row] for row in part])[:, 0]
        scores = scores.view(len(batch), -1)
        is_gold = torch.zeros_like(scores)
        is_gold[:, 0] = 1
        opinions = [
            gold if found.opinion is None else found.opinion for found, gold in zip(batch, is_gold, strict=True)
        ]
        ranking = functional.cross_entropy(scores, is_gold.lerp(torch.stack(opinions), TEACHER_SHARE))
        # The second term makes a score mean the same for every claim: the log odds of being evidence.
        return ranking + functional.binary_cross_entropy_with_logits(scores, is_gold)

    train(model, batch_by_length(groups, len, CLAIMS_PER_BATCH), loss, rate, checkpoint)


def main() -> None:
    args = options(__doc__, first=24_000, fever=3_500, natural=4_500)
    claims, tokenize = load_claims(args.data), PairTokenizer(args.backbones)
    # Refuted claims are a quarter of the data and the harder case, since they share less with their evidence.
    claims.sort(key=lambda claim: random.random() / (2.5 if claim.label == REFUTED else 1))
    model, first = new_selector(args.backbones), args.work / "selector.first.safetensors"
    if not first.exists():
        teach(model, groups_of(claims, args.first), tokenize, 1e-3, first.with_suffix(".checkpoint"))
        model.save(first)

    seed(args)
    natural = [
        Claim(found.claims[label := random.choice([SUPPORTED, REFUTED])], label, found.cited, found.page)
        for found in load_written(args.data)
    ]
    random.shuffle(natural)
    groups = groups_of(claims[2 * args.first :], args.fever) + groups_of(natural, args.natural)
    groups = with_opinions(groups, args.backbones / "ranker")
    teach(model.load(first), groups, tokenize, 6e-4, args.work / "selector.checkpoint")
    measure_spreads(model, [tokenize(text, found.claim, TOKEN_LIMIT) for found in groups for text in found.passages])
    model.save(ADAPTER)


if __name__ == "__main__":
    main()
