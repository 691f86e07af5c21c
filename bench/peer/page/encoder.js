// The same encoder on the same tokens.
import { hasHardwareGpu, startEncoder } from "./contenders.js";
import { fetchJson, interleave, median, milliseconds, withAll } from "./measure.js";

const LENGTHS = [64, 192];
const [WARM_UP, ROUNDS] = [5, 20];

const PEER = { name: "Peer, int8, one thread", device: "wasm" };
const SIMD = { name: "Dubito, plain SIMD", build: "simd" };
const RELAXED = { name: "Dubito, relaxed SIMD", build: "relaxed" };
export const ON_WEBGPU = [
  { name: "Dubito, WebGPU", build: "webgpu" },
  { name: "Peer, WebGPU", device: "webgpu" },
];

export async function measure({ say }) {
  const { chooseBuilds } = await import("/dubito/device.js");
  const hasRelaxed = (await chooseBuilds("cpu")).first === "relaxed";
  const encoders = [PEER, SIMD, ...(hasRelaxed ? [RELAXED] : []), ...((await hasHardwareGpu()) ? ON_WEBGPU : [])];
  const tokens = await fetchJson("/tokens.json");
  const rows = encoders.map(({ name }) => ({ name, times: {} }));
  await withAll(encoders, startEncoder, async (started) => {
    for (const length of LENGTHS) {
      say(`The encoder, on ${length} tokens`);
      // Each round has other tokens, so that no cache can answer.
      const inputs = Array.from({ length: WARM_UP + ROUNDS }, (_, round) => tokens.slice(round, round + length));
      const results = await interleave(started, inputs, (encoder, sequence) => encoder.run([sequence]));
      for (const [index, row] of rows.entries())
        row.times[length] = results[index].slice(WARM_UP).map(({ time }) => time);
    }
  });
  return rows;
}

export function table(rows) {
  const cells = ({ times }, length) => [
    milliseconds(median(times[length])),
    `${median(times[length].map((time, round) => rows[0].times[length][round] / time)).toFixed(2)}×`,
  ];
  return {
    caption: `One pass of the small encoder. Medians of ${ROUNDS} rounds, and of each round's speed against the peer.`,
    rows: [
      ["", ...LENGTHS.flatMap((length) => [`${length} tokens`, "Speed"])],
      ...rows.map((row) => [row.name, ...LENGTHS.flatMap((length) => cells(row, length))]),
    ],
  };
}
