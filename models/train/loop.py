"""Batching, one resumable epoch of AdamW, and the measurements that quantization needs."""

import random
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import torch
from torch import Tensor

from model import AdaptedLinear, Model

Row = TypeVar("Row")
Batch = TypeVar("Batch")

WARM_UP = 0.04
CHECKPOINT_STEPS = 100
SPREAD_SAMPLE = 256


def batch_by_length(rows: Sequence[Row], length: Callable[[Row], int], size: int) -> list[list[Row]]:
    """Shuffled batches, each of rows with much the same length, so that little is spent on padding."""
    ordered = sorted(random.sample(rows, len(rows)), key=length)
    batches = [ordered[start : start + size] for start in range(0, len(ordered), size)]
    random.shuffle(batches)
    return batches


def predict(model: Model, sequences: list[list[int]]) -> Tensor:
    logits = torch.empty(len(sequences), model.classifier.out_features)
    with torch.no_grad():
        for batch in batch_by_length(range(len(sequences)), lambda row: len(sequences[row]), 16):
            logits[batch] = model([sequences[row] for row in batch])
    return logits


def measure_spreads(model: Model, sequences: list[list[int]], strength: float = 1) -> None:
    """Record how large each input of each linear layer runs.

    A few inputs are far larger than the rest, and would leave the rest few of a token's 7 bits. The engine divides
    each input by the square root of its size and multiplies its weights by it, as SmoothQuant (Xiao et al. 2023) does.
    """
    powers: dict[AdaptedLinear, list[Tensor]] = defaultdict(list)

    def record(linear: AdaptedLinear, inputs: tuple[Tensor]) -> None:
        powers[linear].append(inputs[0].flatten(0, 1).float().pow(4).mean(0))

    hooks = [part.register_forward_pre_hook(record) for part in model.modules() if isinstance(part, AdaptedLinear)]
    with torch.no_grad():
        for batch in batch_by_length(random.sample(sequences, SPREAD_SAMPLE), len, 16):
            model(batch)
    for hook in hooks:
        hook.remove()
    for linear, found in powers.items():
        size = torch.stack(found).mean(0) ** 0.25
        linear.spread.copy_((size / size.median()).sqrt().clamp(0.5, 16) ** strength)


def train(
    model: Model, batches: Sequence[Batch], loss: Callable[[Batch], Tensor], rate: float, checkpoint: Path
) -> None:
    """Train on each batch once, going on from `checkpoint` if an interrupted run left one."""
    optimizer = torch.optim.AdamW(model.parameters(), lr=rate, weight_decay=0.01, fused=True)
    done = 0
    if checkpoint.exists():
        state = torch.load(checkpoint)
        model.load_state_dict(state["model"])
        optimizer.load_state_dict(state["optimizer"])
        done = state["done"]
    started, total = time.monotonic(), 0.0
    for step in range(done + 1, len(batches) + 1):
        progress = step / (len(batches) + 1)
        for group in optimizer.param_groups:
            group["lr"] = rate * min(progress / WARM_UP, (1 - progress) / (1 - WARM_UP))
        value = loss(batches[step - 1])
        torch.autograd.backward(value)
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        total += value.item()
        if step % CHECKPOINT_STEPS == 0:
            minutes = (time.monotonic() - started) / 60
            print(f"step {step}/{len(batches)}  loss {total / CHECKPOINT_STEPS:.3f}  {minutes:.1f} min", flush=True)
            total = 0.0
            partial = checkpoint.with_suffix(".partial")
            torch.save({"model": model.state_dict(), "optimizer": optimizer.state_dict(), "done": step}, partial)
            partial.replace(checkpoint)
    checkpoint.unlink(missing_ok=True)
