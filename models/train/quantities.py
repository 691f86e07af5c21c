"""Claims about numbers and dates, which arithmetic labels: bounds, rounding, units, life spans and repeated events."""

import random
import re
from collections.abc import Iterator

from common import NOT_ENOUGH_INFO, REFUTED, SUPPORTED
from edits import BOUND, as_claim
from fever import without_qualifier

Labelled = tuple[str, str]  # a claim and its label

AMOUNT = re.compile(r"(?<![\w.,$£€–/-])(\d{1,3}(?:,\d{3})+|\d{2,3})(\.\d+)? ([a-z]+)\b")
NOT_COUNTED = set("and or to in of the at on by with from as for was is per percent years million billion".split())
LIFE = re.compile(r"\([^()]*?\b(1\d{3}) ?[–-] ?[^()]*?\b([12]\d{3})\) was ")
ABOVE, BELOW = ["over", "more than", "at least", "upwards of"], ["under", "less than", "fewer than", "no more than"]
NEAR = ["about", "around", "roughly", "approximately", "some", "close to"]
# A unit, and one that is a thousand times as large.
LARGER = {"m": "km", "metres": "kilometres", "meters": "kilometers", "kg": "tonnes", "kilograms": "tonnes"}
EVENTS = [
    ("won the {} Prize", "won the {} Prize"),
    ("received the {} Medal", "was awarded the {} Medal"),
    ("was elected mayor of {}", "won election as mayor of {}"),
    ("took the {} Cup", "won the {} Cup"),
    ("toured {}", "went on tour in {}"),
]


def verdict(is_true: bool) -> str:
    return SUPPORTED if is_true else REFUTED


def rounded(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")


def amount_claims(title: str, sentence: str) -> Iterator[Labelled]:
    """The sentence with an exact amount turned into a bound or an estimate, once true and once false."""
    claim = as_claim(title, sentence) or ""
    amounts = [m for m in AMOUNT.finditer(claim) if m[3] not in NOT_COUNTED and not BOUND.search(claim, 0, m.start())]
    if not amounts or len(claim) > 200:
        return
    found = random.choice(amounts)
    value, unit = float(found[1].replace(",", "") + (found[2] or "")), found[3]
    if value < 10 or re.search(
        r"(?:\b[Tt]he|\ba|[A-Z]\w*|\d|\bto|\band|\bsome|'s|ranking of) $", claim[: found.start()]
    ):
        return
    if unit in LARGER and value >= 1000 and random.random() < 0.7:
        value, unit = value / 1000, LARGER[unit]

    def with_amount(words: list[str], amount: float) -> str:
        return f"{claim[: found.start()]}{random.choice(words)} {amount:,.10g} {unit}{claim[found.end() :]}"

    other = rounded(value * random.choice([0.3, 0.5, 0.7, 1.4, 2, 3]), random.choice([1, 2]))
    other = round(other) if value.is_integer() else other
    if abs(other - value) < 0.15 * value:
        return
    if random.random() < 0.35:
        yield with_amount(NEAR, rounded(value, 2)), SUPPORTED
        yield with_amount(NEAR, other), REFUTED
    else:
        yield with_amount(ABOVE, other), verdict(value > other)
        yield with_amount(BELOW, other), verdict(value < other)


def year_claims(event: str, year: int, rival: int) -> list[Labelled]:
    """Two claims on when `event` was. `rival` is another year that the evidence holds."""
    near = year + random.choice([-1, 1]) * random.randint(2, 40)
    near = near // 10 * 10 if abs(near - year) > 11 else near
    wrong = random.choice([rival, rival, near])
    pairs = [
        [(f"in {year}", True), (f"in {wrong}", False)],
        [(f"before {near}", year < near), (f"after {near}", year > near)],
        [(f"in the {other // 10}0s", other // 10 == year // 10) for other in (year, wrong)],
    ]
    if 1400 < year < 2000 and year % 100:
        century = year // 100 + 1
        other = century - 1 if century == 20 else century + random.choice([-1, 1])
        pairs.append([(f"in the {century}th century", True), (f"in the {other}th century", False)])
    return [(f"{event} {when}.", verdict(is_true)) for when, is_true in random.choice(pairs + pairs[:1])]


def life_claims(title: str, sentence: str) -> Iterator[Labelled]:
    """From "Ada Berg (1902–1988) was …"."""
    found = LIFE.search(sentence)
    if found and 20 < int(found[2]) - int(found[1]) < 105:
        name, born, died = without_qualifier(title), int(found[1]), int(found[2])
        events = [("was born", born, died), ("died", died, born), ("passed away", died, born)]
        event, year, rival = random.choices(events, [4, 4, 1])[0]
        yield from year_claims(f"{name} {event}", year, rival)


def repeated_event(name: str, label: str, other_label: str) -> tuple[str, list[Labelled]]:
    """A sentence on something that happened twice, and claims on it: neither time refutes the other."""
    told, claimed = (form.format(label) for form in random.choice(EVENTS))
    first = random.randint(1880, 2005)
    second = first + random.randint(1, 14)
    years = random.choice(["in {} and {}", "in {} and again in {}", "twice, in {} and {}", "in both {} and {}"])
    claims = [
        (f"{name} {claimed} in {second}.", SUPPORTED),
        (f"{name} {claimed} in {first}.", SUPPORTED),
        (f"{name} {claimed} more than once.", SUPPORTED),
        (f"{name} {claimed} only once.", REFUTED),
        (f"{name} first {told} in {second}.".replace("first was", "was first"), REFUTED),
        (f"{name} {random.choice(EVENTS)[1].format(other_label)}.", NOT_ENOUGH_INFO),
    ]
    return f"{random.choice(['He', 'She', name])} {told} {years.format(first, second)}.", random.sample(claims, 2)
