// Scores FEVER dev through the shipped wasm, in Chromium, against the benchmark wiki. Then scores Fool Me Twice with
// its gold evidence, which shows how the models take claims that are worded naturally.
// Options: --claims N (2000), and --half scoring (the default), tuning or both. Thresholds are fitted on `tuning`.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { ProgressBar } from "../pkg/dist/cli/progress.js";
import { CACHE } from "../tests/support/wiki.js";
import { lineOf, score } from "./fever.js";
import { mean, parseRows, printTable, readData, withBench } from "./setup.js";

const { values } = parseArgs({
  options: { claims: { type: "string", default: "2000" }, half: { type: "string", default: "scoring" } },
});
const parities = { tuning: [0], scoring: [1], both: [0, 1] }[values.half];
if (!parities || !(values.claims >= 1)) throw new Error("--claims takes a number, and --half scoring, tuning or both.");

const LABELS = ["supported", "refuted", "not-enough-info"];
const percent = (share) => (100 * share).toFixed(1);

function likeliest({ supported, refuted, notEnoughInfo }) {
  const scores = [supported, refuted, notEnoughInfo];
  return LABELS[scores.indexOf(Math.max(...scores))];
}

/** Each claim's result, with its `label` and `gold` evidence. They are also saved in the cache, for a closer look. */
async function verifyAll(page, name, optionsFor) {
  const rows = parseRows(readData(name))
    .filter((_, index) => parities.includes(index % 2))
    .slice(0, Number(values.claims));
  const verify = (calls) => Promise.all(calls.map((call) => globalThis.checker.verify(...call)));
  const [bar, results] = [new ProgressBar(process.stderr), []];
  while (results.length < rows.length) {
    const batch = rows.slice(results.length, results.length + 20);
    const found = await page.evaluate(
      verify,
      batch.map((row) => [row.claim, { explain: true, ...optionsFor(row) }]),
    );
    results.push(...batch.map(({ label, evidence }, index) => ({ ...found[index], label, gold: evidence })));
    bar.show(name, results.length, rows.length, `${results.length}/${rows.length}`);
  }
  bar.clear();
  writeFileSync(join(CACHE, `${name}.results.jsonl`), results.map((result) => `${JSON.stringify(result)}\n`).join(""));
  return results;
}

function printVerdicts(results) {
  const groups = LABELS.map((label) => [label, results.filter((result) => result.label === label)]);
  const row = ([label, group]) => [
    `${label} (${group.length})`,
    ...LABELS.map((given) => percent(mean(group.map(({ verdict }) => verdict === given)))),
    percent(mean(group.map(({ dubious }) => dubious))),
  ];
  printTable([["True label", ...LABELS, "marked dubious"], ...groups.filter(([, group]) => group.length > 0).map(row)]);
}

function printFever(results, lines) {
  const locate = ({ title, text }) => [title, lineOf(text, lines.get(title)) ?? text];
  const best = ({ stages }, count) => stages.ranked.slice(0, count).map(({ sentence }) => sentence);
  const reading = ({ stages, scores }, which) => likeliest(stages.readings?.[which].scores ?? scores);
  const row = (name, verdict, evidence) => {
    const rows = results.map((result) => ({
      ...result,
      verdict: verdict(result),
      evidence: evidence(result).map(locate),
    }));
    return [name, ...Object.values(score(rows)).map(percent)];
  };
  const judged = ({ evidence }) => evidence;
  printTable([
    ["The verifier reads", "Label accuracy", "FEVER score", "Evidence precision", "Evidence recall", "Evidence F1"],
    row(
      "Five sentences",
      (result) => reading(result, "all"),
      (result) => best(result, 5),
    ),
    row("Judged evidence", (result) => reading(result, "judged"), judged),
    row("Both (shipped)", ({ verdict }) => verdict, judged),
  ]);

  const share = (test) => percent(mean(results.filter(({ gold }) => gold.length > 0).map(test)));
  const hasPages = ({ gold, stages }) => gold.some((set) => set.every(([title]) => stages.pages.includes(title)));
  const isFirst = (result) =>
    best(result, 1).some((first) =>
      result.gold
        .flat()
        .map(String)
        .includes(String(locate(first))),
    );
  console.log(
    `\nOf verifiable claims, ${share(hasPages)}% get a gold set's pages, and ${share(isFirst)}% a gold sentence first.`,
  );
}

await withBench(async ({ api, pages, page }) => {
  await page.evaluate(async (wiki) => {
    const { createChecker } = await import("/index.js");
    globalThis.requests = 0;
    const counting = (url, init) => {
      globalThis.requests += url.startsWith(wiki);
      return fetch(url, init);
    };
    globalThis.checker = await createChecker({ wiki, device: "cpu", fetch: counting });
  }, api);

  const fever = await verifyAll(page, "fever-dev", () => ({}));
  console.log(`FEVER dev, ${fever.length} claims (half: ${values.half}), on the benchmark wiki.`);
  console.log("It is easier than Wikipedia, so these figures are not comparable with published FEVER scores.");
  printFever(fever, new Map(parseRows(pages).map(({ title, lines }) => [title, lines])));
  const requests = (await page.evaluate(() => globalThis.requests)) / fever.length;
  const memory = Math.max(...fever.map(({ stages }) => stages.memoryBytes)) / 1e6;
  console.log(`Requests for each claim, with one cache: ${requests.toFixed(2)}. Wasm memory: ${memory.toFixed(1)} MB.`);
  printVerdicts(fever);

  const natural = await verifyAll(page, "fm2-dev", ({ evidence }) => ({ evidence }));
  const accuracy = percent(mean(natural.map(({ verdict, label }) => verdict === label)));
  console.log(`\nFool Me Twice dev, ${natural.length} claims, with gold evidence: accuracy ${accuracy}.`);
  printVerdicts(natural);
});
