"""Write the rows of the verifier's third round.

Half are FEVER's, since the second round leaves it too timid with plainly false claims. The rest are edited evidence,
near misses, true sentences beside the wrong pages, posts, and practice for what the second round taught.
"""

import json
import random
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from common import LABELS, NOT_ENOUGH_INFO, REFUTED, SUPPORTED, options, read_leads
from edits import as_claim
from fever import Claim, Overlap, Sentence, Titles, load_claims, split_sentences
from posts import post_rows
from reading_rows import closest, quantity_rows, written_rows
from rows import KEPT, Row, prefix_rows, rank, row
from written import load_written, parse

FOLDER = Path(__file__).parent / "contrasts"
CHOICE = re.compile(r"\{([^{}|]*)\|([^{}|]*)\}")
# The second round took these from the back.
TAKEN = 3_000


def edited_rows() -> Iterator[Row]:
    """Two versions of the evidence, each with the claim that it supports and the one that it refutes."""
    for line in (FOLDER / "edited.txt").read_text(encoding="utf-8").splitlines():
        title, *parts = line.split(" :: ")
        texts, claims = ([" ".join(CHOICE.sub(rf"\{n}", part).split()) for n in (1, 2)] for part in parts)
        for version, text in enumerate(texts):
            for told, claim in enumerate(claims):
                yield row(claim, [Sentence(title, text)], SUPPORTED if version == told else REFUTED)


def near_rows() -> Iterator[Row]:
    for found in parse(FOLDER / "near.txt", {}):
        evidence = found.cited + random.sample(found.others, random.randint(0, len(found.others)))
        yield from (row(claim, evidence, label) for label, claim in found.claims.items())


def stranger_rows(leads: list[tuple[str, str]]) -> Iterator[Row]:
    """A true sentence with what retrieval finds when its own page is missing. It never refutes."""
    pages = dict(leads)
    titles = Titles(list(pages))
    for title, lead in leads:
        claim = as_claim(title, random.choice(split_sentences(lead) or [""]))
        named = [other for other in titles.mentioned(claim or "") if other != title]
        if claim and named and len(claim) < 200:
            sentences = [Sentence(other, text) for other in named for text in split_sentences(pages[other])]
            if evidence := closest(claim, sentences, random.choice([1, 1, 2, 3, KEPT])):
                yield row(claim, evidence, SUPPORTED, NOT_ENOUGH_INFO)


def fever_claims(data: Path, backbones: Path, count: int) -> list[Claim]:
    claims = load_claims(data)
    by_label = [[claim for claim in reversed(claims) if claim.label == label][TAKEN:] for label in LABELS]
    shares = [round(count * share) for share in (0.27, 0.29, 0.44)]
    chosen = [claim for found, share in zip(by_label, shares, strict=True) for claim in found[:share]]
    rank(chosen, Overlap(claims), backbones)
    return chosen


def main() -> None:
    args = options(__doc__, claims=11_000, written=2_400, strangers=1_000, quantities=700, posts=28)
    claims, leads = fever_claims(args.data, args.backbones, args.claims), read_leads(args.data)
    random.shuffle(leads)
    written = random.sample(load_written(args.data), args.written)
    kinds = {
        "FEVER": [found for claim in claims for found in prefix_rows(claim)],
        "edited": list(edited_rows()),
        "near": list(near_rows()),
        "strangers": list(islice(stranger_rows(leads), args.strangers)),
        "quantities": list(quantity_rows(leads, args.quantities)),
        "written": [made for found in written for made in written_rows(found, random.choice(leads)[0])],
        "posts": list(post_rows(args.posts)),
    }
    print({kind: len(rows) for kind, rows in kinds.items()})
    rows = [found for rows in kinds.values() for found in rows]
    (args.work / "mixed-rows.json").write_text(json.dumps(rows), encoding="utf-8")


if __name__ == "__main__":
    main()
