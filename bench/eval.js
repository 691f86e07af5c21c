// Scores the packs through the shipped wasm, in Chromium, against the benchmark wiki.
//   --quality fast,accurate
//   --sets NAME,…             of claims: fever, fm2-gold, fm2-wiki, fm2-withheld, symmetric, requests
//                             of texts: passages, true-prose, corrections
//                             of facts: infobox, relations-unseen, whole-infobox
//                             of pairs: rte3, pheme-pairs, pheme-posts
//   --claims N                at most so many rows of each set (2000)
//   --half scoring            or tuning, on which the calibration is fitted, or both
import { mkdirSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { ProgressBar } from "../pkg/dist/cli/progress.js";
import { CACHE } from "../tests/support/wiki.js";
import { FACT_SETS } from "./facts.js";
import { confusion, HEADLINES, readings } from "./measures.js";
import { PAIR_SETS } from "./pairs.js";
import { SETS } from "./sets.js";
import { parseRows, printTable, withBench, withDefault } from "./setup.js";
import { TEXT_SETS } from "./texts.js";

const MOST_WORKERS = 4;
/** Each needs a checker of its own. */
const COLD_CLAIMS = 100;

/**
 * A set has `rows(pages)`, each with the `calls` to make on a checker, and `headlines(results, pages)`, where a result is
 * its row with what each call `got`. One that `isWhole` is too small to halve, and one may name another `wiki`.
 */
const ALL = { ...TEXT_SETS, ...FACT_SETS, ...PAIR_SETS };
for (const [name, rows] of Object.entries(SETS)) {
  const withCall = (row) => row && { ...row, calls: [["verify", row.claim, { ...row.options, explain: true }]] };
  ALL[name] = { rows: (pages) => rows(pages).map(withCall), headlines: HEADLINES[name], isOfClaims: true };
}

const { values } = parseArgs({
  options: {
    quality: withDefault("fast,accurate"),
    sets: withDefault([...Object.keys(ALL), "requests"].join()),
    claims: withDefault("2000"),
    half: withDefault("scoring"),
  },
});
const [qualities, wanted] = [values.quality.split(","), values.sets.split(",")];
const parities = { tuning: [0], scoring: [1], both: [0, 1] }[values.half];
if (!parities || !(values.claims >= 1) || wanted.some((name) => !(name in ALL) && name !== "requests")) {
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
  globalThis.checker = await createChecker({ wiki, quality, device: "cpu", workers: 1, fetch: counting });
}

/** Runs in a page. */
async function callAll(calls) {
  const { call } = await import("/calls.js");
  return Promise.all(calls.map((one) => call(globalThis.checker, one)));
}

async function runAll(tabs, name, rows, isOfClaims) {
  const [bar, results, size] = [new ProgressBar(process.stderr), [], Math.ceil(rows.length / 100)];
  let next = 0;
  const work = async (tab) => {
    while (next < rows.length) {
      const [first, batch] = [next, rows.slice(next, next + size)];
      next += batch.length;
      const answers = await tab.evaluate(
        callAll,
        batch.flatMap(({ calls }) => calls),
      );
      for (const [index, { calls, ...row }] of batch.entries()) {
        const got = answers.splice(0, calls.length);
        results[first + index] = isOfClaims ? { ...got[0], ...row } : { ...row, got };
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
    await tab.evaluate(callAll, row.calls);
    requests += await tab.evaluate(() => globalThis.requests);
  }
  return (requests / rows.length).toFixed(2);
}

async function score(names, { api: wiki, pages: lines, page, newPage }) {
  const pages = new Map(parseRows(lines).map((found) => [found.title, found]));
  const rowsOf = (name) =>
    ALL[name]
      .rows(pages)
      .filter((row, index) => row && (ALL[name].isWhole || parities.includes(index % 2)))
      .slice(0, Number(values.claims));
  const more = Array.from({ length: Math.min(availableParallelism(), MOST_WORKERS) - 1 }, newPage);
  const tabs = [page, ...(await Promise.all(more))];

  const columns = [];
  for (const quality of qualities) {
    await Promise.all(tabs.map((tab) => tab.evaluate(start, { wiki, quality })));
    const column = [];
    for (const name of names.filter((name) => name in ALL)) {
      const { headlines, isOfClaims } = ALL[name];
      const results = await runAll(tabs, `${quality}.${values.half}.${name}`, rowsOf(name), isOfClaims);
      console.log(`\n${quality}, ${name}, ${results.length} rows.`);
      if (isOfClaims) printTable(confusion(results));
      if (name === "fever") printTable(readings(results, pages));
      column.push(...headlines(results, pages));
    }
    columns.push(column);
  }
  printTable([["", ...qualities], ...columns[0].map(([name], row) => [name, ...columns.map((all) => all[row][1])])]);

  for (const name of names.includes("requests") ? ["fever", "fm2-wiki"] : []) {
    const rows = rowsOf(name).slice(0, COLD_CLAIMS);
    const requests = await coldRequests(page, wiki, rows);
    console.log(`\nRequests for each claim, with an empty cache: ${requests} (${name}, ${rows.length} claims).`);
  }
}

console.log(`Half: ${values.half}. The benchmark wiki is easier than Wikipedia.`);
console.log("These figures are not comparable with published FEVER scores.");
for (const wiki of ["benchmark", "held-out"]) {
  const names = wanted.filter((name) => (ALL[name]?.wiki ?? "benchmark") === wiki);
  if (names.length > 0) await withBench((bench) => score(names, bench), wiki);
}
