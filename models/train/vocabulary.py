"""Choose which of the backbone's 128,000 word pieces the pack keeps, and tokenize with only those.

Writes models/vocabulary.bin: one bit for each piece, lowest bit first. Changing it calls for new adapters.
"""

import json
from collections import Counter
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from common import MODELS, options, read_leads, read_rows

SPECIAL_PIECES = 4  # [PAD], [CLS], [SEP], [UNK]
CLS, SEP = 1, 2
# Single characters below this code point always stay: alphabets, IPA, punctuation and currency signs.
LAST_ALPHABET = 0x2200


def kept_pieces() -> list[int]:
    bits = np.unpackbits(np.fromfile(MODELS / "vocabulary.bin", dtype=np.uint8), bitorder="little")
    return [int(piece) for piece in np.flatnonzero(bits)]


class PairTokenizer:
    """The pack's tokenizer. Its ids index `kept_pieces()`."""

    def __init__(self, backbones: Path) -> None:
        spec = json.loads((backbones / "small/tokenizer.json").read_text(encoding="utf-8"))
        spec["model"]["vocab"] = [spec["model"]["vocab"][piece] for piece in kept_pieces()]
        spec["added_tokens"] = []
        self.tokenizer = Tokenizer.from_str(json.dumps(spec))

    def __call__(self, evidence: str, claim: str, limit: int) -> list[int]:
        first, second = (self.tokenizer.encode(text, add_special_tokens=False).ids for text in (evidence, claim))
        return [CLS, *first[: max(limit - 3 - len(second), 0)], SEP, *second, SEP]


def main() -> None:
    args = options(__doc__, size=34_000)
    tokenizer = Tokenizer.from_file(str(args.backbones / "small/tokenizer.json"))
    pieces = json.loads(tokenizer.to_str())["model"]["vocab"]
    fever = list(read_rows(args.data, "fever-train"))
    sources = [
        [text for _, text in read_leads(args.data)],
        sorted({sentence["text"] for row in fever for sentence in row["evidence"]}),
        [row["claim"] for row in fever],
    ]
    # A piece's worth is its frequency in the backbone's own corpus, which keeps everyday words, plus that in ours.
    worth = np.exp([score for _, score in pieces]) * len(sources)
    worth[[text.startswith("<0x") for text, _ in pieces]] = 0  # byte pieces, which this tokenizer never emits
    for texts in sources:
        counts = Counter(piece for text in texts for piece in tokenizer.encode(text, add_special_tokens=False).ids)
        total = counts.total()
        for piece, count in counts.items():
            if piece < len(pieces):
                worth[piece] += count / total
    worth[:SPECIAL_PIECES] = np.inf
    worth[[len(text) == 1 and (ord(text) < LAST_ALPHABET or text == "▁") for text, _ in pieces]] = np.inf
    keep = np.zeros(len(pieces), dtype=np.uint8)
    keep[np.argsort(-worth, kind="stable")[: args.size]] = 1
    np.packbits(keep, bitorder="little").tofile(MODELS / "vocabulary.bin")


if __name__ == "__main__":
    main()
