// The measures that `./build.sh eval` reports, on cases small enough to follow.
import assert from "node:assert/strict";
import { test } from "node:test";
import { lineOf, score } from "../bench/fever.js";
import { calibrationError } from "../bench/measures.js";

test("FEVER's score needs a whole gold set, and evidence counts only for verifiable claims", () => {
  const [a, b, c] = [
    ["A", 0],
    ["A", 1],
    ["C", 0],
  ];
  const found = score([
    { label: "supported", gold: [[a], [b]], verdict: "supported", evidence: [b, c] },
    { label: "refuted", gold: [[a, c]], verdict: "refuted", evidence: [a] },
    { label: "not-enough-info", gold: [], verdict: "not-enough-info", evidence: [a, b, c] },
    { label: "not-enough-info", gold: [], verdict: "refuted", evidence: [a] },
  ]);
  assert.deepEqual(found, { accuracy: 0.75, fever: 0.5, precision: 0.75, recall: 0.5, f1: 0.6 });
});

test("a sentence is the line that it mostly is", () => {
  const lines = { 0: "Ada, OBE, is a singer from Turku.", 7: "She has two albums." };
  const sentences = ["She has two albums", "is a singer from Turku.", "Ada, OBE,", "She has three albums."];
  assert.deepEqual(
    sentences.map((text) => lineOf(text, lines)),
    [7, 0, undefined, undefined],
  );
});

test("calibration error sets each bin's mean score against its share of right verdicts", () => {
  const result = (score, label) => ({ scores: { supported: score, refuted: 1 - score }, verdict: "supported", label });
  const calibrated = ["supported", "supported", "supported", "refuted"].map((label) => result(0.75, label));
  assert.equal(calibrationError(calibrated), 0);
  assert.equal(calibrationError([...calibrated, result(1, "refuted")]), 0.2);
});
