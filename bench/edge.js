// Measures the edge worker under workerd, on the test wiki, whose replies are replayed so that its time is left out.
//   --parts cold,memory,load   --starts N (5)   --seconds N of the largest calls (30)   --requests N (2000)
import assert from "node:assert/strict";
import { once } from "node:events";
import { cpus } from "node:os";
import { setTimeout as pause } from "node:timers/promises";
import { parseArgs } from "node:util";
import WebSocket from "ws";
import { MEMORY_PAGES } from "../edge/memory-size.js";
import { withClient } from "../tests/support/edge-client.js";
import { freePort, startTestWiki } from "../tests/support/wiki.js";
import { proxyWiki, replaying, startEdge } from "../tests/support/workerd.js";
import { call } from "./calls.js";
import { FAULTS, LARGEST, POOL, withFaults, withLongPages } from "./edge-calls.js";
import { printTable, timeOf, withDefault } from "./setup.js";

const { values } = parseArgs({
  options: {
    parts: withDefault("cold,memory,load"),
    starts: withDefault("5"),
    seconds: withDefault("30"),
    requests: withDefault("2000"),
  },
});
const CLIENTS = 16;
const ONE_FAULT_IN = 6;

const MB = (bytes) => (bytes / 1e6).toFixed(1);
const ms = (time) => Math.round(time).toLocaleString("en");
const percentile = (times, rank) => times.toSorted((a, b) => a - b)[Math.ceil((rank / 100) * times.length) - 1];

const replay = replaying();
const wiki = await startTestWiki();
const proxy = await proxyWiki(wiki.api);

async function withEdge({ wiki = replay, env, flags }, work) {
  proxy.fetch = wiki;
  const edge = withClient(await startEdge({ DUBITO_WIKI: proxy.api, ...env }, { flags }));
  try {
    return await work(edge);
  } finally {
    await edge.stop();
    if (edge.log) console.log(`workerd logged:\n${edge.log}`);
  }
}

/**
 * The same, with `edge.memory()`: the bytes that the allocator has taken of the wasm's memory, and the most that
 * JavaScript held since the last look. That is V8's heap, workerd's objects and the ArrayBuffers, garbage included.
 */
async function withInspector(options, work) {
  const address = `127.0.0.1:${await freePort()}`;
  await withEdge({ ...options, flags: ["--inspector-addr", address] }, async (edge) => {
    const socket = new WebSocket(`ws://${address}/dubito`);
    await once(socket, "open");
    let peak = 0;
    const ask = () => socket.send(JSON.stringify({ id: 1, method: "Runtime.getHeapUsage" }));
    socket.on("message", (message) => {
      const { id, result } = JSON.parse(message);
      const bytes = result?.usedSize + result?.embedderHeapUsedSize + result?.backingStorageSize;
      if (id === undefined) return;
      if (id !== 1) return socket.emit("answer", bytes);
      peak = Math.max(peak, bytes);
      setTimeout(ask, 10);
    });
    /** What JavaScript holds without its garbage. Starting a heap snapshot collects it. */
    edge.kept = async () => {
      let bytes;
      for (const method of ["HeapProfiler.enable", "HeapProfiler.takeHeapSnapshot", "Runtime.getHeapUsage"]) {
        socket.send(JSON.stringify({ id: 2, method }));
        [bytes] = await once(socket, "answer");
      }
      return MB(bytes);
    };
    ask();
    edge.memory = async () => {
      const { stages } = await edge.verify("Ice is cold.", { evidence: [], explain: true });
      const javascript = peak;
      peak = 0;
      return [stages.memoryBytes, javascript, MEMORY_PAGES * 65_536 + javascript].map(MB);
    };
    try {
      await work(edge);
    } finally {
      socket.removeAllListeners("message").terminate();
    }
  });
}
const MEMORY_COLUMNS = ["Wasm in use, MB", "JavaScript's peak", `With all ${MB(MEMORY_PAGES * 65_536)} of the wasm`];

