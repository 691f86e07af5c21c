"""How often a shipped pack gives the verdict of the float models.

Takes the FEVER results that `./build.sh eval` saved, and runs the models on the same candidate sentences in 32-bit
floats. The constants mirror `src/pipeline`. As many sentences are read as the pack read, and a chain stays first.
"""

import json
import re
from itertools import islice
from typing import Any

import torch
from torch import Tensor

import second
import selector
import verifier
from calibrate import Result, from_json, inputs, is_unsure
from common import LABELS, MODELS, NOT_ENOUGH_INFO, REFUTED, SUPPORTED, options
from fever import Sentence, passage
from loop import predict
from model import Model
from rows import KEPT
from vocabulary import PairTokenizer

MAX_TOKENS = 512
STOP_FROM = 0.9
HOPELESS_BELOW = 0.3


def set_years_apart(text: str) -> str:
    return re.sub(r"(?<=\d)([-–—−])(?=\d{4}(?!\d))", r" \1 ", re.sub(r"\((?=\d{4}(?!\d))", "( ", text))


def main() -> None:
    args = options(__doc__, fast=500, accurate=200)
    pair = PairTokenizer(args.backbones)

    def tokenize(evidence: str, claim: str, limit: int) -> list[int]:
        return pair(set_years_apart(evidence), set_years_apart(claim), limit)

    ranker, reader, larger = (recipe.trained(args.backbones, torch.float32) for recipe in (selector, verifier, second))

    def verdict(result: dict[str, Any], calibration: dict[str, Any]) -> str:
        claim, ranked = result["claim"], result["stages"]["ranked"]
        if not ranked:
            return NOT_ENOUGH_INFO
        candidates = [Sentence(item["sentence"]["title"], item["sentence"]["text"]) for item in ranked]
        pairs = [tokenize(passage([s]), claim, selector.TOKEN_LIMIT) for s in candidates]
        relevance = predict(ranker, pairs)[:, 0].sigmoid().tolist()
        chain = [0, 1] if len(ranked) > 1 and ranked[0]["relevance"] == ranked[1]["relevance"] else []
        order = chain + sorted(range(len(chain), len(ranked)), key=lambda at: -relevance[at])
        best = [candidates[at] for at in order[: result["stages"]["readings"]["sentences"]]]

        def read(model: Model, count: int) -> Tensor:
            return predict(model, [tokenize(passage(best[:count]), claim, MAX_TOKENS)])[0]

        def combine(weights: dict[str, Any], **logits: Tensor) -> Tensor:
            readings = {name: found[:-1].softmax(0).tolist() for name, found in logits.items()}
            x = inputs([Result("fever", result["label"], readings)], list(readings))
            return (x @ from_json(weights, list(readings))).softmax(-1)

        whole = read(reader, KEPT)
        counts = [n for n in range(1, len(best)) if whole[-1].sigmoid() >= (STOP_FROM if n > 1 else HOPELESS_BELOW)]
        prefixes = [read(reader, n) for n in counts]
        closest = max([whole, *prefixes], key=lambda logits: float(logits[-1]))
        judged = next((logits for logits in prefixes if logits[-1].sigmoid() >= STOP_FROM), closest)
        scores = combine(calibration["weights"], judged=judged, all=whole)
        if (again := calibration.get("second")) and is_unsure(scores, again["sure_from"]):
            scores = combine(again["weights"], judged=judged, all=whole, second=read(larger, KEPT))
        found = LABELS[scores.argmax()]
        # Only the rule on evidence about somebody else gives a score of exactly 0, and it needs no model.
        if found == REFUTED and result["scores"]["refuted"] == 0:
            return SUPPORTED if scores[0, LABELS.index(SUPPORTED)] > 0.5 else NOT_ENOUGH_INFO
        return found

    for quality, count in (("fast", args.fast), ("accurate", args.accurate)):
        calibration = json.loads((MODELS / "calibration" / f"{quality}.json").read_text(encoding="utf-8"))
        with (args.work.parent / "results" / f"{quality}.scoring.fever.jsonl").open(encoding="utf-8") as lines:
            results = [json.loads(line) for line in islice(lines, count)]
        verdicts = [(result["verdict"], verdict(result, calibration), result["label"]) for result in results]
        same, shipped, floats = (
            sum(v[a] == v[b] for v in verdicts) / len(verdicts) for a, b in ((0, 1), (0, 2), (1, 2))
        )
        print(f"The {quality} pack and the float models agree on {same:.1%} of {len(verdicts)} verdicts.")
        print(f"Label accuracy on them: pack {shipped:.1%}, float {floats:.1%}.", flush=True)


if __name__ == "__main__":
    main()
