"""Rules that turn a Wikipedia sentence into a claim, and that change one detail of a sentence."""

import calendar
import random
import re
from collections.abc import Iterator
from typing import NamedTuple

from fever import without_qualifier

# Words of which at most one is true of a thing in one role.
RIVALS = [
    list(calendar.month_name[1:]),
    "two three four five six seven eight nine ten eleven twelve".split(),
    "first second third fourth fifth sixth seventh eighth".split(),
    "American French German Italian Spanish Russian Japanese Chinese Indian Canadian Australian Swedish Dutch".split(),
    "France Germany Italy Spain Russia Japan China India Canada Australia Sweden Brazil Mexico Poland Iran".split(),
    "California Texas Florida Ohio Illinois Michigan Pennsylvania Massachusetts Oregon Alabama".split(),
    "London Paris Berlin Rome Madrid Moscow Tokyo Chicago Boston Sydney Toronto Vienna".split(),
    ["northern", "southern"],
    ["eastern", "western"],
    ["largest", "smallest"],
    ["highest", "lowest"],
    ["oldest", "youngest"],
]
RIVALS_OF = {word: [other for other in group if other != word] for group in RIVALS for word in group}
DETAIL = re.compile(r"(?<![\w.,-])(?:\d+(?:,\d{3})*|[A-Za-z]+)(?![\w-]|[.,]\d)")

# Another number after one of these words need not contradict the first.
BOUND = re.compile(r"\b(?:over|under|than|about|around|nearly|least|approximately|before|after|by) $")


class Swap(NamedTuple):
    old: str
    applied: str  # the whole text after the change


def other_number(old: str) -> str:
    value = int(old.replace(",", ""))
    if len(old) == 4 and 1000 <= value <= 2030:
        return str(value + random.choice([-1, 1]) * random.choice([1, 2, 3, 4, 5, 7, 10, 14, 23]))
    if value <= 31:
        return str(random.choice([day for day in range(2, 29) if day != value]))
    changed = round(value * random.choice([0.2, 0.4, 0.6, 1.6, 2.5, 4]))
    return f"{changed:,}" if "," in old else str(changed)


def detail_swaps(text: str) -> Iterator[Swap]:
    """One swap for each number, month, place or rank that stands once in the text."""
    for match in DETAIL.finditer(text):
        old = match.group()
        if BOUND.search(text, 0, match.start()):
            continue
        if text.count(old) == 1 and (old[0].isdigit() or old in RIVALS_OF):
            new = other_number(old) if old[0].isdigit() else random.choice(RIVALS_OF[old])
            if new not in text:
                yield Swap(old, text[: match.start()] + new + text[match.end() :])


def as_claim(title: str, sentence: str) -> str | None:
    """The sentence made to stand alone and often cut short, or None if it does not name its subject."""
    name = without_qualifier(title)
    claim = re.sub(r" ?\([^()]*\)", "", sentence)
    claim = re.sub(
        r"^((?:In|On|From|Since) [^,]{4,20}, )?(?:[Hh]e|[Ss]he|[Ii]t) ", lambda m: f"{m[1] or ''}{name} ", claim
    )
    claim = re.sub(r"^(?:His|Her|Its) ", lambda _: f"{name}'s ", claim)
    breaks = [match.start() for match in re.finditer(r",? (?:and (?:was|is|has)|which|who|where) ", claim)]
    if breaks and random.random() < 0.6:
        claim = claim[: random.choice(breaks)] + "."
    if (opening := re.match(r"In (\d{4}),? (.*)\.$", claim)) and random.random() < 0.6:
        claim = f"{opening[2]} in {opening[1]}."
    return claim if name in claim and len(claim.split()) >= len(name.split()) + 4 else None
