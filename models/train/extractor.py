"""Train the extractor: for each token, whether it starts a value, ends one, or lies inside one.

The paper's highway head and a linear one learn side by side on one adapter. The better on held-out rows is kept.
"""

import random
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from common import MODELS, TRAINING_TYPE, options
from fact_rows import Question, infobox_rows, public_rows
from loop import batch_by_length, measure_spreads, train
from model import Model
from vocabulary import PairTokenizer

ADAPTER = MODELS / "adapters" / "extractor.safetensors"
LAYERS, ADAPTED_FROM = 8, 1
TOKEN_LIMIT = 256
BATCH = 16
HELD_OUT = 600
HEADS = ("highway", "linear")
# Of the start, the end and the inside.
OUTPUT_WEIGHTS = torch.tensor([1, 1, 0.5])


class Example(NamedTuple):
    tokens: list[int]
    length: int  # of the text, which follows [CLS]
    spans: list[tuple[int, int]]  # first and last token


class Extractor(Model):
    """Its outputs are [sequence, token, head, 3], until one head is kept."""

    def __init__(self, backbones: Path, dtype: torch.dtype = TRAINING_TYPE) -> None:
        super().__init__(backbones / "small", LAYERS, "none", 3, dtype, ADAPTED_FROM)
        hidden = self.config["hidden_size"]
        self.gate = nn.Linear(hidden, hidden)
        self.linear: nn.Linear | None = nn.Linear(hidden, 3)
        for last in (self.classifier, self.linear):
            # Nearly every token is no answer.
            nn.init.constant_(last.bias, -4)

    def head(self, pooled: Tensor) -> Tensor:
        highway = pooled.lerp(functional.gelu(self.pooler(pooled)), self.gate(pooled).sigmoid())
        logits: Tensor = self.classifier(highway)
        return logits if self.linear is None else torch.stack([logits, self.linear(pooled)], -2)

    def keep(self, head: str) -> None:
        """A linear head is a highway head whose gate is shut."""
        if head == "linear" and self.linear:
            self.classifier = self.linear
            nn.init.zeros_(self.gate.weight)
            nn.init.constant_(self.gate.bias, -30)
        self.linear = None


def trained(backbones: Path, dtype: torch.dtype) -> Extractor:
    model = Extractor(backbones, dtype)
    model.keep("highway")
    return model.load(ADAPTER)


def example(row: Question, tokenize: PairTokenizer) -> Example | None:
    offsets = tokenize.tokenizer.encode(row.text, add_special_tokens=False).offsets
    tokens = tokenize(row.text, row.question, 2 * TOKEN_LIMIT)
    inside = [[at + 1 for at, (a, b) in enumerate(offsets) if a < end and b > start] for start, end in row.spans]
    return Example(tokens, len(offsets), [(i[0], i[-1]) for i in inside]) if len(tokens) <= TOKEN_LIMIT else None


def span_loss(logits: Tensor, batch: list[Example]) -> Tensor:
    """Su et al.'s ZLPR loss: right tokens go above 0 and the rest below, however many of each there are."""
    right, in_text = (torch.zeros(*logits.shape[:2], 1, 3, dtype=torch.bool) for _ in range(2))
    for row, found in enumerate(batch):
        in_text[row, 1 : found.length + 1] = True
        for first, last in found.spans:
            right[row, first, :, 0] = right[row, last, :, 1] = right[row, first : last + 1, :, 2] = True

    def excess(scores: Tensor, counted: Tensor) -> Tensor:
        return functional.softplus(scores.masked_fill(~counted, -1e4).logsumexp(1))

    return ((excess(-logits, right) + excess(logits, in_text & ~right)) * OUTPUT_WEIGHTS).mean()


def exact_matches(model: Extractor, examples: list[Example]) -> dict[str, float]:
    """For each head, how often its best span is a right one, or it is rightly silent."""
    right = dict.fromkeys(HEADS, 0.0)
    with torch.no_grad():
        for batch in batch_by_length(examples, lambda found: len(found.tokens), BATCH):
            for found, logits in zip(batch, model([found.tokens for found in batch]), strict=True):
                for head, scores in zip(HEADS, logits[1 : found.length + 1].unbind(1), strict=True):
                    first = int(scores[:, 0].argmax())
                    ends = (scores[first:, 1] > 0).nonzero()
                    last = first + int(ends[0] if len(ends) else scores[first:, 1].argmax())
                    is_silent = scores[first, 0] + scores[last, 1] < 0
                    is_right = not found.spans if is_silent else (first + 1, last + 1) in found.spans
                    right[head] += is_right / len(examples)
    return right


def main() -> None:
    args = options(__doc__, relations=8_000, questions=1_200)
    tokenize, model = PairTokenizer(args.backbones), Extractor(args.backbones)
    labelled = list(infobox_rows(args.data))
    rows = [*labelled[HELD_OUT:], *public_rows(args.data, args.relations, args.questions)]
    held_out, examples = ([e for row in part if (e := example(row, tokenize))] for part in (labelled[:HELD_OUT], rows))
    print(len(examples), "rows,", sum(len(found.tokens) for found in examples), "tokens", flush=True)

    def loss(batch: list[Example]) -> Tensor:
        return span_loss(model([found.tokens for found in batch]), batch)

    batches = batch_by_length(examples, lambda found: len(found.tokens), BATCH)
    train(model, batches, loss, 1.2e-3, args.work / "extractor.checkpoint")
    measure_spreads(model, [found.tokens for found in random.sample(examples, 1000)])
    model.save(args.work / "extractor.both.safetensors")
    matches = exact_matches(model, held_out)
    print("Exact match on held-out rows:", matches)
    model.keep(max(HEADS, key=lambda head: matches[head]))
    model.save(ADAPTER)


if __name__ == "__main__":
    main()
