"""Write tests/reference.json: what `transformers` computes in floats, for the tests to hold every back end to."""

import json
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModel

import extractor
import second
import selector
import verifier
from common import MODELS, options
from fever import Sentence, passage
from model import LINEARS, Model
from vocabulary import PairTokenizer, kept_pieces

LENGTHS = [1, 63, 65, 129, 512]
CLAIM = "The Eiffel Tower was completed in 1925."
TOKENIZED = [
    ([Sentence("", "Plain words.")], "A claim"),
    ([Sentence("Björk", "She was born in Reykjavík."), Sentence("Björk", "She sings.")], "björk isn’t “Danish”"),
    ([Sentence("A", "It cost €4,807.80 – ½ of that…"), Sentence("東京", "Ｆｕｌｌ ﬁdelity 🙂🙂.")], "Ǆ e\u0301 ☃"),
]
# The extractor has three for each token.
MOST_LOGITS = 90


def published(backbone: Path, model: Model) -> torch.nn.Module:
    """The library's own encoder, with the adapter merged into its weights."""
    encoder = AutoModel.from_pretrained(backbone, dtype=torch.float32).eval()
    encoder.encoder.layer = encoder.encoder.layer[: len(model.layer)]
    for theirs, ours in zip(encoder.encoder.layer, model.layer, strict=True):
        for name, path in LINEARS.items():
            if ours[name].adapted:
                theirs.get_submodule(path).weight += ours[name].up @ ours[name].down
    return encoder


def outputs(backbone: Path, model: Model, sequences: list[list[int]]) -> list[dict[str, list[float]]]:
    encoder, pieces = published(backbone, model), torch.tensor(kept_pieces())
    found = []
    for tokens in sequences:
        states = encoder(pieces[tokens][None]).last_hidden_state[0]
        pooled = states.mean(0) if model.pooling == "mean" else states[0]
        logits = model.head(states if model.pooling == "none" else pooled)
        torch.testing.assert_close(model([tokens])[0, : len(logits)], logits, atol=1e-3, rtol=0)
        found.append({"pooled": rounded(pooled), "logits": rounded(logits.flatten()[:MOST_LOGITS])})
    return found


def rounded(vector: torch.Tensor) -> list[float]:
    return [round(value, 4) for value in vector.tolist()]


def main() -> None:
    args = options(__doc__)
    torch.set_grad_enabled(False)
    tokenize = PairTokenizer(args.backbones)
    pages = json.loads((MODELS.parent / "pkg/sample-pages.json").read_text(encoding="utf-8"))
    pages.sort(key=lambda page: page["title"] not in CLAIM)
    text = passage([Sentence(page["title"], page["text"]) for page in pages])
    sequences = [tokenize(text, CLAIM, length)[:length] for length in LENGTHS]
    reference: dict[str, Any] = {
        "tokenized": [
            {"evidence": evidence, "claim": claim, "tokens": tokenize(passage(evidence), claim, LENGTHS[-1])}
            for evidence, claim in TOKENIZED
        ],
        "sequences": sequences,
    }
    for recipe, backbone in ((selector, "small"), (verifier, "small"), (second, "base"), (extractor, "small")):
        reference[recipe.__name__] = outputs(
            args.backbones / backbone, recipe.trained(args.backbones, torch.float32), sequences
        )
    (MODELS.parent / "tests/reference.json").write_text(json.dumps(reference) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
