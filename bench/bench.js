// Measures Dubito against transformers.js on onnxruntime-web, in turns, in one page.
//   --sets NAME,…         encoder, claims, start, webgpu
//   --contenders NAME,…   of claims and start: fast, leads, accurate, peer, threads,
//                         and on a hardware GPU fast-gpu, accurate-gpu, peer-gpu
//   --claims N            how many claims are scored (100). Verdicts are kept until their contender changes.
//   --timed N             how many of them are timed (20)
//   --chart FILE          draws claims and start as SVG
//   --screenshot FILE     saves a picture of the finished page
//   --serve               prints the page's URL, for any browser, and waits
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { CACHE } from "../tests/support/wiki.js";
import { bundlePeer } from "./peer/bundle.js";
import { chartOf } from "./peer/chart.js";
import { prepareClaims } from "./peer/claims.js";
import { openPage, runPage } from "./peer/driver.js";
import { CONTENDERS } from "./peer/page/contenders.js";
import { serveBench } from "./peer/server.js";
import { recordedWiki } from "./peer/wiki.js";
import { printTable, withDefault } from "./setup.js";

const SETS = ["encoder", "claims", "start", "webgpu"];
const OF_CLAIMS = ["claims", "start"];

const { values } = parseArgs({
  options: {
    sets: withDefault(SETS.join()),
    contenders: withDefault(Object.keys(CONTENDERS).join()),
    claims: withDefault("100"),
    timed: withDefault("20"),
    chart: { type: "string" },
    screenshot: { type: "string" },
    serve: { type: "boolean" },
  },
});
const [sets, ids] = [values.sets.split(","), values.contenders.split(",")];
const [count, timed] = [Number(values.claims), Number(values.timed)];
if (
  !sets.every((name) => SETS.includes(name)) ||
  !ids.every((id) => Object.hasOwn(CONTENDERS, id)) ||
  ![count, timed].every((number) => Number.isInteger(number) && number > 0)
) {
  throw new Error("Bad options. The top of bench/bench.js lists them.");
}
if (values.chart && !OF_CLAIMS.every((name) => sets.includes(name))) {
  throw new Error("--chart needs the sets claims and start.");
}

async function report(tab) {
  const { host, sets } = await runPage(tab, ({ status, table }) => {
    if (status) return console.error(status);
    console.log(`\n${table.caption}`);
    if (table.rows.length > 0) printTable(table.rows);
  });
  const machine = `${cpus()[0].model}, Chromium ${tab.context().browser().version()}. ${host}`;
  const file = join(CACHE, "results", "bench.json");
  mkdirSync(join(CACHE, "results"), { recursive: true });
  writeFileSync(file, JSON.stringify({ machine, ...sets }));
  console.log(`\n${machine}\nEvery measurement is in ${file}.`);
  if (values.chart) writeFileSync(values.chart, chartOf(sets));
  if (values.screenshot) await tab.screenshot({ path: values.screenshot, fullPage: true });
}

await bundlePeer();
const wiki = recordedWiki();
const site = await serveBench(wiki);
const url = `${site.origin}/?sets=${sets}&contenders=${ids}&timed=${timed}`;
let opening;
function tab() {
  opening ??= openPage(url);
  return opening;
}
const closeBrowser = async () => (await opening)?.context().close();

// The wiki is a process group of its own, which Ctrl-C does not reach.
const interrupted = Promise.race(["SIGINT", "SIGTERM"].map((signal) => once(process, signal)));
interrupted.then(wiki.stop).then(() => process.exit(130));
try {
  if (OF_CLAIMS.some((name) => sets.includes(name)))
    site.claims = await prepareClaims({ wiki, tab, ids, count, timed });
  if (values.serve) {
    await closeBrowser();
    console.log(`Open ${url}`);
    await interrupted;
  } else await report(await tab());
} finally {
  site.stop();
  await wiki.stop();
  await closeBrowser();
}
