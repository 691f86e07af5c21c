// What the benchmarks share: the data, the benchmark wiki, and the built package in a page.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { launch, serve } from "../tests/support/browser.js";
import { ROOT, startWiki } from "../tests/support/wiki.js";

export const DIST = join(ROOT, "pkg/dist");

export function readData(name) {
  const file = join(process.env.DUBITO_DATA, `${name}.jsonl.xz`);
  return execFileSync("xz", ["-dc", file], { encoding: "utf8", maxBuffer: 1 << 30 });
}

export const parseRows = (lines) => lines.trim().split("\n").map(JSON.parse);

export const read = (name) => parseRows(readData(name));

/** Every second whole article. The `held-out` wiki lacks them. */
export const heldOut = (pages) => pages.filter(({ source }) => source === "full").filter((_, index) => index % 2 === 1);

/** Runs `work({ api, pages, page, newPage, site, browser })`, and stops everything afterwards. */
export async function withBench(work, name = "benchmark") {
  const pages = readData("wiki-pages");
  const lacking = new Set(name === "held-out" ? heldOut(parseRows(pages)).map(({ title }) => title) : []);
  const isKept = (line) => lacking.size === 0 || !line || !lacking.has(JSON.parse(line).title);
  const stops = [];
  try {
    const wiki = await startWiki(`${name}-wiki`, pages.split("\n").filter(isKept).join("\n"));
    stops.push(wiki.stop);
    const site = await serve(DIST);
    stops.push(site.stop);
    const calls = readFileSync(new URL("calls.js", import.meta.url));
    site.intercept = ({ url }, response) =>
      url === "/calls.js" && response.setHeader("Content-Type", "text/javascript").end(calls);
    const browser = await launch();
    stops.push(() => browser.close());
    const newPage = async () => {
      const page = await browser.newPage();
      await page.goto(`${site.origin}/blank`);
      return page;
    };
    await work({ api: wiki.api, pages, page: await newPage(), newPage, site, browser });
  } finally {
    for (const stop of stops.reverse()) await stop();
  }
}

export const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

export const percent = (share) => (100 * share).toFixed(1);
export const share = (results, test) => percent(mean(results.map(test)));

/** Prints rows of cells as a Markdown table, the first being the header. */
export function printTable(rows) {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => String(row[column]).length)));
  const line = (cells) => `| ${cells.map((cell, column) => String(cell).padEnd(widths[column])).join(" | ")} |`;
  console.log(`\n${[rows[0], widths.map((width) => "-".repeat(width)), ...rows.slice(1)].map(line).join("\n")}`);
}

/** An option for `parseArgs`. */
export const withDefault = (value) => ({ type: "string", default: value });

export async function timeOf(work) {
  const started = performance.now();
  await work();
  return performance.now() - started;
}
