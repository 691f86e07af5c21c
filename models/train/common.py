"""Options and file access that every recipe shares."""

import argparse
import json
import lzma
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch

MODELS = Path(__file__).resolve().parent.parent
SUPPORTED, REFUTED, NOT_ENOUGH_INFO = LABELS = ("supported", "refuted", "not-enough-info")
# bfloat16 doubles the speed of a CPU that has instructions for it, and cripples any other.
TRAINING_TYPE = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32


def seed(args: argparse.Namespace) -> None:
    random.seed(args.seed)
    torch.manual_seed(args.seed)


def options(description: str | None, **counts: int) -> argparse.Namespace:
    """Parse the shared options, plus an integer option for each of `counts`, and seed everything."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, required=True, help="folder of .jsonl.xz data sets")
    parser.add_argument("--backbones", type=Path, required=True, help="folder of the downloaded models")
    parser.add_argument("--work", type=Path, required=True, help="folder for rows and checkpoints")
    for name, default in {"seed": 1, "threads": 1, **counts}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    seed(args)
    torch.set_num_threads(args.threads)
    return args


def read_rows(data: Path, name: str) -> Iterator[dict[str, Any]]:
    with lzma.open(data / f"{name}.jsonl.xz", "rt", encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def read_leads(data: Path) -> list[tuple[str, str]]:
    """Titles and texts of the only wiki pages that may be trained on: the rest overlap the scoring sets."""
    return [(row["title"], row["text"]) for row in read_rows(data, "wiki-pages") if row["source"] == "lead-2019"]
