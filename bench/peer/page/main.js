// The benchmark's page. Its query string has the `sets`, the `contenders`, and the number of claims that are `timed`.
import * as claims from "./claims.js";
import { CONTENDERS, hasHardwareGpu } from "./contenders.js";
import * as encoder from "./encoder.js";
import * as start from "./start.js";
import * as webgpu from "./webgpu.js";

const SETS = { encoder, claims, start, webgpu };

const query = new URLSearchParams(location.search);
const [button, status, output, host] = ["button", "#status", "#tables", "#host"].map((at) =>
  document.querySelector(at),
);

function element(name, ...children) {
  const made = document.createElement(name);
  made.append(...children);
  return made;
}

function show({ caption, rows }) {
  const line = (cells, row) =>
    element("tr", ...cells.map((cell, column) => element(row > 0 && column > 0 ? "td" : "th", cell)));
  output.append(element("p", caption), element("table", ...rows.map(line)));
}

function say(text) {
  if (text === status.textContent) return;
  status.textContent = text;
  globalThis.tellDriver?.({ status: text });
}

async function describeHost() {
  const { vendor, architecture } = (await navigator.gpu?.requestAdapter())?.info ?? {};
  const gpu = (await hasHardwareGpu()) ? `GPU: ${vendor} ${architecture}` : "No hardware GPU, so WebGPU is not timed";
  return `${navigator.hardwareConcurrency} logical cores. ${gpu}.`;
}

async function run() {
  const hasGpu = await hasHardwareGpu();
  const ids = query
    .get("contenders")
    .split(",")
    .filter((id) => hasGpu || CONTENDERS[id].device !== "webgpu");
  if (ids.length === 0) throw new Error("All of these contenders need a hardware GPU.");
  const results = { host: await describeHost(), sets: {} };
  for (const name of query.get("sets").split(",")) {
    results.sets[name] = await SETS[name].measure({ say, ids, timed: Number(query.get("timed")) });
    const table = SETS[name].table(results.sets[name]);
    show(table);
    await globalThis.tellDriver?.({ table });
  }
  return results;
}

button.addEventListener("click", () => {
  button.disabled = true;
  output.replaceChildren();
  // For the headless driver.
  globalThis.results = run();
  globalThis.results
    .then(
      () => say("Done."),
      (error) => say(`Failed: ${error.message}`),
    )
    .finally(() => {
      button.disabled = false;
    });
});
host.textContent = await describeHost();
button.disabled = false;
