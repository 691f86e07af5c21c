"""Fit each pack's calibration: a few weights that combine its readings, and the score from which a claim is dubious.

Reads what `./build.sh eval --quality accurate --half tuning` saved. The fast pack's readings are among those.
"""

import json
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from common import LABELS, MODELS, NOT_ENOUGH_INFO, REFUTED, SUPPORTED, options

# How much a claim of each set counts.
SETS = {"fever": 1.0, "fm2-gold": 0.3, "fm2-wiki": 0.5, "fm2-withheld": 0.5}
# The sets whose evidence is given, and the share of such claims that it is taken not to settle.
GIVEN, UNSETTLED = ("fm2-gold", "fm2-withheld"), 0.25
# The share of true claims that each threshold may mark. None is lower than the one before it.
FALSE_FLAGS = {"corrected_dubious_from": 0.0075, "short_dubious_from": 0.004, "dubious_from": 0.004}
# Added to a threshold, since unseen claims and other back ends score a little differently. The second
# reader varies most.
MARGIN, SECOND_MARGIN = 0.015, 0.04
LOWEST_THRESHOLD = 0.75
SHORT_WORDS = 10
THRESHOLDS = list(FALSE_FLAGS)
SURE_FROM = 0.8
# Pulls the weights towards a plain mean of the readings.
STIFFNESS = 0.02
LEAST_PROBABILITY = 1e-6


class Result(NamedTuple):
    source: str
    label: str
    readings: dict[str, list[float]]
    threshold: str = "dubious_from"  # the one that applies to it

    @property
    def right(self) -> int:
        """But for the claims whose evidence was withheld, no natural claim would be "not enough info"."""
        return LABELS.index(NOT_ENOUGH_INFO if self.source == "fm2-withheld" else self.label)


def read_results(folder: Path) -> list[Result]:
    results = []
    for source in SETS:
        for line in (folder / f"accurate.tuning.{source}.jsonl").read_text(encoding="utf-8").splitlines():
            found = json.loads(line)
            if readings := found["stages"].get("readings"):
                scores = {name: list(r["scores"].values()) for name, r in readings.items() if isinstance(r, dict)}
                is_short = len(found["claim"].split()) <= SHORT_WORDS
                threshold = THRESHOLDS[0 if "correction" in found else 1 if is_short else 2]
                results.append(Result(source, found["label"], scores, threshold))
    return results


def inputs(results: list[Result], readings: list[str]) -> Tensor:
    """As `src/pipeline/calibration.rs` takes them. The last, the logarithm of e, carries the bias."""
    rows = [[*(score for name in readings for score in r.readings[name]), torch.e] for r in results]
    return torch.tensor(rows).clamp(min=LEAST_PROBABILITY).log()


def fit(results: list[Result], readings: list[str]) -> Tensor:
    x, right = inputs(results, readings), torch.tensor([result.right for result in results])
    counts = torch.tensor([SETS[result.source] for result in results])
    plain = torch.cat([torch.eye(3) / len(readings)] * len(readings) + [torch.zeros(1, 3)])
    weights = plain.clone().requires_grad_()
    optimizer = torch.optim.LBFGS([weights], max_iter=200, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimizer.zero_grad()
        surprise = functional.cross_entropy(x @ weights, right, reduction="none")
        value = (surprise * counts).sum() / counts.sum() + STIFFNESS * (weights - plain)[:-1].square().sum()
        value.backward()
        return value

    optimizer.step(loss)
    return weights.detach()


def as_json(weights: Tensor) -> dict[str, Any]:
    *rows, bias = [[round(weight, 3) for weight in row] for row in weights.tolist()]
    second = rows[6:] or [[0, 0, 0]] * 3
    return {"judged": rows[:3], "all": rows[3:6], "second": second, "bias": bias}


def from_json(weights: dict[str, Any], readings: list[str]) -> Tensor:
    return torch.tensor([*(row for name in readings for row in weights[name]), weights["bias"]])


def is_unsure(scores: Tensor, sure_from: float) -> Tensor:
    """Whether the second reader is asked."""
    return scores[:, [LABELS.index(SUPPORTED), LABELS.index(NOT_ENOUGH_INFO)]].amax(-1) < sure_from


def threshold(results: list[Result], scores: Tensor, name: str, margin: float) -> float:
    """The lowest score that marks few enough true claims, both of FEVER's and of the naturally worded ones."""
    limits = [LOWEST_THRESHOLD]
    refuted = scores[:, LABELS.index(REFUTED)] * torch.tensor([result.threshold == name for result in results])
    for is_fever in (True, False):
        true = [r.label == SUPPORTED and (r.source == "fever") == is_fever for r in results]
        limits.append(refuted[true].quantile(1 - FALSE_FLAGS[name]).item())
    return round(max(limits) + margin, 3)


def given_odds(results: list[Result], scores: Tensor) -> float:
    """The likeliest, on a grid."""

    def surprise(odds: float) -> float:
        logs = (scores * torch.tensor([1, 1, odds])).log().log_softmax(-1)
        means = [
            torch.stack([-logs[at, r.right] for at, r in enumerate(results) if r.source == s]).mean() for s in GIVEN
        ]
        return float(means[0].lerp(means[1], UNSETTLED))

    return min((step / 20 for step in range(1, 21)), key=surprise)


def decisions(results: list[Result], scores: Tensor, margin: float) -> dict[str, float]:
    limits = accumulate((threshold(results, scores, name, margin) for name in THRESHOLDS), max)
    return {**dict(zip(THRESHOLDS, limits, strict=True)), "given_odds": given_odds(results, scores)}


def main() -> None:
    results = read_results(options(__doc__).work.parent / "results")
    small, both = ["judged", "all"], ["judged", "all", "second"]
    weights = fit(results, small)
    scores = (inputs(results, small) @ weights).softmax(-1)
    fast = {"weights": as_json(weights), **decisions(results, scores, MARGIN)}

    unsure = is_unsure(scores, SURE_FROM).tolist()
    asked = [at for at, result in enumerate(results) if unsure[at] and "second" in result.readings]
    twice = [results[at] for at in asked]
    second_weights = fit(twice, both)
    scores[asked] = (inputs(twice, both) @ second_weights).softmax(-1)
    second = {"sure_from": SURE_FROM, "weights": as_json(second_weights)}
    accurate = {**fast, **decisions(results, scores, SECOND_MARGIN), "second": second}
    for name, calibration in (("fast", fast), ("accurate", accurate)):
        (MODELS / "calibration" / f"{name}.json").write_text(json.dumps(calibration) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
