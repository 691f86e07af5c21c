// Counts what the small encoder asks of WebGPU. The counts need no real GPU.
import { hasHardwareGpu, startEncoder } from "./contenders.js";
import { ON_WEBGPU } from "./encoder.js";
import { fetchJson } from "./measure.js";

const LAYERS = 12;
/** The lengths of two batches. In software, the peer takes a second or two for each token. */
const BATCHES = { hardware: [[64], [9, 37, 192]], software: [[4], [3, 9]] };

/** Starts the encoder with gpu-counter.js in its worker. */
async function startCounted(settings) {
  const Plain = Worker;
  let worker;
  globalThis.Worker = new Proxy(Plain, {
    construct(_, [url, options]) {
      const imports = ["/gpu-counter.js", url].map((one) => `import ${JSON.stringify(new URL(one, location))};`);
      worker = new Plain(URL.createObjectURL(new Blob(imports, { type: "text/javascript" })), options);
      return worker;
    },
  });
  const takeCounts = () =>
    new Promise((resolve) => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = ({ data }) => resolve(data);
      worker.postMessage({ counter: port2 }, [port2]);
    });
  try {
    return { ...(await startEncoder(settings)), takeCounts };
  } finally {
    globalThis.Worker = Plain;
  }
}

export async function measure({ say }) {
  if (!(await navigator.gpu?.requestAdapter())) return [];
  const tokens = await fetchJson("/tokens.json");
  const rows = [];
  for (const settings of ON_WEBGPU) {
    const { name } = settings;
    say(`${name}: loading`);
    const encoder = await startCounted(settings);
    try {
      rows.push({ name, ...(await encoder.takeCounts()) });
      for (const lengths of BATCHES[(await hasHardwareGpu()) ? "hardware" : "software"]) {
        say(`${name}: ${lengths.join(" + ")} tokens`);
        await encoder.run(lengths.map((length) => tokens.slice(0, length)));
        rows.push({ name, lengths, ...(await encoder.takeCounts()) });
      }
    } finally {
      encoder.stop();
    }
  }
  return rows;
}

const COLUMNS = {
  dispatches: "Dispatches",
  submits: "Submits",
  shaders: "Shaders",
  pipelines: "Pipelines",
  buffers: "New buffers",
  uploaded: "Bytes up",
  read: "Bytes back",
  readbacks: "Readbacks",
};

export function table(rows) {
  if (rows.length === 0) return { caption: "This browser has no WebGPU.", rows: [] };
  const cells = (row) => [
    row.name,
    row.lengths ? `${row.lengths.join(" + ")} tokens` : "Loading",
    row.lengths ? (row.dispatches / LAYERS).toFixed(1) : "",
    ...Object.keys(COLUMNS).map((name) => (row[name] ?? 0).toLocaleString("en")),
  ];
  return {
    caption: `Calls to WebGPU, as the small encoder loads and then reads two batches. It has ${LAYERS} layers.`,
    rows: [["", "Step", "Dispatches a layer", ...Object.values(COLUMNS)], ...rows.map(cells)],
  };
}
