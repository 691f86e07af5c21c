"""Write the rows of the verifier's second round, which teach it to read claims as people word them.

FEVER claims that the first round did not see keep it in practice on retrieved evidence.
"""

import json
import random
from collections.abc import Iterator
from itertools import islice

from common import LABELS, NOT_ENOUGH_INFO, REFUTED, SUPPORTED, options, read_leads
from fever import Claim, Overlap, Sentence, Titles, load_claims, split_sentences, without_qualifier, words
from quantities import LIFE, amount_claims, life_claims, repeated_event
from rows import KEPT, Row, about_namesake, contrast_rows, prefix_rows, rank, row
from written import Written, load_written

LONGEST_DISTRACTOR = 240  # characters


def closest(claim: str, sentences: list[Sentence], count: int) -> list[Sentence]:
    wanted = {word for word in words(claim) if len(word) > 3}
    short = [sentence for sentence in sentences if len(sentence.text) < LONGEST_DISTRACTOR]
    return sorted(short, key=lambda sentence: random.random() - len(wanted.intersection(words(sentence.text))))[:count]


def written_rows(found: Written, stranger: str) -> Iterator[Row]:
    """Each claim with its sentences, alone or among others of the page; at times without them, or about a namesake."""
    for label, claim in found.claims.items():
        others = closest(claim, found.others, random.choices([0, 1, 2, KEPT - len(found.cited)], [66, 17, 9, 8])[0])
        evidence = found.cited + others
        yield row(claim, evidence if random.random() < 0.6 else random.sample(evidence, len(evidence)), label)

    # True claims most of all: other sentences of the page must not refute them.
    claim = found.claims[SUPPORTED if random.random() < 0.65 else REFUTED]
    title, kind = found.cited[0].title, random.random()
    if len({sentence.title for sentence in found.cited}) > 1:
        if kind < 0.6:
            yield row(claim, [random.choice(found.cited)], NOT_ENOUGH_INFO)
    elif kind < 0.2:
        # A lead repeats itself, so the very closest sentence too often settles the claim as well.
        others = closest(claim, found.others, 5)[1:]
        if others:
            yield row(claim, random.sample(others, min(len(others), random.choice([1, 1, 2, 3]))), NOT_ENOUGH_INFO)
    elif kind < 0.32 and (other := about_namesake(claim, title, " ".join(s.text for s in found.page), stranger)):
        yield row(other, found.cited, NOT_ENOUGH_INFO)


def hop_rows(claims: list[Claim], everything: list[Claim]) -> Iterator[Row]:
    """What a hop brings when it leads nowhere: a sentence on somebody whom the best sentence names."""
    pages: dict[str, set[Sentence]] = {}
    for sentence in {sentence for claim in everything for sentence in claim.candidates}:
        pages.setdefault(sentence.title, set()).add(sentence)
    titles = Titles(sorted(pages))
    for claim in claims:
        bridge = claim.candidates[0]
        named = [t for t in titles.mentioned(bridge.text) if without_qualifier(t) not in claim.text and " " in t]
        beyond = [sentence for title in named if title != bridge.title for sentence in sorted(pages[title])]
        if claim.label == NOT_ENOUGH_INFO and (best := closest(claim.text, beyond, 1)):
            yield row(claim.text, [bridge, *best], NOT_ENOUGH_INFO)


def quantity_rows(leads: list[tuple[str, str]], count: int) -> Iterator[Row]:
    sentences = [Sentence(title, text) for title, lead in leads for text in split_sentences(lead) if len(text) < 220]
    for make, share in ((amount_claims, 0.55), (life_claims, 0.35)):
        made = (row(claim, [s], label) for s in sentences for claim, label in make(*s))
        yield from islice(made, round(share * count))
    people = [without_qualifier(title) for title, text in sentences if LIFE.search(text)]
    for name in random.sample(people, count // 20):
        text, claims = repeated_event(name, *(other.split()[-1] for other in random.sample(people, 2)))
        yield from (row(claim, [Sentence(name, text)], label) for claim, label in claims)


def main() -> None:
    args = options(__doc__, claims=7_000, hops=400, contrasts=500, quantities=3_000)
    claims = load_claims(args.data)
    # The first round takes claims from the front.
    by_label = [[claim for claim in reversed(claims) if claim.label == label] for label in LABELS]
    shares = [round(args.claims * share) for share in (0.30, 0.28, 0.42)]
    chosen = [claim for found, share in zip(by_label, shares, strict=True) for claim in found[:share]]
    rank(chosen, Overlap(claims), args.backbones)
    leads = read_leads(args.data)
    random.shuffle(leads)
    kinds = {
        "FEVER": [found for claim in chosen for found in prefix_rows(claim)],
        "hops": list(islice(hop_rows(chosen, claims), args.hops)),
        "contrasts": list(islice((found for claim in claims for found in contrast_rows(claim)), args.contrasts)),
        "quantities": list(quantity_rows(leads, args.quantities)),
        "written": [made for found in load_written(args.data) for made in written_rows(found, random.choice(leads)[0])],
    }
    print({kind: len(rows) for kind, rows in kinds.items()})
    rows = [found for rows in kinds.values() for found in rows]
    random.shuffle(rows)
    (args.work / "reading-rows.json").write_text(json.dumps(rows), encoding="utf-8")


if __name__ == "__main__":
    main()
