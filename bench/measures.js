// Tables of measures, from the results of `verify` with `explain`. Each result also has its `label`.
import { lineOf, score } from "./fever.js";
import { percent, share } from "./setup.js";

const LABELS = ["supported", "refuted", "not-enough-info"];
const BINS = 10;

const labelled = (results, label) => results.filter((result) => result.label === label);
const isRight = ({ verdict, label }) => verdict === label;
const isDubious = ({ dubious }) => dubious;
const sureness = ({ scores }) => Math.max(...Object.values(scores));
const best = ({ stages }, count) => stages.ranked.slice(0, count).map(({ sentence }) => sentence);

function likeliest({ supported, refuted, notEnoughInfo }) {
  const scores = [supported, refuted, notEnoughInfo];
  return LABELS[scores.indexOf(Math.max(...scores))];
}

/** The mean gap between the verdict's score and how often it is right, over ten bins of equal width. */
export function calibrationError(results) {
  const gaps = Array(BINS).fill(0);
  for (const result of results) {
    gaps[Math.min(Math.floor(sureness(result) * BINS), BINS - 1)] += sureness(result) - isRight(result);
  }
  return gaps.reduce((sum, gap) => sum + Math.abs(gap), 0) / results.length;
}

/** Gives a sentence as FEVER names it. `pages` has each page's `lines`. */
const locator =
  (pages) =>
  ({ title, text }) => [title, lineOf(text, pages.get(title)?.lines) ?? text];

function feverScores(results, pages, verdict = (result) => result.verdict, evidence = (result) => result.evidence) {
  return score(results.map((r) => ({ ...r, verdict: verdict(r), evidence: evidence(r).map(locator(pages)) })));
}

/** The headline figures of each set, as [name, value]. */
export const HEADLINES = {
  fever(results, pages) {
    const { accuracy, fever, f1 } = feverScores(results, pages);
    const verifiable = results.filter(({ gold }) => gold.length > 0);
    const hasPages = ({ gold, stages }) => gold.some((set) => set.every(([title]) => stages.pages.includes(title)));
    const isFirst = (result) =>
      best(result, 1).some((first) => result.gold.flat().some((gold) => `${gold}` === `${locator(pages)(first)}`));
    return [
      ["FEVER: label accuracy", percent(accuracy)],
      ["FEVER score", percent(fever)],
      ["Evidence F1", percent(f1)],
      ["Supported claims marked dubious", share(labelled(results, "supported"), isDubious)],
      ["Refuted claims marked dubious", share(labelled(results, "refuted"), isDubious)],
      ["Calibration error", percent(calibrationError(results))],
      ["Claims with a gold set's pages", share(verifiable, hasPages)],
      ["Claims with a gold sentence first", share(verifiable, isFirst)],
      ["Claims that the second reader reads", share(results, ({ stages }) => Boolean(stages.readings?.second))],
      ["Wasm memory, MB", (Math.max(...results.map(({ stages }) => stages.memoryBytes)) / 1e6).toFixed(1)],
    ];
  },
  "fm2-gold": (results) => natural("Fool Me Twice, gold evidence", results),
  "fm2-wiki": (results) => natural("Fool Me Twice, whole pipeline", results),
  "fm2-withheld": (results) => [
    ["True claims, their evidence withheld: refuted", share(results, ({ verdict }) => verdict === "refuted")],
    ["Marked dubious", share(results, isDubious)],
  ],
  symmetric: (results) => [
    [
      "Symmetric FEVER: the larger of supported and refuted",
      share(results, ({ scores, label }) => label === (scores.refuted > scores.supported ? "refuted" : "supported")),
    ],
  ],
};

function natural(name, results) {
  return [
    [`${name}: accuracy`, share(results, isRight)],
    ["Supported claims marked dubious", share(labelled(results, "supported"), isDubious)],
    ["Refuted claims marked dubious", share(labelled(results, "refuted"), isDubious)],
    ["Calibration error", percent(calibrationError(results))],
  ];
}

export function confusion(results) {
  const groups = LABELS.map((label) => [label, labelled(results, label)]).filter(([, group]) => group.length > 0);
  const row = ([label, group]) => [
    `${label} (${group.length})`,
    ...LABELS.map((given) => share(group, ({ verdict }) => verdict === given)),
    share(group, isDubious),
  ];
  return [["True label", ...LABELS, "marked dubious"], ...groups.map(row)];
}

/** The paper's comparison of what the verifier reads. */
export function readings(results, pages) {
  const reading = (which) => (result) => likeliest(result.stages.readings?.[which].scores ?? result.scores);
  const row = (name, ...how) => [name, ...Object.values(feverScores(results, pages, ...how)).map(percent)];
  return [
    ["The verifier reads", "Label accuracy", "FEVER score", "Evidence precision", "Evidence recall", "Evidence F1"],
    row("Up to five sentences", reading("all"), (result) => best(result, result.stages.readings?.sentences ?? 0)),
    row("Judged evidence", reading("judged")),
    row("Combined (shipped)"),
  ];
}
