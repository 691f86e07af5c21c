"""The model-written claims in `claims`: natural wording, in minimal pairs. claims/README.md gives the format."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from common import LABELS, read_leads
from fever import Sentence, split_sentences

FOLDER = Path(__file__).parent / "claims"
LINE = re.compile(r"(\d+(?:,\d+)*) ([^{}|]*)\{([^{}]*)\}([^{}|]*)")


@dataclass
class Written:
    """Claims that differ in one place, and so in their label."""

    claims: dict[str, str]  # by label
    cited: list[Sentence]
    page: list[Sentence]  # the cited ones included

    @property
    def others(self) -> list[Sentence]:
        return [sentence for sentence in self.page if sentence not in self.cited]


def parse(path: Path, leads: dict[str, str]) -> Iterator[Written]:
    lines = [line for line in path.read_text(encoding="utf-8").splitlines() if line]
    page: list[Sentence] = []
    title = previous = ""
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if line.startswith("# "):
            title = line[2:]
            page = page if previous.startswith("> ") else []
            if not following.startswith("> "):
                page = [Sentence(title, text) for text in split_sentences(leads[title])]
        elif line.startswith("> "):
            page.append(Sentence(title, line[2:]))
        elif (found := LINE.fullmatch(line)) and 2 <= len(choices := found[3].split("|")) <= len(LABELS):
            claims = [" ".join(f"{found[2]}{choice}{found[4]}".split()) for choice in choices]
            cited = [page[int(number)] for number in found[1].split(",")]
            yield Written(dict(zip(LABELS, claims, strict=False)), cited, page)
        else:
            raise ValueError(f"{path.name} has a malformed line: {line}")
        previous = line


def load_written(data: Path) -> list[Written]:
    leads = dict(read_leads(data))
    return [found for path in sorted(FOLDER.glob("*.txt")) for found in parse(path, leads)]
