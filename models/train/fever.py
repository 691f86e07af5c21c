"""FEVER's training claims, each with the sentences that page retrieval would offer for it.

The data holds evidence sentences but no pages, and most sentences lack their page's title. Pages are put back
together from the sentences, and a missing title is the name that the claims citing the sentence mention most.
"""

import math
import random
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from common import NOT_ENOUGH_INFO, read_leads, read_rows

NAME = re.compile(r"[A-Z][\w.&-]*(?:(?: (?:of|the|and|in|de|a|to|on|for))* [A-Z0-9][\w.&-]*)*")
WORD = re.compile(r"\w+")
LONGEST_TITLE = 10  # words


class Sentence(NamedTuple):
    title: str
    text: str


@dataclass
class Claim:
    text: str
    label: str
    gold: list[Sentence]
    candidates: list[Sentence]

    def covered_by(self, evidence: list[Sentence]) -> bool | None:
        """Whether `evidence` holds a gold set, or None where the data cannot tell.

        The sets are flattened. Sentences of one page are nearly always alternatives; those of several may be a chain.
        """
        found = {sentence.title for sentence in self.gold if sentence in evidence}
        if not found:
            return False
        return True if found == {sentence.title for sentence in self.gold} else None


def passage(evidence: list[Sentence]) -> str:
    """What the models read: a title heads each run of sentences from its page. Mirrors `src/model/input.rs`."""
    parts, previous = [], ""
    for title, text in evidence:
        parts.append(f"{title}: {text}" if title and title != previous else text)
        previous = title
    return " ".join(parts)


def words(text: str) -> tuple[str, ...]:
    return tuple(WORD.findall(text.lower()))


def without_qualifier(title: str) -> str:
    return re.sub(r" \([^()]*\)$", "", title)


def split_sentences(text: str) -> list[str]:
    """Good enough for making training rows. The files in `claims` number sentences by it, so it must not change."""
    return [part for part in re.split(r"(?<=[a-z0-9)\"]{3}[.!?])\s+(?=[A-Z])|\n", text) if len(part) > 20]


def as_typed(claim: str) -> str:
    """The claim as someone might type it: at times without its full stop, or without capitals."""
    claim = claim.rstrip(".") if random.random() < 0.3 else claim
    return claim.lower() if random.random() < 0.05 else claim


class Titles:
    def __init__(self, titles: list[str]) -> None:
        self.by_words: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for title in titles:
            self.by_words[words(without_qualifier(title))].append(title)

    def mentioned(self, claim: str) -> list[str]:
        """The titles that the claim names with a capital or a digit, leaving out those inside a longer one."""
        spelt, lower = WORD.findall(claim), words(claim)
        found: list[str] = []
        reached = 0
        for start, word in enumerate(spelt):
            if word[0].islower():
                continue
            for end in range(min(len(lower), start + LONGEST_TITLE), max(start, reached), -1):
                if titles := self.by_words.get(lower[start:end]):
                    found += titles
                    reached = end
                    break
        return found


def guess_title(text: str, claims: list[str], known: Titles) -> str:
    votes: dict[str, float] = defaultdict(float)
    for claim in claims:
        # Earlier names are likelier to be the subject, and so is a name that the sentence has no need to repeat.
        names = [name.rstrip(".") for name in NAME.findall(claim)]
        titled = sorted(known.mentioned(claim), key=lambda title: title not in claim)
        for name in dict.fromkeys(titled + names):
            base = without_qualifier(name)
            early = 1 / (1 + max(claim.find(base), 0) / 40)
            votes[name] += early + 0.6 * (name in titled) + 0.3 * (base not in text) + len(base) / 100
    return max(votes, key=lambda name: votes[name], default="")


def load_claims(data: Path) -> list[Claim]:
    rows = list(read_rows(data, "fever-train"))
    title_of = {s["text"]: s["title"] for row in rows for s in row["evidence"] if s.get("title")}
    known = Titles(sorted(set(title_of.values())))
    citing: dict[str, list[str]] = defaultdict(list)
    for row in rows:
        for sentence in row["evidence"]:
            if sentence["text"] not in title_of:
                citing[sentence["text"]].append(row["claim"])
    title_of |= {text: guess_title(text, claims, known) for text, claims in citing.items()}

    pages: dict[str, list[Sentence]] = defaultdict(list)
    for text, title in title_of.items():
        pages[title].append(Sentence(title, text))
    for title, text in read_leads(data):
        if title not in pages:
            pages[title] = [Sentence(title, sentence) for sentence in split_sentences(text)[:6]]
    titles = Titles(list(pages))
    with_word: dict[str, list[str]] = defaultdict(list)
    for title in pages:
        for word in dict.fromkeys(words(without_qualifier(title))):
            with_word[word].append(title)

    claims = []
    for row in {row["claim"]: row for row in rows}.values():
        gold = list(dict.fromkeys(Sentence(title_of[s["text"]], s["text"]) for s in row["evidence"]))
        found = titles.mentioned(row["claim"]) + [sentence.title for sentence in gold]
        if not found or (not gold and row["label"] != NOT_ENOUGH_INFO):
            continue
        # Search also brings namesakes: pages that share a word of the subject's name and nothing else.
        namesakes = [title for word in words(found[0]) if len(with_word[word]) < 300 for title in with_word[word]]
        found += random.sample(namesakes, min(len(namesakes), random.randrange(3)))
        candidates = [sentence for title in dict.fromkeys(found) for sentence in pages[title]]
        if candidates:
            claims.append(Claim(row["claim"], row["label"], gold, candidates))
    random.shuffle(claims)
    return claims


class Overlap:
    """Ranks sentences by the rare words they share with a claim: a cheap way to find the hard ones."""

    def __init__(self, claims: list[Claim]) -> None:
        self.words = {s: set(words(passage([s]))) for s in {s for claim in claims for s in claim.candidates}}
        counts = Counter(word for found in self.words.values() for word in found)
        self.rarity = {word: math.log(len(self.words) / count) for word, count in counts.items()}

    def best(self, claim: Claim, sentences: list[Sentence], count: int) -> list[Sentence]:
        wanted = words(claim.text)
        return sorted(sentences, key=lambda s: -sum(self.rarity[w] for w in wanted if w in self.words[s]))[:count]
