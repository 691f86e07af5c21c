"""Pairs of the model-written posts in `posts`, labelled as Lendvai et al. 2016 label theirs."""

import random
import re
from collections.abc import Iterator
from itertools import combinations, product
from pathlib import Path

from common import NOT_ENOUGH_INFO, REFUTED, SUPPORTED
from rows import Row

EVENTS = Path(__file__).parent / "posts" / "events.txt"
# Tells the verifier that it compares posts. Mirrors `src/posts/compare.rs`.
MARK = "Post: "


def cleaned(post: str) -> str:
    """Close to `src/posts/post.rs`."""
    post = re.sub(r"#(\w+)", lambda tag: re.sub(r"(?<=[a-z])(?=[A-Z0-9])", " ", tag[1]), post)
    post = re.sub(r"(\bvia )?@\w+:?", "", post)
    return " ".join(re.sub(r"^\W*(BREAKING|UPDATE|JUST IN|URGENT)( NEWS)?\W*", "", post).split())


def post_rows(each: int) -> Iterator[Row]:
    """For every event, up to `each` pairs of each relation."""
    for event in re.split(r"^# .*\n", EVENTS.read_text(encoding="utf-8"), flags=re.MULTILINE)[1:]:
        stories: dict[str, list[str]] = {}
        conflicts = []
        for line in event.splitlines():
            if line.startswith("## "):
                posts = stories[line.split()[1]] = []
            elif line.startswith("! "):
                conflicts.append(set(line.split()[1:]))
            else:
                posts.append(MARK + cleaned(line))
        pairs = {SUPPORTED: [pair for posts in stories.values() for pair in combinations(posts, 2)]}
        for one, other in combinations(stories, 2):
            label = REFUTED if {one, other} in conflicts else NOT_ENOUGH_INFO
            pairs.setdefault(label, []).extend(product(stories[one], stories[other]))
        for label, found in pairs.items():
            for pair in random.sample(found, min(each, len(found))):
                text, hypothesis = random.sample(pair, 2)
                yield {"evidence": text, "claim": hypothesis, "verdicts": [label]}
