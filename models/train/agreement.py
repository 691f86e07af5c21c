"""How often the shipped pack gives the verdict of the float models.

Takes the results that `./build.sh eval` saved, and runs the selector, the judge and the verifier on the same candidate
sentences in 32-bit floats. The constants mirror `src/pipeline`.
"""

import json
from itertools import islice

import torch

import selector
import verifier
from common import LABELS, NOT_ENOUGH_INFO, options
from fever import Sentence, passage
from loop import predict
from rows import KEPT
from vocabulary import PairTokenizer

MAX_TOKENS = 512
JUDGED_WEIGHT = 0.3
HOPELESS_BELOW = 0.3


def main() -> None:
    args = options(__doc__, claims=1000)
    tokenize = PairTokenizer(args.backbone)
    ranker, reader = (recipe.trained(args.backbone, torch.float32) for recipe in (selector, verifier))

    def verdict(claim: str, candidates: list[Sentence]) -> str:
        if not candidates:
            return NOT_ENOUGH_INFO
        scores = predict(ranker, [tokenize(passage([s]), claim, selector.TOKEN_LIMIT) for s in candidates])[:, 0]
        best = [candidates[index] for index in scores.argsort(descending=True)[:KEPT]]

        def read(count: int) -> torch.Tensor:
            return predict(reader, [tokenize(passage(best[:count]), claim, MAX_TOKENS)])[0]

        whole = read(KEPT)
        prefixes = map(read, range(1, len(best) if whole[-1].sigmoid() >= HOPELESS_BELOW else 0))
        judged = next((logits for logits in prefixes if logits[-1] >= 0), whole)
        return LABELS[torch.lerp(whole[:-1].softmax(0), judged[:-1].softmax(0), JUDGED_WEIGHT).argmax()]

    with (args.work.parent / "fever-dev.results.jsonl").open(encoding="utf-8") as lines:
        results = [json.loads(line) for line in islice(lines, args.claims)]
    same = right = 0
    for result in results:
        ranked = [item["sentence"] for item in result["stages"]["ranked"]]
        found = verdict(result["claim"], [Sentence(sentence["title"], sentence["text"]) for sentence in ranked])
        same += found == result["verdict"]
        right += found == result["label"]
    shipped = sum(result["verdict"] == result["label"] for result in results)
    print(f"The pack and the float models agree on {same / len(results):.1%} of {len(results)} verdicts.")
    print(f"Label accuracy on them: pack {shipped / len(results):.1%}, float {right / len(results):.1%}.")


if __name__ == "__main__":
    main()
