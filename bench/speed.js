// Measures download, start-up, a warm claim's compute and wasm memory, in Chromium and in Node.
// Options: --claims N (200), --device cpu (the default) or webgpu, and --quality fast (the default) or accurate.
import { statSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { DIST, mean, parseRows, printTable, readData, withBench } from "./setup.js";

const { values } = parseArgs({
  options: {
    claims: { type: "string", default: "200" },
    device: { type: "string", default: "cpu" },
    quality: { type: "string", default: "fast" },
  },
});
const last = (name) => parseRows(readData(name)).slice(-Number(values.claims));
const sets = {
  "FEVER claims": last("fever-dev").map(({ claim }) => ({ claim })),
  "Fool Me Twice claims, which are longer": last("fm2-dev").map(({ claim, topic }) => ({ claim, topic })),
  "The longest claim, with the longest evidence": [
    {
      claim: "The old lake is very cold. ".repeat(36),
      evidence: [
        { text: Array.from({ length: 260 }, (_, n) => `Lake ${n} is ${"cold and ".repeat(80)}deep.`).join(" ") },
      ],
    },
  ],
};

/**
 * Runs in the page and in Node. A first checker records the wiki's replies. A second, with an empty cache, gets them
 * from memory, so that its wall time is all of the compute and none of the wiki's time.
 */
async function measure({ module, wiki, device, quality, sets }) {
  const { createChecker } = await import(module);
  const replies = new Map();
  const recording = async (url, init) => {
    if (!url.startsWith(wiki)) return fetch(url, init);
    if (!replies.has(url)) replies.set(url, await (await fetch(url, init)).arrayBuffer());
    return new Response(replies.get(url));
  };
  const timed = async (work) => {
    const started = performance.now();
    return [await work(), performance.now() - started];
  };
  const rounds = [];
  for (let round = 0; round < 2; round++) {
    const [checker, start] = await timed(() => createChecker({ wiki, device, quality, fetch: recording }));
    const [times, memory] = [{}, []];
    for (const [name, claims] of Object.entries(sets)) {
      times[name] = [];
      for (const { claim, ...options } of claims) {
        const [result, time] = await timed(() => checker.verify(claim, { ...options, explain: true }));
        times[name].push(time);
        memory.push(result.stages.memoryBytes);
      }
    }
    checker.dispose();
    rounds.push({ start, times, memory: Math.max(...memory) });
  }
  return { coldStart: rounds[0].start, ...rounds[1] };
}

const megabytes = (bytes) => `${(bytes / 1e6).toFixed(1)} MB`;
const milliseconds = (time) => `${time.toFixed(0)} ms`;
const quantile = (times, share) => times.toSorted((a, b) => a - b)[Math.floor(share * (times.length - 1))];

await withBench(async ({ api, page, site, browser }) => {
  const options = { wiki: api, device: values.device, quality: values.quality, sets };
  const runs = { [`Chromium ${browser.version()}`]: await page.evaluate(measure, { module: "/index.js", ...options }) };
  if (values.device === "cpu") {
    runs[`Node ${process.versions.node}`] = await measure({
      module: pathToFileURL(join(DIST, "index.js")).href,
      ...options,
    });
  }
  const row = (name, cell) => [name, ...Object.values(runs).map(cell)];
  const spread = (times) => [mean(times), quantile(times, 0.5), quantile(times, 0.95)].map(milliseconds).join(" / ");
  console.log(
    `${cpus()[0].model}, ${values.quality} pack, device ${values.device}, ${values.claims} claims of each kind.`,
  );
  printTable([
    ["", ...Object.keys(runs)],
    row("First start, from loopback or disk", ({ coldStart }) => milliseconds(coldStart)),
    row("Later start", ({ start }) => milliseconds(start)),
    ...Object.keys(sets).map((name) =>
      row(`${name}: mean / median / 95th percentile`, ({ times }) => spread(times[name])),
    ),
    row("Wasm memory at the end", ({ memory }) => megabytes(memory)),
  ]);
  const sizes = [...new Set(site.requests)].map(
    (path) => statSync(join(DIST, path), { throwIfNoEntry: false })?.size ?? 0,
  );
  console.log(
    `\nDownload before the first verdict, uncompressed: ${megabytes(sizes.reduce((sum, size) => sum + size))}`,
  );
});
