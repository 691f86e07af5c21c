"""The extractor's rows: a text, a question, and every span that answers it. facts/README.md gives its files' format."""

import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from common import read_leads, read_rows
from fever import split_sentences, without_qualifier

FOLDER = Path(__file__).parent / "facts"
OPENING = 520  # characters
# Stands for a subject that is not known yet. Mirrors `src/facts/mod.rs`.
UNKNOWN_SUBJECT = "the subject"

Span = tuple[int, int]


class Question(NamedTuple):
    text: str
    question: str
    spans: list[Span]


def asking(name: str, subject: str) -> str:
    """Mirrors `src/facts/mod.rs`."""
    return f"What is the {name} of {without_qualifier(subject)}?"


def opening(lead: str) -> str:
    """The part of a lead that the files in `facts` label, so it must not change."""
    text = ""
    for sentence in split_sentences(lead):
        if text and len(text) + len(sentence) > OPENING:
            break
        text = f"{text} {sentence}".strip()
    return text


def locate(value: str, text: str) -> Span | None:
    """The first whole-word occurrence of `value`, or of its part in double brackets."""
    before, inner, after = re.split(r"\[\[|\]\]", value) if "[[" in value else ("", value, "")
    found = re.search(rf"(?<!\w){re.escape(before)}({re.escape(inner)}){re.escape(after)}(?!\w)", text)
    return found.span(1) if found else None


def answered(text: str, question: str, values: list[str]) -> Iterator[Question]:
    """Nothing, if a value is not in the text: the row would teach silence."""
    spans = [span for value in values if (span := locate(value, text))]
    if len(spans) == len(values):
        yield Question(text, question, spans)


def shortened(row: Question) -> Question:
    """Often without the sentences after the last answer, since short rows teach as much at less cost."""
    reach = max((end for _, end in row.spans), default=0)
    ends = [found.end() for found in re.finditer(r"(?<=[a-z0-9)]{3})\.(?= [A-Z])", row.text) if found.end() >= reach]
    return row._replace(text=row.text[: random.choice(ends)]) if ends and random.random() < 0.5 else row


def infobox_rows(data: Path) -> Iterator[Question]:
    # Left out, so that they stay unseen.
    unseen = {row["property"] for row in read_rows(data, "relations-unseen")}
    leads, title, text = dict(read_leads(data)), "", ""
    for path in sorted(FOLDER.glob("*.txt")):
        for line in path.read_text(encoding="utf-8").splitlines():
            if line.startswith("# "):
                title, text = line[2:], opening(leads[line[2:]])
            elif line.startswith("- "):
                absent = [name for name in line[2:].split(", ") if name not in unseen]
                for name in random.sample(absent, min(len(absent), 3)):
                    yield shortened(Question(text, asking(name, title), []))
            else:
                name, values = line.split(": ", 1)
                subject = UNKNOWN_SUBJECT if name == "name" and random.random() < 0.6 else title
                if name not in unseen:
                    yield from map(shortened, answered(text, asking(name, subject), values.split(" | ")))


def public_rows(data: Path, relations: int, questions: int) -> Iterator[Question]:
    short = [row for row in read_rows(data, "relations-train") if len(row["text"]) < OPENING]
    for row in random.sample(short, relations):
        yield from answered(row["text"], asking(row["property"], row["title"]), row["values"])
    short = [row for row in read_rows(data, "squad2") if len(row["text"]) < 2 * OPENING and row["values"]]
    for row in random.sample(short, questions):
        yield from map(shortened, answered(row["text"], row["question"], row["values"][:1]))
    for row in read_rows(data, "wikibio"):
        for name in sorted({fact["property"] for fact in row["facts"]}) if len(row["text"]) < OPENING else ():
            values = [fact["value"] for fact in row["facts"] if fact["property"] == name]
            yield from answered(row["text"], asking(name, row["title"]), values)