async function cold() {
  const start = () =>
    withEdge({}, async (edge) => {
      const listening = performance.now() - edge.spawnedAt;
      const verdict = await timeOf(() => edge.verify("Damon Albarn's debut album was released in 2011"));
      return [
        listening,
        verdict,
        await timeOf(() =>
          call(
            edge,
            POOL.find(([method]) => method === "extract"),
          ),
        ),
      ];
    });
  await start();
  const starts = [];
  while (starts.length < Number(values.starts)) starts.push(await start());
  const row = (name, column) => [
    name,
    ...[50, 100].map((rank) =>
      ms(
        percentile(
          starts.map((times) => times[column]),
          rank,
        ),
      ),
    ),
  ];
  printTable([
    [`${starts.length} cold starts`, "Median, ms", "Slowest"],
    ...["workerd starts and listens", "Then the first verdict", "Then the first extraction"].map(row),
  ]);
}

const memory = () =>
  withInspector({ wiki: withLongPages(replay), env: { DUBITO_DEADLINE: values.seconds } }, async (edge) => {
    const rows = [];
    const measure = async (name, calls) => {
      const ended = (error) => assert.equal(error.code, "deadline-passed", error);
      await Promise.all(calls.map((one) => call(edge, one).catch(ended)));
      rows.push([name, ...(await edge.memory())]);
    };
    await measure("Loaded", []);
    const ofEachRoute = Object.values(Object.fromEntries(POOL.map((one) => [one[0], one])));
    await measure("16 small calls at once, on every route", Array(4).fill(ofEachRoute).flat().slice(0, 16));
    await measure("16 of the largest at once", LARGEST);
    await measure("The same again", LARGEST);
    printTable([["Memory", ...MEMORY_COLUMNS], ...rows]);
  });

const load = () =>
  withInspector({ wiki: withFaults(replay) }, async (edge) => {
    const alone = [];
    for (const one of POOL) alone.push(await call(edge, one));
    assert.equal(new Set(alone.map((answer) => JSON.stringify(answer))).size, POOL.length, "Two answers are alike.");
    const keptBefore = await edge.kept();
    await edge.memory();

    const [count, times, health, wrong, rows] = [Number(values.requests), [], [], [], []];
    let [sent, done] = [0, 0];
    async function send(n) {
      if (n % ONE_FAULT_IN === 0) return FAULTS[(n / ONE_FAULT_IN) % FAULTS.length](edge, n);
      // A prime step, so that neighbours differ and each gets its share.
      const index = (Math.floor(n - n / ONE_FAULT_IN) * 31) % POOL.length;
      times.push(await timeOf(async () => assert.deepEqual(await call(edge, POOL[index]), alone[index])));
    }
    async function client() {
      while (sent < count) {
        const n = sent++;
        await send(n).catch((error) => wrong.push(`Request ${n}: ${error.message}`));
        const soFar = ++done;
        if (soFar % Math.ceil(count / 8) === 0) rows.push([soFar, ...(await edge.memory())]);
      }
    }
    async function watch() {
      for (; done < count; await pause(200)) health.push(await timeOf(edge.health));
    }
    const elapsed = await timeOf(() => Promise.all([watch(), ...Array.from({ length: CLIENTS }, client)]));
    await pause(500);
    const { calls } = await edge.health();

    printTable([["After requests", ...MEMORY_COLUMNS], ...rows]);
    const spread = (times) => `${ms(percentile(times, 50))} / ${ms(percentile(times, 99))}`;
    printTable([
      [`${count} requests from ${CLIENTS} clients`, ""],
      ["With a fault", Math.ceil(count / ONE_FAULT_IN)],
      ["Lost, mixed up or wrongly refused", wrong.length],
      ["Calls left behind", calls],
      ["JavaScript without garbage, before / after, MB", `${keptBefore} / ${await edge.kept()}`],
      ["Requests a second", ((1000 * count) / elapsed).toFixed(1)],
      ["Sound requests, p50 / p99, ms", spread(times)],
      ["/health meanwhile, p50 / p99, ms", spread(health)],
    ]);
    assert.deepEqual([wrong.slice(0, 10), calls], [[], 0]);
  });

try {
  console.log(`${cpus()[0].model}, one isolate.`);
  const parts = { cold, memory, load };
  for (const name of values.parts.split(",")) {
    assert(Object.hasOwn(parts, name), `The parts are ${Object.keys(parts).join(", ")}.`);
    await parts[name]();
  }
} finally {
  proxy.stop();
  wiki.stop();
}
