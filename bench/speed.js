// Times each call through each interface. The wiki's replies come from memory, so its time is left out.
//   --sets NAME,…    those of bench/inputs.js. By default, all but 10k-words, 100k-words and long-feed.
//   --interfaces one-thread,page,node,cli,extension,edge
//   --device cpu or webgpu   --quality fast or accurate   --claims N of each small kind (20)
import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { proxyWiki, replaying } from "../tests/support/workerd.js";
import { inputs } from "./inputs.js";
import { INTERFACES } from "./interfaces.js";
import { mean, printTable, read, timeOf, withBench, withDefault } from "./setup.js";

const INPUTS = inputs((name) => read(name).slice(-Number(values.claims)));
const { values } = parseArgs({
  options: {
    sets: withDefault(
      Object.keys(INPUTS)
        .filter((name) => !/words|long-feed/.test(name))
        .join(),
    ),
    interfaces: withDefault(Object.keys(INTERFACES).join()),
    claims: withDefault("20"),
    device: withDefault("cpu"),
    quality: withDefault("fast"),
  },
});
const names = values.interfaces.split(",");
const rows = values.sets.split(",").map((set) => ({ name: INPUTS[set][0], calls: INPUTS[set][1](), cells: [] }));

/** Loads what the calls need, and starts the further workers. They ask the wiki nothing. */
const WARM_UP = [
  ["extract", "Ice is cold."],
  ["conflicts", Array.from({ length: 20 }, (_, n) => `${n + 2} hurt in the crash of tram ${n % 2}`)],
];

/** Fetches the wiki's replies, and tells what does not depend on the interface. */
async function rehearse(wiki, options, bench) {
  const { run, close } = await INTERFACES.page(options, bench);
  for (const row of rows) {
    const before = wiki.requests;
    for (const one of row.calls.filter(([verb]) => verb === "verify" || verb === "check")) await run(one);
    row.requests = (wiki.requests - before) / row.calls.length;
  }
  await close();
}

async function measure(name, options, bench) {
  const { run, close, lacks = [], mostCalls } = await INTERFACES[name](options, bench);
  try {
    for (const one of mostCalls ? [] : WARM_UP) await run(one);
    for (const { calls, cells } of rows) {
      const times = [];
      for (const one of calls.slice(0, mostCalls).filter(([verb]) => !lacks.includes(verb)))
        times.push(await timeOf(() => run(one)));
      cells.push(times.length > 0 ? Math.round(mean(times)).toLocaleString("en") : "");
    }
    console.error(`${name}: ${rows.map(({ cells }) => cells.at(-1) || "-").join(" ")}`);
    if (name !== "one-thread") return;
    const { stages } = await run(["verify", "Ice is cold.", { evidence: [], explain: true }]);
    console.log(`A worker's wasm memory after them all: ${(stages.memoryBytes / 1e6).toFixed(1)} MB.`);
  } finally {
    await close();
  }
}

await withBench(async (bench) => {
  const wiki = await proxyWiki(bench.api, replaying());
  const options = { wiki: wiki.api, device: values.device, quality: values.quality };
  console.log(
    `${cpus().length} cores of ${cpus()[0].model}, Chromium ${bench.browser.version()}, Node ${process.versions.node}.`,
  );
  try {
    await rehearse(wiki, options, bench);
    for (const name of names) await measure(name, options, bench);
  } finally {
    wiki.stop();
  }
  printTable([
    ["Mean, ms", ...names, "Requests"],
    ...rows.map(({ name, cells, requests }) => [name, ...cells, requests.toFixed(1)]),
  ]);
});
