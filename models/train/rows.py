"""Write the rows of the verifier's first round. Needs the selector.

Most are FEVER claims with prefixes of the selector's ranking. On those alone a model learns to answer "not enough
info" to anything long, and to guess from the claim's wording, so rules make further rows in which only a careful
reading of the evidence gives the label.
"""

import json
import random
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TypedDict

from common import LABELS, NOT_ENOUGH_INFO, REFUTED, SUPPORTED, options, read_leads, read_rows
from edits import as_claim, detail_swaps
from fever import Claim, Overlap, Sentence, as_typed, load_claims, passage, split_sentences
from loop import predict
from selector import TOKEN_LIMIT, trained
from vocabulary import PairTokenizer

KEPT = 5
SHORTLIST = 7  # sentences that the selector ranks for a claim


class Row(TypedDict):
    claim: str
    evidence: str
    verdicts: list[str]  # any of them is right; the evidence is sufficient unless that is "not enough info"


def row(claim: str, evidence: list[Sentence], *verdicts: str) -> Row:
    # Callers may give evidence without titles.
    if random.random() < 0.08 and all(title.split(" ")[0] in text for title, text in evidence[:1]):
        evidence = [Sentence("", text) for _, text in evidence]
    return {"claim": as_typed(claim), "evidence": passage(evidence), "verdicts": list(verdicts)}


def rank(claims: list[Claim], overlap: Overlap, backbones: Path) -> None:
    """Replace each claim's candidates by the selector's best."""
    selector, tokenize = trained(backbones), PairTokenizer(backbones)
    for claim in claims:
        claim.candidates = overlap.best(claim, claim.candidates, SHORTLIST)
        # The selector finds gold sentences that word overlap misses, so give it the chance.
        if claim.gold and claim.covered_by(claim.candidates) is False:
            claim.candidates[-1] = random.choice(claim.gold)
    pairs = [tokenize(passage([s]), claim.text, TOKEN_LIMIT) for claim in claims for s in claim.candidates]
    scores = iter(predict(selector, pairs)[:, 0].tolist())
    for claim in claims:
        score = {sentence: next(scores) for sentence in claim.candidates}
        claim.candidates = sorted(score, key=lambda sentence: -score[sentence])[:KEPT]


def prefix_rows(claim: Claim) -> Iterator[Row]:
    """A prefix settles the claim once it covers a gold set, and never settles a not-enough-info claim."""
    evidence = claim.candidates[: random.choices([1, 2, 3, KEPT], [38, 15, 7, 40])[0]]
    covered = claim.covered_by(evidence)
    if covered is not None:
        yield row(claim.text, evidence, claim.label if covered else NOT_ENOUGH_INFO)
    # The same claim without its evidence: the wording alone must not decide, least of all against a true claim.
    others = [sentence for sentence in claim.candidates if sentence not in claim.gold]
    if covered and others and random.random() < (0.12 if claim.label == SUPPORTED else 0.06):
        yield row(claim.text, random.sample(others, min(len(others), random.randint(1, 2))), NOT_ENOUGH_INFO)


def contrast_rows(claim: Claim) -> Iterator[Row]:
    """A supported claim, with the detail that it rests on changed in the evidence."""
    if claim.label != SUPPORTED or len(claim.gold) != 1 or re.search(r"\b(not|never|before|after|than)\b", claim.text):
        return
    title, text = claim.gold[0]
    swaps = [swap for swap in detail_swaps(text) if swap.old in claim.text and swap.old not in title]
    if swaps:
        yield row(claim.text, [Sentence(title, random.choice(swaps).applied)], REFUTED)
        if random.random() < 0.5:
            yield row(claim.text, claim.gold, SUPPORTED)


def about_namesake(claim: str, title: str, lead: str, stranger: str) -> str | None:
    """The claim about somebody who shares only the first or the last word of the subject's name."""
    namesake = random.choice([title.split()[:1] + stranger.split()[-1:], stranger.split()[:1] + title.split()[-1:]])
    is_new = " " in title and " " in stranger and "(" not in stranger and " ".join(namesake) not in lead
    return claim.replace(title, " ".join(namesake)) if is_new and title in claim else None


def prose_rows(title: str, lead: str, stranger: str) -> Iterator[Row]:
    """A sentence of a lead as a claim: as it is, with a detail changed, without its source, or about someone else."""
    sentences = [Sentence(title, text) for text in split_sentences(lead) if len(text) < 260]
    if not sentences:
        return
    source = random.choice(sentences)
    claim = as_claim(title, source.text)
    if claim is None:
        return
    others = [sentence for sentence in sentences if sentence != source]
    others = random.sample(others, min(len(others), random.choice([0, 1, 1, 2])))
    evidence = random.sample([source, *others], len(others) + 1)
    swaps = [swap for swap in detail_swaps(claim) if swap.old not in title]
    altered = random.choice(swaps).applied if swaps else None
    kind = random.random()
    if kind < 0.14 and others:
        yield row(claim, others, NOT_ENOUGH_INFO)
    elif kind < 0.26 and (other := about_namesake(altered or claim, title, lead, stranger)):
        yield row(other, evidence, NOT_ENOUGH_INFO)
    elif kind < 0.66 and altered:
        yield row(altered, evidence, REFUTED)
    else:
        yield row(claim, evidence, SUPPORTED)


def annotated_rows(data: Path) -> Iterator[Row]:
    for name in ("sufficiency", "vitaminc-sample"):
        for found in read_rows(data, name):
            evidence = [Sentence(sentence.get("title") or "", sentence["text"]) for sentence in found["evidence"]]
            if "label" in found:
                yield row(found["claim"], evidence, found["label"])
            else:
                yield row(found["claim"], evidence, *((SUPPORTED, REFUTED) if found["sufficient"] else LABELS[2:]))


def main() -> None:
    args = options(__doc__, claims=54_000, contrasts=5_000, prose=8_000)
    claims = load_claims(args.data)
    by_label = [[claim for claim in claims if claim.label == label] for label in LABELS]
    # Prefixes that miss the gold sentence add to the third class, so it needs fewer claims.
    shares = [round(args.claims * share) for share in (0.38, 0.33, 0.29)]
    chosen = [claim for found, share in zip(by_label, shares, strict=True) for claim in found[:share]]
    rank(chosen, Overlap(claims), args.backbones)
    leads = read_leads(args.data)
    random.shuffle(leads)
    rows = [
        *(found for claim in chosen for found in prefix_rows(claim)),
        *islice((found for claim in reversed(claims) for found in contrast_rows(claim)), args.contrasts),
        *islice((found for lead in leads for found in prose_rows(*lead, random.choice(leads)[0])), args.prose),
        *annotated_rows(args.data),
    ]
    (args.work / "first-rows.json").write_text(json.dumps(rows), encoding="utf-8")
    print(len(rows), "rows")


if __name__ == "__main__":
    main()
