// Scores the packs through the shipped wasm, in Chromium, against the benchmark wiki.
//   --quality fast,accurate   --sets fever,fm2-gold,fm2-wiki,fm2-withheld,symmetric,requests
//   --claims N                at most so many of each set (2000)
//   --half scoring            or tuning, on which the calibration is fitted, or both
import { mkdirSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { ProgressBar } from "../pkg/dist/cli/progress.js";
import { CACHE } from "../tests/support/wiki.js";
import { confusion, HEADLINES, readings } from "./measures.js";
import { SETS } from "./sets.js";
import { parseRows, printTable, withBench } from "./setup.js";

const BATCH = 20;
const MOST_WORKERS = 4;
/** Each needs a checker of its own. */
const COLD_CLAIMS = 100;

const withDefault = (value) => ({ type: "string", default: value });
const { values } = parseArgs({
  options: {
    quality: withDefault("fast,accurate"),
    sets: withDefault([...Object.keys(SETS), "requests"].join()),
    claims: withDefault("2000"),
    half: withDefault("scoring"),
  },
});
const [qualities, wanted] = [values.quality.split(","), values.sets.split(",")];
const parities = { tuning: [0], scoring: [1], both: [0, 1] }[values.half];
if (!parities || !(values.claims >= 1) || wanted.some((name) => !(name in SETS) && name !== "requests")) {
  throw new Error("Bad options. The top of bench/eval.js lists them.");
}

/** Runs in a page. */
async function start({ wiki, quality }) {
  const { createChecker } = await import("/index.js");
  globalThis.checker?.dispose();
  globalThis.requests = 0;
  const counting = (url, init) => {
    globalThis.requests += url.startsWith(wiki);
    return fetch(url, init);
  };
  globalThis.checker = await createChecker({ wiki, quality, device: "cpu", fetch: counting });
}

/** Runs in a page. */
const verify = (rows) =>
  Promise.all(rows.map(({ claim, options }) => globalThis.checker.verify(claim, { ...options, explain: true })));

async function verifyAll(tabs, name, rows) {
  const [bar, results] = [new ProgressBar(process.stderr), []];
  let next = 0;
  const work = async (tab) => {
    while (next < rows.length) {
      const [first, batch] = [next, rows.slice(next, next + BATCH)];
      next += batch.length;
      for (const [index, result] of (await tab.evaluate(verify, batch)).entries()) {
        results[first + index] = { ...result, ...batch[index] };
      }
      bar.show(name, next, rows.length, `${next}/${rows.length}`);
    }
  };
  await Promise.all(tabs.map(work));
  bar.clear();
  // For the calibration, and for a closer look.
  mkdirSync(join(CACHE, "results"), { recursive: true });
  writeFileSync(
    join(CACHE, "results", `${name}.jsonl`),
    results.map((result) => `${JSON.stringify(result)}\n`).join(""),
  );
  return results;
}

/** Both packs retrieve alike. */
async function coldRequests(tab, wiki, rows) {
  let requests = 0;
  for (const row of rows) {
    await tab.evaluate(start, { wiki, quality: "fast" });
    await tab.evaluate(verify, [row]);
    requests += await tab.evaluate(() => globalThis.requests);
  }
  return (requests / rows.length).toFixed(2);
}

await withBench(async ({ api: wiki, pages: lines, page, newPage }) => {
  const pages = new Map(parseRows(lines).map((found) => [found.title, found]));
  const rowsOf = (set) =>
    SETS[set](pages)
      .filter((row, index) => row && parities.includes(index % 2))
      .slice(0, Number(values.claims));
  const more = Array.from({ length: Math.min(availableParallelism(), MOST_WORKERS) - 1 }, newPage);
  const tabs = [page, ...(await Promise.all(more))];

  console.log(`Half: ${values.half}. The benchmark wiki is easier than Wikipedia.`);
  console.log("These figures are not comparable with published FEVER scores.");
  const columns = [];
  for (const quality of qualities) {
    await Promise.all(tabs.map((tab) => tab.evaluate(start, { wiki, quality })));
    const column = [];
    for (const set of wanted.filter((name) => name in SETS)) {
      const results = await verifyAll(tabs, `${quality}.${values.half}.${set}`, rowsOf(set));
      console.log(`\n${quality}, ${set}, ${results.length} claims:`);
      printTable(confusion(results));
      if (set === "fever") printTable(readings(results, pages));
      column.push(...HEADLINES[set](results, pages));
    }
    columns.push(column);
  }
  printTable([["", ...qualities], ...columns[0].map(([name], row) => [name, ...columns.map((all) => all[row][1])])]);

  for (const set of wanted.includes("requests") ? ["fever", "fm2-wiki"] : []) {
    const rows = rowsOf(set).slice(0, COLD_CLAIMS);
    const requests = await coldRequests(page, wiki, rows);
    console.log(`\nRequests for each claim, with an empty cache: ${requests} (${set}, ${rows.length} claims).`);
  }
});
